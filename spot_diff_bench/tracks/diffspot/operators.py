"""The 13 properties that can change, the tiers, and which of each a case gets."""

from dataclasses import dataclass
from random import Random

from spot_diff_bench.core.case import Level
from spot_diff_bench.tracks.values import Draw

OPERATORS = {
    "font_weight": "text is bolder or lighter",
    "font_size": "text is larger or smaller",
    "letter_spacing": "letters are further apart or closer together",
    "line_height": "the lines of one paragraph are further apart or closer together",
    "text": "characters or words are different",
    "color": "the flat color of text or of a fill",
    "opacity": "an element is more or less transparent",
    "gradient": "the colors or the direction of a gradient fill",
    "position": "one element moved",
    "spacing": "the gap between items, or the padding inside an element",
    "justify": "text or a row of items is aligned differently (left, center, right, spread out)",
    "border": "the line around an element or along its edge",
    "rounded": "corners are rounder or sharper",
}
"""Each name with its meaning, as the prompt gives it."""

TIERS = ("easy", "medium", "hard")
NO_DIFF = "no_diff"

FINE_TIERS = {f"hard/{parts}": parts for parts in (2, 4, 8, 16, 32)}
"""The tiers below one step, each with the number that it divides the step by. A caller must ask for them."""
NO_DIFF_FINE = "no_diff_fine"
"""Identical pairs with the prompt and the pages of the fine tiers."""
FINE_LEVELS = (*FINE_TIERS, NO_DIFF_FINE)

_FINEST = {
    "font_weight": 8,
    "font_size": 2,
    "letter_spacing": 4,
    "line_height": 2,
    "color": 32,
    "opacity": 16,
    "gradient": 32,
    "position": 32,
    "spacing": 2,
    "rounded": 16,
}
"""Into how many parts each step can be divided, before Chromium's rounding shows more than the change."""

ALSO_RIGHT = {
    "color": ("opacity",),
    "opacity": ("color",),
    "position": ("spacing",),
    "spacing": ("position",),
    "justify": ("position", "spacing"),
}
"""For a true operator, the other properties whose change can give the very same pixels."""

ALSO_RIGHT_IF_FINE = {
    "font_weight": ("font_size", "letter_spacing", "color", "opacity"),
    "font_size": ("font_weight", "letter_spacing"),
    "letter_spacing": ("font_size",),
    "line_height": ("position", "spacing"),
    "gradient": ("color", "opacity"),
}
"""The further properties that a slight change looks like: a little wider, darker or further down."""

IDENTICAL_PER_BLOCK = 5
BLOCK = len(OPERATORS) * len(TIERS) + IDENTICAL_PER_BLOCK
"""44 cases. A hundred blocks are the published 3,900 changed and 500 identical pairs."""


def operators_of(tier: str) -> tuple[str, ...]:
    if tier not in FINE_TIERS:
        return tuple(OPERATORS)
    return tuple(operator for operator, finest in _FINEST.items() if FINE_TIERS[tier] <= finest)


def right_names(operator: str, level: Level) -> tuple[str, ...]:
    if_fine = ALSO_RIGHT_IF_FINE.get(operator, ()) if level in FINE_TIERS else ()
    return (operator, *ALSO_RIGHT.get(operator, ()), *if_fine)


@dataclass(frozen=True)
class Card:
    """What one case is dealt."""

    operator: str
    tier: str
    identical: bool = False
    """The change is found as for any pair and then not made, so the page says nothing about the answer."""

    @property
    def fine(self) -> bool:
        return self.tier in FINE_TIERS

    @property
    def level(self) -> str:
        if self.identical:
            return NO_DIFF_FINE if self.fine else NO_DIFF
        return self.tier


def deal_card(draw: Draw) -> Card:
    if draw.level in (*TIERS, *FINE_TIERS):
        tier = str(draw.level)
        return Card(draw.deal("operator", operators_of(tier)), tier)
    rng = draw.rng("decoy")
    if draw.level == NO_DIFF_FINE:
        tier = rng.choice(tuple(FINE_TIERS))
        return Card(rng.choice(operators_of(tier)), tier, identical=True)
    block, place = divmod(draw.index, BLOCK)
    if draw.level != NO_DIFF and (card := _block(draw.shared_rng("deck", block))[place]):
        return card
    return Card(rng.choice(tuple(OPERATORS)), rng.choice(TIERS), identical=True)


def _block(rng: Random) -> list[Card | None]:
    """Three rounds of every operator, the tiers in threes, and a None in each fifth for an identical pair."""
    operators = rng.sample(tuple(OPERATORS), len(OPERATORS))
    tiers = rng.sample(TIERS, len(TIERS))
    cards: list[Card | None] = []
    for turn in range(len(tiers)):
        row = [Card(operator, tiers[(place + turn) % len(tiers)]) for place, operator in enumerate(operators)]
        threes = [row[start : start + len(tiers)] for start in range(0, len(row), len(tiers))]
        for three in rng.sample(threes, len(threes)):
            cards += rng.sample(three, len(three))
    for part in range(IDENTICAL_PER_BLOCK):
        start, end = (BLOCK * edge // IDENTICAL_PER_BLOCK for edge in (part, part + 1))
        cards.insert(rng.randrange(start, end), None)
    return cards
