"""`eyechart`: a model's limits, in physical units."""

from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._model_options import given, model_options
from spot_diff_bench.cli._run_options import asking_options, coords_option, show_run


@click.command()
@asking_options
@click.option(
    "--track",
    "tracks",
    metavar="NAME[:SERIES]",
    multiple=True,
    help="Only this limit, such as shift or text_read:Chinese. Repeatable.  "
    "[default: every track with an axis]",
)
@click.option("--calls", type=int, help="The most calls for each limit.  [default: 40]")
@click.option("--seed", type=int, help="It is recorded.  [default: a random one]")
@click.option("--batch", is_flag=True, default=None, hidden=True)
@coords_option
@model_options
def command(dry_run: bool, **flags: Any) -> None:
    """Find a model's limits, in physical units.

    Each case is made fresh, at the level that the replies so far make most telling. The same command
    resumes, and a larger --calls extends the chart.
    """
    from spot_diff_bench.api.charting import CHART_SETTINGS, estimate_eyechart, eyechart

    if dry_run:
        echo(estimate_eyechart(**given(flags)).describe())
    else:
        show_run(eyechart, given(flags), CHART_SETTINGS)
