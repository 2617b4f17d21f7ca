"""Boxes and points: how a reply writes them, their geometry, and matching them one to one."""

import json
from collections.abc import Callable, Iterable, Sequence

from spot_diff_bench.core.case import Box, Coords, Size


def box_reply(boxes: Iterable[Box], coords: Coords, size: Size) -> str:
    return f"Answer: {json.dumps([to_convention(box, coords, size) for box in boxes])}"


def click_on(box: Box, coords: Coords, size: Size) -> str:
    """The reply that clicks a box's centre."""
    return f"Answer: {json.dumps(to_convention(centre(box) * 2, coords, size)[:2])}"


def clicks_on(boxes: Iterable[Box], coords: Coords, size: Size) -> str:
    """The reply that lists the centre of each box."""
    return f"Answer: {json.dumps([to_convention(centre(box) * 2, coords, size)[:2] for box in boxes])}"


def to_convention(box: Box, coords: Coords, size: Size) -> list[float]:
    """A pixel box as a reply in this convention gives it."""
    if coords == "pixel":
        return list(box)
    scale, digits = (1, 6) if coords == "norm1" else (1000, 3)
    x1, y1, x2, y2 = (round(edge * scale / side, digits) for edge, side in zip(box, size * 2, strict=True))
    return [y1, x1, y2, x2] if coords == "norm1000_yx" else [x1, y1, x2, y2]


def area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def overlap(a: Box, b: Box) -> float:
    return area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def iou(a: Box, b: Box) -> float:
    shared = overlap(a, b)
    return shared / (area(a) + area(b) - shared) if shared else 0.0


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def longer_side(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def holds_centre(box: Box, of: Box) -> bool:
    x, y = centre(of)
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


def matched(truth: Sequence[Box], predicted: Sequence[Box], agree: Callable[[Box, Box], bool]) -> list[bool]:
    """For each true box, whether it has a partner in a largest possible matching.

    Augmenting paths, written out because importing scipy's matching takes longer than all of scoring.
    """
    partners = [[j for j, box in enumerate(predicted) if agree(true, box)] for true in truth]
    true_of: dict[int, int] = {}

    def assign(i: int, tried: set[int]) -> bool:
        for j in partners[i]:
            if j not in tried:
                tried.add(j)
                if j not in true_of or assign(true_of[j], tried):
                    true_of[j] = i
                    return True
        return False

    return [assign(i, set()) for i in range(len(truth))]


def f1(hits: Sequence[bool], predicted: int) -> float:
    """No boxes where there is no change is a perfect answer."""
    return 2 * sum(hits) / (len(hits) + predicted) if hits or predicted else 1.0
