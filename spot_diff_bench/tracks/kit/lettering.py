"""What the two text tracks share: one line on blank paper."""

from __future__ import annotations

from random import Random

import numpy as np
from PIL import Image, ImageChops

from spot_diff_bench.core.case import Size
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
