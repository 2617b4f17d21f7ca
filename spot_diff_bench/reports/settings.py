"""How a model was asked, in the words that every report uses."""

from collections.abc import Iterator

from spot_diff_bench.core.files import to_json
from spot_diff_bench.scoring.model import Score


def run_settings(score: Score) -> Iterator[str]:
    """A phrase for each setting that can move a score, then the date."""
    if score.adapter != score.model:
        yield f"adapter {score.adapter}"
    if score.temperature is not None:
        yield f"temperature {score.temperature:g}"
    if score.reasoning_effort:
        yield f"reasoning {score.reasoning_effort}"
    if score.max_tokens:
        yield f"max {score.max_tokens:,} tokens"
    if score.detail:
        yield f"detail {score.detail}"
    for name, value in score.processor_options.items():
        yield f"{name}={to_json(value)}"
    if score.dtype:
        yield score.dtype
    if score.tools:
        yield f"tools {' '.join(score.tools)}"
    if score.variant.side_by_side:
        yield "pairs side by side"
    if score.repeats > 1:
        yield f"mean of {score.repeats} repeats"
    yield score.date
