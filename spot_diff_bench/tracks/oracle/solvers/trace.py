"""trace: walk the dark pixels from the red dot, straight on wherever that is possible."""

import math

import numpy as np

from spot_diff_bench.answers import LABELS
from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.trace import PITCH, dot_in, pixel_of
from spot_diff_bench.tracks.trace.routing import COLUMNS, ROWS, TERMINALS

_DARK = 128


def answer(question: Question) -> str:
    pixels = np.asarray(decode_png(question.images[0]))
    dot = dot_in(pixels)
    if dot is None:
        return "I see no red dot."
    dark = np.pad(pixels[..., 1] < _DARK, (0, 2 * PITCH))
    # The dot hides the start of its wire, which shows just outside it.
    (x, y), out = dot, 2 * PITCH
    ways = [(dx, dy) for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)) if dark[y + dy * out, x + dx * out]]
    for _ in range(2 * COLUMNS * ROWS):
        for label, terminal in zip(LABELS, TERMINALS, strict=True):
            if math.dist((x, y), pixel_of(terminal)) < PITCH / 2:
                return f"Answer: {label}"
        # Halfway to the next grid point, where no other wire can be.
        way = next(((dx, dy) for dx, dy in ways if dark[y + dy * PITCH // 2, x + dx * PITCH // 2]), None)
        if way is None:
            break
        x, y = x + way[0] * PITCH, y + way[1] * PITCH
        ways = [way, (way[1], way[0]), (-way[1], -way[0])]
    return "I lost the wire."
