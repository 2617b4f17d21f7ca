"""`compare A B`"""

from pathlib import Path

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._run_options import NO_REPLY


@click.command()
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@click.option(
    "--profile", metavar="NAME|FILE.yaml", default="balanced", show_default=True, help="The index's weights."
)
@click.option(
    "--track", "tracks", metavar="NAME", multiple=True, help="Compare only this track. Repeat for more."
)
@click.option("--limit", type=int, help="Compare only the first N cases of each track.")
@click.option("--all", "all_cases", is_flag=True, help="List every case that the runs scored differently.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole comparison as JSON.")
def command(
    a: Path, b: Path, profile: str, tracks: tuple[str, ...], limit: int | None, all_cases: bool, as_json: bool
) -> None:
    """Say whether run A is better than run B.

    Scores are compared on the same cases, and limits between any two runs that have them.
    It exits 0 whatever the verdict, and 3 if some cases got no reply.
    """
    from spot_diff_bench.api.scoring import compare
    from spot_diff_bench.files.writing import to_json
    from spot_diff_bench.reports.terminal.comparison import print_comparison

    comparison = compare(a, b, profile=profile, tracks=tracks, limit=limit)
    if as_json:
        echo(to_json(comparison.model_dump(), indent=2))
    else:
        print_comparison(comparison, all_cases=all_cases)
    if any(row.gap is None for row in comparison.tracks.values()):
        raise click.exceptions.Exit(NO_REPLY)
