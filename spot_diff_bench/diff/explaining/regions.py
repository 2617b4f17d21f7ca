"""From changed pixels to explained regions."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from spot_diff_bench.diff.explaining.consequences import with_consequences
from spot_diff_bench.diff.explaining.kinds import explain
from spot_diff_bench.diff.explaining.moves import find_moves, made_room
from spot_diff_bench.diff.explaining.overlooked import recounted, with_overlooked
from spot_diff_bench.diff.explaining.repeats import as_one, said_once
from spot_diff_bench.diff.explaining.shift_check import follows
from spot_diff_bench.diff.explaining.shift_search import likely_shifts
from spot_diff_bench.diff.explaining.stretching import slid
from spot_diff_bench.diff.explaining.whole_image import WholeChange, whole_change
from spot_diff_bench.diff.geometry import Shift, area, bounds, distance, filled, gaps, window
from spot_diff_bench.diff.grouping.joining import group
from spot_diff_bench.diff.grouping.patch import Pair, Patch
from spot_diff_bench.diff.grouping.pieces import Piece, joined, merged, split
from spot_diff_bench.diff.properties.naming import with_property
from spot_diff_bench.diff.properties.outlines import find_corners, shadow_change
from spot_diff_bench.diff.properties.typeface import in_another_font
from spot_diff_bench.diff.result import Region
from spot_diff_bench.diff.tolerance import Tolerance

MAX_PIECES = 200

_GAPS = (6, 18, 54)
"""Pixels this near are one piece. The next is tried while there are too many pieces."""
_BLOCK = 12
_BAND_PIXELS = 1 << 18
_CLEAR_CHANGE = 48
_MOST_LISTED = 20
_MOST_EXPLAINED_AREA = 12_000_000


def find_regions(pair: Pair, changed_pixels: int, tolerance: Tolerance) -> list[Region]:
    whole = whole_change(pair, changed_pixels)
    if whole is None:
        return local_regions(pair, tolerance)
    local = _regions_under(whole, pair, tolerance.gap)
    rest = changed_pixels - sum(region.changed_pixels for region in local)
    return [Region(pair.box, whole.kind, rest, whole.details), *local]


def local_regions(pair: Pair, tolerance: Tolerance) -> list[Region]:
    gap = tolerance.gap
    for reach in _GAPS if gap is None else (gap,):
        pieces, total = split(Piece(pair.box, pair.changed), reach, MAX_PIECES)
        crowded = total > MAX_PIECES or 2 * area(pieces[0].box) > area(pair.box)
        if crowded and gap is None and (specks := _specks(pair)):
            return [specks]
        if total <= MAX_PIECES:
            break
    if reach != _GAPS[0] and gap is None and _is_too_much(pair, pieces):
        regions = [Region(piece.box, "content_changed", piece.count) for piece in pieces]
    elif tolerance.overlooks_pixels and total <= MAX_PIECES:
        whole = Pair(pair.before, pair.after, with_overlooked(pair, pieces, tolerance), pair.noise)
        regions = recounted(local_regions(whole, Tolerance(gap=gap)), pair.changed)
    else:
        regions = _named_regions(pair, pieces, gap)
    pair.drop_patches()
    regions.sort(key=lambda region: (region.consequence, region.box[1], region.box[0]))
    if total > len(pieces):
        rest = Piece.tight(pair.changed & ~merged(pieces).placed_in(pair.box))
        regions.append(_unlisted(rest, total - len(pieces)))
    return regions


def _is_too_much(pair: Pair, pieces: Sequence[Piece]) -> bool:
    """Whether merged pieces cover so much that explaining them takes seconds, and are not simply a move."""
    return sum(area(piece.box) for piece in pieces) > _MOST_EXPLAINED_AREA and not any(
        follows(pair, piece, shift, False) for piece in pieces[:2] for shift in likely_shifts(pair, piece)
    )


def _named_regions(pair: Pair, pieces: Sequence[Piece], gap: int | None) -> list[Region]:
    # Corners and shadows come first, since each looks like a moved copy of its neighbour.
    regions, others = find_corners(pair, pieces)
    shadows = {piece: way for piece in others if (way := shadow_change(pair, piece))}
    regions += [
        Region(p.box, "content_changed", p.count, {"darker": way > 0}, "shadow") for p, way in shadows.items()
    ]
    others = [piece for piece in others if piece not in shadows]
    moves, others = find_moves(pair, group(pair, others) if gap is None else others)
    regions += [Region(p.box, "moved", p.count, {"dx": dx, "dy": dy}, "position") for p, (dx, dy) in moves]
    if gap is None and (texts := in_another_font(pair, others)):
        regions.append(as_one([Region(p.box, "content_changed", p.count, {"font": True}) for p in texts]))
        others = [piece for piece in others if piece not in texts]
    for piece in joined(others, partial(_one_thing_slid, pair)):
        blocks = _told_apart(pair, piece) if gap is None else []
        regions += blocks or [_explained(pair, piece, moves)]
    return with_consequences(said_once(regions) if gap is None else regions)


def _one_thing_slid(pair: Pair, a: Piece, b: Piece) -> bool:
    """Whether two pieces are the old and the new place of something that was redrawn far away."""
    if abs(a.mask.shape[0] - b.mask.shape[0]) > 1 or abs(a.mask.shape[1] - b.mask.shape[1]) > 2:
        return False
    return {pair.patch(a).empty, pair.patch(b).empty} == {(True, False), (False, True)} and slid(
        Patch(pair, merged((a, b)))
    ) is not None


def _explained(pair: Pair, piece: Piece, moves: Sequence[tuple[Piece, Shift]] = ()) -> Region:
    kind, details = explain(pair, piece)
    for block, shift in moves if kind == "content_changed" else ():
        if max(gaps(block.box, piece.box)) <= abs(shift[1]) and made_room(pair, piece, shift):
            kind = "appeared" if shift[1] > 0 else "disappeared"
    return with_property(pair, piece, Region(piece.box, kind, piece.count, details))


def _told_apart(pair: Pair, piece: Piece) -> list[Region]:
    """Solid blocks that are close together, such as a toolbar's buttons, if each changed in its own way."""
    if piece.count < 0.5 * area(piece.box) or not 2 * _BLOCK**2 <= area(piece.box) <= _BAND_PIXELS:
        return []
    blocks, total = split(piece, 0, _MOST_LISTED)
    solid = all(min(b.mask.shape) >= _BLOCK and filled(b.mask).mean() >= 0.85 for b in blocks)
    if not solid or not 2 <= total <= _MOST_LISTED:
        return []
    regions = [_explained(pair, block) for block in blocks]
    explained = all(region.kind != "content_changed" for region in regions)
    return regions if explained and len({region.describe() for region in regions}) > 1 else []


def _specks(pair: Pair) -> Region | None:
    """One region for all the changed pixels, if nearly all of them stand alone."""
    mask = pair.changed
    count = int(np.count_nonzero(mask))
    touching = int(np.count_nonzero(mask[1:] & mask[:-1]) + np.count_nonzero(mask[:, 1:] & mask[:, :-1]))
    if count <= MAX_PIECES or touching > 0.25 * count:
        return None
    if area(box := bounds(mask)) < 0.8 * area(pair.box):
        return Region(box, "content_changed", count, {"parts": count - touching})
    return Region(pair.box, "noise", count, {"specks": count - touching})


def _unlisted(rest: Piece, parts: int) -> Region:
    return Region(rest.box, "content_changed", rest.count, {"parts": parts})


def _regions_under(whole: WholeChange, pair: Pair, gap: int | None) -> list[Region]:
    """The clear changes that the change to the whole image does not account for."""
    width, height = pair.box[2:]
    before, after = (np.empty(pair.before.shape, np.uint8) for _ in range(2))
    changed = np.zeros_like(pair.changed)
    floor = max(_CLEAR_CHANGE, round(5 * whole.error))
    step = max(64, _BAND_PIXELS // width)
    for top in range(0, height, step):
        band = (0, top, width, min(top + step, height))
        # The margin is for a blur to draw on.
        wider = pair.around(band, 18)
        old, new = (crop[window(band, wider)] for crop in whole.cancel(*pair.crops(wider)))
        before[window(band)], after[window(band)] = old, new
        # A faint change counts too if it covers an area.
        broad = distance(cv2.blur(old, (9, 9)), cv2.blur(new, (9, 9))) > floor // 3
        changed[window(band)] = ((distance(old, new) > floor) | broad) & pair.changed[window(band)]
    pieces, total = split(Piece(pair.box, changed), _GAPS[0], MAX_PIECES)
    pieces = [piece for piece in pieces if piece.count >= 4]
    if len(pieces) > _MOST_LISTED:
        return [_unlisted(Piece.tight(changed), total)]
    if not pieces:
        return []
    changed = merged(pieces).placed_in(pair.box)
    return local_regions(
        Pair(before, after, changed, round(min(floor, 3 * whole.error + 2))), Tolerance(gap=gap)
    )
