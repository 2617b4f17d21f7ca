"""Where the displacement of the marks changes, down the page or across it, and what lies there.

The words are those of the way down: a block has a top, and marks above it. Across, they mean its left.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spot_diff_bench.diff.geometry import Pixels, area, gaps, intersection, union
from spot_diff_bench.diff.reflow.marks import Mark
from spot_diff_bench.diff.reflow.matching import Alignment, Match
from spot_diff_bench.diff.result import PixelBox

ACROSS, DOWN = 0, 1
_MOST_BLOCKS = 150
_TOP_OF_A_BLOCK = 300
_NEAR = 48


@dataclass(frozen=True, eq=False)
class Step:
    """The start of a block of marks that moved together along one axis."""

    axis: int
    block: Sequence[Match]
    shift: float
    upper: Match | None
    """The nearest mark above it."""
    push: int
    """How much further it moved than that mark."""
    gaps: tuple[PixelBox, PixelBox]
    """The space between them, before and after."""
    leftovers: tuple[list[Mark], list[Mark]]
    """What that space holds, before and after."""
    crosses: bool
    """Whether it changed places with something."""

    @property
    def takes_back(self) -> bool:
        """Whether it moved less far than what is above it, as a footer at the screen's end does."""
        return abs(self.shift) < abs(self.shift - self.push) and self.shift * self.push <= 0

    def box(self, side: int) -> PixelBox:
        return union(match.boxes[side] for match in self.block)


def rounded_together(shifts: Iterable[float]) -> dict[float, float]:
    """What is pushed by a part of a pixel rounds either way. Each shift is given as the commonest near it."""
    leads: dict[float, float] = {}
    for shift, _ in Counter(shifts).most_common():
        near = (lead for lead in leads.values() if lead * shift > 0 and abs(lead - shift) <= 1)
        leads[shift] = next(near, shift)
    return leads


def find_steps(found: Alignment, axis: int) -> list[Step]:
    matches = [match for match in found.matches if match.is_whole]
    before, after = found.images
    if axis == DOWN and len(before) != len(after):
        # What is added to the end of a page pushes only its bottom edge.
        edge = Mark((0, len(before), before.shape[1], len(before)), before[:0])
        matches.append(Match(edge, (0, len(after) - len(before)), True))
    if not any(match.shift[axis] for match in matches):
        return []
    matches.sort(key=lambda match: match.boxes[1][axis])
    leads = rounded_together(match.shift[axis] for match in matches)
    shifts = np.array([leads[match.shift[axis]] for match in matches])
    boxes = np.array([[_upright(match.boxes[side], axis) for match in matches] for side in (0, 1)])
    blocks = _blocks(boxes[1].tolist(), shifts.tolist())
    steps = (_step(found, axis, matches, boxes, shifts, block) for block in blocks[:_MOST_BLOCKS])
    return [step for step in steps if step.push or step.shift]


def _upright(box: Sequence[int], axis: int) -> PixelBox:
    return (box[0], box[1], box[2], box[3]) if axis == DOWN else (box[1], box[0], box[3], box[2])


def _blocks(boxes: Sequence[PixelBox], shifts: Sequence[float]) -> list[list[int]]:
    """A block ends where something that moved otherwise stands between two of its marks."""
    blocks: list[list[int]] = []
    open_blocks: dict[float, list[int]] = {}
    for n, (x1, y1, x2, _) in enumerate(boxes):
        if block := open_blocks.get(shifts[n]):
            end = boxes[block[-1]][3]
            between = boxes[block[-1] + 1 : n]
            if not any(a1 < x2 and a2 > x1 and b1 >= end - 1 and b2 <= y1 + 1 for a1, b1, a2, b2 in between):
                block.append(n)
                continue
        blocks.append([n])
        open_blocks[shifts[n]] = blocks[-1]
    return blocks


def _step(
    found: Alignment, axis: int, matches: Sequence[Match], boxes: Pixels, shifts: Pixels, block: list[int]
) -> Step:
    first, shift = boxes[:, block[0]], float(shifts[block[0]])
    tops = boxes[:, block, 1].min(axis=1)
    starts, ends = boxes[..., 0].min(axis=0), boxes[..., 2].max(axis=0)
    head = [n for n in block if boxes[1, n, 1] <= tops[1] + _TOP_OF_A_BLOCK]
    start, end = starts[head].min(), ends[head].max()

    above = boxes[..., 3] <= tops[:, None] + 2
    above[:, block] = False
    level = ~above.all(axis=0) & (boxes[..., 1] < first[:, 3:] - 2).any(axis=0) & (shifts != shift)
    in_line = (starts < ends[block[0]]) & (ends > starts[block[0]])
    # What stands beside the block, such as a sidebar, bounds it.
    left = ends[level & (ends <= starts[block[0]])].max(initial=0)
    right = starts[level & (starts >= ends[block[0]])].min(initial=1 << 30)
    start, end = max(start, left), min(end, right)
    over = np.flatnonzero(above.all(axis=0) & (starts < end) & (ends > start))
    upper = int(over[boxes[1, over, 3].argmax()]) if len(over) else None

    if upper is None:
        # Above the area that changed, all stayed.
        around = (box for box in found.areas if max(gaps(box, matches[block[0]].boxes[1])) <= 0)
        push, bottoms = shift, [next(around, (0, 0))[axis]] * 2
    else:
        push, bottoms = shift - shifts[upper], boxes[:, upper, 3].tolist()
        start, end = max(left, min(start, starts[upper])), min(right, max(end, ends[upper]))
    spaces = [(int(start), min(bottoms[s], int(tops[s])), int(end), int(tops[s])) for s in (0, 1)]
    # A row may be wider than what is above and below it.
    reach = (
        (left, right)
        if axis == DOWN
        else (max(left, starts[block].min() - 2 * _NEAR), min(right, ends[block].max() + 2 * _NEAR))
    )
    bands = [(int(min(start, reach[0])), gap[1], int(max(end, reach[1])), gap[3]) for gap in spaces]
    old, new = (list(_within(found.leftovers[s], _upright(bands[s], axis))) for s in (0, 1))
    return Step(
        axis,
        [matches[n] for n in block],
        shift,
        None if upper is None else matches[upper],
        round(push),
        (_upright(spaces[0], axis), _upright(spaces[1], axis)),
        (old, new),
        bool((level & in_line & above.any(axis=0)).any()),
    )


def _within(marks: Iterable[Mark], band: PixelBox) -> Iterator[Mark]:
    return (mark for mark in marks if 2 * area(intersection(mark.box, band)) >= area(mark.box))
