"""text_noisy: transcribe a code under noise."""

from random import Random

import numpy as np

from spot_diff_bench.tracks.kit.forms import CodeTrack
from spot_diff_bench.tracks.values import Axis

CONTRAST = 48
# Paper and ink lie either side of mid-grey, so that little of the noise is clipped.
_PAPER = 144
# The sum of this many random bytes is nearly normal, with this mean and standard deviation.
_BYTES, _MEAN, _DEVIATION = 12, 1530, 256


class TextNoisy(CodeTrack):
    name = "text_noisy"
    summary = "Transcribe a code under noise on a form."
    marker = "A code is printed on it, perhaps under heavy noise"
    axis = Axis(
        "noise",
        "σ over contrast",
        (0.05, 0.15, 0.25, 0.35, 0.45, 0.6, 0.75, 0.9),
        (0.05, 0.9),
        "reads text under noise of {level}",
        shown_unit=" × contrast",
    )

    def greys(self, coverage: np.ndarray, level: float, rng: Random) -> np.ndarray:
        # From `random`, since numpy does not promise the same stream in every version.
        draws = np.frombuffer(rng.randbytes(_BYTES * coverage.size), np.uint8).reshape(
            _BYTES, *coverage.shape
        )
        noise = (draws.sum(axis=0, dtype=np.int32) - _MEAN) * (level * CONTRAST / _DEVIATION)
        return np.asarray(np.rint(_PAPER - coverage * (CONTRAST / 255) + noise))


TRACK = TextNoisy()
