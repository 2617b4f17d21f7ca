"""Measures of an image's ink, for the oracles and for the cues that `audit` tries."""

import colorsys
from collections.abc import Iterable

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.drawing.colors import RGB


def pixels_near(image: Image.Image, color: RGB, tolerance: int) -> int:
    """How many pixels are within `tolerance` of a colour in every channel."""
    pixels = np.asarray(image)
    near = np.ones(pixels.shape[:2], bool)
    for channel, value in enumerate(color):
        plane = pixels[..., channel]
        near &= (plane >= max(0, value - tolerance)) & (plane <= min(255, value + tolerance))
    return int(np.count_nonzero(near))


def color_name(rgb: Iterable[float]) -> str:
    """By hue, saturation and value. It knows no track's palette, so it checks that the names are fair."""
    turn, saturation, value = colorsys.rgb_to_hsv(*(float(channel) / 255 for channel in rgb))
    hue = turn * 360
    if value < 0.2:
        return "black"
    if saturation < 0.15:
        return "white" if value > 0.88 else "gray"
    if hue < 14 or hue >= 345:
        return "red" if saturation > 0.55 else "pink"
    if hue < 43:
        return "orange" if value > 0.7 else "brown"
    return next(
        name
        for limit, name in ((70, "yellow"), (175, "green"), (255, "blue"), (305, "purple"), (360, "pink"))
        if hue < limit
    )
