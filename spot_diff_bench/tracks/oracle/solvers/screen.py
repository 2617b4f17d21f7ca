"""screen: find the label by drawing it, and read the number to its right."""

import re
from string import digits

import cv2
import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.text import covers, text_mask
from spot_diff_bench.tracks.oracle.measuring.reading import read_line
from spot_diff_bench.tracks.screen import FONT, FONT_SIZE, VALUE_INDENT

_DARK = 60


def answer(question: Question) -> str:
    asked = re.search(r'label "(.{1,40})"', question.prompt)
    if asked is None or not covers(FONT, asked[1]):
        return "I cannot tell which label is meant."
    image, label = decode_png(question.images[0]), 255 - np.asarray(text_mask(asked[1], FONT, FONT_SIZE))
    grey, height = np.asarray(image.convert("L")), len(label)
    # Most of a large screen holds no text, and is not searched.
    rows = np.flatnonzero(np.convolve(grey.min(axis=1) < _DARK, np.ones(2 * height), "same"))
    if len(rows) < height:
        return "I see no text."
    _, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(grey[rows], label, cv2.TM_SQDIFF))
    value = image.crop((x + VALUE_INDENT - 2, rows[y], x + VALUE_INDENT + 5 * FONT_SIZE, rows[y] + height))
    number = read_line(value, digits, 5, [FONT], (FONT_SIZE, FONT_SIZE))
    return f"Answer: {number}" if number else "I cannot read the value."
