"""The edits that each operator can make to an element, at the size that a tier gives them.

Each operator is a function that yields the edits which suit the element. For `text` a step is one character,
and the length stays. `grounding` checks that an edit is fair.
"""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import Any

from spot_diff_bench.tracks.diffspot.elements import Element
from spot_diff_bench.tracks.diffspot.grading import bare
from spot_diff_bench.tracks.diffspot.shades import (
    Color,
    contrast,
    difference,
    is_vivid,
    lightness_gap,
    shade,
    to_hex,
)

STEPS = {"easy": (3, 4, 5), "medium": (2,), "hard": (1,)}
ANY_SHIFT = (0.0, 10_000.0)
SOME_SHIFT = (2.0, 10_000.0)
NO_SHIFT = (0.0, 0.01)

_FONT_WEIGHTS = (100, 200, 300, 400, 500, 600, 700, 800, 900)
_THINNEST_TEXT = {"easy": 12 * 400, "medium": 12 * 400, "hard": 14 * 400}
"""The least size times weight. A stroke under a pixel wide gets paler, not thinner, and looks recoloured."""
_LARGE_TEXT_PX = 24
_SYSTEM_FONT = ((400, 400), (700, 700))
"""The weights that a font can be trusted to have when the page does not say."""
_FONT_SIZES = (12, 14, 16, 18, 20, 24, 30, 36, 48, 60, 72, 96, 128)
_LEADINGS = (1, 1.25, 1.375, 1.5, 1.625, 2)
_TRACKING_EM = {"easy": 0.20, "medium": 0.12, "hard": 0.06}
_TIGHTEST_EM = -0.065
"""Any tighter, and letters run together."""

_WORD = re.compile(r"[^\W\d_]+")
# Swapping these can leave the pixels all but the same, which is another track's subject.
_LOOKALIKES = frozenset("Il")

_OPACITY_STEP = 0.1
_LEAST_OPACITY = 0.3
_LEGIBLE = 0.22
"""The least gap in lightness between a text and its ground."""
_DISTINCT_CONTRAST = 12
_TWO_TONE = 0.08
"""A gradient whose ends are closer looks like a flat colour."""
_THICK_TEXT = {"easy": 14 * 500, "medium": 16 * 600, "hard": 24 * 600}
"""The least size times weight of a text whose tone changes. On thin strokes, tone looks like weight."""
_LEAST_SWATCH = 16
_GRADIENT_STOP = re.compile(r"rgba\(([^()]*)\)")
_GRADIENT_DIRECTION = re.compile(r"(?<=^linear-gradient\()(?:(to [a-z ]+|-?[\d.]+deg), )?(?=rgba)")
_COMPASS = ("top", "right top", "right", "right bottom", "bottom", "left bottom", "left", "left top")

_STEP_PX = 4
_LEAST_SPACE_PX = 2
_JUSTIFY_PX = {"easy": (96.0, 10_000.0), "medium": (32.0, 96.0), "hard": (6.0, 32.0)}
"""Alignment has no scale, so its tier is how far the content moves."""
_TEXT_ALIGNS = ("left", "center", "right")
_JUSTIFIES = ("flex-start", "center", "flex-end", "space-between", "space-around")

_SIDES = ("top", "right", "bottom", "left")
_BORDER_WIDTHS = (0, 1, 2, 4, 8)
_RADII = (0, 2, 4, 6, 8, 12, 16, 24, 32)
_NEW_BORDER_CONTRAST = 32


@dataclass(frozen=True)
class Edit:
    element: Element
    property: str
    """A CSS property, or "text"."""
    old: str
    new: str
    effect: str
    """What a viewer sees, to follow the element's name in a sentence."""
    holds: Mapping[str, str] = field(default_factory=dict)
    """Styles that keep the rest of the element as it was."""
    shift: tuple[float, float] = ANY_SHIFT
    """The least and the most pixels that the element's furthest-moving edge may move."""

    def for_page(self) -> dict[str, Any]:
        is_text = self.property == "text"
        return {
            "id": self.element.id,
            "styles": {} if is_text else {**self.holds, self.property: self.new},
            "text": self.new if is_text else None,
            "shift": self.shift,
        }


@dataclass(frozen=True)
class EditRequest:
    """What is asked of an operator."""

    tier: str
    rng: Random
    page_text: str

    def moves(self) -> list[int]:
        """The tier's numbers of steps, up and down."""
        return [sign * steps for steps in STEPS[self.tier] for sign in (1, -1)]

    def along(self, scale: Sequence[float], value: float) -> Iterator[tuple[float, float]]:
        """The point of the scale nearest to a value, with each point that the tier reaches from it."""
        start = min(range(len(scale)), key=lambda place: abs(scale[place] - value))
        for steps in self.moves():
            if 0 <= start + steps < len(scale):
                yield scale[start], scale[start + steps]


def px(value: float) -> str:
    return f"{round(value, 3):g}px"


def font_weight(element: Element, request: EditRequest) -> Iterator[Edit]:
    if not _has_letters(element, 3):
        return
    weight, size = float(element.style["font-weight"]), element.pixels("font-size") or 0
    fonts = element.weights or (_SYSTEM_FONT,)
    for start, end in request.along(_FONT_WEIGHTS, weight):
        new = weight + end - start
        # A weight that the font lacks is drawn as another, which would be a step of the wrong size.
        drawn = all(any(low <= w <= high for low, high in font) for font in fonts for w in (weight, new))
        thick = min(weight, new) * size >= _THINNEST_TEXT[request.tier] and (
            new >= 400 or size >= _LARGE_TEXT_PX
        )
        if drawn and thick:
            effect = "is bolder" if new > weight else "is less bold"
            yield Edit(element, "font-weight", f"{weight:g}", f"{new:g}", effect)


def font_size(element: Element, request: EditRequest) -> Iterator[Edit]:
    size, leading = element.pixels("font-size"), element.pixels("line-height")
    if not size or not _has_letters(element, 2):
        return
    for start, end in request.along(_FONT_SIZES, size):
        new = size * end / start
        if element.rows > 1 and new > (leading or 0):
            continue
        holds = {"line-height": px(leading)} if leading else {}
        effect = "has larger text" if new > size else "has smaller text"
        yield Edit(element, "font-size", px(size), px(new), effect, holds)


def letter_spacing(element: Element, request: EditRequest) -> Iterator[Edit]:
    size = element.pixels("font-size")
    if not size or not _has_letters(element, 4):
        return
    old = (element.pixels("letter-spacing") or 0) / size
    for new in (old + _TRACKING_EM[request.tier], old - _TRACKING_EM[request.tier]):
        if new >= _TIGHTEST_EM:
            effect = f"has its letters {'further apart' if new > old else 'closer together'}"
            yield Edit(element, "letter-spacing", _em(old), _em(new), effect)


def line_height(element: Element, request: EditRequest) -> Iterator[Edit]:
    size, leading = element.pixels("font-size"), element.pixels("line-height")
    # On one line it would only move the text.
    if not size or not leading or element.rows < 2 or element.style["display"] == "inline":
        return
    for start, end in request.along(_LEADINGS, leading / size):
        new = leading + (end - start) * size
        if new >= size and abs(new - leading) >= 1.5:
            effect = f"has its lines {'further apart' if new > leading else 'closer together'}"
            holds = {"height": element.style["height"]}
            yield Edit(element, "line-height", px(leading), px(new), effect, holds)


def _has_letters(element: Element, least: int) -> bool:
    return element.own_text is not None and len(bare(element.own_text)) >= least


def _em(value: float) -> str:
    return f"{round(value, 3) + 0:g}em"


def text(element: Element, request: EditRequest) -> Iterator[Edit]:
    """A number or a real word where the text allows it, since a misspelling shows without the first image."""
    old = element.own_text
    if old is None or sum(map(str.isalnum, old)) < 2:
        return
    count = request.rng.choice(STEPS[request.tier])
    new = (
        _other_number(old, count, request.rng)
        or _other_word(old, count, request)
        or _other_letters(old, count, request)
    )
    if new:
        yield Edit(element, "text", old, new, f'now reads "{" ".join(new.split())}"')


def _other_number(old: str, count: int, rng: Random) -> str | None:
    numbers = [
        [place for place in range(*match.span()) if old[place].isdigit()]
        for match in re.finditer(r"[0-9]+(?:[.,][0-9]+)*", old)
    ]
    if not (long_enough := [places for places in numbers if len(places) >= count]):
        return None
    places = rng.choice(long_enough)
    characters = list(old)
    for place in places[-count:]:
        digits = string.digits[1:] if place == places[0] else string.digits
        characters[place] = rng.choice(digits.replace(old[place], ""))
    return "".join(characters)


def _other_word(old: str, count: int, request: EditRequest) -> str | None:
    words = sorted(set(_WORD.findall(request.page_text.lower())))
    swaps = [
        (match, word)
        for match in _WORD.finditer(old)
        for word in words
        if len(word) == len(match[0]) >= 3 and sum(map(str.__ne__, word, match[0].lower())) == count
    ]
    if not swaps:
        return None
    match, word = request.rng.choice(swaps)
    cased = "".join(new.upper() if was.isupper() else new for new, was in zip(word, match[0], strict=True))
    return old[: match.start()] + cased + old[match.end() :] if len(cased) == len(word) else None


def _other_letters(old: str, count: int, request: EditRequest) -> str | None:
    pools = _letters_by_class(request.page_text)
    choices = [[other for other in pools.get(_letter_class(letter), "") if other != letter] for letter in old]
    starts = [start for start in range(len(old) - count + 1) if all(choices[start : start + count])]
    if not starts:
        return None
    start = request.rng.choice(starts)
    run = "".join(request.rng.choice(others) for others in choices[start : start + count])
    return old[:start] + run + old[start + count :]


@lru_cache(maxsize=1)
def _letters_by_class(page_text: str) -> dict[str, str]:
    """Letters that the page shows already, so its fonts have them."""
    pools: dict[str, str] = {}
    for letter in sorted(set(page_text)):
        if kind := _letter_class(letter):
            pools[kind] = pools.get(kind, "") + letter
    return pools


def _letter_class(letter: str) -> str:
    """Letters of one class can stand in for each other: one script, one case, vowel or not."""
    script = unicodedata.name(letter, "").partition(" ")[0]
    if not letter.isalpha() or letter in _LOOKALIKES or (script == "LATIN" and not letter.isascii()):
        return ""
    return f"{script} {unicodedata.category(letter)} {letter.lower() in 'aeiou'}"


def color(element: Element, request: EditRequest) -> Iterator[Edit]:
    has_ink = _has_thick_text(element, request) and element.ink[3] == 1
    # One step from black or white cannot be told on text.
    has_ink = has_ink and (request.tier != "hard" or is_vivid(element.ink))
    has_fill = element.painted and element.fill[3] == 1 and not (element.gradient or element.picture)
    for steps in request.moves():
        tone = "lighter" if steps > 0 else "darker"
        if has_ink and (ink := shade(element.ink, steps)) and lightness_gap(ink, element.surface) >= _LEGIBLE:
            yield Edit(element, "color", to_hex(element.ink), to_hex(ink), f"has {tone} text")
        if has_fill and (fill := shade(element.fill, steps)) and _fill_suits(element, fill):
            yield Edit(element, "background-color", to_hex(element.fill), to_hex(fill), f"has a {tone} fill")


def opacity(element: Element, request: EditRequest) -> Iterator[Edit]:
    filled = contrast(element.surface, element.backdrop) >= _DISTINCT_CONTRAST
    solid = filled or element.picture or element.painted_parts > 0
    # Fading a gradient would look like a change of the gradient.
    if element.holds_gradient or not (solid or _has_thick_text(element, request)):
        return
    old = float(element.style["opacity"])
    for steps in request.moves():
        if _LEAST_OPACITY <= (new := round(old + steps * _OPACITY_STEP, 3)) <= 1:
            effect = "is less faded" if new > old else "is more faded"
            yield Edit(element, "opacity", f"{old:g}", f"{new:g}", effect, shift=NO_SHIFT)


def gradient(element: Element, request: EditRequest) -> Iterator[Edit]:
    old = element.gradient
    if old is None or old.count("gradient(") > 1 or min(element.width, element.height) < _LEAST_SWATCH:
        return
    stops = list(_GRADIENT_STOP.finditer(old))
    colors = [[float(value) for value in stop[1].split(",")] for stop in stops]
    if len(stops) < 2 or any(stop[3] < 1 for stop in colors) or difference(colors[0], colors[-1]) < _TWO_TONE:
        return
    for end, other in ((0, -1), (-1, 0)):
        for steps in request.moves():
            stop = shade(colors[end], steps)
            if stop and difference(stop, colors[other]) >= _TWO_TONE and _fill_suits(element, stop):
                new = old[: stops[end].start()] + to_hex(stop) + old[stops[end].end() :]
                effect = f"has one end of its gradient {'lighter' if steps > 0 else 'darker'}"
                yield Edit(element, "background-image", _with_hex_colors(old), _with_hex_colors(new), effect)
    if direction := _GRADIENT_DIRECTION.search(old):
        # Five eighths of a turn are three the other way.
        eighths = request.rng.choice((1, -1)) * min(4, request.rng.choice(STEPS[request.tier]))
        new = (
            f"{old[: direction.start()]}{_turned_direction(direction[1], eighths)}, {old[direction.end() :]}"
        )
        yield Edit(
            element,
            "background-image",
            _with_hex_colors(old),
            _with_hex_colors(new),
            "has its gradient turned",
        )


def _has_thick_text(element: Element, request: EditRequest) -> bool:
    thickness = (element.pixels("font-size") or 0) * float(element.style["font-weight"])
    return element.own_text is not None and thickness >= _THICK_TEXT[request.tier]


def _fill_suits(element: Element, fill: Color) -> bool:
    """The element does not vanish into its backdrop, nor its text into it."""
    legible = all(lightness_gap(ink, fill) >= _LEGIBLE for ink in element.inks)
    return legible and contrast(fill, element.backdrop) >= _DISTINCT_CONTRAST


def _turned_direction(direction: str | None, eighths: int) -> str:
    if direction and direction.endswith("deg"):
        return f"{(float(direction.removesuffix('deg')) + 45 * eighths) % 360:g}deg"
    start = _COMPASS.index((direction or "bottom").removeprefix("to "))
    return f"to {_COMPASS[(start + eighths) % len(_COMPASS)]}"


def _with_hex_colors(css: str) -> str:
    return _GRADIENT_STOP.sub(lambda stop: to_hex([float(value) for value in stop[1].split(",")]), css)


def position(element: Element, request: EditRequest) -> Iterator[Edit]:
    display = element.style["display"]
    if not (element.painted or element.own_text) or element.style["translate"] != "none":
        return
    if display.startswith("table-") and element.painted:
        return
    for steps in request.moves():
        by = steps * _STEP_PX
        for side, offset, ways in (
            ("left", f"{by}px 0px", ("left", "right")),
            ("top", f"0px {by}px", ("up", "down")),
        ):
            effect = f"moved {abs(by)} px {ways[by > 0]}"
            if display != "inline" or element.picture:
                yield Edit(element, "translate", "0px 0px", offset, effect, shift=SOME_SHIFT)
            elif element.style["position"] == "static":
                yield Edit(element, side, "0px", px(by), effect, {"position": "relative"}, SOME_SHIFT)


def spacing(element: Element, request: EditRequest) -> Iterator[Edit]:
    for name, old, what in _spaces(element):
        for steps in request.moves():
            if (new := old + steps * _STEP_PX) >= _LEAST_SPACE_PX:
                effect = f"has {'more' if steps > 0 else 'less'} {what}"
                yield Edit(element, name, px(old), px(new), effect, shift=SOME_SHIFT)


def justify(element: Element, request: EditRequest) -> Iterator[Edit]:
    display = element.style["display"]
    if display.endswith("flex") and element.style["flex-direction"] == "row":
        name, values = "justify-content", _JUSTIFIES if element.parts > 1 else _JUSTIFIES[:3]
    elif element.own_text and display in ("block", "table-cell", "list-item", "flow-root", "inline-block"):
        name, values = "text-align", _TEXT_ALIGNS
    else:
        return
    old = element.style[name]
    current = {"normal": values[0], "start": values[0], "end": values[2]}.get(old, old)
    for new in values:
        if new != current:
            effect = "has its content aligned differently"
            yield Edit(element, name, old, new, effect, shift=_JUSTIFY_PX[request.tier])


def _spaces(element: Element) -> Iterator[tuple[str, float, str]]:
    """Each space of the element: its property, its size and its name in words."""
    display = element.style["display"]
    if display.endswith(("flex", "grid")) and element.parts > 1:
        stacked = element.style["flex-direction"].startswith("column")
        if not stacked and (gap := element.pixels("column-gap")):
            yield "column-gap", gap, "space between its items"
        # Between rows of bare text, a gap looks just like a line height.
        boxed = element.painted_parts == element.parts
        if boxed and (stacked or display.endswith("grid")) and (gap := element.pixels("row-gap")):
            yield "row-gap", gap, "space between its rows"
    if element.painted and element.lines and not display.startswith("table"):
        top, right, bottom, left = element.paddings
        if left and left == right:
            yield "padding-inline", left, "padding at its sides"
        if top and top == bottom:
            yield "padding-block", top, "padding above and below"


def border(element: Element, request: EditRequest) -> Iterator[Edit]:
    drawn = [side for side, width in enumerate(element.borders) if width]
    sides = drawn or list(range(len(_SIDES)))
    old = element.borders[sides[0]]
    if not element.painted or element.picture or any(element.borders[side] != old for side in sides):
        return
    least = _DISTINCT_CONTRAST if drawn else _NEW_BORDER_CONTRAST
    if any(_prominence(element.border_colors[side], element) < least for side in sides):
        return
    # A gradient is laid out inside the border, and would shift with it.
    if drawn and element.gradient:
        return
    for start, end in request.along(_BORDER_WIDTHS, old):
        new = old + end - start
        if not 0 <= new <= min(element.width, element.height) / 4:
            continue
        # The padding gives way, so that neither the outer edge nor the content moves.
        holds = {f"padding-{_SIDES[s]}": px(max(0, element.paddings[s] + old - new)) for s in sides}
        if not drawn:
            holds |= {"border-style": "solid", "background-origin": "border-box"}
        effect = "has a thicker border" if new > old else "has a thinner border"
        effect = "gained a border" if not old else "lost its border" if not new else effect
        yield Edit(
            element,
            "border-width",
            _border_widths_css(old, sides),
            _border_widths_css(new, sides),
            effect,
            holds,
            NO_SHIFT,
        )


def rounded(element: Element, request: EditRequest) -> Iterator[Edit]:
    # On a lone edge, a radius would look like a change of border.
    if not element.painted or len(set(element.radii)) > 1 or len(set(map(bool, element.borders))) > 1:
        return
    full = min(element.width, element.height) / 2
    css = element.radii[0]
    if css.endswith("px") and " " not in css:
        old = min(full, float(css.removesuffix("px")))
    elif css == "50%" and abs(element.width - element.height) < 1:
        old = full
    else:
        return
    scale = [radius for radius in _RADII if radius <= full - 2] + ([full] if full <= _RADII[-1] else [])
    for start, end in request.along(scale, old):
        if abs(start - old) <= 2 and end != old:
            effect = "has rounder corners" if end > old else "has sharper corners"
            yield Edit(element, "border-radius", px(old), px(end), effect, shift=NO_SHIFT)


def _prominence(line: Color, element: Element) -> float:
    """How far a border's colour lies beyond those on its two sides. One in between looks like a resize."""
    inside, outside = element.surface, element.backdrop
    return (contrast(line, inside) + contrast(line, outside) - contrast(inside, outside)) / 2


def _border_widths_css(width: float, sides: list[int]) -> str:
    if len(sides) == len(_SIDES):
        return px(width)
    return " ".join(px(width if side in sides else 0) for side in range(len(_SIDES)))


EDITS_BY_OPERATOR: dict[str, Callable[[Element, EditRequest], Iterator[Edit]]] = {
    "font_weight": font_weight,
    "font_size": font_size,
    "letter_spacing": letter_spacing,
    "line_height": line_height,
    "text": text,
    "color": color,
    "opacity": opacity,
    "gradient": gradient,
    "position": position,
    "spacing": spacing,
    "justify": justify,
    "border": border,
    "rounded": rounded,
}
