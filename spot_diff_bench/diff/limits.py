"""What `max_pixels` and `max_ratio` do not cover, however small: a change to text, and a resized box."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from spot_diff_bench.diff.clusters import clusters
from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    distance,
    frame_of,
    intersection,
    padded,
    shifted,
    size_of,
    window,
)
from spot_diff_bench.diff.letters import CONTEXT, FAINTEST_INK, letters_near
from spot_diff_bench.diff.pixels import changed_mask
from spot_diff_bench.diff.resizing import resized_boxes
from spot_diff_bench.diff.result import PixelBox, Region
from spot_diff_bench.diff.tolerance import Tolerance

_LEAST_PATCH = 10
"""A smaller character can change each pixel of its box."""
_WIDEST_CARET = 3


def objection(before: Pixels, after: Pixels, regions: Sequence[Region], tolerance: Tolerance) -> str:
    """Why a pair that is within the limits fails all the same. Empty if it passes."""
    without_carets = after.copy()
    # Where shifts are overlooked, the images line up only around what is left of the differences.
    left = [(region.details.get("shifted", 0), place) for region in regions for place in region.places]
    for dy, place in left if tolerance.ignore_shifts else [(0, frame_of(after))]:
        frame = intersection(frame_of(after), shifted(frame_of(before), 0, dy))
        if not area(box := intersection(padded(place, CONTEXT), frame)):
            continue
        old, new = before[window(shifted(box, 0, -dy))], after[window(box)]
        ignore = [np.subtract(each, box[:2] * 2).tolist() for each in tolerance.ignore]
        changed = changed_mask(old, new, replace(tolerance, ignore_antialiasing=True, ignore=ignore))
        was, now = for_analysis(old), for_analysis(new)
        for part in clusters(changed, 2):
            found = shifted(part, *box[:2])
            if _is_a_caret(was, now, changed, part):
                # It would cut its field in two, and so make it look resized.
                without_carets[window(found)] = old[window(part)]
            elif area(intersection(found, place)) and _is_in_text(was, now, changed, part):
                return f"what looks like text changed at {list(found)}"
    boxes = resized_boxes(before, without_carets, tolerance)
    return f"the box at {list(boxes[0].box)} was {boxes[0].describe()}" if boxes else ""


def _is_a_caret(old: Pixels, new: Pixels, changed: Mask, box: PixelBox) -> bool:
    """An upright bar of one colour, which is neither the new edge of a box nor an l."""
    (x1, y1, x2, y2), (width, height) = box, size_of(box)
    if not width <= _WIDEST_CARET < height / 3 or changed[window(box)].mean() < 0.8:
        return False
    for shown, hidden in ((old, new), (new, old)):
        bar = shown[window(box)]
        sides = shown[y1:y2, [max(0, x1 - 1), min(x2, shown.shape[1] - 1)]]
        if not np.ptp(bar, axis=(0, 1)).any() and (sides != bar[0, 0]).any(axis=(0, 2)).all():
            # An l ends on the line, and is not much taller than an e.
            letters = letters_near(hidden, box)
            if not any(abs(end - y2) <= 1 and height < 1.45 * (end - top) for _, top, _, end in letters):
                return True
    return False


def _is_in_text(old: Pixels, new: Pixels, changed: Mask, box: PixelBox) -> bool:
    """Whether a change is at a letter, and is not faint noise, specks or a filled patch."""
    own = changed[window(box)]
    is_faint = distance(old[window(box)], new[window(box)])[own].max() < FAINTEST_INK
    is_specks = cv2.connectedComponents(own.view(np.uint8))[0] - 1 > own.sum() / 2
    is_a_patch = own.mean() >= 0.97 and min(own.shape) >= _LEAST_PATCH
    return not (is_faint or is_specks or is_a_patch) and any(letters_near(each, box) for each in (old, new))
