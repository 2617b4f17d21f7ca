"""Pairing true boxes with predicted ones, one to one."""

import math
from collections.abc import Callable, Sequence

from spot_diff_bench.core.case import Box
from spot_diff_bench.tracks.kit.boxes import centre, longer_side

FOUND_RADIUS = 16


def found_radius(true: Box) -> float:
    return max(FOUND_RADIUS, longer_side(true) / 2)


def is_found(true: Box, predicted: Box) -> bool:
    return math.dist(centre(true), centre(predicted)) <= found_radius(true)


def matched(truth: Sequence[Box], predicted: Sequence[Box], agree: Callable[[Box, Box], bool]) -> list[bool]:
    """For each true box, whether it has a partner in a largest possible matching.

    Augmenting paths, written out because importing scipy's matching takes longer than all of scoring.
    """
    partners = [[j for j, box in enumerate(predicted) if agree(true, box)] for true in truth]
    holder: dict[int, int] = {}

    def seat(i: int, tried: set[int]) -> bool:
        for j in partners[i]:
            if j not in tried:
                tried.add(j)
                if j not in holder or seat(holder[j], tried):
                    holder[j] = i
                    return True
        return False

    return [seat(i, set()) for i in range(len(truth))]


def f1(hits: Sequence[bool], predicted: int) -> float:
    """No boxes where there is no change is a perfect answer."""
    return 2 * sum(hits) / (len(hits) + predicted) if hits or predicted else 1.0
