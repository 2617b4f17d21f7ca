"""Crude measures of an image, for the cues that `audit` tries."""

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
