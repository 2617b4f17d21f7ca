"""Find the patch inside its ring, and name its median colour by hue, saturation and value.

The rules know nothing of the generator's colours, so agreement shows that those sit inside their names.
"""

import colorsys
from collections.abc import Iterable

import cv2
import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png


def answer(question: Question) -> str:
    pixels = np.asarray(decode_png(question.images[0]))
    ink = cv2.bitwise_not(cv2.inRange(pixels, pixels[0, 0], pixels[0, 0]))
    x, y, width, height = cv2.boundingRect(ink)
    inner = np.s_[y + height // 4 : y + 3 * height // 4, x + width // 4 : x + 3 * width // 4]
    patch = pixels[inner][ink[inner] > 0]
    return f"Answer: {color_name(np.median(patch, axis=0))}" if len(patch) else "I see no patch."


def color_name(rgb: Iterable[float]) -> str:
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
