"""The blocks that moved as one, and the step in displacement at the top of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_low

from spot_diff_bench.diff.geometry import area, gaps, shifted, size_of, union
from spot_diff_bench.diff.reflow.matching import Alignment, Match
from spot_diff_bench.diff.result import PixelBox

_HEAD = 200
"""The rows at the top of a block that decide which column of the page it is in."""
_OVERHANG = 3
_SPECK = 100
_ROW = 64
"""How far above an empty step to look for its cause, which may have a taller neighbour in its row."""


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
        while group[1:] and area(group[0].box) < _SPECK and group[1].box[1] - group[0].box[3] > _ROW:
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
        for reach in (0, _ROW):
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
    head = union(match.box for match in block.matches if match.box[1] < top + _HEAD)
    first = block.matches[0].box
    still = [
        m.box for m in found.matches if not m.dy and top < m.box[3] and m.box[1] < max(head[3], top + _HEAD)
    ]
    left = max((box[2] for box in still if box[2] <= first[0] and box[2] <= head[0]), default=0)
    right = min((box[0] for box in still if box[0] >= first[2]), default=found.old.width)
    return left, right
