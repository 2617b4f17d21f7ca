"""Which lookalike each case shows."""

from dataclasses import dataclass
from random import Random

from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.text_confusable.lookalikes import FAMILIES, Family, Lookalikes

SIZES = (48, 36, 28, 22, 17, 13, 10, 8)
CASES_PER_LINEUP = 16


@dataclass(frozen=True)
class Card:
    script: str
    candidates: tuple[str, ...]
    """In the prompt's order."""
    lookalikes: Lookalikes
    font: str
    truth: str


def deal_card(draw: Draw) -> tuple[Card, float]:
    """This case's card and its size. Each run of eight cases holds every size once."""
    dealt_size = draw.deal("size", SIZES)
    size = dealt_size if draw.level is None else float(draw.level)
    if draw.series:
        return _card_of(draw.series, size, draw.rng("card")), size
    turn = draw.index // len(SIZES)
    cards = _lineup(draw, turn // CASES_PER_LINEUP, SIZES.index(dealt_size), size)
    return draw.deal(f"card {dealt_size}", cards, turn), size


def _card_of(script: str, size: float, rng: Random) -> Card:
    """A pair, so that chance is the same in every case."""
    lookalikes = rng.choice([pair for pair in FAMILIES[script].pairs if pair.fonts_at(size)])
    candidates = tuple(rng.sample(list(lookalikes.names), len(lookalikes.names)))
    return Card(script, candidates, lookalikes, rng.choice(lookalikes.fonts_at(size)), rng.choice(candidates))


def _lineup(draw: Draw, lap: int, rank: int, size: float) -> list[Card]:
    """The sixteen cards of one size: whole sets, whose cards differ in nothing but the truth."""
    triples = {
        script: family.triple
        for script, family in FAMILIES.items()
        if family.triple and family.triple.fonts_at(size)
    }
    # Triples come two at a time, at every other size, so that pairs can fill the rest.
    if len(triples) == 2 and (lap + rank) % 2 == 0:
        chosen, pair_counts = list(triples.items()), (1, 1, 3)
    else:
        chosen, pair_counts = [], (3, 3, 2)
    for (script, family), count in zip(FAMILIES.items(), pair_counts, strict=True):
        chosen += [(script, pair) for pair in _queue(draw, family, lap, rank) if pair.fonts_at(size)][:count]

    rng, cards = draw.shared_rng("lineup", lap, rank), []
    for script, lookalikes in chosen:
        font = rng.choice(lookalikes.fonts_at(size))
        candidates = tuple(rng.sample(list(lookalikes.names), len(lookalikes.names)))
        cards += [Card(script, candidates, lookalikes, font, truth) for truth in candidates]
    return cards


def _queue(draw: Draw, family: Family, lap: int, rank: int) -> list[Lookalikes]:
    """A family's pairs, moved on by two for each size, so that the four largest sizes show them all."""
    pairs = draw.shared_rng("queue", lap, *family.neighbours).sample(family.pairs, len(family.pairs))
    start = 2 * rank % len(pairs)
    return pairs[start:] + pairs[:start]
