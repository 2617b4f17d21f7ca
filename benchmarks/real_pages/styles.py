"""Whether the styles, words and colours that a region states are the browser's."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from real_pages.truth import Box, Truth

_TOKEN = re.compile(r"#[0-9a-f]{3,8}\b|rgba?\([^)]*\)|-?[\d.]*\d[a-z%]*|[a-z-]+")
_SYNONYMS = {"transparent": "#00000000", "bold": "700", "0": "0px"}
_SIDES = ("top", "right", "bottom", "left")


def related(name: str, other: str) -> bool:
    """Whether they are one property, or one is a shorthand for the other."""
    if "inset" in (name, other):
        return {name, other} <= {"inset", *_SIDES}
    ours, theirs = name.split("-"), other.split("-")
    if ours[0] == theirs[0] == "border":
        return ("radius" in ours) == ("radius" in theirs)
    return all(a == b for a, b in zip(ours, theirs, strict=False))


def changed(truth: Truth, place: Box, change: Mapping[str, Any]) -> bool:
    """Whether an element there had the one value before, and the other after."""
    name, old, new = change["name"], str(change["from"]), str(change["to"])
    elements = truth.elements_at(place)
    if name == "text":
        texts = [element["text"] for element in elements if element["text"]]
        return any(
            holds(was, old) and holds(now, new) and not (holds(now, old) and holds(was, new))
            for was, now in texts
        )
    return old != new and any(
        related(name, true_name)
        and _is_part(old, was, name)
        and _is_part(new, now, name)
        and not (_is_part(old, now, name) and _is_part(new, was, name) and (old, new) != (was, now))
        for element in elements
        for true_name, was, now in element["styles"]
    )


def is_called(truth: Truth, place: Box, label: str) -> bool:
    """Whether an element there has the words that the label quotes."""
    quoted = " ".join(re.findall(r"\w+", " ".join(re.findall(r'"([^"]*)"', label))))
    return any(holds(element["called"], quoted) for element in truth.elements_at(place))


def holds(text: str, excerpt: str) -> bool:
    """Whether the text has the excerpt's words in their order. An excerpt may leave some out."""
    text, start = "".join(text.casefold().split()), 0
    for word in excerpt.casefold().replace("…", " ").split():
        if (start := text.find(word, start)) < 0:
            return False
        start += len(word)
    return True


def _is_part(stated: str, true: str, name: str) -> bool:
    """Whether each number, colour and keyword that is stated is in the true value."""
    ours, theirs = (
        [_SYNONYMS.get(token, token) for token in _TOKEN.findall(value.lower())] for value in (stated, true)
    )
    if normal := {"font-weight": "400", "letter-spacing": "0px"}.get(name):
        ours, theirs = ([normal if token == "normal" else token for token in each] for each in (ours, theirs))
    return bool(ours) and all(any(_are_alike(one, other) for other in theirs) for one in ours)


def _are_alike(one: str, other: str) -> bool:
    colours = _colour(one), _colour(other)
    if all(colours):
        return bool(np.abs(np.subtract(*colours)).max() <= 1.5)
    numbers = [re.fullmatch(r"(-?[\d.]+)(\D*)", token) for token in (one, other)]
    if numbers[0] and numbers[1]:
        return numbers[0][2] == numbers[1][2] and abs(float(numbers[0][1]) - float(numbers[1][1])) <= 0.051
    return one == other


def _colour(text: str) -> Sequence[float] | None:
    """Red, green, blue and alpha, each of 255."""
    if text.startswith("#"):
        digits = "".join(digit * 2 for digit in text[1:]) if len(text) <= 5 else text[1:]
        return [*bytes.fromhex(digits), 255][:4]
    if text.startswith("rgb"):
        red, green, blue, alpha, *_ = *map(float, re.findall(r"[\d.]+", text)), 1
        return [red, green, blue, 255 * alpha]
    return None


def repainted(truth: Truth, place: Box) -> list[Mapping[str, Any]]:
    """The elements there whose colours changed."""
    names = ("color", "background-color", "opacity")
    return [e for e in truth.elements_at(place, 2) if any(style[0] in names for style in e["styles"])]


def had_colours(truth: Truth, place: Box, old: str, new: str) -> bool:
    """Whether the styles there give those colours or, as with what is see-through, the screenshots do."""
    elements = repainted(truth, place)
    for element in elements:
        for name, *values in element["styles"]:
            true = [_colour(value) for value in values] if name.endswith("color") else [None]
            if all(true) and np.abs(np.subtract(true, [_colour(old), _colour(new)])).max() <= 8:
                return True
    return len(old) == len(new) == len("#rrggbb") and all(
        any(_shows(image, box, colour) for box in (place, *(e[side] for e in elements if e[side])))
        for image, side, colour in zip(truth.images, ("was", "now"), (old, new), strict=True)
    )


def _shows(image: np.ndarray, box: Box, colour: str) -> bool:
    x1, y1, x2, y2 = (max(0, round(edge)) for edge in box)
    return bool((np.abs(image[y1:y2, x1:x2] - np.int16(_colour(colour)[:3])).max(axis=2) <= 3).any())


def grew(truth: Truth, place: Box, name: str) -> set[bool]:
    """For each element there on which a property changed, whether its numbers went up."""

    def size(value: str) -> float:
        return max(map(float, re.findall(r"-?[\d.]+", re.sub(r"rgba?\([^)]*\)", "", value))), default=0)

    # Of a size's two values, the first is in pixels.
    firsts = [[style for style in e["styles"] if style[0] == name][:1] for e in truth.elements_at(place)]
    return {size(now) > size(was) for first in firsts for _, was, now in first}
