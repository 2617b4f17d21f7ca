"""The flags that the commands that ask or export cases share, and how a scored run ends."""

import atexit
import gc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._model_options import json_object, stacked
from spot_diff_bench.cli._report import echo_report_path

if TYPE_CHECKING:
    from spot_diff_bench.scoring.model import Score

NO_REPLY = 3
INTERRUPTED = 130

asking_options = stacked(
    click.option(
        "--adapter",
        metavar="NAME",
        help="openai, openai_responses, anthropic, local, pixel_oracle, blind, human, "
        "or package.module:name.",
    ),
    click.option("--out", metavar="DIR", help="The run's folder."),
    click.option("--config", metavar="FILE", help="A YAML file of these settings. Flags override it."),
    click.option(
        "--probe/--no-probe",
        default=None,
        help="Check first that the model gets both of two images.  [default: on]",
    ),
    click.option(
        "--side-by-side/--no-side-by-side",
        default=None,
        help="Send each pair as one image, for a server that loses one of two. The signature shows it.",
    ),
    click.option("--dry-run", is_flag=True, help="Print the requests, tokens and dollars, and ask nothing."),
    click.option(
        "--max-cost",
        metavar="DOLLARS",
        help="The most that the folder may cost, across resumes. It is a guarantee only with --max-tokens.",
    ),
    click.option(
        "--price", metavar="INPUT,OUTPUT", help="Dollars a million tokens.  [default: the list price]"
    ),
)
coords_option = click.option(
    "--coords",
    type=click.Choice(["pixel", "norm1000", "norm1000_yx", "norm1"]),
    help="The convention in which boxes and points are asked for.  [default: pixel]",
)
case_options = stacked(
    click.option(
        "--dataset",
        metavar="PATH",
        help="Cases in place of a split: a folder, a parquet file or hf:owner/name.",
    ),
    click.option("--split", metavar="NAME", help="lite, standard or hard.  [default: lite]"),
    click.option("--track", "tracks", metavar="NAME", multiple=True, help="Only this track. Repeatable."),
    click.option("--limit", type=int, help="Only the first N cases of each track."),
    click.option("--repeats", type=int, help="Ask each case N times.  [default: 1]"),
    coords_option,
    click.option(
        "--circular/--no-circular",
        default=None,
        help="Ask a multiple choice in each rotation of its options.",
    ),
    click.option(
        "--protocol",
        type=click.Choice(["structured", "open"]),
        help="open asks for a free description, which a judge reads.  [default: structured]",
    ),
    click.option("--prompt-file", metavar="FILE", help="Your own prompt for the open protocol."),
)
judge_options = stacked(
    click.option(
        "--judge-model", metavar="ID", help="Any OpenAI-compatible model. Its key is $JUDGE_API_KEY."
    ),
    click.option("--judge-base-url", metavar="URL", help="The judge's API.  [default: the model's]"),
    click.option("--judge-prompt-file", metavar="FILE", help="Your own prompt for the judge."),
    click.option("--judge-temperature", type=float, help="Sent only if given."),
    click.option("--judge-reasoning-effort", metavar="LEVEL", help="Sent only if given."),
    click.option("--judge-max-tokens", type=int, help="The cap on a verdict, reasoning included."),
    click.option("--judge-price", metavar="INPUT,OUTPUT", help="Dollars a million tokens."),
    click.option(
        "--judge-extra-body",
        metavar="JSON",
        callback=json_object,
        help="More fields for each request to the judge.",
    ),
)


def show_run(ask: Callable[..., "Score"], settings: dict[str, Any], also: Sequence[str] = ()) -> None:
    """Ask with these settings, and print the summary. `also` is as in `with_config`."""
    from spot_diff_bench.api.opening import split_of
    from spot_diff_bench.models.base import BatchPending
    from spot_diff_bench.reports.terminal.score import print_score
    from spot_diff_bench.runs.planning.options import with_config

    # Python would search an SDK's thousands of classes for garbage on its way out, for half a second.
    atexit.register(gc.freeze)
    settings = with_config(settings.pop("config", None), settings, also)
    try:
        score = ask(**settings)
    except BatchPending as pending:
        echo(str(pending))
        click.get_current_context().exit(pending.exit_code)
    except KeyboardInterrupt as interrupt:
        echo("Interrupted. The replies so far are stored, and the same command resumes.", err=True)
        click.get_current_context().exit(getattr(interrupt, "exit_code", INTERRUPTED))
    print_score(score, split=split_of(score))
    echo_report_path(Path(str(settings["out"])).expanduser())
    exit_if_unanswered(score)


def exit_if_unanswered(score: "Score") -> None:
    if not score.complete or score.stopped_at_cap:
        click.get_current_context().exit(NO_REPLY)
