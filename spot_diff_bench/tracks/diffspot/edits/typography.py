"""Edits to how a text is set."""

from collections.abc import Iterator

from spot_diff_bench.tracks.diffspot.edits.base import Edit, Order, px
from spot_diff_bench.tracks.diffspot.elements import Element
from spot_diff_bench.tracks.diffspot.locating import bare

_WEIGHTS = (100, 200, 300, 400, 500, 600, 700, 800, 900)
_THINNEST = {"easy": 12 * 400, "medium": 12 * 400, "hard": 14 * 400}
"""The least size times weight. A stroke under a pixel wide gets paler, not thinner, and looks recoloured."""
_LARGE_PX = 24
_SYSTEM_FONT = ((400, 400), (700, 700))
"""The weights that a font can be trusted to have when the page does not say."""
_SIZES = (12, 14, 16, 18, 20, 24, 30, 36, 48, 60, 72, 96, 128)
_LEADINGS = (1, 1.25, 1.375, 1.5, 1.625, 2)
_TRACKING_EM = {"easy": 0.20, "medium": 0.12, "hard": 0.06}
_TIGHTEST_EM = -0.065
"""Any tighter, and letters run together."""


def font_weight(element: Element, order: Order) -> Iterator[Edit]:
    if not _has_letters(element, 3):
        return
    weight, size = float(element.style["font-weight"]), element.pixels("font-size") or 0
    fonts = element.weights or (_SYSTEM_FONT,)
    for start, end in order.along(_WEIGHTS, weight):
        new = weight + end - start
        # A weight that the font lacks is drawn as another, which would be a step of the wrong size.
        drawn = all(any(low <= w <= high for low, high in font) for font in fonts for w in (weight, new))
        thick = min(weight, new) * size >= _THINNEST[order.tier] and (new >= 400 or size >= _LARGE_PX)
        if drawn and thick:
            effect = "is bolder" if new > weight else "is less bold"
            yield Edit(element, "font-weight", f"{weight:g}", f"{new:g}", effect)


def font_size(element: Element, order: Order) -> Iterator[Edit]:
    size, leading = element.pixels("font-size"), element.pixels("line-height")
    if not size or not _has_letters(element, 2):
        return
    for start, end in order.along(_SIZES, size):
        new = size * end / start
        if element.rows > 1 and new > (leading or 0):
            continue
        holds = {"line-height": px(leading)} if leading else {}
        effect = "has larger text" if new > size else "has smaller text"
        yield Edit(element, "font-size", px(size), px(new), effect, holds)


def letter_spacing(element: Element, order: Order) -> Iterator[Edit]:
    size = element.pixels("font-size")
    if not size or not _has_letters(element, 4):
        return
    old = (element.pixels("letter-spacing") or 0) / size
    for new in (old + _TRACKING_EM[order.tier], old - _TRACKING_EM[order.tier]):
        if new >= _TIGHTEST_EM:
            effect = f"has its letters {'further apart' if new > old else 'closer together'}"
            yield Edit(element, "letter-spacing", _em(old), _em(new), effect)


def line_height(element: Element, order: Order) -> Iterator[Edit]:
    size, leading = element.pixels("font-size"), element.pixels("line-height")
    # On one line it would only move the text.
    if not size or not leading or element.rows < 2 or element.style["display"] == "inline":
        return
    for start, end in order.along(_LEADINGS, leading / size):
        new = leading + (end - start) * size
        if new >= size and abs(new - leading) >= 1.5:
            effect = f"has its lines {'further apart' if new > leading else 'closer together'}"
            holds = {"height": element.style["height"]}
            yield Edit(element, "line-height", px(leading), px(new), effect, holds)


def _has_letters(element: Element, least: int) -> bool:
    return element.own_text is not None and len(bare(element.own_text)) >= least


def _em(value: float) -> str:
    return f"{round(value, 3) + 0:g}em"
