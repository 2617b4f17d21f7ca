"""Boxes and points: their geometry, and how a reply writes them."""

import json
from collections.abc import Iterable

from spot_diff_bench.core.case import Box, Coords, Size


def box_reply(boxes: Iterable[Box], coords: Coords, size: Size) -> str:
    return f"Answer: {json.dumps([to_convention(box, coords, size) for box in boxes])}"


def click_on(box: Box, coords: Coords, size: Size) -> str:
    """The reply that clicks a box's centre."""
    return f"Answer: {json.dumps(to_convention(centre(box) * 2, coords, size)[:2])}"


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
