"""text_noisy: sharpen the field, which undoes the grain's blur, and match the font's glyphs against it."""

from spot_diff_bench.core.case import Question
from spot_diff_bench.tracks.oracle.measuring.code import read_code

# The start of the series that inverts a blur of (1, 2, 1). The whole of it would amplify rounding errors.
_SHARPEN = (0.25, -0.6, 1.0, -0.6, 0.25)


def answer(question: Question) -> str:
    return read_code(question, _SHARPEN)
