"""The changes on a reflowed page that pushed nothing, each compared with the place that it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from spot_diff_bench.diff.explaining import local_regions, recounted, with_overlooked
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    contains,
    differs,
    frame_of,
    gaps,
    intersection,
    padded,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.grouping import Pair, Piece
from spot_diff_bench.diff.pixels import changed_mask
from spot_diff_bench.diff.reflow.matching import (
    CELL,
    Alignment,
    Match,
    Neighbours,
    beyond_neighbours,
    can_anchor,
)
from spot_diff_bench.diff.reflow.steps import Step
from spot_diff_bench.diff.result import PixelBox, Region
from spot_diff_bench.diff.tolerance import Tolerance

_NEAR = 24
_LEADING = 16
_CONTEXT = 48
_MOST_SHIFTS = 5
_FEWEST_PIXELS = 4
_BAND_ROWS = 128
_SMOOTH_SLACK = 5
"""Of 255. A stretched gradient differs from the old one by less."""


def leftover_regions(
    found: Alignment, steps: Sequence[Step], causing: Sequence[Step], tolerance: Tolerance, ignored: Mask
) -> Iterator[Region]:
    explained = {box for step in causing for box in step.gone}, {box for step in causing for box in step.come}
    left = [
        [b for b in boxes if b not in explained[side]] for side, boxes in enumerate((found.gone, found.come))
    ]
    # Small marks such as bullets all look alike, so only large ones show how a line moved.
    large = [match for match in found.matches if can_anchor(match.box)]
    spots: list[Match] = []
    for side, marks in enumerate((found.old, found.new)):
        neighbours = Neighbours(large, marks, side)
        for box in (*left[side], *_smooth_changes(found, steps, side, tolerance.noise)):
            dy = neighbours.nearest_shifts(box)[0]
            spots.append(Match(shifted(box, 0, -dy) if side else box, dy))
    for spot in _gathered(spots):
        regions = [
            r for r in _compared(found, spot, tolerance, ignored) if not _stayed(found, r.box, spot.dy)
        ]
        # If a part fits no explanation, the spot may have been compared with the wrong place.
        unexplained = len(regions) > 1 and any(
            region.is_vague or region.property == "text" for region in regions
        )
        if unexplained or any(_is_doubtful(region, *left) for region in regions):
            box = union(region.box for region in regions)
            regions = [Region(box, "content_changed", 0, {"shifted": spot.dy} if spot.dy else {})]
        yield from regions


def _stayed(found: Alignment, box: PixelBox, dy: int) -> bool:
    """Whether it is fixed to the screen, or is a list's number, so that the page moved past it."""
    shared = 0, 0, found.new.width, min(found.old.height, found.new.height)
    return all(
        contains(shared, place)
        and np.array_equal(found.old.image[window(place)], found.new.image[window(place)])
        for place in (box, shifted(box, 0, -dy))
    )


def _is_doubtful(region: Region, gone: Sequence[PixelBox], come: Sequence[PixelBox]) -> bool:
    if region.kind not in ("appeared", "disappeared"):
        return False
    # A thing that wrapped to another line, or went far sideways, is neither new nor gone.
    width, height = size_of(region.box)
    return region.changed_pixels < _FEWEST_PIXELS or any(
        0 <= size_of(box)[0] - width <= 4 * CELL and abs(size_of(box)[1] - height) <= 2
        for box in (gone if region.kind == "appeared" else come)
    )


def _smooth_changes(found: Alignment, steps: Sequence[Step], side: int, noise: int) -> list[PixelBox]:
    """Areas between the marks, such as a new shadow, whose colour no shift brings there."""
    here, there = (found.new, found.old) if side else (found.old, found.new)
    shifts = {0, *(-step.block.dy if side else step.block.dy for step in steps)}
    if here.width < 3 * CELL or len(shifts) > _MOST_SHIFTS:
        return []
    # Areas are wide and tall, so a sample of the columns is enough.
    mine, theirs = here.sampled, there.sampled
    strays = here.covered[:, : mine.shape[1]] == 0
    # Each shift is also tried a little higher and lower. Otherwise plain background would count as changed
    # wherever every shift happens to lay some content over it.
    for slip, shift in product((0, -_CONTEXT, _CONTEXT), shifts):
        if slip and not strays.any():
            return []
        dy = shift + slip
        top, bottom = max(0, -dy), min(here.height, there.height - dy)
        # In bands, since the first shifts leave most of them with no strays.
        for start in range(top, bottom, _BAND_ROWS):
            end = min(start + _BAND_ROWS, bottom)
            if (band := strays[start:end]).any():
                band &= differs(mine[start:end], theirs[start + dy : end + dy], _SMOOTH_SLACK + noise)
        if here.height == there.height and not slip:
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

    def belong(a: Match, b: Match) -> bool:
        across, down = gaps(a.box, b.box)
        return abs(a.dy - b.dy) <= 1 and across <= _NEAR and down <= _LEADING

    groups: list[Match] = []
    for spot in spots:
        near = [group for group in groups if belong(group, spot)]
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
    allowed = ~ignored[window(around)]
    noise = tolerance.noise
    if found.old.on_gradient(spot.box):
        noise += _SMOOTH_SLACK
        allowed &= differs(was, now, noise)
    changed &= allowed
    if not changed.any():
        return []
    whole = changed.copy()
    if tolerance.overlooks_pixels:
        own = Pair(was[inside], now[inside], changed[inside])
        whole[inside] = with_overlooked(own, [Piece.tight(own.changed)], replace(tolerance, ignore=()))
    regions = local_regions(Pair(was, now, whole & allowed, noise), Tolerance(gap=tolerance.gap))
    regions = recounted(regions, changed) if tolerance.overlooks_pixels else regions
    kept = []
    for region in regions:
        if not (dy and _is_rounding(region)):
            kept.append(region)
        elif _has_new_colours(was, now, region, noise):
            kept.append(Region(region.box, "content_changed", 0))
    return [_placed(region, around, dy) for region in kept]


def _is_rounding(region: Region) -> bool:
    """Whether it is only a row's difference, as when a box is pushed by a fraction of a pixel."""
    facts = region.details
    if region.kind == "resized" and not region.property:
        return bool(facts["from"][0] == facts["to"][0] and abs(facts["from"][1] - facts["to"][1]) <= 1)
    return region.kind == "moved" and not facts["dx"] and abs(facts["dy"]) <= 1


def _has_new_colours(was: Pixels, now: Pixels, region: Region, noise: int) -> bool:
    """Rounding only takes colours to the next row, so it cannot account for a change of colour as well."""
    place = window(intersection(padded(region.box, 2), frame_of(was)))
    strays = beyond_neighbours(was[place], now[place]) > noise + 2
    return bool(np.count_nonzero(strays) > region.changed_pixels / 2)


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
