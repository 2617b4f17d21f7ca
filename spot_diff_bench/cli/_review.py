"""`diff --model`: the flags and the step that let a model judge what changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from spot_diff_bench.cli._model_options import given, model_options, stacked

if TYPE_CHECKING:
    from spot_diff_bench.diff.folders import FileDifference
    from spot_diff_bench.review.acceptance import Review

review_options = stacked(
    click.option(
        "--rule", metavar="TEXT", help="Which changes are acceptable.  [default: only rendering noise]"
    ),
    click.option(
        "--max-regions",
        type=click.IntRange(1),
        metavar="N",
        help="The most regions of a pair to review, at two calls each.  [default: 8]",
    ),
    click.option("--adapter", metavar="NAME", help="How to reach --model, as for run.  [default: openai]"),
    model_options,
)


def review_settings(flags: Mapping[str, Any]) -> dict[str, Any] | None:
    """The flags that were typed. None if no review was asked for."""
    settings = given(flags)
    if settings and not settings.keys() & {"model", "adapter"}:
        raise click.UsageError("--rule and the model's options need a model to ask. Add --model ID.")
    return settings or None


def review_files(files: Sequence[FileDifference], settings: Mapping[str, Any]) -> dict[str, Review]:
    """The review of each pair that fails, by its name. An added or removed file has none."""
    from spot_diff_bench.api.reviewing import review_pairs

    pairs = {
        file.name: (file.before, file.after, file.difference)
        for file in files
        if file.before and file.after and file.difference and not file.passed
    }
    return dict(zip(pairs, review_pairs(list(pairs.values()), **settings), strict=True))
