"""`import-cases`: a dataset from your own questions and images."""

import shlex
from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.core.messages import counted


def _by_role(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {role.strip().lower(): name for role, _, name in (pair.partition("=") for pair in pairs)}
    if len(columns) < len(pairs) or not all(columns.values()):
        raise click.BadParameter("Write ROLE=NAME, as in answer=Solution, once for each role.")
    return columns


@click.command()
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
    "--kind", metavar="KIND", help="For rows without one: choice, yes_no, number, text, boxes or point."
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
def command(file: str, out: str, **settings: Any) -> None:
    """Make a dataset of your own questions and images.

    FILE is a CSV, TSV, Excel or JSONL file with the columns image (or before and after), question and
    answer, or a COCO file of boxes. If any row is bad, all are listed and nothing is written.
    """
    from spot_diff_bench.interop.sheets.build import import_cases

    imported = import_cases(file, out, **settings)
    echo(f"{counted(imported.cases, 'case')} written to {out}")
    for note in imported.notes:
        echo(f"  {note}")
    echo("To ask a model:")
    echo(f"  spot_diff_bench run --adapter openai --model ID --dataset {shlex.quote(out)} --out DIR")
