"""Segment the named colour, then tell each piece's shape from its outline."""

import re

import cv2
import numpy as np

from spot_diff_bench.adapters.oracle.color import color_name
from spot_diff_bench.case import Question
from spot_diff_bench.pictures import decode_png

_INK = 90


def answer(question: Question) -> str:
    asked = re.search(r"How many (\w+) (\w+)", question.prompt)
    if asked is None:
        return "I cannot tell what to count."
    color, plural = asked.groups()
    pixels = np.asarray(decode_png(question.images[0]))
    paper = np.median(pixels[::8, ::8].reshape(-1, 3), axis=0)
    ink = cv2.bitwise_not(cv2.inRange(pixels, paper - _INK, paper + _INK))
    outlines, _ = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    count = 0
    for outline in outlines:
        if cv2.contourArea(outline) > 12:
            x, y = outline.reshape(-1, 2).mean(axis=0).round().astype(int)
            count += color_name(pixels[y, x]) == color and plural.startswith(_shape(outline.reshape(-1, 2)))
    return f"Answer: {count}"


def _shape(outline: cv2.typing.MatLike) -> str:
    """By how the distance from the centre swings around the outline: how often, and how far."""
    moments = cv2.moments(outline)
    x, y = outline[:, 0] - moments["m10"] / moments["m00"], outline[:, 1] - moments["m01"] / moments["m00"]
    angles = np.linspace(-np.pi, np.pi, 120, endpoint=False)
    radii = np.interp(angles, np.arctan2(y, x), np.hypot(x, y), period=2 * np.pi)
    swings = np.abs(np.fft.rfft(radii)) * 2 / radii.sum()
    lobes = 3 + int(np.argmax(swings[3:6]))
    if swings[lobes] < 0.06:
        return "circle"
    if lobes == 4:
        return "square" if swings[4] < 0.22 else "cross"
    return "triangle" if lobes == 3 else "star"
