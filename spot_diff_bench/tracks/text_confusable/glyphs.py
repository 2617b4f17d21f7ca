"""A candidate as pixels, and how clearly two of them differ."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from spot_diff_bench.tracks.drawing.text import EMOJI_FONT, draw_text, emoji_image, text_size
from spot_diff_bench.tracks.kit.lettering import PAPER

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
