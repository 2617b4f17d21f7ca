"""Letters, and the edits to them that are smaller than smoothing may be."""

from itertools import pairwise

import cv2
import numpy as np

from spot_diff_bench.diff.clusters import coarse_clusters
from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    distance,
    frame_of,
    intersection,
    padded,
    shifted,
    size_of,
    window,
)
from spot_diff_bench.diff.result import PixelBox

FAINTEST_INK = 32
CONTEXT = 32
"""How far a change's line is looked at."""
_LEAST_HEIGHT = 5
_WORD_SPACE = 10
_TALLEST_LINE = 48
_MOST_EDITED = 20_000
"""More pixels than a few lines of text have."""
_MOST_PASSED = 0.05
"""Of a row's ink, to the rows next to it."""


def letters_near(image: Pixels, box: PixelBox) -> list[PixelBox]:
    """Marks of a letter's size that stand free, and are made of strokes. Grainy noise has none."""
    # A large mark belongs to large text, which has wider spaces.
    space = min(CONTEXT, max(_WORD_SPACE, 2 * min(size_of(box))))
    around = intersection(padded(box, 4 * space), frame_of(image))
    pixels = for_analysis(image[window(around)])
    close, near = (window(intersection(padded(box, margin), around), around) for margin in (3, space))
    paper = np.median(pixels[close], axis=(0, 1))
    strength = distance(pixels, np.full_like(pixels, paper))
    ink = strength >= max(FAINTEST_INK, strength[near].max() / 2)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    depth = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 3)
    marks, letters = stats[np.unique(labels[near][ink[near]])], []
    for x, y, width, height, _ in marks.tolist():
        mark = x, y, x + width, y + height
        stands_free = y > 0 and y + height < len(ink)
        is_thin = depth[window(mark)].max() <= height / 3
        is_near = area(intersection(padded(shifted(mark, *around[:2]), max(_WORD_SPACE, height // 2)), box))
        if stands_free and is_thin and is_near and height >= _LEAST_HEIGHT and width <= 5 * height:
            letters.append(shifted(mark, *around[:2]))
    grains = np.count_nonzero(marks[:, cv2.CC_STAT_AREA] <= 6)
    return letters if grains <= 4 + 2 * len(letters) else []


def edits_within_lines(
    before: Pixels, after: Pixels, changed: Mask, counted: Mask, most_lines: float
) -> list[PixelBox]:
    """The changes that do not count yet, if each is in a line of text, beside letters that have none.

    An I differs from an l by less than smoothing may, but smoothing would have reached some line as a whole.
    """
    if not 0 < np.count_nonzero(changed) <= _MOST_EDITED:
        return []
    boxes = (shifted(bounds(changed[window(box)]), *box[:2]) for box in coarse_clusters(changed, changed, 1))
    edits = sorted((box for box in boxes if not counted[window(box)].any()), key=lambda box: box[1])
    lines = 1 + sum(below[1] >= above[3] for above, below in pairwise(edits))
    return (
        edits
        if lines <= most_lines and all(_is_in_a_steady_line(before, after, box) for box in edits)
        else []
    )


def _is_in_a_steady_line(before: Pixels, after: Pixels, box: PixelBox) -> bool:
    if box[3] - box[1] > _TALLEST_LINE:
        return False
    letters = letters_near(before, box) + letters_near(after, box)
    if not any(x2 <= box[0] or x1 >= box[2] for x1, _, x2, _ in letters):
        return False
    # Smoothing up or down passes ink from each row to the next, in the letters around as well.
    around = intersection(padded(box, CONTEXT), frame_of(before))
    beside = (np.delete(image[window(around)], window(box, around)[1], axis=1) for image in (before, after))
    was, now = (pixels.sum(axis=(1, 2), dtype=float) for pixels in beside)
    steps = np.diff(was + now) / 2
    passed = np.linalg.lstsq(np.stack([steps[:-1], steps[1:]], axis=1), (now - was)[1:-1], rcond=None)[0]
    return bool(np.abs(passed).sum() <= _MOST_PASSED)
