"""The blocks that moved as one, and what happened above each.

A step is the space between a block and what is above it, where the displacement changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median_low

import numpy as np

from spot_diff_bench.diff.geometry import (
    Pixels,
    area,
    frame_of,
    gaps,
    intersection,
    padded,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.properties.lettering import rescaled
from spot_diff_bench.diff.reflow.matching import CELL, Alignment, Match
from spot_diff_bench.diff.result import PixelBox, Property, Region

_HEAD_ROWS = 200
"""The rows at the top of a block that decide which column of the page it is in."""
_OVERHANG = 3
_SPECK = 100
_ROW_REACH = 64
"""How far above an empty step to look for its cause, which may have a taller neighbour in its row."""

_TALLEST_LINE = 48
_HEADING_MARGIN = 40
_LEAST_LINE_STEPS = 3


@dataclass(frozen=True, eq=False)
class Block:
    matches: list[Match]
    box: PixelBox
    """In the image before."""
    dy: int

    @classmethod
    def of(cls, matches: list[Match]) -> "Block":
        return cls(matches, union(match.box for match in matches), median_low(match.dy for match in matches))

    @property
    def both_places(self) -> PixelBox:
        return union((self.box, shifted(self.box, 0, self.dy)))

    @cached_property
    def weight(self) -> int:
        return sum(area(match.box) for match in self.matches)

    def is_centred_on(self, other: "Block") -> bool:
        """What is centred in a box that grows moves half as far as what is below the box."""
        return abs(other.dy) > 2 and abs(2 * abs(self.dy) - abs(other.dy)) <= 2

    def is_beside(self, other: "Block") -> bool:
        return other.weight > self.weight and other.box[1] < self.box[3] and self.box[1] < other.box[3]


@dataclass(frozen=True, eq=False)
class Step:
    """The space between a block and what is above it, and the unmatched marks in that space."""

    block: Block
    growth: int
    before: PixelBox
    after: PixelBox
    gone: list[PixelBox]
    come: list[PixelBox]

    @property
    def empty(self) -> bool:
        return not self.gone and not self.come

    @property
    def is_a_row(self) -> bool:
        """Whether something came or went, in the room that the block gave or got."""
        # In a box that centres what it holds, the block gives only half of the room.
        return self.fits_in(2 * abs(self.growth))

    def fits_in(self, rows: int) -> bool:
        marks, others = (self.come, self.gone) if self.growth > 0 else (self.gone, self.come)
        return bool(marks) and not others and size_of(union(marks))[1] <= rows + _OVERHANG


def find_blocks(matches: Sequence[Match]) -> list[Block]:
    """From the top down. A pixel either way is the rounding of one fractional shift."""
    groups: list[list[Match]] = []
    for match in sorted((match for match in matches if match.dy), key=lambda match: match.box[1]):
        group = next((group for group in reversed(groups) if abs(match.dy - group[0].dy) <= 1), None)
        if group is None:
            groups.append([match])
        else:
            group.append(match)
    for group in groups:
        # A speck, such as the dot of an i, may match another by chance.
        while group[1:] and area(group[0].box) < _SPECK and group[1].box[1] - group[0].box[3] > _ROW_REACH:
            group.pop(0)
    return [Block.of(group) for group in groups]


def leading_steps(found: Alignment, steps: Sequence[Step], blocks: Sequence[Block]) -> list[Step]:
    """The steps once more, without the blocks that only go along with another."""
    rows = {
        step.block
        for step in steps
        if step.is_a_row and gaps(union(step.gone + step.come), step.block.box)[0] < 0
    }
    leaders = [
        block
        for block in blocks
        if block in rows or not any(block.is_centred_on(other) or block.is_beside(other) for other in blocks)
    ]
    return list(steps) if len(leaders) == len(blocks) else find_steps(found, blocks, leaders)


def find_steps(found: Alignment, blocks: Sequence[Block], leaders: Sequence[Block]) -> list[Step]:
    """The step above each of the leaders."""
    shift_of = {match: block.dy for block in blocks for match in block.matches}
    followers = {match for block in blocks if block not in leaders for match in block.matches}
    gone, come = list(found.gone), list(found.come)
    steps = []
    for block in leaders:
        top = block.box[1]
        left, right = _column(found, block)
        x1, x2 = max(left, block.box[0]), min(right, block.box[2])
        earlier = (
            match
            for match in found.matches
            if match.box[1] < top
            and match.box[3] + max(0, match.dy - block.dy) <= top + _OVERHANG
            and match.box[0] < x2
            and match.box[2] > x1
            and (match.dy * block.dy <= 0 or match not in followers)
        )
        above = max(earlier, key=lambda match: match.box[3], default=Match((0, 0, 0, 0), 0))
        if not (growth := block.dy - shift_of.get(above, 0)):
            continue
        step = Step(
            block, growth, (x1, above.box[3], x2, top), (x1, above.after[3], x2, top + block.dy), [], []
        )
        for reach in (0, _ROW_REACH):
            if step.empty:
                step = replace(
                    step,
                    gone=_within(gone, (left, step.before[1] - reach, right, step.before[3])),
                    come=_within(come, (left, step.after[1] - reach, right, step.after[3])),
                )
        gone = [box for box in gone if box not in step.gone]
        come = [box for box in come if box not in step.come]
        steps.append(step)
    return steps


def _within(boxes: Sequence[PixelBox], space: PixelBox) -> list[PixelBox]:
    return [box for box in boxes if max(gaps(box, space)) < 0]


def _column(found: Alignment, block: Block) -> tuple[int, int]:
    """The left and right of the block's column, which ends where things beside it stayed still."""
    top = block.box[1]
    head = union(match.box for match in block.matches if match.box[1] < top + _HEAD_ROWS)
    first = block.matches[0].box
    still = [
        m.box
        for m in found.matches
        if not m.dy and top < m.box[3] and m.box[1] < max(head[3], top + _HEAD_ROWS)
    ]
    left = max((box[2] for box in still if box[2] <= first[0] and box[2] <= head[0]), default=0)
    right = min((box[0] for box in still if box[0] >= first[2]), default=found.old.width)
    return left, right


def causing_steps(steps: Sequence[Step]) -> list[Step]:
    """Those with content, and as many empty ones as it takes to add up to the furthest shift."""
    causes = [step for step in steps if not step.empty]
    furthest = max((step.block.dy for step in steps), key=abs, default=0)
    left = furthest - sum(step.growth for step in causes)
    if any(abs(step.block.dy - furthest) <= 1 and abs(step.growth) >= abs(furthest) - 1 for step in causes):
        return causes
    # A heading's margins grow with it.
    margins = [
        s for s in steps if s.empty and any(max(gaps(s.before, c.before)) <= _HEADING_MARGIN for c in causes)
    ]
    left -= sum(step.growth for step in margins)
    for step in sorted((s for s in steps if s.empty and s not in margins), key=lambda s: -abs(s.growth)):
        if abs(left - step.growth) < abs(left) and (abs(left) > 2 or not causes):
            causes.append(step)
            left -= step.growth
    return causes


def explain_step(found: Alignment, step: Step) -> Region:
    """The region for a step. Its `changed_pixels` is 0, and is counted later."""
    if step.empty:
        return _resized_space(step)
    pushed = {"pushed": step.block.dy}
    was = found.old.tight(union(step.gone)) if step.gone else None
    now = found.new.tight(union(step.come)) if step.come else None
    box = union(box for box in (now or was, was and _lowered(was, step)) if box)
    if step.is_a_row:
        if _is_only_background((found.new if now else found.old).image, now or was or box):
            return _resized_space(step)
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


def _is_only_background(image: Pixels, box: PixelBox) -> bool:
    """Whether the box holds only the background beside it, which shows once two boxes move apart."""
    wider = image[box[1] : box[3], max(0, box[0] - CELL) : box[2] + CELL]
    return box[0] >= CELL and bool(np.ptp(wider, axis=(0, 1)).max() <= 2)


def _lowered(box: PixelBox, step: Step) -> PixelBox:
    dy = step.after[1] - step.before[1]
    return box[0], max(0, box[1] + dy), box[2], max(1, box[3] + dy)


def _resized_space(step: Step) -> Region:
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
