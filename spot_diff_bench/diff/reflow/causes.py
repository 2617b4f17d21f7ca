"""What happened at each step of a reflow."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from spot_diff_bench.diff.geometry import Pixels, frame_of, gaps, intersection, padded, size_of, union, window
from spot_diff_bench.diff.properties.lettering import rescaled
from spot_diff_bench.diff.reflow.marks import CELL
from spot_diff_bench.diff.reflow.matching import Alignment
from spot_diff_bench.diff.reflow.steps import Step
from spot_diff_bench.diff.result import PixelBox, Property, Region

_TALLEST_LINE = 48
_MARGIN = 40
_LEAST_LINE_STEPS = 3


def causing_steps(steps: Sequence[Step]) -> list[Step]:
    """Those with content, and as many empty ones as it takes to add up to the furthest shift."""
    causes = [step for step in steps if not step.empty]
    furthest = max((step.block.dy for step in steps), key=abs, default=0)
    left = furthest - sum(step.growth for step in causes)
    if any(abs(step.block.dy - furthest) <= 1 and abs(step.growth) >= abs(furthest) - 1 for step in causes):
        return causes
    # A heading's margins grow with it.
    margins = [s for s in steps if s.empty and any(max(gaps(s.before, c.before)) <= _MARGIN for c in causes)]
    left -= sum(step.growth for step in margins)
    for step in sorted((s for s in steps if s.empty and s not in margins), key=lambda s: -abs(s.growth)):
        if abs(left - step.growth) < abs(left) and (abs(left) > 2 or not causes):
            causes.append(step)
            left -= step.growth
    return causes


def explain_step(found: Alignment, step: Step) -> Region:
    """Its pixels are not counted yet."""
    if step.empty:
        return _space(step)
    pushed = {"pushed": step.block.dy}
    was = found.old.tight(union(step.gone)) if step.gone else None
    now = found.new.tight(union(step.come)) if step.come else None
    box = union(box for box in (now or was, was and _lowered(was, step)) if box)
    if step.is_a_row:
        if _is_bare((found.new if now else found.old).image, now or was or box):
            return _space(step)
        row = {"row": abs(step.growth), **pushed} if step.fits_in(abs(step.growth)) else pushed
        return Region(now or was or box, "appeared" if now else "disappeared", 0, row)
    changed = Region(box, "content_changed", 0, pushed)
    if was and now:
        crops = [
            marks.image[window(intersection(padded(box, 1), frame_of(marks.image)))]
            for marks, box in ((found.old, was), (found.new, now))
        ]
        if scaled := rescaled(*crops):
            sizes = {"from": list(size_of(was)), "to": list(size_of(now))}
            named: Property | None = "font_size" if scaled == "text" else None
            return replace(changed, kind="resized", details=sizes | pushed, property=named)
    return changed


def _is_bare(image: Pixels, box: PixelBox) -> bool:
    """Whether it is only the ground beside it, which shows once two boxes part."""
    wider = image[box[1] : box[3], max(0, box[0] - CELL) : box[2] + CELL]
    return box[0] >= CELL and bool(np.ptp(wider, axis=(0, 1)).max() <= 2)


def _lowered(box: PixelBox, step: Step) -> PixelBox:
    dy = step.after[1] - step.before[1]
    return box[0], max(0, box[1] + dy), box[2], max(1, box[3] + dy)


def _space(step: Step) -> Region:
    (width, height), box = size_of(step.before), step.after if step.growth > 0 else step.before
    height = max(0, height, -step.growth)
    details = {"from": [width, height], "to": [width, height + step.growth], "pushed": step.block.dy}
    return Region((box[0], box[1], box[2], max(box[3], box[1] + 1)), "resized", 0, details, "spacing")


def line_steps(steps: Sequence[Step]) -> list[Step]:
    """The steps of line after line that moved a little further than the one above it, or none."""
    empty = [step for step in steps if step.empty]
    way = sum(step.growth for step in empty)
    same = [step for step in empty if step.growth * way > 0]
    lines = [
        (a, b)
        for a, b in pairwise(same)
        if 0 < b.before[1] - a.before[3] <= _TALLEST_LINE and abs(b.block.dy) > abs(a.block.dy)
    ]
    if len(same) < max(_LEAST_LINE_STEPS, 0.7 * len(empty)) or len(lines) < max(2, len(same) / 3):
        return []
    # Things that were only carried along, in another column, lie past the last line.
    last = max(same, key=lambda step: abs(step.block.dy))
    return same[: same.index(last) + 1] if same.index(last) + 1 >= _LEAST_LINE_STEPS else []


def explain_lines(steps: Sequence[Step]) -> Region:
    first, last = steps[0], steps[-1]
    x1, _, x2, _ = union(step.block.box for step in steps[:-1])
    height = max(1, last.before[1] - first.before[3]), max(1, last.after[1] - first.after[3])
    was = (x1, first.before[3], x2, first.before[3] + height[0])
    now = (x1, first.after[3], x2, first.after[3] + height[1])
    details = {"from": list(size_of(was)), "to": list(size_of(now)), "pushed": last.block.dy}
    return Region(union((was, now)), "resized", 0, details, "line_height")
