"""How a transcription is graded."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.kit.tallies import share
from spot_diff_bench.tracks.values import Grade, Outcome

EXACT_WEIGHT = 0.7


class Transcription(Track):
    primary_metric = "0.7 exact + 0.3 character accuracy"
    captions = {"exact": "Exact match", "character_accuracy": "Character accuracy"}

    def grade(self, case: Case, answer: Any) -> Grade:
        # Spacing the characters out is a way of writing them down, not a misreading.
        said, truth = ("".join(str(text).split()) for text in (answer, case.truth))
        exact, accuracy = said == truth, character_accuracy(said, truth)
        score = 1.0 if exact else (1 - EXACT_WEIGHT) * accuracy
        return Grade(score, {"exact": exact, "character_accuracy": accuracy})

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return {
            name: share(outcome.grade.details.get(name, 0) for outcome in outcomes)
            for name in ("exact", "character_accuracy")
        }


def character_accuracy(first: str, second: str) -> float:
    """1 - the edit distance / the longer length."""
    short, long = sorted((first, second), key=len)
    if not long:
        return 1.0
    # One vector step for each character of the short text, so that a huge answer stays cheap.
    codes = np.frombuffer(long.encode("utf-32-le", "surrogatepass"), "<u4")
    steps = np.arange(len(long) + 1, dtype=np.int32)
    row = steps.copy()
    for character in short:
        row[1:] = np.minimum(row[1:] + 1, row[:-1] + (codes != ord(character)))
        row[0] += 1
        row = np.minimum.accumulate(row - steps) + steps
    return 1 - int(row[-1]) / len(long)
