"""Boxes, in the convention that the run declared."""

import math
import re
from dataclasses import dataclass
from itertools import permutations
from numbers import Real
from typing import Any

from spot_diff_bench.answers import cues
from spot_diff_bench.answers.cues import cue
from spot_diff_bench.answers.declared import last_declared
from spot_diff_bench.answers.loose_json import Structure, structures
from spot_diff_bench.answers.markup import unwrap_latex
from spot_diff_bench.answers.sameness import says_no_change
from spot_diff_bench.case import COORDS, Coords, Size
from spot_diff_bench.errors import InputError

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
_UNCHANGED = cue(
    r"\b(?:unchanged|identical|the same|matches|no (?:change|difference)|(?:not|n't) (?:change|differ))"
)
_CHANGED = cue(r"\b(?:changed|moved|differs|added|removed|but)\b")
_NOT_A_FINDING = cue(
    r"""\b(?:not|rather than|instead of|e\.g\.|such as|(?:could|would|might) look like),? (?:at |in )?\Z
    |\bfor example\b|\b(?:image|canvas|picture)s? (?:spans?|covers?|bounds|size|dimensions)\b[\w :]{0,12}\Z"""
)
_GOES_ON = cue(
    rf"""(?!in fact)(?:{cues.CORRECTION.pattern})|{cues.RETRACTION.pattern}|{cues.REFUSAL.pattern}
    |(?<=\])\W{{0,8}}?(?:(?:or|and)\b|\[)|\bx, ?y, ?w"""
)
_LOOKING = cue(
    r"""\b(?:(?:let me|let's|i'll|i will|i need to) (?:zoom|look|check|inspect|examine|crop)|whether
    |is there)\b"""
)
_NOT_ONE_BOX_A_CHANGE = cue(
    r"""\b(?:old|original) ?(?:position|place|location|box)?: ?\[|\b(?:objects|shapes) in (?:image 1
    |the first image):|\bcandidates?:|\bfalse alarm"""
)
_OTHER_FORMAT = cue(r"\bx, ?y, ?w(?:idth)?, ?h(?:eight)?\b")
_FINAL = cue(r"\b(?:final|so|therefore|result|in summary|answer)\b|最终")
_MAX_STRUCTURES = 5000
_MAX_COMPARED = 10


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


def read_boxes(reply: str, frame: Frame) -> Boxes | None:
    reply, declared = last_declared(reply)
    if declared is None:
        return _in_text(reply, frame)
    if declared.contested:
        return None
    rest = reply[declared.start :]
    if reply[: declared.start].endswith(("{", '":', "':")) and not re.match(r"\s*[\[{]", rest):
        rest = declared.value
    # What follows the declared list is comment, unless it takes the list back.
    text = bracketed(rest)
    first = next(structures(text), None)
    if first and not re.search(r"\w", re.sub(r"```\w*|<[^<>]{1,20}>", "", text[: first.start])):
        following = re.compile(r"\n\s*+(?![-*•\d. ]{0,5}[\[{(])").search(text, first.end)
        if reply[: declared.start].endswith(('":', "':")) or (
            _is_list_of_boxes(first) and not _GOES_ON.search(text, first.end)
        ):
            text = text[: first.end]
        elif following and not cues.CORRECTION.search(text, following.start()):
            text = text[: following.start()]
    elif says_no_change(declared.value):
        return []
    return _in_text(text, frame)


def _is_list_of_boxes(structure: Structure) -> bool:
    return isinstance(structure.value, list) and all(isinstance(item, list) for item in structure.value)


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
        return boxes_in(inner.value, frame) if inner and _numbers(inner.value, 4) else None
    if not isinstance(value, list):
        return None
    if edges := _numbers(value, 4):
        return [frame.pixels(edges)]
    if len(value) == 2 and (first := _numbers(value[0], 2)) and (second := _numbers(value[1], 2)):
        return [frame.pixels(first + second)]
    found: Boxes = []
    for item in value:
        if (boxes := boxes_in(item, frame)) is None:
            return None
        found += boxes
    return found


def _boxes_in_record(record: dict[str, Any], frame: Frame) -> Boxes | None:
    fields = {re.sub(r"[\s_-]", "", key.lower()): value for key, value in record.items()}
    for names in (*_EDGE_NAMES, *_EXTENT_NAMES):
        if edges := _numbers([fields.get(name) for name in names], 4):
            if names in _EXTENT_NAMES:
                edges[2:] = [edges[0] + edges[2], edges[1] + edges[3]]
            return [frame.pixels(edges, named=True)]
    if "topleft" in fields and "bottomright" in fields:
        return boxes_in([fields["topleft"], fields["bottomright"]], frame)
    held = [boxes_in(value, frame) for key, value in fields.items() if _BOX_KEY.search(key)]
    readings = [boxes for boxes in held if boxes is not None]
    if not readings and (fields.get("changed") is False or fields.get("identical") is True):
        return []
    return readings[0] if readings and all(boxes == readings[0] for boxes in readings) else None


def _numbers(value: Any, count: int) -> list[float] | None:
    if not isinstance(value, list) or len(value) != count:
        return None
    numbers = [float(item) if isinstance(item, str) and re.fullmatch(_N, item) else item for item in value]
    return numbers if all(type(number) in (int, float) for number in numbers) else None


def _in_text(text: str, frame: Frame) -> Boxes | None:
    text = bracketed(text)
    found: Boxes | None = None
    spoiled = in_list = False
    end = 0
    for count, structure in enumerate(structures(text)):
        if count > _MAX_STRUCTURES:
            return None
        boxes = boxes_in(structure.value, frame)
        if boxes is None and not _meant_as_box(text, structure):
            continue
        if boxes == [] and text[structure.start : structure.end + 1] == "[ ] ":
            continue
        gap = text[end : structure.start]
        if boxes is not None and _dismissed(text, structure, empty=not boxes):
            continue
        whole_list = (
            boxes is not None and not _numbers(structure.value, 4) and isinstance(structure.value, list)
        )
        starts_line = not gap.rpartition("\n")[2].strip(" `*$") and "\n" in gap
        if cues.CORRECTION.search(gap) or (
            whole_list and (_FINAL.search(gap) or (starts_line and not in_list))
        ):
            found, spoiled = None, False
        elif found is not None and re.fullmatch(
            r"(?i)\W*(?:or|to|→|->)(?: maybe| possibly| perhaps)?\W*", gap
        ):
            spoiled = True
        if (
            boxes is None
            or (found is not None and bool(found) != bool(boxes))
            or (
                whole_list
                and in_list
                and found
                and boxes != found
                and re.search(r"\w", gap)
                and len(boxes) > 1
            )
        ):
            spoiled = True
        else:
            known = {tuple(box) for box in found or ()}
            found = (found or []) + [box for box in boxes if tuple(box) not in known]
        end, in_list = structure.end, whole_list
    if spoiled or (found and _OTHER_FORMAT.search(text)) or cues.RETRACTION.search(text, end):
        return None
    if found is None:
        return [] if says_no_change(text) else None
    if found and cues.CORRECTION.search(text, end) and says_no_change(text[end:]):
        return []
    if cues.reopens(text[end:]) and (found or not says_no_change(text[end:])):
        return None
    if (
        found
        and not in_list
        and (says_no_change(text) or _NOT_ONE_BOX_A_CHANGE.search(text) or _redrawn(found, text))
    ):
        return None
    return None if not found and cues.REFUSAL.search(text) and not says_no_change(text) else found


def _redrawn(boxes: Boxes, text: str) -> bool:
    """Whether a sentence gives one place twice: a rough box and then a tight one, or one for each image."""
    nested = any(
        outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]
        for outer, inner in permutations(boxes[-_MAX_COMPARED:], 2)
    )
    return nested and bool(re.search(r"\][^\[\n]{0,80}?[a-z]{4}[^\[\n]{0,80}\[", text)) and '"' not in text


def _meant_as_box(text: str, structure: Structure) -> bool:
    """Whether brackets that hold no boxes are a failed attempt at some, not a point or a remark."""
    source = text[structure.start : structure.end + 1]
    if (
        source[0] == "("
        or _numbers(structure.value, 1)
        or _numbers(structure.value, 2)
        or _numbers(structure.value, 3)
    ):
        return False
    return bool(
        re.search(r"\d", source) and re.match(r"\[\s*[\[{(\d.-]|\{|\[(?i:nan|inf)", source)
    ) or source in ("[", "[[")


def _dismissed(text: str, structure: Structure, *, empty: bool) -> bool:
    """Whether the clause around a box only supposes it, or says that nothing changed there."""
    before = re.split(r"[.;\n\]]|\bbut\b", text[max(0, structure.start - 120) : structure.start])[-1]
    after = re.split(r"[.;,\n\[]|\bbut\b", text[structure.end : structure.end + 120])[0]
    if _NOT_A_FINDING.search(before) or (_LOOKING.search(before) and ":" not in before):
        return True
    if re.match(r"\W*(?:or nothing|if (?!i )|(?:same|no)\W*$)", after, re.IGNORECASE):
        return True
    if empty:
        return False
    clause = f"{before} {after}"
    return (
        bool(_UNCHANGED.search(clause))
        and not _CHANGED.search(_UNCHANGED.sub("", clause))
        and "except" not in before
    )
