"""text_faint: transcribe a code that is barely darker than its field."""

from random import Random

import numpy as np

from spot_diff_bench.tracks.kit.transcription import CodeTrack, code_wordings
from spot_diff_bench.tracks.probes.codes import FaintCodes
from spot_diff_bench.tracks.simple.forms import FaintDigits
from spot_diff_bench.tracks.values import Axis

_PAPERS = (150, 200)


class TextFaint(CodeTrack):
    name = "text_faint"
    summary = "Transcribe a faint code on a form."
    marker = "A code is printed on it, perhaps very faintly"
    prompt_templates = code_wordings(marker)
    axis = Axis(
        "contrast",
        "levels of 255",
        (128, 48, 20, 10, 6, 4, 2, 1),
        (1, 128),
        "reads text with a contrast of {level}",
        shown_unit=" levels",
        singular_unit=" level",
        step=1,
        title="Faintest text read",
        lead="reads text {times} fainter",
    )
    simple_form = FaintDigits(name, axis)
    probe_form = FaintCodes(name, axis)

    def greys(self, coverage: np.ndarray, level: float, rng: Random) -> np.ndarray:
        return np.asarray(rng.randint(*_PAPERS) - (coverage * round(level) + 127) // 255)


TRACK = TextFaint()
