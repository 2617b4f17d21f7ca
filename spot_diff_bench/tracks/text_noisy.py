"""text_noisy: transcribe a code under noise.

The noise is a grain about as fine as the strokes, as in a scan or dim photo. Under noise that is independent
from pixel to pixel, the best models read nearly as far as any method can, which leaves nothing to measure.
"""

from random import Random

import numpy as np

from spot_diff_bench.tracks.kit.transcription import CodeTrack, code_wordings
from spot_diff_bench.tracks.values import Axis

CONTRAST = 32
# Paper and ink lie either side of mid-grey, so that little of the noise is clipped.
_PAPER = 144
# Four random bytes are added for each pixel. Their sum has this mean, and after blurring this deviation.
_BYTES, _MEAN, _DEVIATION = 4, 510, 886.8


class TextNoisy(CodeTrack):
    name = "text_noisy"
    summary = "Transcribe a code under noise on a form."
    marker = "A code is printed on it, perhaps under heavy noise"
    prompt_templates = code_wordings(marker)
    axis = Axis(
        "noise",
        "σ over contrast",
        (0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.8, 1.2),
        (0.05, 1.2),
        "reads text under noise of {level}",
        shown_unit=" × contrast",
        title="Most noise that text is read under",
        lead="reads text under {times} as much noise",
    )
    # The start of the series that undoes the grain's blur of (1, 2, 1). More would amplify rounding errors.
    oracle_filter = (0.25, -0.6, 1.0, -0.6, 0.25)

    def greys(self, coverage: np.ndarray, level: float, rng: Random) -> np.ndarray:
        height, width = coverage.shape
        # From `random`, since numpy does not promise the same stream in every version.
        draws = np.frombuffer(rng.randbytes(_BYTES * (height + 2) * (width + 2)), np.uint8)
        grain = draws.reshape(_BYTES, height + 2, width + 2).sum(axis=0, dtype=np.int32) - _MEAN
        for _ in "xy":
            grain = (grain[:-2] + 2 * grain[1:-1] + grain[2:]).T
        noise = grain * (level * CONTRAST / _DEVIATION)
        return np.asarray(np.rint(_PAPER - coverage * (CONTRAST / 255) + noise))


TRACK = TextNoisy()
