"""Two measures of how far apart colours look."""

from collections.abc import Iterator

import numpy as np

from spot_diff_bench.diff.geometry import Pixels

# RGB to YIQ, and the weights of Kotsarenko and Ramos (2010). pixelmatch and odiff use the same measure,
# so a threshold carries over.
_YIQ = np.array(
    [
        [0.29889531, 0.58662247, 0.11448223],
        [0.59597799, -0.27417610, -0.32180189],
        [0.21147017, -0.52261711, 0.31114694],
    ],
    np.float32,
)
_YIQ_WEIGHTS = np.array([0.5053, 0.299, 0.1957], np.float32)
_LARGEST_YIQ_DISTANCE = 35215 / 255**2

# Linear RGB to the eye's cones, and their cube roots to Oklab (Ottosson, 2020).
_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ],
    np.float32,
)
_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ],
    np.float32,
)


def yiq_distance(old: Pixels, new: Pixels) -> Pixels:
    """From 0 to 1, for each row of two lists of colours."""
    squares = [((was - now) @ _YIQ.T) ** 2 @ _YIQ_WEIGHTS for was, now in _as_seen(old, new)]
    return np.asarray(np.sqrt(np.max(squares, axis=0) / _LARGEST_YIQ_DISTANCE))


def delta_e(old: Pixels, new: Pixels) -> Pixels:
    """The distance in Oklab, where black and white are 100 apart."""
    steps = [np.linalg.norm(_oklab(was) - _oklab(now), axis=1) for was, now in _as_seen(old, new)]
    return np.asarray(100 * np.max(steps, axis=0))


def _as_seen(old: Pixels, new: Pixels) -> Iterator[tuple[Pixels, Pixels]]:
    """RGB from 0 to 1. With alpha, on black and on white, since either may hide a difference."""
    was, now = (colours.astype(np.float32) / np.iinfo(colours.dtype).max for colours in (old, new))
    if old.shape[1] == 3:
        yield was, now
        return
    for backdrop in (0, 1):
        yield (was[:, :3] - backdrop) * was[:, 3:] + backdrop, (now[:, :3] - backdrop) * now[:, 3:] + backdrop


def _oklab(rgb: Pixels) -> Pixels:
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return np.asarray(np.cbrt(linear @ _CONES.T) @ _OKLAB.T)
