"""The sets of lookalikes, which of them each case shows, and how clearly two differ."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from spot_diff_bench.tracks.drawing.text import EMOJI_FONT, draw_text, emoji_image, text_size
from spot_diff_bench.tracks.kit.ink import PAPER
from spot_diff_bench.tracks.values import Draw


@dataclass(frozen=True)
class Lookalikes:
    names: Mapping[str, str]
    """Each candidate, with the words that name it in a prompt."""
    least_sizes: Mapping[str, float]
    """Each font in which the candidates differ by shape, with the size from which they clearly do."""

    def fonts_at(self, size: float) -> list[str]:
        return [font for font, least in self.least_sizes.items() if size >= least]


@dataclass(frozen=True)
class Family:
    pairs: tuple[Lookalikes, ...]
    triple: Lookalikes | None
    neighbours: tuple[str, str]
    """A character of each string stands beside the candidate, to show the font's proportions."""

    @property
    def sets(self) -> tuple[Lookalikes, ...]:
        return (*self.pairs, self.triple) if self.triple else self.pairs


def _chinese(sans: float, serif: float, serif_bold: float) -> dict[str, float]:
    return {"cjk_sans": sans, "cjk_serif": serif, "cjk_serif_bold": serif_bold}


# A font is left out where a candidate, seen alone, passes for its rival: the mono O for a zero, the serif
# l for a one, the sans I for an l. The mono rn is left out because it is twice as wide as the m.
FAMILIES = {
    "Latin": Family(
        pairs=(
            Lookalikes({"O": "capital letter O", "0": "digit zero"}, {"sans": 8, "sans_bold": 8, "serif": 8}),
            Lookalikes(
                {"5": "digit five", "S": "capital letter S"},
                {"sans": 8, "sans_bold": 8, "serif": 9, "mono": 9},
            ),
            Lookalikes(
                {"rn": "small letters r and n", "m": "small letter m"},
                {"sans": 10, "sans_bold": 9, "serif": 10},
            ),
            Lookalikes(
                {"8": "digit eight", "B": "capital letter B"},
                {"sans": 8, "sans_bold": 9, "serif": 8, "mono": 10},
            ),
            Lookalikes(
                {"2": "digit two", "Z": "capital letter Z"},
                {"sans": 8, "sans_bold": 8, "serif": 8, "mono": 8},
            ),
        ),
        triple=Lookalikes({"l": "small letter L", "1": "digit one", "I": "capital letter i"}, {"mono": 9}),
        # A capital and a digit, so that the context favours neither reading.
        neighbours=("AEFHKMNRTY", "347"),
    ),
    "Chinese": Family(
        pairs=(
            Lookalikes({"日": "rì, sun", "曰": "yuē, to say"}, _chinese(9, 13, 8)),
            Lookalikes({"未": "wèi, not yet", "末": "mò, end"}, _chinese(12, 13, 12)),
            Lookalikes({"土": "tǔ, soil", "士": "shì, scholar"}, _chinese(13, 13, 12)),
            Lookalikes({"人": "rén, person", "入": "rù, to enter"}, _chinese(8, 11, 8)),
            Lookalikes({"天": "tiān, sky", "夫": "fū, husband"}, _chinese(8, 10, 8)),
        ),
        triple=Lookalikes(
            {"己": "jǐ, self", "已": "yǐ, already", "巳": "sì, sixth earthly branch"}, _chinese(13, 15, 13)
        ),
        neighbours=("山水竹米花雨", "江和南品高海"),
    ),
    "emoji": Family(
        pairs=(
            Lookalikes({"🙂": "slightly smiling face", "🙁": "slightly frowning face"}, {"emoji": 15}),
            Lookalikes(
                {"😐": "neutral face, eyes open", "😑": "expressionless face, eyes shut"}, {"emoji": 13}
            ),
            Lookalikes({"🔒": "closed padlock", "🔓": "open padlock"}, {"emoji": 9}),
            Lookalikes({"🐪": "camel with one hump", "🐫": "camel with two humps"}, {"emoji": 8}),
            Lookalikes({"🕑": "clock at two", "🕓": "clock at four"}, {"emoji": 15}),
            Lookalikes({"📪": "mailbox, flag lowered", "📫": "mailbox, flag raised"}, {"emoji": 8}),
            Lookalikes({"🍎": "red apple", "🍅": "tomato"}, {"emoji": 8}),
        ),
        triple=None,
        neighbours=("🌵🎈🚲🍇🐟🌻", "🎸🧦🍄🚀🦋🌂"),
    ),
}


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


CLEAR_STEP = 64
"""Of 255: a pixel differs clearly when one of its channels differs by this much."""
LEAST_CLEAR_PIXELS = 3


def glyph_image(text: str, font: str, size: float) -> Image.Image:
    """The line box of a candidate or a neighbour, on paper."""
    if font == EMOJI_FONT:
        return emoji_image(text, size, PAPER)
    image = Image.new("RGB", text_size(text, font, size), PAPER)
    draw_text(image, (0, 0), text, font, size, (0, 0, 0))
    return image


def clear_pixels(first: np.ndarray, second: np.ndarray) -> int:
    """How many pixels of two crops of ink differ clearly, where they fit each other best.

    Either may slide by half pixels, because a reader cannot know where a glyph was meant to stand.
    """
    return min(
        int((np.abs(alignments(still, moved, reach=2)).max(axis=3) >= CLEAR_STEP).sum(axis=(1, 2)).min())
        for still, sliding in ((first, second), (second, first))
        for moved in _half_pixel_shifts(sliding)
    )


def alignments(still: np.ndarray, sliding: np.ndarray, reach: int) -> np.ndarray:
    """The difference of two crops of ink at each offset of up to `reach` pixels from their centres."""
    height, width = np.maximum(still.shape[:2], sliding.shape[:2]) + 2 * reach
    target = _centred(still, height, width)
    windows = sliding_window_view(_centred(sliding, height + 2 * reach, width + 2 * reach), target.shape)
    differences: np.ndarray = windows - target
    return differences.reshape(-1, *target.shape)


def _half_pixel_shifts(ink: np.ndarray) -> list[np.ndarray]:
    padded = _centred(ink, ink.shape[0] + 2, ink.shape[1] + 2)
    across = (padded[:, 1:] + padded[:, :-1]) // 2
    return [ink, across, (padded[1:] + padded[:-1]) // 2, (across[1:] + across[:-1]) // 2]


def _centred(ink: np.ndarray, height: int, width: int) -> np.ndarray:
    frame = np.zeros((height, width, 3), np.int16)
    top, left = (height - ink.shape[0]) // 2, (width - ink.shape[1]) // 2
    frame[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    return frame
