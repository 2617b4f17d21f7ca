"""Noise that is the same on every machine."""

from random import Random

import numpy as np

# Four random bytes are added for each pixel. Their sum has this mean, and after blurring this deviation.
_BYTES, _MEAN, _DEVIATION = 4, 510, 886.8
UNBLUR = (0.25, -0.6, 1.0, -0.6, 0.25)
"""A filter that undoes most of the grain's blur. A stronger one would amplify rounding errors."""


def grain(shape: tuple[int, ...], deviation: float, rng: Random) -> np.ndarray:
    """Noise about zero, blurred with (1, 2, 1) across and down. `shape` is the height and the width."""
    height, width = shape
    # From `random`, since numpy does not promise the same stream in every version.
    draws = np.frombuffer(rng.randbytes(_BYTES * (height + 2) * (width + 2)), np.uint8)
    sums = draws.reshape(_BYTES, height + 2, width + 2).sum(axis=0, dtype=np.int32) - _MEAN
    for _ in "xy":
        sums = (sums[:-2] + 2 * sums[1:-1] + sums[2:]).T
    return np.asarray(sums * (deviation / _DEVIATION))
