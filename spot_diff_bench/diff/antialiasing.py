"""Changed pixels that only smooth an edge."""

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, Pixels

REACH = 4
"""How far away a pixel can bear on the verdict."""

_AROUND = np.ones((3, 3), np.uint8)
_ALONG = np.ones((1, 3), np.uint8)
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
        # An end is flat if it is still the end once the rough pixels are out of the running.
        flat_end = (cv2.erode(grey | barred, _AROUND) == darkest) | (
            cv2.dilate(grey & ~barred, _AROUND) == brightest
        )
        found |= flat_end & (darkest < grey) & (grey < brightest) & (flat == 0)
    return found


def is_lcd_fringe(before: Pixels, after: Pixels) -> Mask:
    """Text drawn for an LCD has red and blue a third of a pixel to either side, and no more ink."""
    steps = cv2.subtract(after[..., :3], before[..., :3], dtype=cv2.CV_32F) / (
        257 if before.itemsize == 2 else 1
    )
    fringed = (
        cv2.dilate((np.abs(steps[..., 0] - steps[..., 2]) > _FRINGE).view(np.uint8), np.ones((3, 5))) > 0
    )
    green = np.ascontiguousarray(cv2.max(before[..., 1], after[..., 1]), np.float32)
    contrast = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((3, 7))) / (
        257 if before.itemsize == 2 else 1
    )
    left_over = np.abs(cv2.GaussianBlur(steps, (7, 1), 1.5)).max(axis=2)
    return np.asarray(fringed & (left_over <= 0.2 * contrast) & (np.abs(steps[..., 1]) <= 0.3 * contrast))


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
