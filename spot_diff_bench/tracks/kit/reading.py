"""Read a line by template matching: a beam search over font, size, position and characters.

Small glyphs share pixels with their neighbours, so the line is never cut up. Each reading is drawn as it
grows and compared with the image, by a correlation that ignores the ink's darkness.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import attrgetter

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.drawing.text import OVERSAMPLE, baseline, fine_advance, fine_glyph, metrics
from spot_diff_bench.tracks.kit.ink import ink_of

_BEAM = 6
_GOOD_FIT = 0.002
_SIZE_DOUBT = 1.5
"""How far, in pixels, the true size may lie from the whole size that fits best."""
_misfit = attrgetter("misfit")
_FAINT = 8
"""Coverage, of 255, that pale ink may round away."""


class _Glyphs:
    """Some characters in one font and size, each in a window of one shape around its pen position."""

    def __init__(self, characters: str, font: str, size: float) -> None:
        self.characters, self.size = characters, size
        self.advances = np.array([fine_advance(character, font, size) for character in characters])
        self._fine = [fine_glyph(character, font, size) for character in characters]
        boxes = np.array([(x, y, x + glyph.width, y + glyph.height) for glyph, (x, y) in self._fine])
        self.lead, self.rise = (math.ceil(max(0, -side) / OVERSAMPLE) for side in boxes[:, :2].min(axis=0))
        right = max(boxes[:, 2].max(), self.advances.max())
        self.width = self.lead + math.ceil(right / OVERSAMPLE) + 1
        self.height = self.rise + math.ceil(boxes[:, 3].max() / OVERSAMPLE)
        self._phases: dict[int, np.ndarray] = {}

    def at(self, phase: int) -> np.ndarray:
        """The windows when the pen is `phase` eighths of a pixel into its column."""
        if phase not in self._phases:
            step = self.height * OVERSAMPLE
            sheet = Image.new("L", (self.width * OVERSAMPLE, step * len(self._fine)))
            for row, (glyph, (x, y)) in enumerate(self._fine):
                sheet.paste(
                    glyph, (self.lead * OVERSAMPLE + phase + x, row * step + self.rise * OVERSAMPLE + y)
                )
            self._phases[phase] = np.asarray(sheet.reduce(OVERSAMPLE)).reshape(-1, self.height, self.width)
        return self._phases[phase]

    def edges(self, axis: int, last: bool = False) -> set[int]:
        """Each row (axis 1) or column (axis 2) of the window where some glyph's ink starts, or ends."""
        profile = self.at(0).max(axis=3 - axis)
        return {int(np.flatnonzero(glyph >= least)[-last]) for glyph in profile for least in (1, _FAINT)}


@dataclass(frozen=True)
class _Reading:
    glyphs: _Glyphs
    seen: np.ndarray
    """The image's ink, in the rows of the glyphs' windows, from the first window's left edge."""
    drawn: np.ndarray
    text: str = ""
    pen: int = 0
    misfit: float = 1.0

    def extensions(self, last: bool) -> Iterator[_Reading]:
        """The best ways to add a character, judged on the columns that the pen has passed."""
        glyphs = self.glyphs
        start, phase = divmod(self.pen, OVERSAMPLE)
        window = slice(start, start + glyphs.width)
        if window.stop > self.seen.shape[1]:
            return
        trials = glyphs.at(phase) + self.drawn[:, window]
        passed = np.minimum(glyphs.lead + (phase + glyphs.advances) // OVERSAMPLE, glyphs.width)
        judged = np.arange(glyphs.width) < (glyphs.width if last else passed[:, None])

        before = self.drawn[:, :start]
        shared = (np.einsum("nyx,yx->nx", trials, self.seen[:, window]) * judged).sum(axis=1)
        shared += (before * self.seen[:, :start]).sum()
        drawn = (np.einsum("nyx,nyx->nx", trials, trials) * judged).sum(axis=1) + (before * before).sum()
        energy = np.square(self.seen).sum(axis=0).cumsum()
        misfits = 1 - shared**2 / np.maximum(drawn * energy[-1 if last else start + passed - 1], 1)

        for index in np.argsort(misfits)[:_BEAM]:
            line = self.drawn.copy()
            line[:, window] = trials[index]
            text, pen = self.text + glyphs.characters[index], self.pen + int(glyphs.advances[index])
            yield _Reading(glyphs, self.seen, line, text, pen, float(misfits[index]))


def read_line(
    image: Image.Image, characters: str, length: int, fonts: Sequence[str], sizes: tuple[float, float]
) -> str | None:
    """The line of `length` characters that is all the ink on a white image. None if no font fits it."""
    ink = ink_of(image)[0].max(axis=2)
    if not ink.size:
        return None

    def reading(sizes: tuple[float, float], whole: bool) -> _Reading | None:
        starts = (_starts(ink, characters, length, font, sizes, whole) for font in fonts)
        return _best_reading(chain.from_iterable(starts), length)

    best = reading(sizes, whole=True)
    if best is None or best.misfit > _GOOD_FIT:
        near = (best.glyphs.size - _SIZE_DOUBT, best.glyphs.size + _SIZE_DOUBT) if best else sizes
        best = min(filter(None, (best, reading(near, whole=False))), key=_misfit, default=None)
    return best.text if best else None


def read_placed_line(
    ink: np.ndarray, margin: int, characters: str, length: int, font: str, size: float
) -> tuple[float, str]:
    """The misfit and the text of a line of known size, whose line box lies `margin` pixels into `ink`."""
    glyphs = _glyphs(characters, font, size)
    left, top = margin - glyphs.lead, margin + baseline(font, size) - glyphs.rise
    seen = np.pad(ink, ((0, glyphs.height), (0, glyphs.width)))[top : top + glyphs.height, left:]
    best = _best_reading([_Reading(glyphs, seen, np.zeros_like(seen))], length)
    return (best.misfit, best.text) if best else (1.0, "")


def _best_reading(starts: Iterable[_Reading], length: int) -> _Reading | None:
    beam = starts
    for count in range(1, length + 1):
        longer = (extended for reading in beam for extended in reading.extensions(last=count == length))
        beam = heapq.nsmallest(_BEAM, longer, key=_misfit)
    return min(beam, key=_misfit, default=None)


def _starts(
    ink: np.ndarray, characters: str, length: int, font: str, sizes: tuple[float, float], whole: bool
) -> Iterator[_Reading]:
    """An empty reading for each size, baseline and first pen position that the ink's box allows."""
    height, width = ink.shape
    low, high = _size_range(height, width, characters, length, font)
    for size in sizes_between(max(low, sizes[0]), min(high, sizes[1]), whole=whole):
        glyphs = _glyphs(characters, font, size)
        bottoms = glyphs.edges(axis=1, last=True)
        tops = [top for top in sorted(glyphs.edges(axis=1)) if top + height - 1 in bottoms]
        for left in sorted(glyphs.edges(axis=2)) if tops else ():
            for top in tops:
                seen = np.zeros((glyphs.height, left + width + glyphs.width), np.float32)
                seen[top : top + height, left : left + width] = ink
                yield _Reading(glyphs, seen, np.zeros_like(seen))


def _size_range(height: int, width: int, characters: str, length: int, font: str) -> tuple[float, float]:
    """The sizes at which a line of these characters could fill a box of ink."""
    advances = sorted(metrics(font).advances[character] for character in characters)
    narrowest, widest = length * advances[0], length * advances[-1]
    # In ems: the side bearings at a line's two ends, and the height of its ink.
    bearings, shortest, tallest = 0.4, 0.68, 1.05
    return (
        max((width - 2) / (widest + 0.1), (height - 2) / tallest),
        min((width + 1) / (narrowest - bearings), (height + 1) / shortest),
    )


_glyphs = lru_cache(maxsize=96)(_Glyphs)


def sizes_between(low: float, high: float, *, whole: bool) -> list[float]:
    """The whole sizes in a range, or else all the others that can be drawn. Most text has a whole size."""
    eighths = range(max(OVERSAMPLE, math.floor(low * OVERSAMPLE)), math.ceil(high * OVERSAMPLE) + 1)
    return [eighth / OVERSAMPLE for eighth in eighths if (eighth % OVERSAMPLE == 0) == whole]
