"""vdiff: weigh each option against the two images, and pick the best supported."""

import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.diff import load_image
from spot_diff_bench.tracks.oracle.solvers.vdiff.evidence import support
from spot_diff_bench.tracks.oracle.solvers.vdiff.pair import Pair
from spot_diff_bench.tracks.vdiff.wording import NO_DIFFERENCE, options_in


def answer(question: Question) -> str:
    options = options_in(question.prompt)
    before, after = (np.asarray(load_image(image)) for image in question.images[:2])
    if before.shape != after.shape:
        return "I cannot compare images of different sizes."
    if np.array_equal(before, after):
        return f"Answer: {next(letter for letter, text in options.items() if text == NO_DIFFERENCE)}"
    pair = Pair(before, after)
    changes = [letter for letter, text in options.items() if text != NO_DIFFERENCE]
    return f"Answer: {max(changes, key=lambda letter: support(options[letter], pair))}"
