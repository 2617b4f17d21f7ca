"""point: the box around the pixels of the named colour."""

import re

import cv2
import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.kit.boxes import coords_in_prompt
from spot_diff_bench.tracks.point import COLORS, click_on


def answer(question: Question) -> str:
    asked = re.search(rf"Click the ({'|'.join(COLORS)}) ", question.prompt)
    if asked is None:
        return "I cannot tell what to click."
    image, color = decode_png(question.images[0]), np.array(COLORS[asked[1]])
    x, y, width, height = cv2.boundingRect(cv2.inRange(np.asarray(image), color, color))
    return click_on((x, y, x + width, y + height), coords_in_prompt(question.prompt), image.size)
