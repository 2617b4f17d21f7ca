"""Boxes for the tracks that ask for them: how a prompt words each convention, and their geometry."""

from spot_diff_bench.core.case import COORDS, Box, Coords, Size

_CONVENTIONS: dict[Coords, str] = {
    "pixel": "[x1, y1, x2, y2] in pixels",
    "norm1000": "[x1, y1, x2, y2] on a scale of 0 to 1000 across each side of the image",
    "norm1000_yx": "[y1, x1, y2, x2] on a scale of 0 to 1000 across each side of the image",
    "norm1": "[x1, y1, x2, y2] as fractions, from 0 to 1, of the image's width and height",
}


def box_instruction(coords: Coords, size: Size) -> str:
    return (
        f"Each image is {size[0]} pixels wide and {size[1]} pixels high. "
        f"Write a box as {_CONVENTIONS[coords]}, with the origin at the top left."
    )


def reworded(prompt: str, coords: Coords, size: Size) -> str:
    """The prompt with its box instruction, in whichever convention it has one, in this convention."""
    for other in COORDS:
        prompt = prompt.replace(box_instruction(other, size), box_instruction(coords, size))
    return prompt


def point_instruction(coords: Coords, size: Size) -> str:
    return (
        f"The image is {size[0]} pixels wide and {size[1]} pixels high. "
        f"Write the point as {_for_a_point(coords)}, with the origin at the top left."
    )


def coords_in_prompt(prompt: str) -> Coords:
    """The convention that a prompt asks for."""
    asked = (coords for coords in COORDS if _CONVENTIONS[coords] in prompt or _for_a_point(coords) in prompt)
    return next(asked, "pixel")


def _for_a_point(coords: Coords) -> str:
    return _CONVENTIONS[coords].replace("x1, y1, x2, y2", "x, y").replace("y1, x1, y2, x2", "y, x")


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
