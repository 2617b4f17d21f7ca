"""An edit, and the size that a tier gives it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from spot_diff_bench.tracks.diffspot.elements import Element

STEPS = {"easy": (3, 4, 5), "medium": (2,), "hard": (1,)}
ANY_SHIFT = (0.0, 10_000.0)
SOME_SHIFT = (2.0, 10_000.0)
NO_SHIFT = (0.0, 0.01)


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
class Order:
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
