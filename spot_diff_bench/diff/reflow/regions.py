"""The regions of a reflowed page: its causes, its other changes, and what only moved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    distance,
    frame_of,
    gaps,
    intersection,
    padded,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.mask import changed_mask, ignored_mask
from spot_diff_bench.diff.patch import Pair, for_analysis
from spot_diff_bench.diff.reflow.causes import explain_steps
from spot_diff_bench.diff.reflow.marks import CELL
from spot_diff_bench.diff.reflow.matching import Alignment, Match, Neighbours, align
from spot_diff_bench.diff.reflow.steps import Block, Step, find_blocks, find_steps
from spot_diff_bench.diff.regions import local_regions
from spot_diff_bench.diff.repeats import said_once
from spot_diff_bench.diff.result import PixelBox, Region
from spot_diff_bench.diff.tolerance import Tolerance

_LEAST_ROWS = 100
_MOST_BLOCKS = 200
_MOST_LISTED_BLOCKS = 4
_NEAR = 24
_CONTEXT = 48
_SMOOTH_SLACK = 5
"""Of 255. A stretched gradient differs from the old one by less."""


def reflow_regions(before: Pixels, after: Pixels, changed: Mask, tolerance: Tolerance) -> list[Region] | None:
    """None if nothing pushed anything. `changed` is over the area that both images have."""
    if len(before) == len(after) and not _is_dense(changed):
        return None
    old, new = (for_analysis(image[:, : changed.shape[1]]) for image in (before, after))
    if not (found := align(old, new, tolerance.noise)):
        return None
    blocks = find_blocks(found.matches)
    if len(blocks) > _MOST_BLOCKS:
        return None
    steps = find_steps(found, blocks) + _step_at_the_end(found, blocks)
    if not steps or (len(old) == len(new) and not _pushes(found, steps)):
        return None
    causes = explain_steps(found, steps)
    ignored = ignored_mask((max(len(old), len(new)), found.new.width), tolerance)
    causes = [cause for cause in causes if not ignored[window(cause.box)].all()]
    others = list(_changes_in_place(found, steps, blocks, tolerance, ignored))
    causes += said_once(others) if tolerance.gap is None else others
    causes.sort(key=lambda region: (region.box[1], region.box[0]))
    return _counted(causes, blocks, changed)


def _is_dense(changed: Mask) -> bool:
    """A reflow changes much of a long run of rows. This spares other pairs the search for one."""
    rows = np.flatnonzero(changed.any(axis=1))
    return len(rows) > 0 and _LEAST_ROWS <= rows[-1] - rows[0] <= 4 * len(rows)


def _step_at_the_end(found: Alignment, blocks: Sequence[Block]) -> list[Step]:
    """What is added to the end of a page pushes only its bottom edge."""
    growth, end = found.new.height - found.old.height, found.old.height
    if blocks or not growth:
        return []
    edge = Block.of([Match((0, end, found.old.width, end), growth)])
    return [step for step in find_steps(found, [edge]) if not step.empty]


def _pushes(found: Alignment, steps: Sequence[Step]) -> bool:
    """In an image of fixed size: whether a block moved with all that is below it, and not just by itself."""
    for step in steps:
        x1, y1, x2, y2 = step.block.box
        stayed = [m.box for m in found.matches if not m.dy and m.box[0] < x2 and m.box[2] > x1]
        is_last = all(box[1] < y2 for box in stayed) and any(box[3] <= y1 for box in stayed)
        made_room = bool(step.come) != bool(step.gone) and bool(step.come) == (step.growth > 0)
        tall = y2 - y1 >= (_LEAST_ROWS // 2 if made_room else 2 * _LEAST_ROWS)
        if len(step.block.matches) >= 3 and tall and (made_room or is_last):
            return True
    return False


def _changes_in_place(
    found: Alignment, steps: Sequence[Step], blocks: Sequence[Block], tolerance: Tolerance, ignored: Mask
) -> Iterator[Region]:
    """The changes that pushed nothing, each compared with the place that it came from."""
    spots: list[Match] = []
    for side, boxes in enumerate((found.gone, found.come)):
        claimed = {box for step in steps for box in (step.come if side else step.gone)}
        neighbours = Neighbours(found.matches, side)
        for box in (*boxes, *_smooth_strays(found, steps, blocks, side, tolerance.noise)):
            if box not in claimed:
                dy = neighbours.nearest_shifts(box)[0]
                spots.append(Match(shifted(box, 0, -dy) if side else box, dy))
    for group in _gathered(spots):
        yield from _compared(found, group, tolerance, ignored)


def _smooth_strays(
    found: Alignment, steps: Sequence[Step], blocks: Sequence[Block], side: int, noise: int
) -> list[PixelBox]:
    """Areas between the marks, such as a new shadow, whose colour no shift brings there."""
    here, there = (found.new, found.old) if side else (found.old, found.new)
    # Areas are wide and tall, so a sample of the columns is enough.
    size = here.width // CELL
    if size < 3 or len(blocks) > _MOST_LISTED_BLOCKS:
        return []
    mine, theirs = (
        cv2.resize(m.image[:, : size * CELL], (size, m.height), interpolation=cv2.INTER_NEAREST)
        for m in (here, there)
    )
    strays = here.covered[:, :size] == 0
    for dy in {0, *(-block.dy if side else block.dy for block in blocks)}:
        top, bottom = max(0, -dy), min(here.height, there.height - dy)
        if top < bottom:
            strays[top:bottom] &= (
                distance(mine[top:bottom], theirs[top + dy : bottom + dy]) > _SMOOTH_SLACK + noise
            )
        if here.height == there.height:
            strays[:top] = strays[max(0, bottom) :] = False
    for step in steps:
        space = union((step.after, *step.come) if side else (step.before, *step.gone))
        strays[max(0, space[1] - _NEAR) : space[3] + _NEAR] = False
    solid = cv2.morphologyEx(strays.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    if not solid.any():
        return []
    stats = cv2.connectedComponentsWithStats(solid)[2][1:, :4].tolist()
    return [(x * CELL, y, (x + width) * CELL, y + height) for x, y, width, height in stats]


def _gathered(spots: Sequence[Match]) -> list[Match]:
    """One box for the spots that are near each other and moved alike."""
    groups: list[Match] = []
    for spot in spots:
        near = [
            g
            for g in groups
            if abs(g.dy - spot.dy) <= 1
            and gaps(g.box, spot.box)[0] <= _NEAR
            and gaps(g.box, spot.box)[1] <= 2
        ]
        groups = [group for group in groups if group not in near]
        groups.append(Match(union(each.box for each in (spot, *near)), (*near, spot)[0].dy))
    return groups


def _compared(found: Alignment, spot: Match, tolerance: Tolerance, ignored: Mask) -> list[Region]:
    def frame(dy: int) -> PixelBox:
        """The part of the image after that the image before covers, once it is shifted."""
        return 0, max(0, dy), found.new.width, min(found.new.height, found.old.height + dy)

    def crops(box: PixelBox, dy: int) -> tuple[Pixels, Pixels]:
        return found.old.image[window(shifted(box, 0, -dy))], found.new.image[window(box)]

    fits = [
        dy for dy in (spot.dy, spot.dy - 1, spot.dy + 1) if intersection(spot.after, frame(dy)) == spot.after
    ]
    if not fits:
        box = intersection(spot.after, (0, 0, found.new.width, found.new.height))
        return [Region(box if area(box) else spot.box, "content_changed", 0)]
    dy = min(fits, key=lambda dy: cv2.norm(*crops(spot.after, dy), cv2.NORM_L1))
    around = intersection(padded(spot.after, _CONTEXT), frame(dy))
    was, now = crops(around, dy)
    inside = window(spot.after, around)
    changed = np.zeros(size_of(around)[::-1], np.bool_)
    changed[inside] = changed_mask(was[inside], now[inside], replace(tolerance, ignore=()))
    changed &= ~ignored[window(around)]
    noise = tolerance.noise
    if found.old.on_gradient(spot.box):
        noise += _SMOOTH_SLACK
        changed &= distance(was, now) > noise
    if not changed.any():
        return []
    regions = local_regions(Pair(was, now, changed, noise), tolerance.gap)
    return [_placed(region, around, dy) for region in regions]


def _placed(region: Region, around: PixelBox, dy: int) -> Region:
    """In the coordinates of the image after. A thing's own move adds to that of its surroundings."""
    details = dict(region.details)
    if dy and region.kind != "moved":
        details["shifted"] = dy
    if region.kind == "moved":
        details["dy"] = round(details["dy"] + dy, 1)
    if "places" in details:
        details["places"] = [list(shifted(place, *around[:2])) for place in region.places]
    kind = "content_changed" if region.kind == "noise" or details == {"dx": 0, "dy": 0} else region.kind
    placed = replace(region, box=shifted(region.box, *around[:2]), details=details)
    return placed if kind == region.kind else Region(placed.box, kind, 0)


def _counted(causes: Sequence[Region], blocks: Sequence[Block], changed: Mask) -> list[Region]:
    """Share out the changed pixels: to the causes first, then to what moved, then to the rest."""
    left, frame = changed.copy(), frame_of(changed)

    def take(box: PixelBox) -> tuple[PixelBox, int]:
        part = left[window(box := intersection(box, frame))] if area(intersection(box, frame)) else left[:0]
        count = int(np.count_nonzero(part))
        tight = shifted(bounds(part), *box[:2]) if count else box
        part[:] = False
        return tight, count

    regions = [
        replace(cause, changed_pixels=sum(take(place)[1] for place in cause.places)) for cause in causes
    ]
    largest = sorted(blocks, key=lambda block: -area(block.box))[:_MOST_LISTED_BLOCKS]
    lines = [cause.box for cause in causes if cause.property == "line_height"]
    for block in (block for block in blocks if block in largest):
        if not any(line[1] <= block.box[1] < block.box[3] <= line[3] for line in lines):
            x1, y1, x2, y2 = block.both_places
            # The margin holds its shadows, which make no marks.
            box, count = take((x1 - _NEAR, y1, x2 + _NEAR, y2 + _NEAR))
            regions += [
                Region(box, "moved", count, {"dx": 0, "dy": block.dy}, consequence=bool(causes))
            ] * bool(count)
    box, count = take(frame)
    return regions + [Region(box, "content_changed", count, consequence=True)] * bool(count)
