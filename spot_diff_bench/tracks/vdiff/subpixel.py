"""Placing a picture to a thousandth of a pixel, in whole numbers, so that every platform draws it alike."""

import math

import numpy as np
from PIL import Image

_OVERSAMPLE = 2
_PLACE_BITS = 24
"""Binary places of a position in the source."""
_WEIGHT_BITS = 10
"""Of the share that a sample takes from each neighbour. With more, a sample would overflow 32 bits."""


def place(source: Image.Image, radius: float, angle: float, offset: tuple[float, float]) -> Image.Image:
    """A square "RGBa" source at a width of twice `radius`, turned clockwise, on an RGBA square of even side.

    Its centre lies `offset` pixels from the square's.
    """
    side = 2 * math.ceil(radius + max(map(abs, offset)))
    one, scale = 1 << _PLACE_BITS, source.width / (2 * radius)
    cos, sin = (turn(math.radians(angle)) * scale * one for turn in (math.cos, math.sin))
    # Each sample's distance from the square's centre, in halves of the gap between samples.
    steps = np.arange(1 - side * _OVERSAMPLE, side * _OVERSAMPLE, 2, dtype=np.int64)
    # A clear border of one pixel is added below, and a pixel's centre lies half a pixel in.
    centre = (source.width + 1) * one // 2
    x, y = (
        (
            round(across / (2 * _OVERSAMPLE)) * steps
            + round(down / (2 * _OVERSAMPLE)) * steps[:, None]
            + (centre - round(across * offset[0] + down * offset[1]))
        ).clip(0, (source.width + 1) * one - 1)
        >> (_PLACE_BITS - _WEIGHT_BITS)
        for across, down in ((cos, sin), (-sin, cos))
    )
    whole, stride = 1 << _WEIGHT_BITS, source.width + 2
    corner = (y >> _WEIGHT_BITS) * stride + (x >> _WEIGHT_BITS)
    right, lower = ((axis & (whole - 1)).astype(np.int32)[..., None] for axis in (x, y))
    texels = np.pad(np.asarray(source, np.int32), ((1, 1), (1, 1), (0, 0))).reshape(-1, 4)
    top, bottom = (
        texels.take(row, axis=0) * (whole - right) + texels.take(row + 1, axis=0) * right
        for row in (corner, corner + stride)
    )
    samples = (top * (whole - lower) + bottom * lower) >> _WEIGHT_BITS
    sums = samples.reshape(side, _OVERSAMPLE, -1).sum(axis=1, dtype=np.int64)
    sums = sums.reshape(side, side, _OVERSAMPLE, 4).sum(axis=2)
    # The colours come multiplied by alpha. Dividing it out before any rounding keeps the finest changes.
    pixels = 255 * sums
    divisors = np.maximum(sums[..., [3, 3, 3, 3]], 1)
    divisors[..., 3] = 255 * whole * _OVERSAMPLE**2
    return Image.fromarray(((pixels + divisors // 2) // divisors).clip(0, 255).astype(np.uint8))
