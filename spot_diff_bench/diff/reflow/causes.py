"""What happened at each step of a reflow."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from spot_diff_bench.diff.geometry import intersection, padded, size_of, union, window
from spot_diff_bench.diff.properties.lettering import rescaled
from spot_diff_bench.diff.reflow.matching import Alignment
from spot_diff_bench.diff.reflow.steps import Step
from spot_diff_bench.diff.result import PixelBox, Property, Region

_TALLEST_LINE = 48
_LEAST_LINE_STEPS = 3


def explain_steps(found: Alignment, steps: Sequence[Step]) -> list[Region]:
    """A region for each step that is a cause. Its pixels are not counted yet."""
    filled = [step for step in steps if not step.empty]
    empty = [step for step in steps if step.empty]
    if lines := _line_height(empty):
        return [lines, *(_content(found, step) for step in filled)]
    # Things that are centred, or lie below two columns, move by a part of what the cause does.
    reach = max((abs(step.block.dy) for step in filled), default=0)
    empty = [step for step in empty if abs(step.block.dy) > reach + 1 or not filled]
    spaces = [step for step in empty if step.growth * step.block.dy > 0]
    if len(spaces) > 1:
        spaces = [step for step in spaces if abs(step.growth) > 1] or spaces[:1]
    return [*(_content(found, step) for step in filled), *map(_space, _distinct(spaces))]


def _distinct(spaces: Sequence[Step]) -> list[Step]:
    """Without the steps that only pass on a shift that an earlier one began."""
    return [
        step
        for index, step in enumerate(spaces)
        if not any(abs(step.block.dy) <= abs(other.block.dy) + 1 for other in spaces[:index])
    ]


def _content(found: Alignment, step: Step) -> Region:
    pushed = {"pushed": step.growth}
    was = found.old.tight(union(step.gone)) if step.gone else None
    now = found.new.tight(union(step.come)) if step.come else None
    if now and not was and step.growth > 0:
        return Region(now, "appeared", 0, pushed)
    if was and not now and step.growth < 0:
        return Region(was, "disappeared", 0, pushed)
    changed = Region(
        union(box for box in (now or was, was and _lowered(was, step)) if box), "content_changed", 0, pushed
    )
    if was and now:
        crops = [
            marks.image[window(intersection(padded(box, 1), (0, 0, marks.width, marks.height)))]
            for marks, box in ((found.old, was), (found.new, now))
        ]
        if scaled := rescaled(*crops):
            sizes = {"from": list(size_of(was)), "to": list(size_of(now))}
            named: Property | None = "font_size" if scaled == "text" else None
            return replace(changed, kind="resized", details=sizes | pushed, property=named)
    return changed


def _lowered(box: PixelBox, step: Step) -> PixelBox:
    dy = step.after[1] - step.before[1]
    return box[0], max(0, box[1] + dy), box[2], max(1, box[3] + dy)


def _space(step: Step) -> Region:
    (width, height), box = size_of(step.before), step.after if step.growth > 0 else step.before
    height = max(0, height, -step.growth)
    details = {"from": [width, height], "to": [width, height + step.growth], "pushed": step.growth}
    return Region((box[0], box[1], box[2], max(box[3], box[1] + 1)), "resized", 0, details, "spacing")


def _line_height(steps: Sequence[Step]) -> Region | None:
    """Line after line that moved a little further than the one above it."""
    if len(steps) < _LEAST_LINE_STEPS:
        return None
    growth = steps[-1].block.dy - (steps[0].block.dy - steps[0].growth)
    lines = [a for a, b in pairwise(steps) if b.before[1] - a.before[3] <= _TALLEST_LINE]
    if any(step.growth * growth < 0 for step in steps) or len(lines) < max(2, len(steps) / 2):
        return None
    was = union(step.block.box for step in steps[:-1])
    was = (was[0], steps[0].before[3], was[2], max(steps[-1].before[1], steps[0].before[3] + 1))
    now = (was[0], steps[0].after[3], was[2], max(steps[-1].after[1], steps[0].after[3] + 1))
    details = {"from": list(size_of(was)), "to": list(size_of(now)), "pushed": growth}
    return Region(union((was, now)), "resized", 0, details, "line_height")
