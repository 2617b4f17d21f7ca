"""odd_color: take the median colour of each button, and name the one furthest from the rest."""

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.kit.panels import BODIES, FAINT


def answer(question: Question) -> str:
    image = decode_png(question.images[0])
    colors = np.array([_button_color(image.crop(body)) for body in BODIES.values()])
    return f"Answer: {list(BODIES)[np.abs(colors - np.median(colors, axis=0)).sum(axis=1).argmax()]}"


def _button_color(panel: Image.Image) -> np.ndarray:
    pixels = np.asarray(panel).reshape(-1, 3)
    dark = pixels[pixels.min(axis=1) < min(FAINT)]
    return np.asarray(np.median(dark if len(dark) else pixels, axis=0))
