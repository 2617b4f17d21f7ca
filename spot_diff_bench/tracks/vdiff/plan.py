"""Which case comes where.

Cases come in sets of four that share a picture and a prompt, one case for each answer. So nothing
that reads the prompt alone can beat one in four, on any seed.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from spot_diff_bench.tracks.values import Draw
from spot_diff_bench.tracks.vdiff.wording import LETTERS

SEMANTIC = ("position", "motion", "regional_color", "presence", "substitution_size", "text")
LOW_LEVEL = ("global_color", "noise_resolution", "texture", "illumination")
STRENGTHS = ("strong", "medium", "faint")
FAINT = STRENGTHS.index("faint")
FINE_STRENGTHS = ("faint-1", "faint-2", "faint-3", "faint-4", "faint-5")
"""The steps below faint. They are made only on request."""
ALL_STRENGTHS = STRENGTHS + FINE_STRENGTHS
IDENTICAL = "identical"
"""The level and the category of a pair with no change. It has no strength, so it counts under none."""
FINE_IDENTICAL = "faint-identical"
"""A pair with no change, worded and drawn as the fine strengths are. Among them, `IDENTICAL` stands out."""

_ALL_OR_NOTHING = ("presence", "text")
"""Categories with no fine strengths: a thing cannot slightly appear, nor a digit slightly change."""


@dataclass(frozen=True)
class Quartet:
    """What four cases share."""

    number: int
    """Its place among the quartets of this category."""
    category: str
    strength: int
    """An index into `ALL_STRENGTHS`."""
    no_difference: str
    """The letter of that option."""


def plan_case(draw: Draw) -> tuple[Quartet, str]:
    """This case's quartet and its right letter. With a user's photos, only low-level categories are used."""
    categories: tuple[str, ...] = LOW_LEVEL if draw.sources else SEMANTIC + LOW_LEVEL
    if draw.level in (*FINE_STRENGTHS, FINE_IDENTICAL):
        categories = tuple(category for category in categories if category not in _ALL_OR_NOTHING)
    if draw.level is not None:
        return _plan_alone(draw, draw.deal("category", categories))
    block, place = divmod(draw.index, len(categories) * len(STRENGTHS) * len(LETTERS))
    return _plan_block(Draw(draw.seed, draw.track, block), categories)[place]


def _plan_alone(draw: Draw, category: str) -> tuple[Quartet, str]:
    """A case at a chosen level. It cannot be one of four with all answers, so it shares no picture."""
    rng, answer = draw.rng("plan"), draw.deal("letter", LETTERS)
    if draw.level == IDENTICAL:
        return Quartet(draw.index, category, rng.randrange(len(STRENGTHS)), answer), answer
    if draw.level == FINE_IDENTICAL:
        # Any fine strength would do: they all start from the same picture.
        return Quartet(draw.index, category, FAINT + 1, answer), answer
    no_difference = rng.choice(LETTERS.replace(answer, ""))
    return Quartet(draw.index, category, ALL_STRENGTHS.index(str(draw.level)), no_difference), answer


@lru_cache(maxsize=8)
def _plan_block(block: Draw, categories: tuple[str, ...]) -> list[tuple[Quartet, str]]:
    """Every answer of one quartet for each category and strength, in an order whose prefixes are spread."""
    rng, count = block.rng("plan"), len(STRENGTHS)
    rounds: list[list[Quartet]] = [[] for _ in STRENGTHS]
    for place, category in enumerate(rng.sample(categories, len(categories))):
        for step in range(count):
            letter = block.deal(
                "no difference", LETTERS, (block.index * len(categories) + place) * count + step
            )
            strength = (place + step) % count
            rounds[step].append(Quartet(block.index * count + strength, category, strength, letter))
    order = [quartet for _ in LETTERS for row in rounds for quartet in rng.sample(row, len(row))]
    return _deal_answers(order, rng)


def _deal_answers(order: list[Quartet], rng: Random) -> list[tuple[Quartet, str]]:
    """At each place, the quartet's unused answer that has fallen furthest behind its share."""
    unused = {quartet: list(LETTERS) for quartet in order}
    dealt: Counter[str] = Counter()
    cases = []
    for place, quartet in enumerate(order):
        surplus = {letter: dealt[letter] - place / 4 + 2 * rng.random() for letter in unused[quartet]}
        if quartet.no_difference in surplus:
            surplus[quartet.no_difference] += dealt[IDENTICAL] - place / 4
        answer = min(surplus, key=surplus.__getitem__)
        unused[quartet].remove(answer)
        dealt[answer] += 1
        dealt[IDENTICAL] += answer == quartet.no_difference
        cases.append((quartet, answer))
    return cases
