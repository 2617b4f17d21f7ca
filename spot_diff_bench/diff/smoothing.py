"""Whether a change only smooths edges in another way.

Smoothing moves an edge by about half a pixel at most, or softens it, and does so alike to all that is near.
So each neighbourhood is fitted with one small shift and one softening, and what those leave is a real change.
A test of each pixel by itself cannot do this: in small text, every pixel of a new digit is on a soft edge.
"""

import cv2
import numpy as np

from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    bounds,
    grown,
    in_any_channel,
    shifted,
)

REACH = 16
"""How far away a pixel can affect whether another is smoothing, to speak of."""

_BLUR_ACROSS, _BLUR_DOWN = 1.5, 0.8
"""A thin stroke must look the same on a pixel as between two. Across, each letter is rounded by itself."""
_NEIGHBOURHOOD = 11, 11
_MOST_SHIFT, _MOST_SOFTENING = 0.6, 0.2
_STEADY = 0.05
"""Keeps the fit finite where there is no edge, or only a straight one."""
_MOST_LEFT = 0.08
"""Of the contrast nearby. In 11 px text, a shift leaves up to 0.06, and a full stop for a comma over 0.09."""
_MOST_STEP = 0.9
"""Of the contrast around a pixel. An edge that crosses a whole pixel has moved."""
_MOST_HALO = 0.025
"""Of the contrast nearby. Sharp filters, such as Lanczos's, leave a faint halo beside an edge."""

_TALLEST_LINE = 48
_WORD_SPACE = 8
_APART = 12


def is_smoothing(before: Pixels, after: Pixels) -> Mask:
    old, new = for_analysis(before), for_analysis(after)
    return _fits_a_small_shift(_grey(old), _grey(new)) & ~_is_new_colour(old, new)


def _fits_a_small_shift(old: Pixels, new: Pixels) -> Mask:
    """Lucas and Kanade's least squares (1981) for the shift, and then the same for the softening."""
    was, now = (
        cv2.GaussianBlur(grey.astype(np.float32), (0, 0), _BLUR_ACROSS, sigmaY=_BLUR_DOWN)
        for grey in (old, new)
    )
    left, middle = now - was, (now + was) / 2
    across, down = (cv2.Sobel(middle, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    # Both ways at once, since on a slanted stroke either shift can pass for the other.
    xx, yy, xy = _mean(across * across) + _STEADY, _mean(down * down) + _STEADY, _mean(across * down)
    xt, yt = _mean(left * across), _mean(left * down)
    determinant = xx * yy - xy * xy
    for slope, shift in ((across, yy * xt - xy * yt), (down, xx * yt - xy * xt)):
        left -= slope * (shift / determinant).clip(-_MOST_SHIFT, _MOST_SHIFT)
    for order in ((2, 0), (0, 2)):
        curve = cv2.Sobel(middle, -1, *order, ksize=1)
        softening = _mean(left * curve) / (_mean(curve * curve) + _STEADY)
        left -= curve * softening.clip(-_MOST_SOFTENING, _MOST_SOFTENING)
    contrast = cv2.max(_contrast(old, 7, 7), _contrast(new, 7, 7))
    return np.asarray(np.abs(left) <= 1 + np.float32(_MOST_LEFT) * contrast)


def _mean(values: Pixels) -> Pixels:
    return cv2.blur(values, _NEIGHBOURHOOD)


def _is_new_colour(old: Pixels, new: Pixels) -> Mask:
    """In any channel: an edge crossed the whole pixel, or a fill or the core of a stroke changed colour."""
    around, near = np.ones((3, 3), np.uint8), np.ones((5, 9), np.uint8)
    change = cv2.absdiff(old, new)
    contrast, slope = np.zeros_like(change), np.zeros_like(change)
    for image in (old, new):
        below, above = image - cv2.erode(image, around), cv2.dilate(image, around) - image
        contrast, slope = np.maximum(contrast, below + above), np.maximum(slope, np.minimum(below, above))
    # A stroke that shifts gains on one side what it loses on the other. In a new colour, it goes one way.
    gained, lost = (cv2.dilate(cv2.subtract(a, b), near) for a, b in ((new, old), (old, new)))
    recoloured = (slope == 0) & (np.minimum(gained, lost) <= change // 16)
    crossed = change > cv2.convertScaleAbs(contrast, alpha=_MOST_STEP)
    halo = cv2.convertScaleAbs(cv2.dilate(np.max(cv2.split(contrast), axis=0), near), alpha=_MOST_HALO)
    found = (recoloured | crossed) & (change > halo[..., None])
    return np.asarray(in_any_channel(found.view(np.uint8) * np.uint8(255)) != 0)


def edits_within_lines(before: Pixels, changed: Mask, counted: Mask) -> Mask:
    """The changes that do not count yet, if each is in a line of text, beside strokes that stayed.

    An I differs from an l by less than smoothing may, but smoothing would have reached some line as a whole.
    """
    found = np.zeros_like(changed)
    groups = cv2.connectedComponentsWithStats(grown(changed, _APART).view(np.uint8))[2][1:, :4]
    for x, y, width, height in groups.tolist():
        x1, y1, x2, y2 = shifted(bounds(changed[y : y + height, x : x + width]), x, y)
        if counted[y1:y2, x1:x2].any():
            continue
        if y2 - y1 > _TALLEST_LINE:
            return np.zeros_like(changed)
        left = max(0, x1 - _WORD_SPACE)
        line = _grey(for_analysis(before[y1:y2, left : x2 + _WORD_SPACE]))
        # Only upright strokes, since beside a rounded corner the box's level edge runs on.
        strokes = _contrast(line, 3, 1).max(axis=0)
        beside = np.delete(strokes, slice(max(0, x1 - left - 1), x2 - left + 1))
        if beside.max(initial=0) <= strokes.max() / 2:
            return np.zeros_like(changed)
        found[y1:y2, x1:x2] = changed[y1:y2, x1:x2]
    return found


def _contrast(grey: Pixels, width: int, height: int) -> Pixels:
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((height, width), np.uint8))


def _grey(image: Pixels) -> Pixels:
    """With alpha, which is premultiplied, on a middle grey."""
    if image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return cv2.add(cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY), ~image[..., 3] // 2)
