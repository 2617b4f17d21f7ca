"""`leaderboard list|add|check|build|rescore`"""

import shlex
from pathlib import Path

import click

from spot_diff_bench.cli import echo

_root = click.option(
    "--root",
    type=click.Path(path_type=Path, file_okay=False),
    default="leaderboard",
    show_default=True,
    help="The leaderboard's folder.",
)


@click.group()
def command() -> None:
    """List, add to, check and build the leaderboard."""


@command.command(name="list")
def list_entries() -> None:
    """Name the entries that come with this release.

    Give one as board:NAME wherever a command takes a run.
    """
    from spot_diff_bench.leaderboard.entries import print_entries

    print_entries()


@command.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--slug", required=True, metavar="NAME", help="The entry's folder name, such as grok-4.5.")
@click.option("--model", metavar="ID", help="The model's public name, if the run knows it by a private one.")
@click.option("--baseline", is_flag=True, help="It is no vision-language model: list it with the baselines.")
@click.option("--note", default="", metavar="TEXT", help="A line for readers, such as the quantisation.")
@click.option("--force", is_flag=True, help="Replace an entry of that name.")
@_root
def add(run: Path, slug: str, model: str | None, baseline: bool, note: str, force: bool, root: Path) -> None:
    """Turn a finished run into an entry.

    It holds the score, the settings and the raw replies, with no keys, private URLs or local paths.
    """
    from spot_diff_bench.api import leaderboard

    folder = leaderboard.add(run, slug, root=root, model=model, baseline=baseline, note=note, force=force)
    echo(f"Wrote {folder}. Read its run.json before you publish it.")
    elsewhere = "" if root == Path(leaderboard.DEFAULT_ROOT) else f" --root {shlex.quote(str(root))}"
    echo(f"Next: spot_diff_bench leaderboard build{elsewhere}")


@command.command()
@_root
def check(root: Path) -> None:
    """Score every entry again from its replies.

    It exits 1, naming the entry and the field, if anything differs. It proves the arithmetic, and cannot
    prove who wrote the replies.
    """
    from spot_diff_bench.api import leaderboard

    entries = leaderboard.check(root).entries
    for entry in entries:
        echo(f"ok  {entry.slug}  {entry.score.signature}")
    echo(
        "Each score follows from its replies and the frozen truth. That does not show who wrote the replies."
        if entries
        else f"{root} has no entries yet."
    )


@command.command()
@_root
def build(root: Path) -> None:
    """Check, then write LEADERBOARD.md and the static site."""
    from spot_diff_bench.api import leaderboard

    for path in leaderboard.build(root):
        echo(f"Wrote {path}")


@command.command()
@_root
def rescore(root: Path) -> None:
    """Rewrite each score.json after a change to scoring."""
    from spot_diff_bench.api import leaderboard

    rewritten = leaderboard.rescore(root).rewritten
    echo(f"Rewrote the score of {', '.join(rewritten)}." if rewritten else "No score has changed.")
