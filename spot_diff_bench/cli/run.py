"""`run`: ask a model, score its replies, and report."""

from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._model_options import given, json_object, model_options

NO_REPLY = 3
INTERRUPTED = 130


@click.command()
@click.option(
    "--adapter", metavar="NAME", help="openai, anthropic, local, pixel_oracle, blind, or package.module:name."
)
@click.option("--out", metavar="DIR", help="The run's folder.")
@click.option("--config", metavar="FILE", help="A YAML file of these settings. Flags override it.")
@click.option("--dry-run", is_flag=True, help="Print the number of requests and tokens, and ask nothing.")
@click.option("--dataset", metavar="PATH", help="Cases to use in place of a split.")
@click.option("--split", metavar="NAME", help="lite or standard.  [default: lite]")
@click.option("--track", "tracks", metavar="NAME", multiple=True, help="Only this track. Repeatable.")
@click.option("--limit", type=int, help="Only the first N cases of each track.")
@click.option("--repeats", type=int, help="Ask each case N times.  [default: 1]")
@click.option(
    "--coords",
    type=click.Choice(["pixel", "norm1000", "norm1000_yx", "norm1"]),
    help="The convention in which boxes are asked for.  [default: pixel]",
)
@click.option(
    "--circular/--no-circular", default=None, help="Ask a multiple choice in each rotation of its options."
)
@click.option(
    "--tools", type=click.Choice(["diff"]), help="Put the model behind a computed diff on two-image tracks."
)
@click.option(
    "--probe/--no-probe",
    default=None,
    help="Check first that the model gets both of two images.  [default: on]",
)
@model_options
@click.option(
    "--protocol",
    type=click.Choice(["structured", "open"]),
    help="open asks for a free description, which a judge reads.  [default: structured]",
)
@click.option("--prompt-file", metavar="FILE", help="Your own prompt for the open protocol.")
@click.option("--judge-model", metavar="ID", help="Any OpenAI-compatible model. Its key is $JUDGE_API_KEY.")
@click.option("--judge-base-url", metavar="URL", help="The judge's API.  [default: the model's]")
@click.option("--judge-prompt-file", metavar="FILE", help="Your own prompt for the judge.")
@click.option("--judge-temperature", type=float, help="Sent only if given.")
@click.option("--judge-reasoning-effort", metavar="LEVEL", help="Sent only if given.")
@click.option("--judge-max-tokens", type=int, help="The cap on a verdict, reasoning included.")
@click.option(
    "--judge-extra-body",
    metavar="JSON",
    callback=json_object,
    help="More fields for each request to the judge.",
)
@click.pass_context
def command(context: click.Context, /, dry_run: bool, **flags: Any) -> None:
    """Ask a model, score its replies, and report.

    Each reply is stored as it arrives. The same command resumes, and asks only what has no reply yet.
    """
    from spot_diff_bench.api.running import estimate, run
    from spot_diff_bench.reports.terminal import print_score

    if dry_run:
        echo(estimate(**given(flags)).describe())
        return
    try:
        score = run(**given(flags))
    except KeyboardInterrupt:
        echo("Interrupted. The replies so far are stored, and the same command resumes.", err=True)
        context.exit(INTERRUPTED)
    print_score(score)
    if any(track.status["error"] for track in score.tracks.values()):
        context.exit(NO_REPLY)
