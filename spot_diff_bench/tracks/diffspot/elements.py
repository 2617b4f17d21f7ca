"""What in_page.js reports of a page, and which of its elements make fair targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spot_diff_bench.core.case import Box, Size
from spot_diff_bench.tracks.diffspot.grading import bare
from spot_diff_bench.tracks.diffspot.shades import Color
from spot_diff_bench.tracks.kit.boxes import area

LARGEST_TARGET = 0.2
"""As a share of the screenshot."""
_LEAST_SIDE = 8
_MOST_CHARACTERS = 400
_TEXTLESS_WEIGHT = 0.3
_BAR_WEIGHT = 0.15

_KINDS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("input", "textarea", "select"), "field"),
    **dict.fromkeys(("td", "th"), "table cell"),
    "tr": "table row",
    "li": "list item",
    "button": "button",
    "nav": "navigation",
}


@dataclass(frozen=True)
class Element:
    id: int
    tag: str
    family: str
    """The same for elements that repeat, such as the cells of a table."""
    box: Box
    """Around all that it draws: for plain text, around the words and not the block."""
    lines: Sequence[str]
    own_text: str | None
    """Its text as the source has it, if that is one run and all of it."""
    rows: int
    """The lines that `own_text` wraps to."""
    painted: bool
    """It has a fill, border, shadow or picture of its own."""
    picture: bool
    holds_gradient: bool
    parts: int
    painted_parts: int
    backdrop: Color
    surface: Color
    """Its fill over the backdrop."""
    fill: Color
    ink: Color
    inks: Sequence[Color]
    """Of the texts that stand directly on its surface."""
    gradient: str | None
    borders: Sequence[float]
    border_colors: Sequence[Color]
    paddings: Sequence[float]
    radii: Sequence[str]
    weights: Sequence[Sequence[Sequence[float]]]
    """For each of its web fonts, the ranges of weight that it holds."""
    style: Mapping[str, str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]

    @property
    def is_bare_text(self) -> bool:
        return self.own_text is not None and not self.painted

    @property
    def kind(self) -> str:
        """What a viewer would call it."""
        small = self.height <= 64
        if self.tag in _KINDS:
            return _KINDS[self.tag]
        if self.picture or not self.lines:
            return "icon" if small and self.width <= 64 else "image" if self.picture else "shape"
        if self.painted and len(self.lines) > 1:
            return "bar" if small else "card"
        if self.painted:
            return (
                "button"
                if self.tag == "a"
                else "panel"
                if not small
                else "badge"
                if self.width < 160
                else "field"
            )
        if self.own_text is None or self.parts > 1:
            return "group"
        return "link" if self.tag == "a" else "paragraph" if self.rows > 1 else "text"

    def pixels(self, name: str) -> float | None:
        """A style in px, or None for a keyword or a percentage."""
        try:
            return float(self.style[name].removesuffix("px"))
        except ValueError:
            return None


@dataclass(frozen=True)
class Layout:
    targets: Sequence[tuple[Element, float]]
    """Each with its weight in the draw, which keeps a table's cells from crowding out the rest."""
    text: str
    """All that the page shows."""


def read_layout(measured: Mapping[str, Any], size: Size) -> Layout:
    uses = Counter(bare(line) for line in measured["lines"])
    elements = [Element(**facts) for facts in measured["elements"]]
    fair = [element for element in elements if _is_fair(element, uses, size)]
    kin = Counter(element.family for element in fair)
    targets = [(element, _weight(element, size) / kin[element.family] ** 0.5) for element in fair]
    return Layout(targets, "\n".join(measured["lines"]))


def _weight(element: Element, size: Size) -> float:
    # Every page has a bar across it, so a guess would find that one too often.
    if element.width > size[0] / 2:
        return _BAR_WEIGHT
    return 1 if bare(element.text) else _TEXTLESS_WEIGHT


def _is_fair(element: Element, uses: Mapping[str, int], size: Size) -> bool:
    if min(element.width, element.height) < _LEAST_SIDE or len(element.text) > _MOST_CHARACTERS:
        return False
    if area(element.box) > LARGEST_TARGET * size[0] * size[1]:
        return False
    # Quoting a text that the page repeats would not say which element is meant.
    lines = [line for line in map(bare, element.lines) if line]
    return not lines or uses[lines[0]] == lines.count(lines[0])
