from typing import Any

import click

from spot_diff_bench.cli import echo


def _levels(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[float | str]:
    from spot_diff_bench.core.case import plain_level

    def level(text: str) -> float | str:
        try:
            return plain_level(float(text))
        except ValueError:
            return text

    return [level(text) for text in texts]


@click.command()
@click.option("--out", required=True, metavar="DIR", help="The dataset folder.")
@click.option(
    "--split",
    metavar="NAME",
    help="Make every track at this split's size and levels: lite, standard or hard.",
)
@click.option("--track", "tracks", multiple=True, metavar="NAME", help="Repeatable.  [default: change_spot]")
@click.option("--n", type=int, help="Cases of each track.  [default: as many as in its first split]")
@click.option(
    "--seed", type=int, help="Any but the frozen one gives fresh cases.  [default: the frozen seed]"
)
@click.option(
    "--level", "levels", multiple=True, callback=_levels, help="Make only these levels. Repeatable."
)
@click.option(
    "--series", metavar="NAME", help="Make only cases of one threshold, such as English for text_read."
)
@click.option("--html", metavar="DIR", help="Your own web pages, for diffspot.")
@click.option("--images", metavar="DIR", help="Your own photos, for vdiff.")
@click.option("--workers", type=int, help="Processes.  [default: one for each core]")
@click.option(
    "--executor",
    type=click.Choice(["local", "ray"]),
    default="local",
    help="ray writes the same cases as parquet shards.  [default: local]",
)
@click.option(
    "--address", metavar="HOST:PORT", help="A Ray cluster.  [default: a private one on this machine]"
)
@click.option("--force", is_flag=True, help="Replace cases that differ.")
def command(**options: Any) -> None:
    """Make cases from a seed.

    Identical cases that are already there are left alone, and an interrupted command resumes.
    """
    from spot_diff_bench.api.generating import generate

    for result in generate(**options):
        if result.unchanged == result.n:
            state = "identical to those in"
        else:
            state = f"({result.unchanged} already there) in" if result.unchanged else "written to"
        echo(f"{result.track}: {result.n} cases {state} {result.folder}")
        for note in result.notes:
            echo(f"  {note}")
