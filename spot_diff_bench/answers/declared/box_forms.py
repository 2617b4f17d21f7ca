"""The many ways to write a box: lists, records, corner pairs and bare numbers."""

import re
from typing import Any

from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.loose_json import sole_json, structures
from spot_diff_bench.answers.markup import unwrap_latex

Boxes = list[list[float]]

_EDGE_NAMES = (
    ("x1", "y1", "x2", "y2"),
    ("x0", "y0", "x1", "y1"),
    ("xmin", "ymin", "xmax", "ymax"),
    ("left", "top", "right", "bottom"),
)
_EXTENT_NAMES = (("x", "y", "width", "height"), ("x", "y", "w", "h"), ("left", "top", "width", "height"))
_BOX_KEY = re.compile(
    r"box|rect|coord|region|change|diff|answer|result|object|detection|location|bounds|position"
)

_N = r"-?\d{1,6}(?:\.\d{1,20})?"
_POINT = rf"\( ?({_N}), ?({_N}) ?\)"
_CORNERS = re.compile(rf"{_POINT}(?:,? ?| to | ?[-–] ?|,? (?:and |to )?bottom[- ]right:? (?:at )?){_POINT}")
_FOUR = re.compile(
    rf"(?:^|(?<=>)|(?<=: ))[ ]?({_N}),? ({_N}),? ({_N}),? ({_N})(?=\.? ?(?:$|<))", re.MULTILINE
)
_FOUR_TIGHT = re.compile(rf"(?:^|(?<=>)|(?<=: ))({_N}),({_N}),({_N}),({_N})(?=\.? ?(?:$|<))", re.MULTILINE)
_NAMED_EDGES = re.compile(
    rf"(?<![\w{{(\[])(?<![{{(\[] )(?:\b(?:[xy]_?(?:[012]|min|max)?|width|height) ?[=:] ?{_N}(?:, ?| )?){{4}}"
)
_DRESSING = re.compile(r"\\(?:left|right|[,;! ])|\\(?=[\[\]])")


def boxes(text: str, frame: Frame) -> Boxes | None:
    """One list or record of boxes, and nothing else."""
    return boxes_in(sole_json(bracketed(text)), frame)


def bracketed(text: str) -> str:
    """A text with each box that lacks its square brackets written as JSON."""
    text = _DRESSING.sub("", unwrap_latex(text))
    text = _CORNERS.sub(_join_corners, text)
    for pattern in (_FOUR, _FOUR_TIGHT):
        text = pattern.sub(r"[\1, \2, \3, \4]", text)
    return _NAMED_EDGES.sub(r"{\g<0>}", text)


def _join_corners(corners: re.Match[str]) -> str:
    # "Moved from (10, 20) to (30, 40)" gives two places, not two corners.
    lead = corners.string[max(0, corners.start() - 40) : corners.start()]
    moved = re.search(r"(?i)\b(?:moved?|shifted)\b[\w ]*from \Z", lead)
    return corners[0] if moved else "[{}, {}, {}, {}]".format(*corners.groups())


def boxes_in(value: Any, frame: Frame) -> Boxes | None:
    """The boxes in a JSON value. None if any part of it that should be a box is not."""
    if isinstance(value, dict):
        return _boxes_in_record(value, frame)
    if isinstance(value, str):
        inner = (
            next(structures(bracketed(value)), None) if value.count("[") <= 1 and "{" not in value else None
        )
        return boxes_in(inner.value, frame) if inner and numbers_in(inner.value, 4) else None
    if not isinstance(value, list):
        return None
    if edges := numbers_in(value, 4):
        return [frame.pixels(edges)]
    if len(value) == 2 and (first := numbers_in(value[0], 2)) and (second := numbers_in(value[1], 2)):
        return [frame.pixels(first + second)]
    found: Boxes = []
    for item in value:
        if (held := boxes_in(item, frame)) is None:
            return None
        found += held
    return found


def _boxes_in_record(record: dict[str, Any], frame: Frame) -> Boxes | None:
    fields = {re.sub(r"[\s_-]", "", key.lower()): value for key, value in record.items()}
    for names in (*_EDGE_NAMES, *_EXTENT_NAMES):
        if edges := numbers_in([fields.get(name) for name in names], 4):
            if names in _EXTENT_NAMES:
                edges[2:] = [edges[0] + edges[2], edges[1] + edges[3]]
            return [frame.pixels(edges, named=True)]
    if "topleft" in fields and "bottomright" in fields:
        return boxes_in([fields["topleft"], fields["bottomright"]], frame)
    held = [boxes_in(value, frame) for key, value in fields.items() if _BOX_KEY.search(key)]
    readings = [each for each in held if each is not None]
    if not readings and (fields.get("changed") is False or fields.get("identical") is True):
        return []
    return readings[0] if readings and all(each == readings[0] for each in readings) else None


def numbers_in(value: Any, count: int) -> list[float] | None:
    if not isinstance(value, list) or len(value) != count:
        return None
    numbers = [float(item) if isinstance(item, str) and re.fullmatch(_N, item) else item for item in value]
    return numbers if all(type(number) in (int, float) for number in numbers) else None
