"""Whether a change is plain to see in the pixels."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spot_diff_bench.core.images import channel_gap
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.kit.boxes import iou, longer_side

PLAIN = 48
"""A pixel has plainly changed when a channel differs by this much."""
VISIBLE = 24


def channel_difference(a: Image.Image, b: Image.Image) -> NDArray[np.uint8]:
    return np.array(channel_gap(a, b))


def is_plain(difference: NDArray[np.uint8]) -> bool:
    """Whether many pixels plainly changed, and visible ones span the box: no faint fringe may set it."""
    box, visible = tight(difference > 0), tight(difference >= VISIBLE)
    if box is None or visible is None:
        return False
    return iou(box, visible) >= 0.7 and int(np.count_nonzero(difference >= PLAIN)) >= 1.5 * longer_side(box)


def tight(mask: NDArray[np.bool_]) -> Rect | None:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return (int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1) if rows.size else None
