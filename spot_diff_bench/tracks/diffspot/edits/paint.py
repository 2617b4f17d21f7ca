"""Edits to colour."""

import re
from collections.abc import Iterator

from spot_diff_bench.tracks.diffspot.edits.base import NO_SHIFT, STEPS, Edit, Order
from spot_diff_bench.tracks.diffspot.elements import Element
from spot_diff_bench.tracks.diffspot.shades import (
    Color,
    contrast,
    difference,
    is_vivid,
    lightness_gap,
    shade,
    to_hex,
)

_OPACITY_STEP = 0.1
_FAINTEST = 0.3
_LEGIBLE = 0.22
"""The least gap in lightness between a text and its ground."""
_DISTINCT = 12
_TWO_TONE = 0.08
"""Ends that are closer look like a flat colour."""
_THICK = {"easy": 14 * 500, "medium": 16 * 600, "hard": 24 * 600}
"""The least size times weight of a text whose tone changes. On thin strokes, tone looks like weight."""
_LEAST_SWATCH = 16
_STOP = re.compile(r"rgba\(([^()]*)\)")
_DIRECTION = re.compile(r"(?<=^linear-gradient\()(?:(to [a-z ]+|-?[\d.]+deg), )?(?=rgba)")
_COMPASS = ("top", "right top", "right", "right bottom", "bottom", "left bottom", "left", "left top")


def color(element: Element, order: Order) -> Iterator[Edit]:
    has_ink = _has_thick_text(element, order) and element.ink[3] == 1
    # One step from black or white cannot be told on text.
    has_ink = has_ink and (order.tier != "hard" or is_vivid(element.ink))
    has_fill = element.painted and element.fill[3] == 1 and not (element.gradient or element.picture)
    for steps in order.moves():
        tone = "lighter" if steps > 0 else "darker"
        if has_ink and (ink := shade(element.ink, steps)) and lightness_gap(ink, element.surface) >= _LEGIBLE:
            yield Edit(element, "color", to_hex(element.ink), to_hex(ink), f"has {tone} text")
        if has_fill and (fill := shade(element.fill, steps)) and _suits(element, fill):
            yield Edit(element, "background-color", to_hex(element.fill), to_hex(fill), f"has a {tone} fill")


def opacity(element: Element, order: Order) -> Iterator[Edit]:
    filled = contrast(element.surface, element.backdrop) >= _DISTINCT
    solid = filled or element.picture or element.painted_parts > 0
    # Fading a gradient would look like a change of the gradient.
    if element.holds_gradient or not (solid or _has_thick_text(element, order)):
        return
    old = float(element.style["opacity"])
    for steps in order.moves():
        if _FAINTEST <= (new := round(old + steps * _OPACITY_STEP, 3)) <= 1:
            effect = "is less faded" if new > old else "is more faded"
            yield Edit(element, "opacity", f"{old:g}", f"{new:g}", effect, shift=NO_SHIFT)


def gradient(element: Element, order: Order) -> Iterator[Edit]:
    old = element.gradient
    if old is None or old.count("gradient(") > 1 or min(element.width, element.height) < _LEAST_SWATCH:
        return
    stops = list(_STOP.finditer(old))
    colors = [[float(value) for value in stop[1].split(",")] for stop in stops]
    if len(stops) < 2 or any(stop[3] < 1 for stop in colors) or difference(colors[0], colors[-1]) < _TWO_TONE:
        return
    for end, other in ((0, -1), (-1, 0)):
        for steps in order.moves():
            stop = shade(colors[end], steps)
            if stop and difference(stop, colors[other]) >= _TWO_TONE and _suits(element, stop):
                new = old[: stops[end].start()] + to_hex(stop) + old[stops[end].end() :]
                effect = f"has one end of its gradient {'lighter' if steps > 0 else 'darker'}"
                yield Edit(element, "background-image", _short(old), _short(new), effect)
    if direction := _DIRECTION.search(old):
        # Five eighths of a turn are three the other way.
        eighths = order.rng.choice((1, -1)) * min(4, order.rng.choice(STEPS[order.tier]))
        new = f"{old[: direction.start()]}{_turned(direction[1], eighths)}, {old[direction.end() :]}"
        yield Edit(element, "background-image", _short(old), _short(new), "has its gradient turned")


def _has_thick_text(element: Element, order: Order) -> bool:
    thickness = (element.pixels("font-size") or 0) * float(element.style["font-weight"])
    return element.own_text is not None and thickness >= _THICK[order.tier]


def _suits(element: Element, fill: Color) -> bool:
    """The element does not vanish into its backdrop, nor its text into it."""
    legible = all(lightness_gap(ink, fill) >= _LEGIBLE for ink in element.inks)
    return legible and contrast(fill, element.backdrop) >= _DISTINCT


def _turned(direction: str | None, eighths: int) -> str:
    if direction and direction.endswith("deg"):
        return f"{(float(direction.removesuffix('deg')) + 45 * eighths) % 360:g}deg"
    start = _COMPASS.index((direction or "bottom").removeprefix("to "))
    return f"to {_COMPASS[(start + eighths) % len(_COMPASS)]}"


def _short(css: str) -> str:
    return _STOP.sub(lambda stop: to_hex([float(value) for value in stop[1].split(",")]), css)
