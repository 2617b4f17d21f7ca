"""`run`: ask a model, score its replies, and report."""

from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._model_options import given, model_options
from spot_diff_bench.cli._report import echo_report_path
from spot_diff_bench.cli._run_options import case_options, exit_if_unanswered, judge_options

INTERRUPTED = 130


@click.command()
@click.option(
    "--adapter", metavar="NAME", help="openai, anthropic, local, pixel_oracle, blind, or package.module:name."
)
@click.option("--out", metavar="DIR", help="The run's folder.")
@click.option("--config", metavar="FILE", help="A YAML file of these settings. Flags override it.")
@click.option("--dry-run", is_flag=True, help="Print the number of requests and tokens, and ask nothing.")
@case_options
@click.option(
    "--tools", type=click.Choice(["diff"]), help="Put the model behind a computed diff on two-image tracks."
)
@click.option(
    "--probe/--no-probe",
    default=None,
    help="Check first that the model gets both of two images.  [default: on]",
)
@model_options
@judge_options
@click.pass_context
def command(context: click.Context, /, dry_run: bool, **flags: Any) -> None:
    """Ask a model, score its replies, and report.

    Each reply is stored as it arrives. The same command resumes, and asks only what has no reply yet.
    """
    from spot_diff_bench.api.running import estimate, run
    from spot_diff_bench.reports.terminal.score import print_score
    from spot_diff_bench.runs.planning.options import gather_options

    if dry_run:
        echo(estimate(**given(flags)).describe())
        return
    try:
        score = run(**given(flags))
    except KeyboardInterrupt:
        echo("Interrupted. The replies so far are stored, and the same command resumes.", err=True)
        context.exit(INTERRUPTED)
    print_score(score)
    settings = given(flags)
    echo_report_path(gather_options(settings.pop("config", None), settings).out)
    exit_if_unanswered(score)
