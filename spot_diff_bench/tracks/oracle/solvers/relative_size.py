"""Weigh the ink on each side. Anti-aliased edges count in part, which resolves a fraction of a pixel."""

import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png


def answer(question: Question) -> str:
    grey = np.asarray(decode_png(question.images[0]).convert("L"), np.int16)
    left, right = (half.sum() for half in np.array_split(np.abs(grey - grey[0, 0]), 2, axis=1))
    return f"Answer: {'left' if left > right else 'right'}"
