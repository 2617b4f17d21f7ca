"""Cutting an image into marks: its lines of text, its icons and pictures, and the corners of its boxes.

A mark is where the change from one row to the next is not the same in the next column. Whatever only
stretches when a page is laid out anew (a rule, the side of a card, a band, a gradient) makes no mark, across
or down. So the marks of a page that was only rearranged are all found again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Pixels,
    frame_of,
    grey_of,
    intersection,
    shifted,
    window,
)
from spot_diff_bench.diff.result import PixelBox

FAINT = 24
"""Of 255. The stripes of a table, and shadows, differ from their ground by less."""
SHADOW = 24
"""A shadow makes no marks, and may reach this many pixels past them."""
MARKS_OF_A_PAGE = 8
"""Fewer that move together are one thing, such as a card."""
_SMOOTH = 3
"""The largest step in a gradient or a shadow."""
_WORD_SPACE = 8
_STEM = np.ones((19, 1), np.uint8)
_TALLEST_LINE = 160
_TAKEN = 2
_LEAST_SIDE = 5
_LEAST_PICTURE = 64
_LARGEST_CORNER = 10


@dataclass(frozen=True, eq=False)
class Mark:
    box: PixelBox
    """With a margin of one pixel."""
    crop: Pixels

    @cached_property
    def is_whole(self) -> bool:
        """Whether it is a thing by itself. Lines run out of a corner, and a dot could be any dot."""
        height, width = self.crop.shape[:2]
        if max(width, height) <= _LEAST_SIDE + 2 or min(width, height) <= _LEAST_SIDE:
            return False
        is_a_word = width >= (2.5 if height > _LARGEST_CORNER else 4) * height
        return is_a_word or min(width, height) >= _LEAST_PICTURE or self._is_closed()

    @property
    def is_content(self) -> bool:
        """Whether it is more than a corner: also a full stop, or a word whose underline runs on."""
        more = min(self.crop.shape[:2]) > _LARGEST_CORNER or self._is_closed()
        return self.is_whole or (more and self.contrast > 2 * FAINT)

    @property
    def is_a_line(self) -> bool:
        """Whether it has the shape of a word or a line of text."""
        height, width = self.crop.shape[:2]
        return bool(_LEAST_SIDE < height < _LEAST_PICTURE and width > 1.5 * height)

    @property
    def contrast(self) -> int:
        return int(self._ink().max())

    def _is_closed(self) -> bool:
        ink = self._ink()
        contrast, ink[1:-1, 1:-1] = int(ink.max()), 0
        return 4 * int(ink.max()) < contrast

    def _ink(self) -> Pixels:
        return np.asarray(np.abs(self.crop - self.crop[0, 0].astype(np.int16)))


def find_marks(image: Pixels, areas: Sequence[PixelBox], noise: int) -> list[Mark]:
    """In reading order."""
    seen = (intersection(area, frame_of(image)) for area in areas)
    boxes = (box for area in seen for box in _boxes(image[window(area)], area, max(_SMOOTH, 2 * noise)))
    return [Mark(box, image[window(box)]) for box in sorted(boxes, key=lambda box: (box[1], box[0]))]


def _boxes(crop: Pixels, area: PixelBox, above: int) -> list[PixelBox]:
    if min(crop.shape[:2]) < 3:
        return []
    grey = grey_of(crop)
    upright = cv2.absdiff(grey[:, 1:], grey[:, :-1])
    inked = cv2.absdiff(upright[1:], upright[:-1])
    if not area[0]:
        # A band from edge to edge has its corners at the image's edge.
        inked[:, :1] = cv2.max(inked[:, :1], cv2.absdiff(grey[1:, :1], grey[:-1, :1]))
    # The stem of a letter joins its two ends, and the side of a box is too long to.
    stems = cv2.min(upright[1:], cv2.morphologyEx(inked, cv2.MORPH_CLOSE, _STEM, borderValue=(0,)))
    inked = cv2.threshold(cv2.max(inked, stems, inked), above, 255, cv2.THRESH_BINARY, inked)[1]
    roomy = cv2.copyMakeBorder(inked, 0, 0, 0, _WORD_SPACE, cv2.BORDER_CONSTANT)
    lines = cv2.dilate(roomy, np.ones((1, _WORD_SPACE + 1), np.uint8), anchor=(_WORD_SPACE, 0))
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
