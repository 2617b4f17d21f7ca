"""The blocks that moved as one, and the step in displacement at the top of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from spot_diff_bench.diff.geometry import gaps, shifted, union
from spot_diff_bench.diff.reflow.matching import Alignment, Match
from spot_diff_bench.diff.result import PixelBox

_HEAD = 200
"""The rows at the top of a block that decide which column of the page it is in."""
_OVERHANG = 3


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


def find_blocks(matches: Sequence[Match]) -> list[Block]:
    """From the top down. A pixel either way is the rounding of one fractional shift."""
    groups: list[list[Match]] = []
    ordered = sorted(matches, key=lambda match: match.box[1])
    for match in (match for match in ordered if match.dy):
        for group in groups[:-4:-1]:
            if abs(match.dy - group[0].dy) <= 1:
                group.append(match)
                break
        else:
            groups.append([match])
    return [Block.of(group) for group in groups]


def find_steps(found: Alignment, blocks: Sequence[Block]) -> list[Step]:
    shift_of = {match: block.dy for block in blocks for match in block.matches}
    gone, come = list(found.gone), list(found.come)
    steps = []
    for block in blocks:
        top = block.box[1]
        left, right = _column(found, block)
        span = max(left, block.box[0]), min(right, block.box[2])
        earlier = (
            match
            for match in found.matches
            if match.box[3] <= top + _OVERHANG
            and match.after[3] <= top + block.dy + _OVERHANG
            and match.box[1] < top
            and match.box[0] < span[1]
            and match.box[2] > span[0]
        )
        above = max(earlier, key=lambda match: match.box[3], default=Match((0, 0, 0, 0), 0))
        if not (growth := block.dy - shift_of.get(above, 0)):
            continue
        before = (left, above.box[3], right, top)
        after = (left, above.after[3], right, top + block.dy)
        inside = [
            [box for box in boxes if max(gaps(box, space)) < 0]
            for boxes, space in ((gone, before), (come, after))
        ]
        gone, come = (
            [box for box in boxes if box not in own] for boxes, own in zip((gone, come), inside, strict=True)
        )
        steps.append(
            Step(
                block,
                growth,
                (span[0], before[1], span[1], top),
                (span[0], after[1], span[1], after[3]),
                *inside,
            )
        )
    return steps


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
