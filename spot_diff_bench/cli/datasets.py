"""The commands that make and check datasets: `generate`, `import-cases`, `verify` and `audit`."""

import shlex
from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.core.messages import counted


def parse_levels(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> list[float | str]:
    from spot_diff_bench.core.case import plain_level

    def level(text: str) -> float | str:
        try:
            return plain_level(float(text))
        except ValueError:
            return text

    return [level(text) for text in texts]


@click.command("generate")
@click.option("--out", required=True, metavar="DIR", help="The dataset folder.")
@click.option(
    "--split",
    metavar="NAME",
    help="Make every track at this split's size and levels: lite, standard or hard.",
)
@click.option(
    "--track", "tracks", multiple=True, metavar="NAME[:SERIES]", help="Repeatable.  [default: change_spot]"
)
@click.option("--n", type=int, help="Cases of each track.  [default: as many as in its first split]")
@click.option(
    "--seed", type=int, help="Any but the frozen one gives fresh cases.  [default: the frozen seed]"
)
@click.option(
    "--level", "levels", multiple=True, callback=parse_levels, help="Make only these levels. Repeatable."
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
def generate_command(**options: Any) -> None:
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


def _by_role(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {role.strip().lower(): name for role, _, name in (pair.partition("=") for pair in pairs)}
    if len(columns) < len(pairs) or not all(columns.values()):
        raise click.BadParameter("Write ROLE=NAME, as in answer=Solution, once for each role.")
    return columns


@click.command("import-cases")
@click.argument("file")
@click.option("--out", required=True, metavar="DIR", help="A new folder for the dataset.")
@click.option("--images", metavar="DIR", help="The folder of the images.  [default: that of FILE]")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=_by_role,
    help="Name the column for image, question, answer, options, group, level, kind, tolerance or id. "
    "Several go between commas: image=Old,New.",
)
@click.option("--sheet", metavar="NAME", help="Which of an Excel file's sheets.")
@click.option("--question", metavar="TEXT", help="For rows without one. {group} stands for the row's group.")
@click.option(
    "--kind", metavar="KIND", help="For rows without one: choice, yes_no, number, date, text, boxes or point."
)
@click.option("--tolerance", metavar="N|N%", help="For numbers and points without one.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Where 1,234 could be read both ways.")
@click.option("--box-format", type=click.Choice(["xyxy", "xywh"]), default="xyxy", show_default=True)
@click.option(
    "--boxes-on",
    type=click.Choice(["upright", "raw"]),
    help="Whether boxes were drawn after or before a photo's EXIF rotation.",
)
@click.option("--higher-is-easier", is_flag=True, help="Of levels that are numbers, such as sizes.")
@click.option("--max-side", type=click.IntRange(1), metavar="PX", help="Shrink larger images to this.")
def import_cases_command(file: str, out: str, **settings: Any) -> None:
    """Make a dataset of your own questions and images.

    FILE is a CSV, TSV, Excel or JSONL file with the columns image (or before and after), question and
    answer, or a COCO file of boxes. If any row is bad, all are listed and nothing is written.
    """
    from spot_diff_bench.interop.sheets import import_cases

    imported = import_cases(file, out, **settings)
    echo(f"{counted(imported.cases, 'case')} written to {out}")
    for note in imported.notes:
        echo(f"  {note}")
    echo("To ask a model:")
    echo(f"  spot_diff_bench run --adapter openai --model ID --dataset {shlex.quote(out)} --out DIR")


@click.command("verify")
@click.argument("dataset", required=False, metavar="[DIR]")
@click.option("--split", metavar="NAME", help="Require all of this split.  [default: the tracks in DIR]")
def verify_command(dataset: str | None, split: str | None) -> None:
    """Compare a dataset with the freeze.

    Names each case that differs, and exits 1 if any does. Without DIR, it checks the shipped cases.
    """
    from spot_diff_bench.api.cases import verify
    from spot_diff_bench.core.errors import CheckFailed

    result = verify(dataset, split=split)
    for fault in result.faults:
        echo(fault)
    if not result.ok:
        differences = counted(len(result.faults), "difference")
        raise CheckFailed(f"This is not the frozen split {result.split}: {differences}.")
    for track, n in result.tracks.items():
        echo(f"{track}: {n} cases")
    echo(f"All {sum(result.tracks.values())} cases match the frozen split {result.split}.")
    if result.absent:
        echo(f"Its other tracks are not in this dataset: {', '.join(result.absent)}.")


@click.command("audit")
@click.argument("dataset", required=False, metavar="[DIR]")
@click.option("--split", metavar="NAME", help="Audit a split in place of DIR.  [default: lite]")
@click.option("--track", "tracks", multiple=True, metavar="NAME", help="Only this track. Repeatable.")
def audit_command(dataset: str | None, split: str | None, tracks: tuple[str, ...]) -> None:
    """Try to beat each track without doing its task.

    Exits 1 if a shortcut beats its floor by five points, significantly after correction, or if a case
    is a duplicate or too faint to see.
    """
    from spot_diff_bench.api.cases import audit
    from spot_diff_bench.core.errors import CheckFailed
    from spot_diff_bench.core.messages import listing

    audits = audit(dataset, split=split, tracks=tracks)
    for result in audits:
        echo(f"{result.track}: {result.n} cases, {'pass' if result.ok else 'FAIL'}")
        periodic = [shortcut for shortcut in result.shortcuts if shortcut.name.startswith("index modulo")]
        for shortcut in result.shortcuts:
            if shortcut not in periodic or shortcut is max(periodic, key=lambda other: other.score):
                figures = f"{shortcut.score:.3f}  floor {shortcut.floor:.3f}  p {shortcut.p_value:.3f}"
                echo(f"  {shortcut.name:<36} {figures}{'  LEAK' if shortcut.leaks else ''}")
        if not result.shortcuts:
            echo("  Too few cases to try shortcuts.")
        if result.flaws:
            echo(listing(result.flaws))
    if failed := [result.track for result in audits if not result.ok]:
        raise CheckFailed(f"The audit failed for {', '.join(failed)}.")
