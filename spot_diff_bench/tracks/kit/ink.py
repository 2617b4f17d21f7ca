"""Ink on paper: placing a line of it, and measuring it for the oracles and for `audit`."""

from __future__ import annotations

import colorsys
from collections.abc import Iterable
from random import Random

import numpy as np
from PIL import Image, ImageChops

from spot_diff_bench.core.case import Size
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.values import CANVAS

PAPER = (255, 255, 255)
MARGIN = 32


def place(size: Size, rng: Random) -> tuple[int, int]:
    """The top left of a box of this size, anywhere inside the canvas's margins."""
    x, y = (rng.randint(MARGIN, room - MARGIN - side) for room, side in zip(CANVAS, size, strict=True))
    return x, y


def ink_of(image: Image.Image) -> tuple[np.ndarray, tuple[int, int, int, int]]:
    """How far below white each channel lies, cropped to the ink, and the crop's box. Empty if blank."""
    inverted = ImageChops.invert(image)
    box = inverted.getbbox() or (0, 0, 0, 0)
    return np.asarray(inverted.crop(box)), box


def ink_depth(image: Image.Image) -> int:
    return int(ink_of(image)[0].max(initial=0))


def ink_cues(image: Image.Image) -> dict[str, float]:
    ink, (left, top, right, _) = ink_of(image)
    return {"ink area": int(ink.sum()) / sum(PAPER), "line width": right - left, "left": left, "top": top}


def margin_flaw(image: Image.Image) -> str | None:
    left, top, right, bottom = ink_of(image)[1]
    touches = min(left, top, image.width - right, image.height - bottom) == 0
    return "the line touches the edge of the image" if touches else None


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
