"""Which pixels count as changed."""

import math

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, Pixels, bounds, in_any_channel, intersection, shifted, window
from spot_diff_bench.diff.pixels.antialiasing import REACH, ROW_REACH, is_antialiasing, is_lcd_fringe
from spot_diff_bench.diff.pixels.colours import delta_e, yiq_distance
from spot_diff_bench.diff.tolerance import Tolerance

_BAND_PIXELS = 1 << 18
_THREADED_FROM_PIXELS = 8_000_000


def changed_mask(before: Pixels, after: Pixels, tolerance: Tolerance) -> Mask:
    """Over the area that both images have. It works in bands, so that equal rows cost one quick pass."""
    before, after = shared_area(before, after)
    height, width = before.shape[:2]
    mask = np.zeros((height, width), np.bool_)
    step = max(16, _BAND_PIXELS // width)

    def fill(top: int) -> None:
        old, new, band = before[top : top + step], after[top : top + step], mask[top : top + step]
        if not cv2.norm(old, new, cv2.NORM_INF):
            return
        np.not_equal(in_any_channel(cv2.compare(old, new, cv2.CMP_NE)), 0, out=band)
        if old.shape[2] == 4:
            # Encoders rewrite the colour under full transparency as they please.
            band &= (old[..., 3] | new[..., 3]) != 0
        for measure, limit in ((yiq_distance, tolerance.threshold), (delta_e, tolerance.delta_e)):
            if limit:
                band[band] = measure(old[band], new[band]) > limit
        for test in (is_antialiasing, is_lcd_fringe) if tolerance.ignore_antialiasing else ():
            if band.any():
                x1, y1, x2, y2 = box = shifted(bounds(band), 0, top)
                wider = x1 - REACH, y1 - ROW_REACH, x2 + REACH, y2 + ROW_REACH
                around = intersection(wider, (0, 0, width, height))
                mask[window(box)] &= ~test(before[window(around)], after[window(around)])[window(box, around)]

    if mask.size < _THREADED_FROM_PIXELS:
        for top in range(0, height, step):
            fill(top)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
            list(pool.map(fill, range(0, height, step)))
    for place in _ignored_places(tolerance):
        mask[place] = False
    return mask


def ignored_mask(shape: tuple[int, int], tolerance: Tolerance) -> Mask:
    mask = np.zeros(shape, np.bool_)
    for place in _ignored_places(tolerance):
        mask[place] = True
    return mask


def shared_area(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
    shared = slice(min(len(before), len(after))), slice(min(before.shape[1], after.shape[1]))
    return before[shared], after[shared]


def _ignored_places(tolerance: Tolerance) -> list[tuple[slice, slice]]:
    boxes = ([max(0, edge) for edge in box] for box in tolerance.ignore)
    return [
        (slice(math.floor(y1), math.ceil(y2)), slice(math.floor(x1), math.ceil(x2)))
        for x1, y1, x2, y2 in boxes
    ]
