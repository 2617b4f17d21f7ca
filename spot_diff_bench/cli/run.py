"""`run`: ask a model, score its replies, and report."""

from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._model_options import given, model_options
from spot_diff_bench.cli._run_options import asking_options, case_options, judge_options, show_run


@click.command()
@asking_options
@case_options
@click.option(
    "--tools", type=click.Choice(["diff"]), help="Put the model behind a computed diff on two-image tracks."
)
@click.option(
    "--batch/--no-batch",
    default=None,
    help="Use OpenAI's or Anthropic's batch API: half the price, within a day.",
)
@click.option("--wait/--no-wait", default=None, help="--no-wait submits or collects what it can, and leaves.")
@click.option(
    "--batch-size", type=int, metavar="N", help="The most requests in the provider's queue at a time."
)
@model_options
@judge_options
def command(dry_run: bool, **flags: Any) -> None:
    """Ask a model, score its replies, and report.

    Each reply is stored as it arrives. The same command resumes, and asks only what has no reply yet.
    """
    from spot_diff_bench.api.running import estimate, run

    if dry_run:
        echo(estimate(**given(flags)).describe())
    else:
        show_run(run, given(flags))
