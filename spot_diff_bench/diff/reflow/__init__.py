"""The regions of a page on which something pushed the rest down, or let it come up.

`matching` cuts each image into marks and finds where each one went. `steps` finds where the displacement
changes, and says what happened there. `leftovers` explains the other changes.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.explaining import merge_repeats
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    contains,
    frame_of,
    gathered,
    intersection,
    padded,
    shifted,
    window,
)
from spot_diff_bench.diff.pixels import ignored_mask
from spot_diff_bench.diff.reflow.leftovers import leftover_regions
from spot_diff_bench.diff.reflow.matching import Alignment, Match, align
from spot_diff_bench.diff.reflow.steps import (
    Block,
    Step,
    causing_steps,
    explain_lines,
    explain_step,
    find_blocks,
    find_steps,
    leading_steps,
    line_steps,
)
from spot_diff_bench.diff.result import PixelBox, Region
from spot_diff_bench.diff.tolerance import Tolerance

_LEAST_ROWS = 100
_LARGEST_SCREEN = 16_000_000
"""In pixels. A larger image is a full page, whose height a reflow would have changed."""
_MOST_BLOCKS = 200
_MOST_LISTED_BLOCKS = 4
_MARKS_OF_A_PAGE = 8
_UNEXPLAINED_TO_DOUBT_ALIGNMENT = 3
_SHADOW = 24
"""A block's shadow makes no marks, and may reach this far past them."""


def reflow_regions(before: Pixels, after: Pixels, changed: Mask, tolerance: Tolerance) -> list[Region] | None:
    """None if nothing pushed anything. `changed` is over the area that both images have."""
    fixed_size = len(before) == len(after)
    if fixed_size and (changed.size > _LARGEST_SCREEN or not _has_a_long_run(changed)):
        return None
    old, new = (for_analysis(image[:, : changed.shape[1]]) for image in (before, after))
    # An exact alignment is tried first, since with a threshold a faint row passes for empty space.
    found = align(old, new, 0) or (align(old, new, tolerance.noise) if tolerance.noise else None)
    if not found:
        return None
    blocks = find_blocks(found.matches)
    if len(blocks) > _MOST_BLOCKS:
        return None
    steps = find_steps(found, blocks, blocks) or _step_at_the_end(found)
    lines = line_steps(steps)
    if not steps or (fixed_size and not lines and not any(map(_moves_much_content, steps))):
        return None

    if lines:
        causing = [step for step in steps if step.is_a_row]
    else:
        steps = leading_steps(found, steps, blocks) if blocks else steps
        # If things below a block stayed, empty space did not push it: it moved by itself.
        causing = [
            s
            for s in causing_steps(steps)
            if not (fixed_size and s.empty and _moved_among_still_marks(found, s))
        ]
    causes = [explain_lines(lines)] if lines else []
    causes += [explain_step(found, step) for step in causing]
    moves = _moves(blocks, [*lines, *causing], lines, causes)

    ignored = ignored_mask((max(len(old), len(new)), found.new.width), tolerance)
    causes = [cause for cause in causes if not ignored[window(cause.box)].all()]
    others = list(leftover_regions(found, steps, causing, tolerance, ignored))
    causes += merge_repeats(others) if tolerance.gap is None else others
    if sum(cause.is_vague for cause in causes) >= _UNEXPLAINED_TO_DOUBT_ALIGNMENT:
        causes = _with_fewer_claims(causes, len(new) - len(old))
        moves = [move for move in moves if any(move.details["dy"] == c.details.get("pushed") for c in causes)]
    return _with_pixel_counts([*sorted(causes, key=lambda cause: area(cause.box)), *moves], changed)


def _with_fewer_claims(causes: Sequence[Region], growth: int) -> list[Region]:
    """Where much is unexplained the alignment may be wrong. Keep only what the page's height confirms."""
    confirmed = [c for c in causes if "pushed" in c.details and abs(c.details["pushed"] - growth) <= 1]
    rows = [cause for cause in (confirmed if growth else causes) if "row" in cause.details]
    vague = []
    for box in gathered((cause.box for cause in causes if cause not in rows), _SHADOW):
        pushes = [
            {"pushed": c.details["pushed"]} for c in confirmed if c not in rows and contains(box, c.box)
        ]
        vague.append(Region(box, "content_changed", 0, pushes[0] if pushes else {}))
    return rows + vague


def _has_a_long_run(changed: Mask) -> bool:
    """A reflow changes a long run of rows, with few gaps. This spares other pairs the search for one."""
    rows = np.flatnonzero(changed.any(axis=1))
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > _LEAST_ROWS) + 1)
    return any(len(run) and _LEAST_ROWS <= run[-1] - run[0] <= 6 * len(run) for run in runs)


def _step_at_the_end(found: Alignment) -> list[Step]:
    """What is added to the end of a page pushes only its bottom edge."""
    growth, end = found.new.height - found.old.height, found.old.height
    edge = [Block.of([Match((0, end, found.old.width, end), growth)])]
    return [step for step in find_steps(found, edge, edge) if not step.empty]


def _moves_much_content(step: Step) -> bool:
    """Whether enough moved to be a reflow. The move of one thing is found more exactly without aligning."""
    marks, height = len(step.block.matches), step.block.box[3] - step.block.box[1]
    if step.is_a_row:
        return marks >= 3 and height >= _LEAST_ROWS // 2
    return marks >= _MARKS_OF_A_PAGE and height >= 1.5 * _LEAST_ROWS


def _moved_among_still_marks(found: Alignment, step: Step) -> bool:
    """Whether something below the block stayed, or nothing above it did."""
    x1, y1, x2, y2 = step.block.box
    stayed = [m.box for m in found.matches if not m.dy and m.box[0] < x2 and m.box[2] > x1]
    return any(box[1] >= y2 for box in stayed) or not any(box[3] <= y1 for box in stayed)


def _moves(
    blocks: Sequence[Block], steps: Sequence[Step], lines: Sequence[Step], causes: Sequence[Region]
) -> list[Region]:
    """The blocks that moved by themselves, and the largest of those that were pushed."""
    pushed = [step.block for step in steps]
    start = min((cause.box[1] for cause in causes), default=0)

    def follows(block: Block) -> bool:
        if block in pushed or lines:
            return True
        enclosed = any(block.is_beside(other) and contains(other.box, block.box) for other in blocks)
        return bool(causes) and block.box[3] > start and not enclosed

    spaced = [step.block for step in lines[:-1]]
    # What is centred, such as a photograph behind a heading, holds things that moved otherwise.
    centred = [b for b in blocks if b not in pushed and any(b.is_centred_on(other) for other in blocks)]
    largest = sorted((b for b in blocks if b not in (*spaced, *centred)), key=lambda block: -block.weight)
    # The smallest first, since it may lie within another.
    return [
        Region(
            padded(block.both_places, _SHADOW),
            "moved",
            0,
            {"dx": 0, "dy": block.dy},
            None if follows(block) else "position",
            follows(block),
        )
        for rank, block in reversed(list(enumerate(largest)))
        if rank < _MOST_LISTED_BLOCKS or not follows(block)
    ]


def _with_pixel_counts(regions: Sequence[Region], changed: Mask) -> list[Region]:
    """Share out the changed pixels, in the order of the regions. What is left is a consequence."""
    left, frame = changed.copy(), frame_of(changed)

    def take(box: PixelBox) -> tuple[PixelBox, int]:
        if not area(box := intersection(box, frame)):
            return box, 0
        part = left[window(box)]
        tight, count = shifted(bounds(part), *box[:2]), int(np.count_nonzero(part))
        part[:] = False
        return tight, count

    counted = []
    for region in (*regions, Region(frame, "content_changed", 0, consequence=True)):
        if region.kind == "moved" or region.box == frame:
            box, count = take(region.box)
            if count:
                counted.append(replace(region, box=box, changed_pixels=count))
        else:
            counted.append(replace(region, changed_pixels=sum(take(place)[1] for place in region.places)))
    return sorted(counted, key=lambda region: (region.consequence, region.box[1], region.box[0]))
