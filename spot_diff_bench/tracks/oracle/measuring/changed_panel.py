"""The panel in which two dashboards differ most."""

import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import channel_gap, decode_png
from spot_diff_bench.tracks.kit.panels import BODIES


def changed_panel(question: Question) -> str:
    gap = channel_gap(*map(decode_png, question.images[:2]))
    return f"Answer: {max(BODIES, key=lambda label: int(np.asarray(gap.crop(BODIES[label])).sum()))}"
