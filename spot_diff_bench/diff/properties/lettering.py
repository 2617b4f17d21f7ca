"""What happened to one line of text: its size, its weight, its spacing or its words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Literal

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Pixels, bounds, distance, frame_of, likeness, window
from spot_diff_bench.diff.grouping import commonest_colour, flat
from spot_diff_bench.diff.result import Property

_HEIGHTS = range(6, 100)
_COMMON_HEIGHT = 16
"""Lines are compared at this height, which blurs away how each size is hinted."""
_SAME_WORDS = 0.72
_OTHER_WORDS = 0.55
_SAME_WORD = 0.96


@dataclass(frozen=True)
class Line:
    ink: Pixels
    """How far each pixel stands out from the ground, trimmed."""
    glyphs: int

    @classmethod
    def read(cls, crop: Pixels) -> "Line | None":
        """None unless the crop holds one line of separate shapes on a plain ground."""
        ink = _ink(crop)
        solid = ink > ink.max() / 4
        if solid.mean() > 0.6 or np.mean(np.concatenate((ink[0], ink[-1])) > ink.max() / 8) > 0.2:
            return None
        inside = window(bounds(solid))
        rows = solid[inside].any(axis=1)
        if len(rows) not in _HEIGHTS or not rows[len(rows) // 3 :].all():
            return None
        return cls(ink[inside], cv2.connectedComponents((ink > ink.max() / 2).view(np.uint8))[0] - 1)

    @property
    def size(self) -> tuple[int, int]:
        return self.ink.shape[1], self.ink.shape[0]

    @cached_property
    def rows(self) -> Pixels:
        return np.asarray(self.ink.sum(axis=1))

    @cached_property
    def spread(self) -> float:
        """Its height, to a fraction of a pixel."""
        return float(np.sqrt(np.cov(np.arange(len(self.rows)), aweights=self.rows, ddof=0)))


def restyled(old: Line, new: Line) -> Property | None:
    if min(old.glyphs, new.glyphs) < 3:
        return None
    wider, taller = new.size[0] / old.size[0], new.spread / old.spread
    heavier = float(new.rows.sum() / old.rows.sum())
    if old.size[1] == new.size[1] and np.abs(new.rows - old.rows).sum() < 0.04 * old.rows.sum():
        # Each row has the same ink, so the same letters only slid along the line.
        spaced = abs(new.size[0] - old.size[0]) >= max(3, 0.3 * old.glyphs) and _gaps_grew_evenly(old, new)
        return "letter_spacing" if spaced else None
    alike = likeness_of_words(old, new)
    if alike < _SAME_WORDS:
        same_pen = abs(new.ink.max() / old.ink.max() - 1) < 0.1 and abs(taller - 1) < 0.25
        return "text" if alike < _OTHER_WORDS and same_pen else None
    if abs(wider - 1) > 0.05 and abs(taller / wider - 1) < 0.09 and abs(taller - 1) > 0.04:
        return "font_size" if abs(heavier / wider / taller - 1) < 0.15 else None
    bolder = heavier / wider
    if abs(taller - 1) < 0.07 and abs(bolder - 1) > 0.12 and (bolder - 1) * (wider - 1) > -0.005:
        return "font_weight"
    return None


def without_shared_end(old: Pixels, new: Pixels) -> tuple[Pixels, Pixels] | None:
    """Two crops of a line, less the words at its end that only slid along it. None if there are none."""
    was, now = (cv2.GaussianBlur(_ink(crop), (5, 1), 1) for crop in (old, new))
    columns = [np.flatnonzero(ink.max(axis=0) > ink.max() / 4) for ink in (was, now)]
    if not all(map(len, columns)) or not (slide := int(columns[1][-1] - columns[0][-1])):
        return None
    cut = end = min(was.shape[1] - max(0, slide) - 1, int(columns[0][-1]) + 1)
    # From the last word to the second, each taken from the middle of the space before it.
    for space in np.flatnonzero(np.diff(columns[0]) > 1)[::-1]:
        start = int(columns[0][space] + columns[0][space + 1] + 1) // 2
        if start >= cut:
            continue
        word = was[:, start:cut]
        tries = [now[:, start + dx : cut + dx] for dx in range(slide - 1, slide + 2) if start + dx > 0]
        if not any(likeness(word, t) > _SAME_WORD and abs(t.sum() / word.sum() - 1) < 0.08 for t in tries):
            break
        cut = start
    return (old[:, :cut], new[:, : cut + slide]) if end - cut >= len(old) and cut + slide > 1 else None


def _ink(crop: Pixels) -> Pixels:
    ground, _ = commonest_colour(np.concatenate((crop[0], crop[-1], crop[:, 0], crop[:, -1])))
    # Summed, since text drawn for an LCD puts each channel's edge in another place.
    channels = cv2.split(cv2.absdiff(crop, flat(ground, frame_of(crop))))
    return np.asarray(np.sum(channels, axis=0, dtype=np.float32))


def rescaled(before: Pixels, after: Pixels) -> Literal["text", "picture"] | None:
    """What two crops show, if it is one thing at two sizes."""
    old, new = Line.read(before), Line.read(after)
    if old and new and min(old.glyphs, new.glyphs) >= 3:
        return "text" if restyled(old, new) == "font_size" else None
    size = min(before.shape[1], after.shape[1], 64), min(len(before), len(after), 64)
    was, now = (cv2.resize(crop, size, interpolation=cv2.INTER_AREA) for crop in (before, after))
    alike = likeness(was - was.mean(axis=(0, 1)), now - now.mean(axis=(0, 1)))
    resized = before.shape != after.shape
    return "picture" if resized and alike > 0.95 and distance(was, now).mean() < 8 else None


def likeness_of_words(old: Line, new: Line) -> float:
    """From 0 to 1. Both are brought to one size, and each few letters may slide a little to fit."""
    width = max(_COMMON_HEIGHT, round(_COMMON_HEIGHT * old.size[0] / old.size[1]))
    was, now = (
        cv2.GaussianBlur(
            cv2.resize(line.ink, (width, _COMMON_HEIGHT), interpolation=cv2.INTER_AREA), (0, 0), 1
        )
        for line in (old, new)
    )
    play = 4 + width // 60
    # Less each row's mean, since all text is alike in having more ink in its middle rows.
    was, now = (image - image.mean(axis=1, keepdims=True) for image in (was, now))
    now = cv2.copyMakeBorder(now, 1, 1, play, play, cv2.BORDER_REPLICATE)
    edges = np.linspace(0, width, max(2, width // 24 + 1)).astype(int).tolist()
    fits = [
        cv2.matchTemplate(now[:, start : end + 2 * play], was[:, start:end], cv2.TM_CCOEFF_NORMED).max()
        for start, end in pairwise(edges)
    ]
    return float(np.sort(fits)[len(fits) // 5])


def _gaps_grew_evenly(old: Line, new: Line) -> bool:
    """Whether the ink is spread along the line as before, and not moved in a few large pieces."""
    was, now = (np.cumsum(line.ink.sum(axis=0)) / line.rows.sum() for line in (old, new))
    shares = np.linspace(0.05, 0.95, 19)
    moves = np.searchsorted(now, shares) - np.searchsorted(was, shares)
    growth = new.size[0] - old.size[0]
    return bool(median(np.abs(moves - shares * growth)) <= 0.12 * abs(growth) + 1)
