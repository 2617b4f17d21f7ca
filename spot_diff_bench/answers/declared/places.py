"""The many ways to write a box or a point: lists, records, corner pairs, tags and bare numbers.

A `Frame` takes them from the convention that the prompt asked for to pixels.
"""

import math
import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

from spot_diff_bench.answers.loose_json import sole_json, structures
from spot_diff_bench.answers.markup import plain, unwrap_latex
from spot_diff_bench.core.case import COORDS, Coords, Size
from spot_diff_bench.core.errors import InputError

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

_EDGE = r"-?\d{1,6}(?:\.\d{1,20})?"
_CORNER = rf"\( ?({_EDGE}), ?({_EDGE}) ?\)"
_CORNERS = re.compile(rf"{_CORNER}(?:,? ?| to | ?[-–] ?|,? (?:and |to )?bottom[- ]right:? (?:at )?){_CORNER}")
_FOUR_EDGES = re.compile(
    rf"(?:^|(?<=>)|(?<=: ))[ ]?({_EDGE}),? ({_EDGE}),? ({_EDGE}),? ({_EDGE})(?=\.? ?(?:$|<))", re.MULTILINE
)
_FOUR_EDGES_UNSPACED = re.compile(
    rf"(?:^|(?<=>)|(?<=: ))({_EDGE}),({_EDGE}),({_EDGE}),({_EDGE})(?=\.? ?(?:$|<))", re.MULTILINE
)
_NAMED_EDGES = re.compile(
    rf"(?<![\w{{(\[])(?<![{{(\[] )"
    rf"(?:\b(?:[xy]_?(?:[012]|min|max)?|width|height) ?[=:] ?{_EDGE}(?:, ?| )?){{4}}"
)
_LATEX_SPACING = re.compile(r"\\(?:left|right|[,;! ])|\\(?=[\[\]])")

_COORDINATE = r"-?(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})"
_NAMED_COORDINATE = re.compile(rf"""\b([xy])["']? ?[:=] ?["']?({_COORDINATE})""", re.IGNORECASE)
_COORDINATE_PAIR = re.compile(rf"(?:[(\[>]|^)\s?({_COORDINATE})(?:,\s?|\s)({_COORDINATE})\s?(?:[)\]<]|\.?$)")
_PROSE_WORDS = re.compile(r"[^\W\d]{2} [^\W\d]{2}|\bnot\b|[\u4e00-\u9fff]", re.IGNORECASE)
_MOLMO = re.compile(r'<?points coords="([\d\s.;:]*)"(?:[^<>]*>(?:[^<>]*</points>)?)?')
_MAX_POINT_CHARS = 2000


@dataclass(frozen=True)
class Frame:
    """The image that boxes lie in, and the convention that they are written in."""

    size: Size | None
    coords: Coords

    def __post_init__(self) -> None:
        if self.coords not in COORDS:
            raise InputError(f"There is no box convention {self.coords!r}. Use one of: {', '.join(COORDS)}.")
        size: Any = self.size
        if size is not None and not (
            isinstance(size, tuple | list)
            and len(size) == 2
            and all(isinstance(side, Real) and 0 < float(side) < math.inf for side in size)
        ):
            raise InputError(f"size must be the image's (width, height) in pixels, and is {size!r}.")

    def require_scale(self) -> None:
        if self.size is None and self.coords != "pixel":
            raise InputError(f"Boxes in {self.coords} need the image's size. Pass size=(width, height).")

    def pixels(self, edges: list[float], *, named: bool = False) -> list[float]:
        """A box in pixels, its corners in order, inside the image. `named` edges are always x first."""
        if self.coords == "norm1000_yx" and not named:
            edges = [edges[1], edges[0], edges[3], edges[2]]
        if self.size:
            sides = [*self.size, *self.size]
            if self.coords != "pixel":
                scale = 1 if self.coords == "norm1" else 1000
                edges = [round(edge * side / scale, 2) for edge, side in zip(edges, sides, strict=True)]
            edges = [min(max(edge, 0), side) for edge, side in zip(edges, sides, strict=True)]
        x1, y1, x2, y2 = (int(edge) if edge == int(edge) else edge for edge in edges)
        return [min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)]

    def point(self, first: float, second: float, *, named: bool = False) -> tuple[float, float]:
        x, y, _, _ = self.pixels([first, second, first, second], named=named)
        return x, y


def boxes(text: str, frame: Frame) -> Boxes | None:
    """One list or record of boxes, and nothing else."""
    return boxes_in(sole_json(bracketed(text)), frame)


def bracketed(text: str) -> str:
    """A text with each box that lacks its square brackets written as JSON."""
    text = _LATEX_SPACING.sub("", unwrap_latex(text))
    text = _CORNERS.sub(_join_corners, text)
    for pattern in (_FOUR_EDGES, _FOUR_EDGES_UNSPACED):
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
    numbers = [float(item) if isinstance(item, str) and re.fullmatch(_EDGE, item) else item for item in value]
    return numbers if all(type(number) in (int, float) for number in numbers) else None


def point(text: str, frame: Frame) -> list[float] | None:
    """A point with no sentence around it."""
    if len(text) > _MAX_POINT_CHARS or (
        _PROSE_WORDS.search(_MOLMO.sub("", text)) and sole_json(text) is None
    ):
        return None
    return only_point(text, frame)


def only_point(text: str, frame: Frame) -> list[float] | None:
    points = points_in(text, frame)
    return points[0] if len(points) == 1 else None


def points_in(text: str, frame: Frame) -> list[list[float]]:
    """Each different point, in order. Empty if some point is not whole."""
    if tags := _MOLMO.findall(text):
        return _molmo_points(tags, frame)
    text = " ".join(plain(text).split())
    named = _NAMED_COORDINATE.findall(text)
    xs, ys = ([float(value) for name, value in named if name.lower() == axis] for axis in "xy")
    if len(xs) != len(ys):
        return []
    points = [frame.point(x, y, named=True) for x, y in zip(xs, ys, strict=True)]
    points += [frame.point(float(first), float(second)) for first, second in _COORDINATE_PAIR.findall(text)]
    return list(map(list, dict.fromkeys(points)))


def _molmo_points(tags: list[str], frame: Frame) -> list[list[float]]:
    """Molmo2 writes the image's number, then each point's number, x and y. The tag always means 0 to 1000."""
    if len(set(tags)) > 1 or frame.size is None:
        return []
    if not re.fullmatch(r"\s*\d+(?:\s+\d+\s+\d{1,4}\s+\d{1,4})+\s*", tags[0]):
        return []
    grid, numbers = Frame(frame.size, "norm1000"), tags[0].split()
    return [list(grid.point(int(x), int(y))) for x, y in zip(numbers[2::3], numbers[3::3], strict=True)]
