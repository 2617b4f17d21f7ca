"""The edits that each operator can make to a page. `grounding` checks that one is fair."""

from collections.abc import Callable, Iterator
from random import Random

from spot_diff_bench.tracks.diffspot.edits import fine, layout, paint, shape, typography, wording
from spot_diff_bench.tracks.diffspot.edits.base import Edit, Order
from spot_diff_bench.tracks.diffspot.elements import Element, Layout
from spot_diff_bench.tracks.diffspot.operators import FINE_TIERS
from spot_diff_bench.tracks.diffspot.shades import is_vivid

__all__ = ["Edit", "propose_edits"]

_OPERATORS: dict[str, Callable[[Element, Order], Iterator[Edit]]] = {
    "font_weight": typography.font_weight,
    "font_size": typography.font_size,
    "letter_spacing": typography.letter_spacing,
    "line_height": typography.line_height,
    "text": wording.text,
    "color": paint.color,
    "opacity": paint.opacity,
    "gradient": paint.gradient,
    "position": layout.position,
    "spacing": layout.spacing,
    "justify": layout.justify,
    "border": shape.border,
    "rounded": shape.rounded,
}
_EDITS_PER_ELEMENT = 3


def propose_edits(page: Layout, operator: str, tier: str, rng: Random) -> Iterator[Edit]:
    """Edits in the order to try them: the elements by a weighted shuffle, and a few edits of each."""
    order = Order("hard" if tier in FINE_TIERS else tier, rng, page.text)
    weighted = [(element, weight * _favour(element, operator)) for element, weight in page.targets]
    for element, _ in sorted(weighted, key=lambda target: rng.expovariate(target[1])):
        edits = list(_OPERATORS[operator](element, order))
        if tier in FINE_TIERS:
            edits = list(fine.shrink(edits, operator, tier))
        yield from rng.sample(edits, min(len(edits), _EDITS_PER_ELEMENT))


def _favour(element: Element, operator: str) -> int:
    """Most elements are plain words in black, white or grey, which would otherwise be nearly every target."""
    if operator == "text":
        return 4 if any(map(str.isdigit, element.text)) else 1
    if operator in ("justify", "spacing"):
        return 4 if element.parts > 1 or element.rows > 1 else 1
    if operator == "color":
        return 8 if is_vivid(element.fill) or is_vivid(element.ink) else 1
    return 2 if element.painted else 1
