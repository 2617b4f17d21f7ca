"""table_cell: subtract the images, widen the difference to its cell, and read that."""

from string import digits

import numpy as np
from PIL import ImageChops

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.oracle.measuring.reading import read_line
from spot_diff_bench.tracks.table_cell import FONT, GRID, LARGEST_FONT


def answer(question: Question) -> str:
    before, after = map(decode_png, question.images[:2])
    changed = ImageChops.difference(before, after).getbbox()
    if changed is None:
        return "I see no change."
    x, y = (changed[0] + changed[2]) // 2, (changed[1] + changed[3]) // 2
    pixels = np.asarray(after)
    (left, right), (top, bottom) = _between_lines(pixels[y], x), _between_lines(pixels[:, x], y)
    number = read_line(after.crop((left, top, right, bottom)), digits, 3, [FONT], (3, LARGEST_FONT))
    return f"Answer: {number}" if number else "I cannot read the cell."


def _between_lines(pixels: np.ndarray, place: int) -> tuple[int, int]:
    lines = np.flatnonzero((pixels == GRID).all(axis=1))
    return int(lines[lines < place].max(initial=-1)) + 1, int(lines[lines > place].min(initial=len(pixels)))
