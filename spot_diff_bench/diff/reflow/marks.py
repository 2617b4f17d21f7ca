"""An image as marks: lines of text, rules, icons, the top or the bottom of a box.

A mark is a patch in which the colour changes from one row to the next. Whatever only stretches when a page
grows (a card's sides, a sidebar, a gradient) has no such change, and so makes no mark.
"""

from functools import cached_property

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, Pixels, bounds, distance, in_any_channel, shifted, window
from spot_diff_bench.diff.result import PixelBox

CELL = 4
"""Columns are taken this many at a time. Only the rows have to be exact."""
_SMOOTH = 3
"""The largest step, of 255, between two rows of a gradient or a shadow."""
_GRADIENT_REACH = 24
_BAND_ROWS = 64
_BESIDE = np.ones((1, 3), np.uint8)


class Marks:
    def __init__(self, image: Pixels) -> None:
        self.image = image
        self.height, self.width = image.shape[:2]
        # The cells beside a mark belong to it too, which joins the words of a line.
        self.covered = cv2.dilate(_inked_cells(image), _BESIDE)
        _, self._labels, stats, _ = cv2.connectedComponentsWithStats(self.covered)
        x, y, width, height = stats[1:, :4].T
        right = np.minimum((x + width) * CELL, self.width)
        self.boxes: list[PixelBox] = list(map(tuple, np.stack((x * CELL, y, right, y + height), 1).tolist()))

    @cached_property
    def sampled(self) -> Pixels:
        """One column of each cell."""
        size = max(1, self.width // CELL)
        return cv2.resize(self.image[:, : size * CELL], (size, self.height), interpolation=cv2.INTER_NEAREST)

    def own_pixels(self, index: int) -> Mask:
        """Within its box, which may hold other marks too."""
        x1, y1, x2, y2 = self.boxes[index]
        cells = self._labels[y1:y2, x1 // CELL : -(-x2 // CELL)] == index + 1
        return np.asarray(cells.repeat(CELL, axis=1)[:, : x2 - x1])

    def grounds(self, boxes: Pixels) -> Pixels:
        """The colour just above each box."""
        return np.asarray(self.image[(boxes[1] - 1).clip(0, self.height - 1), boxes[0]], np.int16)

    def on_gradient(self, box: PixelBox) -> bool:
        """Whether the ground's colour drifts here, so that a thing looks a little different once it moves."""
        rows = slice(max(0, box[1] - _GRADIENT_REACH), box[3] + _GRADIENT_REACH)
        drifting = _cells_with_steps(self.image[rows, box[0] : box[2]], 0)
        covered = self.covered[rows, box[0] // CELL : -(-box[2] // CELL)]
        return bool(
            np.count_nonzero(drifting > cv2.dilate(covered, np.ones((7, 3)))) >= drifting.shape[1] / 2
        )

    def tight(self, box: PixelBox) -> PixelBox:
        """A box of marks, less any blank margin."""
        around = box[0], max(0, box[1] - 1), box[2], box[3] + 1
        crop = self.image[window(around)]
        if len(crop) < 3 or not (steps := distance(crop[1:], crop[:-1]) > _SMOOTH).any():
            return box
        x1, y1, x2, y2 = bounds(steps)
        return shifted((x1, y1 + 1, x2, max(y2, y1 + 2)), *around[:2])


def _inked_cells(image: Pixels) -> Pixels:
    """Both rows of each step, but not a blank row beside a busy one. That keeps close lines apart."""
    down = _cells_with_steps(image, _SMOOTH)[:-1]
    busy = cv2.dilate(_cells_with_steps(image, _SMOOTH, across=True), _BESIDE)
    inked = np.zeros(busy.shape, np.uint8)
    inked[:-1] = down & (busy[:-1] >= busy[1:])
    inked[1:] |= down & (busy[1:] >= busy[:-1])
    return inked


def _cells_with_steps(image: Pixels, above: int, *, across: bool = False) -> Pixels:
    """1 where a pixel of a cell differs from the one below it, or else from the one to its right."""
    height, width = image.shape[:2]
    steps = np.zeros((height, -(-width // CELL) * CELL), np.uint8)
    these, those = (image[:, :-1], image[:, 1:]) if across else (image[:-1], image[1:])
    # In bands, which stay in the processor's cache.
    for top in range(0, len(these) if these.size else 0, _BAND_ROWS):
        change = cv2.absdiff(these[top : top + _BAND_ROWS], those[top : top + _BAND_ROWS])
        cv2.threshold(change, above, 255, cv2.THRESH_BINARY, change)
        steps[top : top + len(change), : change.shape[1]] = in_any_channel(change)
    return np.asarray(steps.view(np.uint32) != 0).view(np.uint8)
