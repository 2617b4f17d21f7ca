"""The order in which the text oracles try font sizes."""

import math

from spot_diff_bench.tracks.drawing.text import OVERSAMPLE


def sizes_between(low: float, high: float, *, whole: bool) -> list[float]:
    """The whole sizes in a range, or else all the others that can be drawn. Most text has a whole size."""
    eighths = range(max(OVERSAMPLE, math.floor(low * OVERSAMPLE)), math.ceil(high * OVERSAMPLE) + 1)
    return [eighth / OVERSAMPLE for eighth in eighths if (eighth % OVERSAMPLE == 0) == whole]
