"""Which operator and tier each case gets."""

from dataclasses import dataclass
from random import Random

from spot_diff_bench.tracks.diffspot.operators import (
    FINE_TIERS,
    NO_DIFF,
    NO_DIFF_FINE,
    OPERATORS,
    TIERS,
    operators_of,
)
from spot_diff_bench.tracks.draw import Draw

IDENTICAL_PER_BLOCK = 5
BLOCK = len(OPERATORS) * len(TIERS) + IDENTICAL_PER_BLOCK
"""44 cases. A hundred blocks are the published 3,900 changed and 500 identical pairs."""


@dataclass(frozen=True)
class Card:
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
