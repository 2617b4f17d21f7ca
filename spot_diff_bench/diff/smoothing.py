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
    frame_of,
    grey_of,
    in_any_channel,
    intersection,
    padded,
    window,
)

REACH = 12
"""How far away a pixel can affect whether another is smoothing, to speak of."""

_BLUR_ACROSS, _BLUR_DOWN = 1.5, 0.8
"""A thin stroke must look the same on a pixel as between two. Across, each letter is rounded by itself."""
_NEIGHBOURHOOD = 11, 11
_MOST_SHIFT, _MOST_SOFTENING = 0.6, 0.2
_STEADY = 0.05
"""Keeps the fit finite where there is no edge, or only a straight one."""
_MOST_LEFT = 0.08
"""Of the contrast nearby. In 11 px text, a shift leaves up to 0.06, and a full stop for a comma over 0.09."""
_ACROSS = cv2.getGaussianKernel(9, _BLUR_ACROSS)
_ONE_ROW = np.eye(7, 1, -3) - 1 / 7
"""A row, less the mean of the rows around it."""
_MOST_UNEVEN, _GAMMA = 0.035, 0.25
"""Of the contrast nearby, and of the row's change."""
_MOST_STEP = 0.9
"""Of the contrast around a pixel. An edge that crosses a whole pixel has moved."""
_MOST_HALO = 0.025
"""Of the contrast nearby. Sharp filters, such as Lanczos's, leave a faint halo beside an edge."""


def beyond_smoothing(before: Pixels, after: Pixels, changed: Mask) -> tuple[Mask, Mask]:
    """Of the changed pixels, those that are not smoothing, and those that did not just slide across."""
    colours = for_analysis(before), for_analysis(after)
    old, new = map(grey_of, colours)
    contrast = cv2.max(_contrast(old), _contrast(new))
    counted = changed & _is_new_colour(*colours)
    # Sliding is the commonest smoothing and the quickest to test, so the full fit gets only what it leaves.
    reshaped = changed & ~_slid_across(old, new, contrast)
    if reshaped.any():
        near = window(intersection(padded(bounds(reshaped), REACH), frame_of(old)))
        counted[near] |= reshaped[near] & ~_fits_a_small_shift(old[near], new[near], contrast[near])
    return counted, reshaped


def _slid_across(old: Pixels, new: Pixels, contrast: Pixels) -> Mask:
    """Each row keeps its ink. With no blur down, this sees a stroke that got half a pixel taller."""
    was, now = (cv2.sepFilter2D(grey, cv2.CV_32F, _ACROSS, np.ones(1)) for grey in (old, new))
    left, across = now - was, cv2.Sobel(now + was, -1, 1, 0, ksize=1, scale=0.25)
    left -= across * _fitted(left, across, _MOST_SHIFT)
    # Gamma changes the ink of a stem that slides, but in all its rows alike.
    uneven = cv2.filter2D(left, -1, _ONE_ROW)
    allowed = cv2.addWeighted(contrast, _MOST_UNEVEN, cv2.blur(cv2.absdiff(old, new), (9, 1)), _GAMMA, 2)
    return np.asarray(_is_small(left, contrast) & (cv2.convertScaleAbs(uneven) <= allowed))


def _fits_a_small_shift(old: Pixels, new: Pixels, contrast: Pixels) -> Mask:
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
        left -= curve * _fitted(left, curve, _MOST_SOFTENING)
    return _is_small(left, contrast)


def _fitted(change: Pixels, pattern: Pixels, most: float) -> Pixels:
    """The multiple of a pattern that is most like the change, in each neighbourhood."""
    return np.asarray((_mean(change * pattern) / (_mean(pattern * pattern) + _STEADY)).clip(-most, most))


def _is_small(left: Pixels, contrast: Pixels) -> Mask:
    return np.asarray(np.abs(left) <= 1 + np.float32(_MOST_LEFT) * contrast)


def _mean(values: Pixels) -> Pixels:
    return cv2.blur(values, _NEIGHBOURHOOD)


def _is_new_colour(old: Pixels, new: Pixels) -> Mask:
    """In any channel: an edge crossed the whole pixel, or a fill or the core of a stroke changed colour."""
    change, near = cv2.absdiff(old, new), np.ones((5, 9), np.uint8)
    (contrast, slope), (new_contrast, new_slope) = (_ranges(image) for image in (old, new))
    contrast = np.maximum(contrast, new_contrast)
    # A stroke that shifts gains on one side what it loses on the other. In a new colour, it goes one way.
    gained, lost = (cv2.dilate(cv2.subtract(a, b), near) for a, b in ((new, old), (old, new)))
    recoloured = ((slope | new_slope) == 0) & (np.minimum(gained, lost) <= change // 16)
    crossed = change > cv2.convertScaleAbs(contrast, alpha=_MOST_STEP)
    # A step of one level in a gradient is rounding.
    found = (recoloured | crossed) & (change > (contrast != 0))
    if not found.any():
        return np.zeros(old.shape[:2], np.bool_)
    halo = cv2.convertScaleAbs(cv2.dilate(np.max(cv2.split(contrast), axis=0), near), alpha=_MOST_HALO)
    found &= change > cv2.merge([halo] * old.shape[2])
    return np.asarray(in_any_channel(found.view(np.uint8) * np.uint8(255)) != 0)


def _ranges(image: Pixels) -> tuple[Pixels, Pixels]:
    """The contrast around each pixel, and how far it is from being the lightest or the darkest there."""
    around = np.ones((3, 3), np.uint8)
    below, above = image - cv2.erode(image, around), cv2.dilate(image, around) - image
    return below + above, np.minimum(below, above)


def _contrast(grey: Pixels) -> Pixels:
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((7, 9), np.uint8))
