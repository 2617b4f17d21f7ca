"""Let a model say whether measured changes are acceptable."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from typing import Any

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.event_loop import run_to_end
from spot_diff_bench.diff import Difference, diff_images, load_image
from spot_diff_bench.diff.decoding import Source
from spot_diff_bench.models.base import Answerer
from spot_diff_bench.models.model import open_model
from spot_diff_bench.review.acceptance import DEFAULT_RULE, MAX_REGIONS, Review, review_difference
from spot_diff_bench.review.evidence import Evidence

# Each pair under review holds its two decoded images.
_PAIRS_AT_ONCE = 4


def review_pairs(
    pairs: Iterable[tuple[Source, Source] | tuple[Source, Source, Difference]],
    adapter: str | Answerer = "openai",
    *,
    rule: str = DEFAULT_RULE,
    max_regions: int = MAX_REGIONS,
    **options: Any,
) -> list[Review]:
    """A review of each (before, after). The options are the model's, as for `run`.

    A pair may bring its own `diff_images` as a third item, such as one with a threshold.
    Pairs that are the same need no call, and if all are, no key.
    """
    if not rule.strip():
        raise InputError("The rule is empty. Say which changes are acceptable, or leave it out.")
    if max_regions < 1:
        raise InputError(f"max_regions must be 1 or more, and is {max_regions}.")
    measured = [pair if len(pair) == 3 else (*pair, diff_images(*pair)) for pair in pairs]
    if all(difference.same for *_, difference in measured):
        return [Review() for _ in measured]

    async def review_all() -> list[Review]:
        room = asyncio.Semaphore(_PAIRS_AT_ONCE)
        async with open_model(adapter, **options) as ask:

            async def review(before: Source, after: Source, difference: Difference) -> Review:
                if difference.same:
                    return Review()
                async with room:
                    images = [await asyncio.to_thread(load_image, side) for side in (before, after)]
                    return await review_difference(Evidence(*images), difference, ask, rule, max_regions)

            return await asyncio.gather(*(review(*pair) for pair in measured))

    return run_to_end(review_all())
