"""`tables RUN... --out DIR`"""

from pathlib import Path

import click

from spot_diff_bench.cli import echo


@click.command()
@click.argument("folders", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, metavar="DIR", help="The folder for the three files, which it replaces."
)
def command(folders: tuple[Path, ...], out: str) -> None:
    """Write results as CSV, for pandas and spreadsheets.

    cases.csv has a row for each repeat of each case, tracks.csv for each track, and limits.csv for each
    limit. A sweep's folder stands for its runs.
    """
    from spot_diff_bench.api.scoring import tables

    for path in tables(folders, out):
        echo(f"Wrote {path}")
