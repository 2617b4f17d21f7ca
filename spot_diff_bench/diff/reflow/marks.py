"""Cutting an image into marks: its lines of text, its icons and pictures, and the corners of its boxes.

A mark is where the change from one row to the next is not the same in the next column. Whatever only
stretches when a page is laid out anew (a rule, the side of a card, a band, a gradient) makes no mark, across
or down. So the marks of a page that was only rearranged are all found again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Pixels,
    frame_of,
    in_any_channel,
    intersection,
    shifted,
    size_of,
    window,
)
from spot_diff_bench.diff.result import PixelBox

FAINT = 24
"""Of 255. The stripes of a table, and shadows, differ from their ground by less."""
_SMOOTH = 3
"""The largest step in a gradient or a shadow."""
_WORD_SPACE = 8
_STEM = np.ones((13, 1), np.uint8)
_TALLEST_LINE = 160
_TAKEN = 2
_BAND_ROWS = 64
_LEAST_SIDE = 5
_LEAST_PICTURE = 64


@dataclass(frozen=True, slots=True, eq=False)
class Mark:
    box: PixelBox
    """With a margin of one pixel."""
    crop: Pixels

    @property
    def key(self) -> tuple[int, bytes]:
        return len(self.crop), self.crop.tobytes()

    @property
    def is_whole(self) -> bool:
        """Whether it is a thing by itself. Lines run out of a corner, and a dot could be any dot."""
        width, height = size_of(self.box)
        if max(width, height) <= _LEAST_SIDE + 2 or min(width, height) <= _LEAST_SIDE:
            return False
        if width >= 4 * height or min(width, height) >= _LEAST_PICTURE:
            return True
        margin = np.concatenate((self.crop[0], self.crop[-1], self.crop[:, 0], self.crop[:, -1]))
        return 4 * int(np.ptp(margin, axis=0).max()) < self.contrast

    @property
    def contrast(self) -> int:
        return int(np.ptp(self.crop.reshape(-1, self.crop.shape[2]), axis=0).max())


def find_marks(image: Pixels, areas: Sequence[PixelBox], noise: int) -> list[Mark]:
    """In reading order."""
    seen = (intersection(area, frame_of(image)) for area in areas)
    boxes = (box for area in seen for box in _boxes(image[window(area)], area, max(_SMOOTH, 2 * noise)))
    return [Mark(box, image[window(box)]) for box in sorted(boxes, key=lambda box: (box[1], box[0]))]


def _boxes(crop: Pixels, area: PixelBox, above: int) -> list[PixelBox]:
    height, width = crop.shape[:2]
    if min(height, width) < 2:
        return []
    inked, upright = (np.zeros((height, width + _WORD_SPACE), np.uint8) for _ in range(2))
    # In bands, which stay in the processor's cache.
    for top in range(0, height - 1, _BAND_ROWS):
        band = crop[top : top + _BAND_ROWS + 1]
        sideways = cv2.absdiff(band[:, 1:], band[:, :-1])
        turns = cv2.absdiff(sideways[1:], sideways[:-1])
        if not area[0]:
            # A band from edge to edge has its corners at the image's edge.
            turns[:, 0] = cv2.max(turns[:, 0], cv2.absdiff(band[1:, 0], band[:-1, 0]))
        for steps, found in ((turns, inked), (sideways[1:], upright)):
            cv2.threshold(steps, above, 255, cv2.THRESH_BINARY, steps)
            found[top : top + len(steps), : width - 1] = in_any_channel(steps)
    # The stem of a letter joins its two ends, and the side of a box is too long to.
    cv2.max(inked, cv2.min(upright, cv2.morphologyEx(inked, cv2.MORPH_CLOSE, _STEM, borderValue=(0,))), inked)
    lines = cv2.dilate(inked, np.ones((1, _WORD_SPACE + 1), np.uint8), anchor=(_WORD_SPACE, 0))
    outlines, nesting = cv2.findContours(lines, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rectangles = [cv2.boundingRect(each) for n, each in enumerate(outlines) if nesting[0, n, 3] < 0]
    boxes = []
    for x, y, across, down in sorted(rectangles, key=lambda each: -each[2] * each[3]):
        # The dot of an i lies within the box of its line.
        if lines[y, x] != _TAKEN or lines[y + down - 1, x + across - 1] != _TAKEN:
            boxes.append(shifted((x, y, x + across + 1 - _WORD_SPACE, y + down + 1), *area[:2]))
            if down <= _TALLEST_LINE:
                lines[y : y + down, x : x + across] = _TAKEN
    return boxes
