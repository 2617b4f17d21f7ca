"""The regions of an image in which things moved, by themselves or because something pushed them.

`marks` cuts each image up, and `matching` finds where each mark went. `steps` finds where the displacement
changes, and `causes` says what happened there. `leftovers` explains the marks that changed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np

from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.explaining import NEAR, local_regions, merge_repeats
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    connected,
    contains,
    frame_of,
    gaps,
    gathered,
    grown,
    intersection,
    padded,
    shifted,
    size_of,
    take,
    union,
    window,
)
from spot_diff_bench.diff.grouping import Pair
from spot_diff_bench.diff.pixels import ignored_mask, shared_area
from spot_diff_bench.diff.reflow.causes import Causes, find_causes
from spot_diff_bench.diff.reflow.leftovers import leftover_regions
from spot_diff_bench.diff.reflow.marks import FAINT, MARKS_OF_A_PAGE, SHADOW, Mark
from spot_diff_bench.diff.reflow.matching import STILL, Alignment, Match, Shift, align, moved
from spot_diff_bench.diff.reflow.steps import DOWN, rounded_together
from spot_diff_bench.diff.result import PixelBox, Property, Region, move_details
from spot_diff_bench.diff.tolerance import Tolerance

_CONTEXT = 48
_MOST_LISTED_MOVES = 4
_PUSH_REACH = 64
_VAGUE_TO_DOUBT = 3


@dataclass(frozen=True, slots=True)
class _Move:
    shift: Shift
    things: list[PixelBox]
    """In the image before."""
    marks: int
    consequence: bool

    def zones(self, thing: PixelBox) -> tuple[PixelBox, PixelBox]:
        return padded(thing, SHADOW), padded(moved(thing, self.shift), SHADOW)


def reflow_regions(before: Pixels, after: Pixels, changed: Mask, tolerance: Tolerance) -> list[Region] | None:
    """None if nothing moved. `changed` is over the area that both images have."""
    images = for_analysis(before), for_analysis(after)
    frame = union(map(frame_of, images))
    areas = _changed_areas(changed, frame)
    strict = tolerance.ignore_shifts and not tolerance.ignore_antialiasing
    # An exact alignment is tried first, since with a threshold a faint row passes for empty space.
    tries = (align(images, areas, noise, strict) for noise in sorted({0, tolerance.noise}))
    if not (found := next(filter(None, tries), None)):
        return None
    found.noise = tolerance.noise
    causes = find_causes(found)
    moves = list(_moves(found, causes))
    if not moves and not causes.regions:
        return None

    in_place = _in_place(changed, areas, moves, causes)
    leftovers = [
        [m for m in marks if _is_unexplained(m, causes, changed, in_place)] for marks in found.leftovers
    ]
    ignored = ignored_mask((frame[3], frame[2]), tolerance) if tolerance.ignore else None
    others = list(leftover_regions(found, leftovers, (before, after), ignored, tolerance.gap))
    if in_place.any():
        local = local_regions(Pair(*shared_area(before, after), in_place, tolerance.noise), tolerance.gap)
        others += [region for region in local if not _is_a_stretched_edge(region, moves, found)]
    regions = [replace(region, box=intersection(region.box, frame)) for region in causes.regions]
    regions = [r for r in regions if area(r.box) and (ignored is None or not ignored[window(r.box)].all())]
    regions = merge_repeats([*regions, *others]) if tolerance.gap is None else regions + others
    vague = [area(region.box) for region in regions if region.is_vague]
    much = len(vague) >= _VAGUE_TO_DOUBT
    if 4 * sum(vague) > area(frame) or (much and (_has_pushes(moves, causes) or len(before) != len(after))):
        # Where much is unexplained, a rival alignment may be as good. Only what is confirmed stays.
        growth = len(after) - len(before)
        regions = merge_repeats([r if _is_confirmed(r, growth) else _unexplained(r) for r in regions])
        firm = (
            m for m in moves if m.marks >= MARKS_OF_A_PAGE and (not growth or abs(m.shift[1] - growth) <= 1)
        )
        moves = [replace(move, consequence=True) for move in firm]
    regions = [_unexplained(r) if _may_have_gone_there(r, regions) else r for r in regions]
    moves = [replace(move, consequence=True) if _was_pushed(move, regions) else move for move in moves]
    regions = _with_pixel_counts(regions, moves, changed, areas)
    # A thing that is too close to another to be a mark of its own may have moved with the rest.
    others = [region for region in regions if region.kind != "moved"]
    return others + merge_repeats([region for region in regions if region.kind == "moved"])


def _has_pushes(moves: Sequence[_Move], causes: Causes) -> bool:
    return bool(causes.regions) or any(move.consequence for move in moves)


def _is_confirmed(region: Region, growth: int) -> bool:
    """By the page's new height, or by its own pixels."""
    if region.is_a_step:
        return "row" in region.details and abs(region.details.get("pushed", np.inf) - growth) <= 1
    return region.consequence or region.property in ("color", "border")


def _may_have_gone_there(region: Region, regions: Sequence[Region]) -> bool:
    """Where things moved, what disappeared may be a part of a change nearby that nothing explains."""
    bare = region.kind in ("appeared", "disappeared") and not {"row", "column", "fill"} & set(region.details)
    return (
        bare
        and not region.property
        and any(r.is_vague and max(gaps(r.box, region.box)) <= 2 * _PUSH_REACH for r in regions)
    )


def _unexplained(region: Region) -> Region:
    return Region(region.box, "content_changed", region.changed_pixels)


def _changed_areas(changed: Mask, frame: PixelBox) -> list[PixelBox]:
    """Bands around the changed rows. Only these are cut into marks, which keeps a few changes quick."""
    rows = np.flatnonzero(changed.any(axis=1))
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 2 * _CONTEXT) + 1) if len(rows) else []
    boxes = [shifted(bounds(changed[run[0] : run[-1] + 1]), 0, int(run[0])) for run in runs]
    if len(changed) < frame[3]:
        boxes.append((0, len(changed), *frame[2:]))
    if changed.shape[1] < frame[2]:
        boxes.append((changed.shape[1], 0, *frame[2:]))
    # What pushes sideways is often a column away.
    wider = ((x1 - 4 * _CONTEXT, y1 - _CONTEXT, x2 + _CONTEXT, y2 + _CONTEXT) for x1, y1, x2, y2 in boxes)
    return [intersection(box, frame) for box in gathered(wider, -1)]


def _moves(found: Alignment, causes: Causes) -> Iterator[_Move]:
    """One for all that moved together, the largest first."""
    leads = [
        rounded_together(m.shift[axis] for m in sorted(found.matches, key=lambda m: not m.is_whole))
        for axis in (0, 1)
    ]
    groups: dict[Shift, list[Match]] = defaultdict(list)
    for match in found.matches:
        groups[leads[0][match.shift[0]], leads[1][match.shift[1]]].append(match)
    for lead, matches in sorted(groups.items(), key=lambda item: -len(item[1])):
        shifts = [match.shift for match in matches if match.is_whole]
        if lead == STILL or not shifts:
            continue
        shift = median_low(dx for dx, _ in shifts), median_low(dy for _, dy in shifts)
        # So that a row and what it pushed do not differ by a rounding.
        pushes = (step.shift for step in causes.steps if step.axis == DOWN)
        shift = shift[0], next((dy for dy in pushes if dy and shift[1] and abs(dy - shift[1]) <= 1), shift[1])
        alone = any(match in causes.by_themselves for match in matches)
        boxes = [match.mark.box for match in matches]
        # Corners belong to the box that they are on, however far they are from its label.
        separate = alone and len(boxes) < MARKS_OF_A_PAGE and all(match.is_whole for match in matches)
        yield _Move(shift, gathered(boxes, NEAR) if separate else [union(boxes)], len(shifts), not alone)


def _in_place(changed: Mask, areas: Sequence[PixelBox], moves: Sequence[_Move], causes: Causes) -> Mask:
    """The changed pixels that no move reaches. A push may stretch whatever is beside it."""
    zones = [zone for move in moves for thing in move.things for zone in move.zones(thing)]
    zones += [padded(region.box, SHADOW) for region in causes.regions]
    left, pushes = np.zeros(changed.shape, np.bool_), _has_pushes(moves, causes)
    for box in (intersection(box, frame_of(changed)) for box in areas):
        left[window(box)] = changed[window(box)]
        inside = [zone for zone in (intersection(box, zone) for zone in zones) if area(zone)]
        for zone in [box] if pushes and inside else inside:
            left[window(zone)] = False
        if inside and (part := left[window(box)]).any():
            # Nothing can be said of the part of a change that sticks out of a zone.
            part &= ~connected(grown(changed[window(box)]), changed[window(box)] & ~part)
    return left


def _is_a_stretched_edge(region: Region, moves: Sequence[_Move], found: Alignment) -> bool:
    """The rules and the boxes of a page reach past its marks, and leave a sliver when they move."""
    short, long = sorted(size_of(region.box))
    if region.property == "border" or (short > 1 and long < 8 * short):
        return False
    if any(m.is_content and max(gaps(m.box, region.box)) < 0 for marks in found.leftovers for m in marks):
        return False
    return any(move.marks >= MARKS_OF_A_PAGE and short <= max(map(abs, move.shift)) + 2 for move in moves)


def _is_unexplained(mark: Mark, causes: Causes, changed: Mask, in_place: Mask) -> bool:
    """Faint corners are those of stripes and shadows, which look different wherever they come to lie."""
    own = in_place[window(mark.box)]
    if mark in causes.explained or (own.any() and np.array_equal(own, changed[window(mark.box)])):
        return False
    return mark.is_whole or mark.contrast > FAINT


def _was_pushed(move: _Move, regions: Sequence[Region]) -> bool:
    """Whether it is close to something that changed its size, and in line with it."""
    axis = int(abs(move.shift[1]) > abs(move.shift[0]))
    pushers = (r.box for r in regions if not r.consequence and r.kind not in ("moved", "recoloured"))
    spaces = (gaps(box, moved(union(move.things), move.shift)) for box in pushers if min(size_of(box)) > 2)
    return any(space[1 - axis] < 0 and space[axis] <= _PUSH_REACH for space in spaces)


def _with_pixel_counts(
    regions: Sequence[Region], moves: Sequence[_Move], changed: Mask, areas: Sequence[PixelBox]
) -> list[Region]:
    """Share out the changed pixels, the smallest region first. What is left is a consequence."""
    left, frame = np.zeros(changed.shape, np.bool_), frame_of(changed)
    for box in areas:
        left[window(box)] = changed[window(box)]

    counted = [
        replace(region, changed_pixels=take(left, region.places)[0])
        for region in sorted(regions, key=lambda region: area(region.box))
    ]
    # What moved within a cause, such as a button's label, is a part of that cause.
    wider = [padded(region.box, SHADOW) for region in regions]
    outside = (m for m in moves if not any(contains(box, moved(union(m.things), m.shift)) for box in wider))
    pushed = [move for move in outside if move.consequence][:_MOST_LISTED_MOVES]
    for move in reversed((*pushed, *(move for move in moves if not move.consequence))):
        taken = (take(left, move.zones(thing)) for thing in move.things)
        if places := [(box, count) for count, box in taken if box]:
            details: dict[str, object] = {**move_details(*move.shift)}
            if len(places) > 1:
                details["places"] = [list(box) for box, _ in places]
            box, count = union(box for box, _ in places), sum(count for _, count in places)
            if move.consequence and area(seen := intersection(moved(union(move.things), move.shift), frame)):
                box = union((box, padded(seen, -1)))
            name: Property | None = None if move.consequence else "position"
            counted.append(Region(box, "moved", count, details, name, move.consequence))
    count, rest = take(left, areas)
    if rest:
        counted.append(Region(rest, "content_changed", count, consequence=True))
    return counted
