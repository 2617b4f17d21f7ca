"""Cut the image into pieces of ink, then tell each piece's shape from its rotational symmetry."""

import re

import cv2
import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.oracle.solvers.color import color_name

_INK = 30
"""How far from the paper's colour a pixel must be. The ruled lines are nearer."""


def answer(question: Question) -> str:
    asked = re.search(r"How many (\w+) (\w+)", question.prompt)
    if asked is None:
        return "I cannot tell what to count."
    color, plural = asked.groups()
    pixels = np.asarray(decode_png(question.images[0]))
    paper = np.median(pixels[::8, ::8].reshape(-1, 3), axis=0).astype(np.int16)
    red, green, blue = cv2.split(np.abs(pixels - paper).astype(np.uint8))
    ink = np.maximum(np.maximum(red, green), blue)
    _, pieces, boxes, centres = cv2.connectedComponentsWithStats((ink > _INK).astype(np.uint8))
    count = 0
    for piece, ((left, top, width, height, area), (x, y)) in enumerate(zip(boxes, centres, strict=True)):
        if piece and area > 12 and color_name(pixels[round(y), round(x)]) == color:
            window = np.s_[top : top + height, left : left + width]
            count += plural.startswith(_shape(ink[window] * (pieces[window] == piece)))
    return f"Answer: {count}"


def _shape(ink: np.ndarray) -> str:
    """By the strength of its three-, four- and five-fold symmetry. Pale edges count in part."""
    rows, columns = np.nonzero(ink)
    weights, places = ink[rows, columns].astype(float), columns + 1j * rows
    places -= np.average(places, weights=weights)
    three, four, five = (
        abs(weights @ places**fold) / (weights @ np.abs(places) ** fold) for fold in (3, 4, 5)
    )
    if max(three, four, five) < 0.2:
        return "circle"
    if four > max(three, five):
        return "square" if four < 0.48 else "cross"
    return "triangle" if three > five else "star"
