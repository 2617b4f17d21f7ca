"""text_noisy: transcribe a code under noise.

The noise is a grain about as fine as the strokes, as in a scan or dim photo. Under noise that is independent
from pixel to pixel, the best models read nearly as far as any method can, which leaves nothing to measure.
"""

from random import Random

import numpy as np

from spot_diff_bench.tracks.drawing.noise import UNBLUR, grain
from spot_diff_bench.tracks.kit.transcription import CodeTrack, code_wordings
from spot_diff_bench.tracks.simple.forms import NoisyDigits
from spot_diff_bench.tracks.values import Axis

CONTRAST = 32
# Paper and ink lie either side of mid-grey, so that little of the noise is clipped.
_PAPER = 144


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
    simple_form = NoisyDigits(name, axis)
    oracle_filter = UNBLUR

    def greys(self, coverage: np.ndarray, level: float, rng: Random) -> np.ndarray:
        noise = grain(coverage.shape, level * CONTRAST, rng)
        return np.asarray(np.rint(_PAPER - coverage * (CONTRAST / 255) + noise))


TRACK = TextNoisy()
