"""Changed pixels that only smooth an edge."""

import cv2
import numpy as np

from spot_diff_bench.diff.decoding.images import to_8_bits
from spot_diff_bench.diff.geometry import Mask, Pixels

REACH, ROW_REACH = 12, 2
"""How far away a pixel can bear on the verdict: across, and up or down."""

_AROUND = np.ones((3, 3), np.uint8)
_FRINGE = 12
"""Of 255: how differently red and blue have to change for an LCD's fringe."""


def is_antialiasing(before: Pixels, after: Pixels) -> Mask:
    """Vyšniauskas's test (2009): the pixel is on a slope whose darkest or brightest end is flat in both."""
    flats = _is_flat(before), _is_flat(after)
    rough = (flats[0] & flats[1]) - np.uint8(1)
    found = np.zeros(before.shape[:2], np.bool_)
    for image, flat in zip((before, after), flats, strict=True):
        grey = _lightness(image)
        barred = rough if grey.itemsize == 1 else rough * np.uint16(257)
        darkest, brightest = cv2.erode(grey, _AROUND), cv2.dilate(grey, _AROUND)
        # The darkest or brightest neighbour is flat if leaving out the rough pixels keeps its value.
        flat_end = (cv2.erode(grey | barred, _AROUND) == darkest) | (
            cv2.dilate(grey & ~barred, _AROUND) == brightest
        )
        found |= flat_end & (darkest < grey) & (grey < brightest) & (flat == 0)
    return found


def is_lcd_fringe(before: Pixels, after: Pixels) -> Mask:
    """Text drawn for an LCD has red and blue a third of a pixel to either side, and no more ink."""
    old, new = (cv2.split(to_8_bits(image)) for image in (before, after))
    was, now = (cv2.subtract(planes[0], planes[2], dtype=cv2.CV_16S) for planes in (old, new))
    warmer, cooler = (cv2.subtract(a, b, dtype=cv2.CV_8U) > _FRINGE for a, b in ((now, was), (was, now)))
    # One side of a stroke turns warmer and the other cooler. Text in a new colour turns one way only.
    found = _near(warmer | cooler, 2) & _near(warmer, REACH) & _near(cooler, REACH)
    if not found.any():
        return found
    contrast = cv2.morphologyEx(cv2.max(old[1], new[1]), cv2.MORPH_GRADIENT, np.ones((3, 7), np.uint8))
    found &= cv2.absdiff(old[1], new[1]) <= cv2.convertScaleAbs(contrast, alpha=0.3)
    spare = contrast // 5
    for planes in zip(old[:3], new[:3], strict=True):
        found &= cv2.absdiff(*(cv2.GaussianBlur(plane, (7, 1), 1.5) for plane in planes)) <= spare
    return found & (old[3] == new[3]) if len(old) == 4 else found


def _near(mask: Mask, across: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((3, 2 * across + 1), np.uint8)).view(np.bool_)


def _is_flat(image: Pixels) -> Pixels:
    """1 where three or more of a pixel's neighbours have its very colour."""
    rgba = image if image.shape[2] == 4 else cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    colours = cv2.copyMakeBorder(rgba, 1, 1, 1, 1, cv2.BORDER_REPLICATE).view(f"u{4 * image.itemsize}")[
        ..., 0
    ]
    across = (colours[1:-1, 1:] == colours[1:-1, :-1]).view(np.uint8)
    down = (colours[1:, 1:-1] == colours[:-1, 1:-1]).view(np.uint8)
    falling = (colours[1:, 1:] == colours[:-1, :-1]).view(np.uint8)
    rising = (colours[1:, :-1] == colours[:-1, 1:]).view(np.uint8)
    alike = across[:, 1:] + across[:, :-1]
    for neighbour in (
        down[1:],
        down[:-1],
        falling[1:, 1:],
        falling[:-1, :-1],
        rising[1:, :-1],
        rising[:-1, 1:],
    ):
        alike += neighbour
    return np.asarray(alike >= 3).view(np.uint8)


def _lightness(image: Pixels) -> Pixels:
    """With alpha, on a middle grey."""
    if image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    grey, alpha, full = cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY), image[..., 3], np.iinfo(image.dtype).max
    if alpha.min() == full:
        return grey
    return np.asarray((grey - np.float32(full / 2)) * alpha / full + full / 2, image.dtype)
