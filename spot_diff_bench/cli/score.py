"""`score DIR`"""

from pathlib import Path

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._report import echo_report_path, exit_if_unanswered


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--profile",
    metavar="NAME|FILE.yaml",
    help="Show the index under one of the suite's profiles, or under your own 'track: weight' lines.",
)
@click.option("--track", "tracks", metavar="NAME", multiple=True, help="Only this track. Repeatable.")
@click.option("--limit", type=int, help="Only the first N cases of each track.")
@click.option("--details", is_flag=True, help="Also show each track's metrics, levels and breakdowns.")
@click.option("--json", "as_json", is_flag=True, help="Print score.json instead of the summary.")
@click.option(
    "--give-up",
    is_flag=True,
    help="Count each question whose last call failed as unanswered, at 0. The folder records it, for good.",
)
def command(
    folder: Path,
    profile: str | None,
    tracks: tuple[str, ...],
    limit: int | None,
    details: bool,
    as_json: bool,
    give_up: bool,
) -> None:
    """Score a run's stored replies again.

    It needs no images and no model, and writes DIR/score.json and DIR/report.html, unless --track or --limit
    chooses a part of the run. It exits 3 if some cases got no reply.
    """
    from spot_diff_bench.api.opening import split_of
    from spot_diff_bench.api.scoring import score
    from spot_diff_bench.core.files import to_json
    from spot_diff_bench.reports.terminal.score import print_score

    if give_up:
        from spot_diff_bench.api import running

        if tracks or limit:
            raise click.UsageError("--give-up is for the whole folder. Leave out --track and --limit.")
        running.give_up(folder)
    result = score(folder, profile, tracks=tracks, limit=limit)
    if as_json:
        echo(to_json(result.model_dump(), indent=2))
    else:
        # A user's own profile is the last in the score.
        shown = profile if profile is None or profile in result.vpi else list(result.vpi)[-1]
        print_score(result, profile=shown, details=details, split=split_of(result))
        echo_report_path(None if tracks or limit else folder)
    exit_if_unanswered(result)
