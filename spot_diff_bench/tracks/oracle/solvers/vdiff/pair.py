"""Two images that differ, and where."""

from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.diff.geometry import distance

Pixels: TypeAlias = NDArray[np.uint8]


@dataclass(frozen=True)
class Fit:
    """Where a known object best matches an image, and how well."""

    score: float
    x: float
    y: float


class Pair:
    def __init__(self, before: Pixels, after: Pixels) -> None:
        self.before, self.after = before, after
        self.gap = distance(before, after)
        self.changed = self.gap > 0
        left, top, width, height = cv2.boundingRect(self.gap)
        self.box = left, top, left + width, top + height
        self.fits: dict[str, Fit] = {}
        """Of the objects looked for so far."""
