"""The nameable objects, and how one is drawn at any size, angle and colour."""

import math
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.vdiff.assets import load, object_path

Color: TypeAlias = tuple[int, int, int]
Offset: TypeAlias = tuple[float, float]

POINTED = (
    "hammer", "wrench", "scissors", "key", "pencil", "paintbrush", "guitar", "carrot", "spoon", "toothbrush",
    "airplane", "flashlight", "trumpet", "screwdriver", "feather", "shoe", "fish",
)  # fmt: skip
"""Long objects with two unlike ends: a turn is plain to see, and they look natural at any angle."""
UPRIGHT = ("teddy bear", "alarm clock", "camera", "pineapple", "pizza slice")
PAINTABLE = ("balloon", "T-shirt", "cap", "backpack", "book", "umbrella", "dress", "car", "bucket")
"""Objects that come in any colour, so that no colour looks changed."""
LOOKALIKES = (
    ("apple", "tomato"), ("lemon", "pear"), ("basketball", "orange"), ("soccer ball", "baseball"),
    ("doughnut", "cookie"), ("strawberry", "ladybug"), ("butterfly", "bee"), ("star", "bell"),
    ("mushroom", "cupcake"),
)  # fmt: skip
"""Small objects. A scene holds at most one of each pair."""

HUES: dict[str, Color] = {
    "red": (228, 48, 48),
    "yellow": (246, 206, 40),
    "green": (44, 176, 76),
    "blue": (48, 104, 236),
}
"""In order round the colour wheel. Each paint is a mix of two neighbours."""

_OVERSAMPLE = 4

_FINE_OVERSAMPLE = 2
_PLACE_BITS = 24
"""Binary places of a position in the source."""
_WEIGHT_BITS = 10
"""Of the share that a sample takes from each neighbour. With more, a sample would overflow 32 bits."""


def mix(start: str, end: str, share: float) -> Color:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(HUES[start], HUES[end], strict=True))
    return red, green, blue


def draw_object(
    name: str, radius: float, angle: float, paint: Color | None = None, offset: Offset | None = None
) -> Image.Image:
    """The object within a circle, turned clockwise by `angle` degrees, on an RGBA square of even side.

    With an `offset` from the square's centre it is drawn more slowly, and shows far finer changes.
    """
    source = _source(name, paint)
    if offset is not None:
        return _place_exactly(source, radius, angle, offset)
    half = math.ceil(radius) * _OVERSAMPLE
    scale = source.width / (2 * radius * _OVERSAMPLE)
    # Multiples of 1/4096 make every coordinate exact, whatever the platform's sine and rounding.
    cos, sin = (round(turn(math.radians(angle)) * scale * 4096) / 4096 for turn in (math.cos, math.sin))
    centre = source.width / 2
    matrix = (cos, sin, centre - half * (cos + sin), -sin, cos, centre - half * (cos - sin))
    fine = source.transform((2 * half, 2 * half), Image.Transform.AFFINE, matrix)
    return fine.reduce(_OVERSAMPLE).convert("RGBA")


@lru_cache(maxsize=64)
def _source(name: str, paint: Color | None) -> Image.Image:
    image = load(object_path(name))
    return (image if paint is None else _painted(image, paint)).convert("RGBa")


def _painted(source: Image.Image, paint: Color) -> Image.Image:
    """The object's usual brightness becomes the paint; its shading runs from there to black and to white."""
    grey, alpha = source.convert("L"), source.getchannel("A")
    solid = np.sort(np.asarray(grey)[np.asarray(alpha) == 255])
    usual = int(solid[solid.size // 2])
    values, tone = np.arange(256)[:, None], np.array(paint)
    lighter = tone + (255 - tone) * (values - usual) // max(150, 255 - usual)
    grey.putpalette(np.where(values < usual, tone * values // usual, lighter).astype(np.uint8).tobytes())
    painted = grey.convert("RGB")
    painted.putalpha(alpha)
    return painted


def _place_exactly(
    source: Image.Image, radius: float, angle: float, offset: tuple[float, float]
) -> Image.Image:
    """A square "RGBa" source at a width of twice `radius`, turned clockwise, on an RGBA square of even side.

    Its centre lies `offset` pixels from the square's, to a thousandth of a pixel. The arithmetic is in whole
    numbers, so that every platform draws it alike.
    """
    side = 2 * math.ceil(radius + max(map(abs, offset)))
    one, scale = 1 << _PLACE_BITS, source.width / (2 * radius)
    cos, sin = (turn(math.radians(angle)) * scale * one for turn in (math.cos, math.sin))
    # Each sample's distance from the square's centre, in halves of the gap between samples.
    steps = np.arange(1 - side * _FINE_OVERSAMPLE, side * _FINE_OVERSAMPLE, 2, dtype=np.int64)
    # A clear border of one pixel is added below, and a pixel's centre lies half a pixel in.
    centre = (source.width + 1) * one // 2
    x, y = (
        (
            round(across / (2 * _FINE_OVERSAMPLE)) * steps
            + round(down / (2 * _FINE_OVERSAMPLE)) * steps[:, None]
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
    sums = samples.reshape(side, _FINE_OVERSAMPLE, -1).sum(axis=1, dtype=np.int64)
    sums = sums.reshape(side, side, _FINE_OVERSAMPLE, 4).sum(axis=2)
    # The colours come multiplied by alpha. Dividing it out before any rounding keeps the finest changes.
    pixels = 255 * sums
    divisors = np.maximum(sums[..., [3, 3, 3, 3]], 1)
    divisors[..., 3] = 255 * whole * _FINE_OVERSAMPLE**2
    return Image.fromarray(((pixels + divisors // 2) // divisors).clip(0, 255).astype(np.uint8))
