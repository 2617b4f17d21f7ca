"""How far each round of a sweep goes.

Models are ranked on the cases that they share, so money that one spends far ahead of the others is wasted.
Under a budget they advance in rounds, each to the same share of its work.
"""

from collections.abc import Sequence

from spot_diff_bench.runs.asking.estimate import Estimate

FIRST_SHARE, GROWTH = 0.02, 8
"""While a price or a reply's length is unbounded, each round's bills are seen before a far larger one."""
SPENT_A_ROUND = 0.8
"""Of the money left, at the high estimate. It leaves room to be wrong."""
LEAST_GROWTH = 1.02


def next_share(estimates: Sequence[Estimate], left: float, reached: float, least_step: float) -> float:
    """The share of its work, up to 1, that each model has done after the next round. It always advances."""
    open_ones = [each for each in estimates if each.requests or each.judge_requests]
    reached = max(reached, min(map(_done, open_ones), default=1))

    def cost(share: float) -> float:
        return sum(
            each.cost[1] * max(share - _done(each), 0) / (1 - _done(each)) for each in open_ones if each.cost
        )

    bounded = all(each.cost and each.max_output_tokens is not None for each in open_ones)
    low, high = reached, 1.0 if bounded else min(max(FIRST_SHARE, reached * GROWTH), 1.0)
    if cost(high) > left:
        while high - low > least_step / 2:
            middle = (low + high) / 2
            low, high = (middle, high) if cost(middle) <= SPENT_A_ROUND * left else (low, middle)
        high = low
    return min(max(high, reached + least_step, reached * LEAST_GROWTH), 1.0)


def _done(estimate: Estimate) -> float:
    asked = estimate.already_answered + estimate.queued
    return asked / (asked + max(estimate.requests, estimate.judge_requests))
