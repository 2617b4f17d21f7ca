"""From changed pixels to explained regions, with repeats merged and consequences marked.

`whole_image` looks for a change to everything, `moves` for pieces that only moved, and `kinds` says what
happened to each other piece.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from spot_diff_bench.diff.explaining.kinds import explain, slid
from spot_diff_bench.diff.explaining.moves import find_moves, likely_shifts, made_room, shift_explains
from spot_diff_bench.diff.explaining.whole_image import WholeChange, whole_change
from spot_diff_bench.diff.geometry import (
    Mask,
    Shift,
    area,
    bounds,
    connected,
    contains,
    distance,
    filled,
    gaps,
    grown,
    likeness,
    shifted,
    union,
    window,
)
from spot_diff_bench.diff.grouping import Pair, Patch, Piece, group, joined, merged, split
from spot_diff_bench.diff.pixels import changed_mask
from spot_diff_bench.diff.properties import find_corners, in_another_font, shadow_change, with_property
from spot_diff_bench.diff.result import Region
from spot_diff_bench.diff.tolerance import Tolerance

MAX_PIECES = 200

_GAPS = (6, 18, 54)
"""Pixels this near are one piece. The next is tried while there are too many pieces."""
_LEAST_BLOCK_SIDE = 12
_BAND_PIXELS = 1 << 18
_CLEAR_CHANGE = 48
_MOST_LISTED = 20
_MOST_EXPLAINED_AREA = 12_000_000

_LEAST_PLACES = 3
_PARTS_OF_A_BOX = ("rounded", "shadow")
_STYLES = ("color", "font_weight", "border", *_PARTS_OF_A_BOX)

_PUSH_REACH = 64

_OVERLOOKED_REACH = 48
_LINK = 3
"""Pixels that touch once each is grown by this much belong to one change."""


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
    if reach != _GAPS[0] and gap is None and _too_slow_to_explain(pair, pieces):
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


def _too_slow_to_explain(pair: Pair, pieces: Sequence[Piece]) -> bool:
    """Whether merged pieces cover so much that explaining them takes seconds, and are not simply a move."""
    return sum(area(piece.box) for piece in pieces) > _MOST_EXPLAINED_AREA and not any(
        shift_explains(pair, piece, shift, False)
        for piece in pieces[:2]
        for shift in likely_shifts(pair, piece)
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
        regions.append(_as_one([Region(p.box, "content_changed", p.count, {"font": True}) for p in texts]))
        others = [piece for piece in others if piece not in texts]
    for piece in joined(others, partial(_one_thing_slid, pair)):
        blocks = _separate_blocks(pair, piece) if gap is None else []
        regions += blocks or [_explained(pair, piece, moves)]
    return _with_consequences(merge_repeats(regions) if gap is None else regions)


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


def _separate_blocks(pair: Pair, piece: Piece) -> list[Region]:
    """Solid blocks that are close together, such as a toolbar's buttons, if each changed in its own way."""
    if piece.count < 0.5 * area(piece.box) or not 2 * _LEAST_BLOCK_SIDE**2 <= area(piece.box) <= _BAND_PIXELS:
        return []
    blocks, total = split(piece, 0, _MOST_LISTED)
    solid = all(min(b.mask.shape) >= _LEAST_BLOCK_SIDE and filled(b.mask).mean() >= 0.85 for b in blocks)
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
    least_change = max(_CLEAR_CHANGE, round(5 * whole.error))
    step = max(64, _BAND_PIXELS // width)
    for top in range(0, height, step):
        band = (0, top, width, min(top + step, height))
        # The margin is for a blur to draw on.
        wider = pair.around(band, 18)
        old, new = (crop[window(band, wider)] for crop in whole.cancel(*pair.crops(wider)))
        before[window(band)], after[window(band)] = old, new
        # A faint change counts too if it covers an area.
        broad = distance(cv2.blur(old, (9, 9)), cv2.blur(new, (9, 9))) > least_change // 3
        changed[window(band)] = ((distance(old, new) > least_change) | broad) & pair.changed[window(band)]
    pieces, total = split(Piece(pair.box, changed), _GAPS[0], MAX_PIECES)
    pieces = [piece for piece in pieces if piece.count >= 4]
    if len(pieces) > _MOST_LISTED:
        return [_unlisted(Piece.tight(changed), total)]
    if not pieces:
        return []
    changed = merged(pieces).placed_in(pair.box)
    return local_regions(
        Pair(before, after, changed, round(min(least_change, 3 * whole.error + 2))), Tolerance(gap=gap)
    )


def merge_repeats(regions: Sequence[Region]) -> list[Region]:
    """One change that shows in many places, such as a link colour, becomes one region."""
    groups: list[list[Region]] = []
    # The commonest wording leads, so that thin text is matched against its true colour.
    votes = Counter(region.describe() for region in regions)
    for region in sorted(regions, key=lambda region: -votes[region.describe()]):
        group = next((group for group in groups if _is_repeat(group[0], region)), None)
        if group is None:
            groups.append([region])
        else:
            group.append(region)
    found = []
    for group in groups:
        enough = len(group) >= (2 if group[0].property in _PARTS_OF_A_BOX else _LEAST_PLACES)
        found += [_as_one(group)] if enough else group
    return sorted(found, key=lambda region: (region.box[1], region.box[0]))


def _as_one(group: Sequence[Region]) -> Region:
    """The first region, with the places of all."""
    places = sorted((place for region in group for place in region.places), key=lambda box: (box[1], box[0]))
    return replace(
        group[0],
        box=union(region.box for region in group),
        changed_pixels=sum(region.changed_pixels for region in group),
        details={**group[0].details, "places": [list(place) for place in places]},
    )


def _is_repeat(first: Region, other: Region) -> bool:
    if first.property not in _STYLES or (first.kind, first.property) != (other.kind, other.property):
        return False
    colours = [region.details.get(end, "") for region in (first, other) for end in ("from", "to")]
    if first.kind != "recoloured" or any(len(colour) != len("#rrggbb") for colour in colours):
        return {**first.details, "places": None} == {**other.details, "places": None}
    ours, theirs = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).reshape(2, 2, 3)
    # The strokes of small text never reach its full colour, so only the direction of its change is exact.
    if other.changed_pixels < 0.7 * area(other.box):
        return likeness(ours[1] - ours[0], theirs[1] - theirs[0]) > 0.97 and np.abs(ours - theirs).max() <= 64
    return np.array_equal(ours, theirs)


def _with_consequences(regions: Sequence[Region]) -> list[Region]:
    """Mark the moves that only follow from a change beside them, as a line follows a longer word."""
    # A new colour, corner or shadow does not change the layout, so it pushes nothing.
    pushers = [
        region
        for region in regions
        if region.kind not in ("moved", "recoloured") and region.property not in ("rounded", "shadow")
    ]
    moves = [region for region in regions if region.kind == "moved"]
    pushed: list[Region] = []
    while more := [m for m in moves if m not in pushed and any(_pushes(p, m) for p in (*pushers, *pushed))]:
        pushed += more
    return [replace(r, property=None, consequence=True) if r in pushed else r for r in regions]


def _pushes(cause: Region, move: Region) -> bool:
    """Whether the move is along a row or a column that holds the cause, and close to it."""
    dx, dy = move.details["dx"], move.details["dy"]
    across, down = gaps(cause.box, move.box)
    if dx and dy:
        return False
    if dx:
        return down < 0 <= across <= _PUSH_REACH
    return (
        cause.kind != "content_changed" and across < 0 <= down <= _PUSH_REACH and cause.box[1] < move.box[1]
    )


def with_overlooked(pair: Pair, pieces: Sequence[Piece], tolerance: Tolerance) -> Mask:
    """The changed pixels, and the overlooked ones that are part of the same changes.

    A tolerance decides which pixels count, but a change is explained from all of its pixels. Without its soft
    edges, recoloured text looks thinner, and a part of a corner looks like a move.
    """
    changed = pair.changed.copy()
    for piece in pieces:
        box = pair.around(piece.box, _OVERLOOKED_REACH)
        ignore = [(x1 - box[0], y1 - box[1], x2 - box[0], y2 - box[1]) for x1, y1, x2, y2 in tolerance.ignore]
        for limits in (
            Tolerance(ignore=ignore),
            replace(tolerance, ignore_antialiasing=False, ignore=ignore),
        ):
            differing = changed_mask(pair.before[window(box)], pair.after[window(box)], limits)
            whole = differing & connected(grown(differing, _LINK), piece.placed_in(box))
            # Faint differences that reach the edge of the box are noise, and no part of this change.
            if not tolerance.noise or contains(
                pair.around(piece.box, _OVERLOOKED_REACH - _LINK), shifted(bounds(whole), *box[:2])
            ):
                break
        changed[window(box)] |= whole
    return changed


def recounted(regions: Sequence[Region], counted: Mask) -> list[Region]:
    """Each region with only the pixels that count, and a box that is tight around them."""
    left = counted.copy()
    places: list[list[Piece]] = [[] for _ in regions]
    # The smallest first, since it may lie within another. Then what lies between a region's places.
    claims = sorted((area(box), n, box) for n, region in enumerate(regions) for box in region.places)
    for _, n, box in claims:
        if (part := left[window(box)]).any():
            places[n].append(Piece.tight(part.copy(), *box[:2]))
            part[:] = False
    found = []
    for region, own in zip(regions, places, strict=True):
        rest = Piece.tight(left[window(region.box)].copy(), *region.box[:2])
        left[window(region.box)] = False
        if not own and rest.count:
            own = [rest]
        if not own:
            continue
        parts = {*own, rest} if rest.count else own
        details = dict(region.details)
        if details.pop("places", None) and len(own) > 1:
            details["places"] = sorted((list(p.box) for p in own), key=lambda box: (box[1], box[0]))
        box, count = union(p.box for p in parts), sum(p.count for p in parts)
        found.append(replace(region, box=box, changed_pixels=count, details=details))
    return found
