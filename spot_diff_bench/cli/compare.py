"""`compare RUN...`"""

from pathlib import Path
from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._report import NO_REPLY


@click.command()
@click.argument("folders", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--profile", metavar="NAME|FILE.yaml", default="balanced", show_default=True, help="The index's weights."
)
@click.option(
    "--track", "tracks", metavar="NAME", multiple=True, help="Compare only this track. Repeat for more."
)
@click.option("--limit", type=int, help="Compare only the first N cases of each track.")
@click.option("--rank", "as_table", is_flag=True, help="Print the ranking for two runs too.")
@click.option("--out", metavar="FILE.html", help="Write the ranking as a page to read or print.")
@click.option(
    "--all",
    "details",
    is_flag=True,
    help="Of two runs, list every case that they scored differently. In a ranking, each track and limit.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the whole comparison as JSON.")
def command(
    folders: tuple[Path, ...], as_table: bool, out: str | None, details: bool, as_json: bool, **choice: Any
) -> None:
    """Say which of two runs is better, or rank any number.

    Scores are compared on the same cases, and limits between any runs that have them. A sweep's folder
    stands for its runs. It exits 0 whatever the verdict, and 3 if missing replies leave a track without one,
    or a run out of the ranking.
    """
    from spot_diff_bench.api.scoring import compare, rank
    from spot_diff_bench.core.files import to_json
    from spot_diff_bench.reports.terminal.comparison import print_comparison
    from spot_diff_bench.reports.terminal.ranking import print_ranking
    from spot_diff_bench.runs.opening import run_folders

    runs = [run for folder in folders for run in run_folders(folder)]
    if len(folders) == len(runs) == 2 and not (as_table or out):
        comparison = compare(*runs, **choice)
        if as_json:
            echo(to_json(comparison.model_dump(), indent=2))
        else:
            print_comparison(comparison, all_cases=details)
        lacking = any(row.gap is None for row in comparison.tracks.values())
    else:
        ranking = rank(runs, out, **choice)
        if as_json:
            echo(to_json(ranking.model_dump(), indent=2))
        else:
            print_ranking(ranking, details=details)
        if out:
            echo(f"Page  {out}", err=as_json)
        lacking = bool(ranking.left_out)
    if lacking:
        raise click.exceptions.Exit(NO_REPLY)
