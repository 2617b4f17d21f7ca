"""The oracle: cut out the middle symbol, and match it against each candidate in each bundled font."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.text import CJK_FONTS, EMOJI_FONT, LATIN_FONTS, covers
from spot_diff_bench.tracks.kit.ink import ink_of
from spot_diff_bench.tracks.kit.reading import sizes_between
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.text_confusable.lookalikes import alignments, glyph_image

_MEASURING_SIZE = 48
_GOOD_FIT = 0.001


def answer(question: Question, task: Task) -> str:
    symbol = _middle_symbol(ink_of(decode_png(question.images[0]))[0])
    if symbol is None:
        return "I do not see three symbols."
    fits: list[tuple[float, str]] = []
    for whole in (True, False):
        fits += _fits(symbol, task.options, whole)
        if fits and min(fits)[0] < _GOOD_FIT:
            break
    return f"Answer: {min(fits)[1]}" if fits else "I have no font for these candidates."


def _middle_symbol(ink: np.ndarray) -> np.ndarray | None:
    """The ink between the two widest gaps."""
    columns = np.flatnonzero(ink.any(axis=(0, 2)))
    gaps = np.diff(columns)
    if (gaps > 1).sum() < 2:
        return None
    before, after = sorted(np.argsort(gaps)[-2:])
    middle = ink[:, columns[before + 1] : columns[after] + 1]
    rows = np.flatnonzero(middle.any(axis=(1, 2)))
    return middle[rows[0] : rows[-1] + 1]


def _fits(symbol: np.ndarray, candidates: Iterable[str], whole: bool) -> Iterator[tuple[float, str]]:
    """Each candidate's misfit in each font and at each size that gives it about the symbol's height."""
    height = len(symbol)
    energy = float(np.square(symbol, dtype=np.float32).sum())
    for candidate in candidates:
        for font in (*LATIN_FONTS, *CJK_FONTS, EMOJI_FONT):
            if not covers(font, candidate):
                continue
            measured = len(_template(candidate, font, _MEASURING_SIZE))
            low, high = (height - 2) / measured, (height + 1) / (measured - 2)
            for size in sizes_between(low * _MEASURING_SIZE, high * _MEASURING_SIZE, whole=whole):
                template = _template(candidate, font, size)
                if max(abs(np.subtract(template.shape, symbol.shape))) <= 2:
                    errors = np.square(alignments(symbol, template, reach=1), dtype=np.float32)
                    yield float(errors.sum(axis=(1, 2, 3)).min()) / energy, candidate


@lru_cache(maxsize=512)
def _template(candidate: str, font: str, size: float) -> np.ndarray:
    return ink_of(glyph_image(candidate, font, size))[0]
