"""Let a model say whether measured changes are acceptable."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spot_diff_bench.adapters.base import Answerer
from spot_diff_bench.adapters.retrying import open_model
from spot_diff_bench.diff import Difference, load_image
from spot_diff_bench.errors import InputError
from spot_diff_bench.review.acceptance import DEFAULT_RULE, MAX_REGIONS, Review, review_difference
from spot_diff_bench.review.evidence import Evidence

# Each pair under review holds its two decoded images.
_PAIRS_AT_ONCE = 4


def review_pairs(
    pairs: Sequence[tuple[Path, Path, Difference]],
    adapter: str | Answerer = "openai",
    *,
    rule: str = DEFAULT_RULE,
    max_regions: int = MAX_REGIONS,
    **options: Any,
) -> list[Review]:
    """A review of each (before, after, their `diff_images`). The options are the model's, as for `run`.

    Pairs that are the same need no call, and if all are, no key.
    """
    if not rule.strip():
        raise InputError("The rule is empty. Say which changes are acceptable, or leave it out.")
    if max_regions < 1:
        raise InputError(f"max_regions must be 1 or more, and is {max_regions}.")
    if all(difference.same for *_, difference in pairs):
        return [Review() for _ in pairs]

    async def review_all() -> list[Review]:
        room = asyncio.Semaphore(_PAIRS_AT_ONCE)
        async with open_model(adapter, **options) as ask:

            async def review(before: Path, after: Path, difference: Difference) -> Review:
                if difference.same:
                    return Review()
                async with room:
                    images = [await asyncio.to_thread(load_image, path) for path in (before, after)]
                    return await review_difference(Evidence(*images), difference, ask, rule, max_regions)

            return await asyncio.gather(*(review(*pair) for pair in pairs))

    return asyncio.run(review_all())
