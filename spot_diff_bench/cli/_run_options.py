"""The flags that `run`, `export` and `import-replies` share, and how a scored run ends."""

from typing import TYPE_CHECKING

import click

from spot_diff_bench.cli._model_options import json_object, stacked

if TYPE_CHECKING:
    from spot_diff_bench.scoring.model import Score

NO_REPLY = 3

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
    click.option(
        "--coords",
        type=click.Choice(["pixel", "norm1000", "norm1000_yx", "norm1"]),
        help="The convention in which boxes are asked for.  [default: pixel]",
    ),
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
    click.option(
        "--judge-extra-body",
        metavar="JSON",
        callback=json_object,
        help="More fields for each request to the judge.",
    ),
)


def exit_if_unanswered(score: "Score") -> None:
    if not score.complete:
        click.get_current_context().exit(NO_REPLY)
