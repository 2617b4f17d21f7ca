"""Boxes around the pixels of a mask that lie near each other."""

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, bounds, connected, grown, shifted
from spot_diff_bench.diff.result import PixelBox


def clusters(mask: Mask, margin: int) -> list[PixelBox]:
    """A box around each set of pixels that touch once each is grown by the margin."""
    found = cv2.connectedComponentsWithStats(grown(mask, margin).view(np.uint8))[2][1:, :4].tolist()
    return [shifted(bounds(mask[y : y + height, x : x + width]), x, y) for x, y, width, height in found]


def coarse_clusters(mask: Mask, seeds: Mask, margin: int) -> list[PixelBox]:
    """The same for the parts that hold a seed, but quickly: in cells of 8 x 8 pixels, the margin too."""
    cells, seeded = (
        np.bitwise_or.reduceat(np.packbits(each, axis=1), range(0, len(each), 8)) != 0
        for each in (mask, seeds)
    )
    return [(8 * x1, 8 * y1, 8 * x2, 8 * y2) for x1, y1, x2, y2 in clusters(connected(cells, seeded), margin)]
