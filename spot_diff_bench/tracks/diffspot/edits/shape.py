"""Edits to an element's outline."""

from collections.abc import Iterator

from spot_diff_bench.tracks.diffspot.edits.base import NO_SHIFT, Edit, Order, px
from spot_diff_bench.tracks.diffspot.elements import Element
from spot_diff_bench.tracks.diffspot.shades import Color, contrast

_SIDES = ("top", "right", "bottom", "left")
_WIDTHS = (0, 1, 2, 4, 8)
_RADII = (0, 2, 4, 6, 8, 12, 16, 24, 32)
_DISTINCT = 12
_DISTINCT_IF_NEW = 32


def border(element: Element, order: Order) -> Iterator[Edit]:
    drawn = [side for side, width in enumerate(element.borders) if width]
    sides = drawn or list(range(len(_SIDES)))
    old = element.borders[sides[0]]
    if not element.painted or element.picture or any(element.borders[side] != old for side in sides):
        return
    least = _DISTINCT if drawn else _DISTINCT_IF_NEW
    if any(_prominence(element.border_colors[side], element) < least for side in sides):
        return
    # A gradient is laid out inside the border, and would shift with it.
    if drawn and element.gradient:
        return
    for start, end in order.along(_WIDTHS, old):
        new = old + end - start
        if not 0 <= new <= min(element.width, element.height) / 4:
            continue
        # The padding gives way, so that neither the outer edge nor the content moves.
        holds = {f"padding-{_SIDES[s]}": px(max(0, element.paddings[s] + old - new)) for s in sides}
        if not drawn:
            holds |= {"border-style": "solid", "background-origin": "border-box"}
        effect = "has a thicker border" if new > old else "has a thinner border"
        effect = "gained a border" if not old else "lost its border" if not new else effect
        yield Edit(element, "border-width", _widths(old, sides), _widths(new, sides), effect, holds, NO_SHIFT)


def rounded(element: Element, order: Order) -> Iterator[Edit]:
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
    for start, end in order.along(scale, old):
        if abs(start - old) <= 2 and end != old:
            effect = "has rounder corners" if end > old else "has sharper corners"
            yield Edit(element, "border-radius", px(old), px(end), effect, shift=NO_SHIFT)


def _prominence(line: Color, element: Element) -> float:
    """How far a border's colour lies beyond those on its two sides. One in between looks like a resize."""
    inside, outside = element.surface, element.backdrop
    return (contrast(line, inside) + contrast(line, outside) - contrast(inside, outside)) / 2


def _widths(width: float, sides: list[int]) -> str:
    if len(sides) == len(_SIDES):
        return px(width)
    return " ".join(px(width if side in sides else 0) for side in range(len(_SIDES)))
