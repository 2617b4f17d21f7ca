"""The two screenshots, and the changed pixels that no region has counted yet."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    distance,
    frame_of,
    intersection,
    shifted,
    take,
    union,
    window,
)
from spot_diff_bench.diff.pixels import changed_mask
from spot_diff_bench.diff.result import PixelBox
from spot_diff_bench.diff.tolerance import Tolerance


class Shots:
    def __init__(self, old: Pixels, new: Pixels, tolerance: Tolerance) -> None:
        self.old, self.new, self.tolerance = old, new, tolerance
        self.shared = intersection(frame_of(old), frame_of(new))
        self.frame = union((frame_of(old), frame_of(new)))
        self.ignored = [outwards(*box) for box in tolerance.ignore]
        # A pixel that only one image has is a changed one.
        self.changed = np.zeros((self.frame[3], self.frame[2]), np.bool_)
        self.changed[window(frame_of(old))] = self.changed[window(frame_of(new))] = True
        clear(self.changed, self.frame, self.ignored)
        self.changed[window(self.shared)] = changed_mask(old, new, tolerance)
        self.left = self.changed.copy()

    def touched(self, boxes: Iterable[PixelBox]) -> bool:
        parts = (intersection(box, self.frame) for box in boxes)
        return any(area(part) and self.changed[window(part)].any() for part in parts)

    def take(self, boxes: Iterable[PixelBox]) -> tuple[int, PixelBox | None]:
        """Count the pixels that are left in the boxes. Returns the box around them too."""
        return take(self.left, boxes)

    def redrawn(
        self, box: PixelBox, step: tuple[float, float], least: int = 0, slack: int = 0
    ) -> tuple[Mask, PixelBox]:
        """The pixels of a box in the image after that are not those from before, moved by the step.

        If it moved, `least` overlooks what is fainter than this, of 255, once both are blurred. It may have
        been drawn at the pixel on either side of its place, or `slack` pixels beyond.
        """
        tries = []
        choices = (range(math.floor(by) - slack, math.ceil(by) + slack + 1) if by else [0] for by in step)
        for dx, dy in product(*choices):
            part = intersection(intersection(box, frame_of(self.new)), shifted(frame_of(self.old), dx, dy))
            if not area(part):
                return np.zeros((0, 0), np.bool_), (0, 0, 0, 0)
            old, new = self.old[window(shifted(part, -dx, -dy))], self.new[window(part)]
            if step == (0, 0):
                mask = self.changed[window(part)].copy()
            elif least:
                gap = distance(cv2.blur(old, (5, 5)), cv2.blur(new, (5, 5)))
                mask = gap > np.iinfo(gap.dtype).max * max(least, self.tolerance.noise) // 255
            else:
                mask = changed_mask(old, new, replace(self.tolerance, ignore=()))
            clear(mask, part, [*self.ignored, *(shifted(each, dx, dy) for each in self.ignored)])
            if not mask.any():
                return mask, part
            tries.append((mask, part))
        return min(tries, key=lambda each: np.count_nonzero(each[0]))


def clear(mask: Mask, within: PixelBox, boxes: Iterable[PixelBox]) -> Mask:
    """Unmark the boxes in a mask that holds the box `within`."""
    for box in boxes:
        if area(part := intersection(box, within)):
            mask[window(part, within)] = False
    return mask


def outwards(x1: float, y1: float, x2: float, y2: float, margin: float = 0) -> PixelBox:
    return math.floor(x1 - margin), math.floor(y1 - margin), math.ceil(x2 + margin), math.ceil(y2 + margin)
