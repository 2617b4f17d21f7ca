"""Edits that move things."""

from collections.abc import Iterator

from spot_diff_bench.tracks.diffspot.edits.base import SOME_SHIFT, Edit, Order, px
from spot_diff_bench.tracks.diffspot.elements import Element

_STEP_PX = 4
_LEAST_ROOM = 2
_JUSTIFY_PX = {"easy": (96.0, 10_000.0), "medium": (32.0, 96.0), "hard": (6.0, 32.0)}
"""Alignment has no scale, so its tier is how far the content moves."""
_TEXT_ALIGNS = ("left", "center", "right")
_JUSTIFIES = ("flex-start", "center", "flex-end", "space-between", "space-around")


def position(element: Element, order: Order) -> Iterator[Edit]:
    display = element.style["display"]
    if not (element.painted or element.own_text) or element.style["translate"] != "none":
        return
    if display.startswith("table-") and element.painted:
        return
    for steps in order.moves():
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


def spacing(element: Element, order: Order) -> Iterator[Edit]:
    for name, old, what in _spaces(element):
        for steps in order.moves():
            if (new := old + steps * _STEP_PX) >= _LEAST_ROOM:
                effect = f"has {'more' if steps > 0 else 'less'} {what}"
                yield Edit(element, name, px(old), px(new), effect, shift=SOME_SHIFT)


def justify(element: Element, order: Order) -> Iterator[Edit]:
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
            yield Edit(element, name, old, new, effect, shift=_JUSTIFY_PX[order.tier])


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
