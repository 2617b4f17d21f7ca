"""From changed pixels to regions, each with the one claim that is proven of it.

`colours` and `shapes` propose claims, and `proof` checks them. `whole_image` does both for a change to
everything.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from spot_diff_bench.diff.explaining.colours import border, came_or_went, recoloured, refilled
from spot_diff_bench.diff.explaining.proof import CONTENT_CHANGED, Claim, proven
from spot_diff_bench.diff.explaining.shapes import redrawn, stretched_at
from spot_diff_bench.diff.explaining.whole_image import WholeChange, whole_change
from spot_diff_bench.diff.geometry import (
    area,
    bounds,
    contains,
    distance,
    gaps,
    gathered,
    likeness,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.grouping import Pair, Patch, Piece, group, merged, split
from spot_diff_bench.diff.result import Region

MAX_PIECES = 200

_GAPS = (6, 18, 54)
"""Pixels this near are one piece. The next is tried while there are too many pieces."""
_BAND_PIXELS = 1 << 18
_CLEAR_CHANGE = 48
_MOST_LISTED = 20
_LARGEST_WITH_EDGES = 4_000_000
_LEAST_PLACES = 3
_MOST_VAGUE = 8
NEAR = 40
_LEAST_LINE = 150
_SPECK_CONTRAST, _SPECK_PIXELS = 8, 64


def whole_image_regions(pair: Pair, changed_pixels: int, gap: int | None) -> list[Region] | None:
    """None unless something happened to all of the image."""
    whole = whole_change(pair, changed_pixels)
    if whole is None:
        return None
    # A button that fills most of a small image can be described either way, and the simpler claim wins.
    if whole.kind in ("brightness", "tint") and pair.changed.size <= _LARGEST_WITH_EDGES:
        piece = Piece.tight(pair.changed)
        if piece.count < pair.changed.size and any(c.holds() for c in refilled(Patch(pair, piece))):
            return None
    local = _regions_under(whole, pair, gap)
    rest = changed_pixels - sum(region.changed_pixels for region in local)
    return [Region(pair.box, whole.kind, rest, whole.details), *local]


def local_regions(pair: Pair, gap: int | None) -> list[Region]:
    """For the pixels that changed in place."""
    for reach in _GAPS if gap is None else (gap,):
        pieces, total = split(Piece(pair.box, pair.changed), reach, MAX_PIECES)
        crowded = total > MAX_PIECES or 2 * area(pieces[0].box) > area(pair.box)
        if crowded and gap is None and (specks := _specks(pair)):
            return [specks]
        if total <= MAX_PIECES:
            return explain_pieces(pair, pieces, gap)
    rest = Piece.tight(pair.changed & ~merged(pieces).placed_in(pair.box))
    return [*(CONTENT_CHANGED.about(p.box, p.count) for p in pieces), _unlisted(rest, total - len(pieces))]


def explain_pieces(pair: Pair, pieces: Sequence[Piece], gap: int | None) -> list[Region]:
    things = group(pair, pieces) if gap is None else pieces
    found = {thing: _claim(pair, thing) for thing in things}
    _join_far_moves(pair, found)
    regions = []
    for thing, claim in found.items():
        parts = _recoloured_parts(pair, thing) if claim is CONTENT_CHANGED and gap is None else []
        region = claim.about(thing.box, thing.count)
        if thing.count <= _SPECK_PIXELS and len(found) > 1 and pair.patch(thing).contrast <= _SPECK_CONTRAST:
            region = replace(CONTENT_CHANGED.about(thing.box, thing.count), consequence=True)
        regions += parts or [region]
    pair.drop_patches()
    return regions


def _claim(pair: Pair, piece: Piece) -> Claim:
    patch = pair.patch(piece)
    if not patch.contrast:
        return CONTENT_CHANGED
    elsewhere = (c for c in redrawn(patch.before, patch.after, pair.noise) if _is_more_than_a_speck(c, piece))
    if area(piece.box) > _LARGEST_WITH_EDGES:
        return proven(chain(refilled(patch), elsewhere))
    # A border also appeared, or took another colour, so those claims are no rivals of it.
    if (frame := proven(border(patch))).property:
        return frame
    return proven(chain(came_or_went(patch), recoloured(patch), elsewhere, stretched_at(patch)))


def _is_more_than_a_speck(claim: Claim, piece: Piece) -> bool:
    """A few pixels fit a move of less than one, whatever happened to them."""
    slight = claim.kind == "moved" and max(abs(claim.details["dx"]), abs(claim.details["dy"])) < 1
    return not slight or piece.count > _SPECK_PIXELS


def _join_far_moves(pair: Pair, found: dict[Piece, Claim]) -> None:
    """What disappeared from one place and appeared in another may have moved."""
    gone, come = (
        [p for p, claim in found.items() if claim.kind == kind] for kind in ("disappeared", "appeared")
    )
    for old in gone:
        twins = [new for new in come if np.abs(np.subtract(size_of(old.box), size_of(new.box))).max() <= 2]
        moves = {}
        for new in twins[:_MOST_LISTED]:
            was, now = pair.patch(old), pair.patch(new)
            offset = now.box[0] - was.box[0], now.box[1] - was.box[1]
            if (claim := proven(redrawn(was.before, now.after, pair.noise, offset))).kind == "moved":
                moves[new] = claim
        if len(moves) == 1:
            new, claim = moves.popitem()
            come.remove(new)
            del found[old], found[new]
            found[merged((old, new))] = claim


def _recoloured_parts(pair: Pair, thing: Piece) -> list[Region]:
    """Things that are close together, such as a toolbar's buttons, if each took a colour of its own."""
    if area(thing.box) > _LARGEST_WITH_EDGES:
        return []
    parts, total = split(thing, 0 if thing.count > area(thing.box) / 2 else _GAPS[0], _MOST_LISTED)
    regions = []
    for part in parts if 2 <= total <= _MOST_LISTED else ():
        patch = pair.patch(part)
        if not patch.contrast or (claim := proven(recoloured(patch))).property != "color":
            return []
        regions.append(claim.about(part.box, part.count))
    return regions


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
    # The colours of these copies are not those of either image, so they prove no colour.
    regions = explain_pieces(
        Pair(before, after, changed, round(min(least_change, 3 * whole.error + 2))), pieces, gap
    )
    return [
        CONTENT_CHANGED.about(r.box, r.changed_pixels) if r.property in ("color", "border") else r
        for r in regions
    ]


def merge_repeats(regions: Sequence[Region]) -> list[Region]:
    """One change that shows in many places, such as a link colour or a new font, becomes one region."""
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
        if group[0].consequence or group[0].kind == "moved":
            found.append(_as_one(group))
        elif group[0].is_vague and len(group) > _MOST_VAGUE:
            found += _gathered(group)
        elif group[0].property and len(group) >= _LEAST_PLACES:
            found.append(_as_one(group))
        else:
            found += group
    return _absorbed(found)


def _absorbed(regions: Sequence[Region]) -> list[Region]:
    """Where content changed, a stroke that only one image has is a part of that, and no thing of its own."""
    kept: list[Region] = []
    for region in sorted(regions, key=lambda region: (not region.is_a_step, -area(region.box))):
        vague = [other for other in kept if other.is_vague] if _may_be_a_part(region) else []
        if whole := next((other for other in vague if max(gaps(other.box, region.box)) < 0), None):
            box, count = union((whole.box, region.box)), whole.changed_pixels + region.changed_pixels
            kept[kept.index(whole)] = replace(whole, box=box, changed_pixels=count)
            continue
        # A word that wraps leaves the end of one line, and joins the next.
        lines = (other.box for other in vague if size_of(other.box)[0] >= _LEAST_LINE)
        wrapped = any(gaps(box, region.box)[1] < min(NEAR, size_of(region.box)[1]) for box in lines)
        kept.append(replace(region, kind="content_changed") if wrapped else region)
    return kept


def _may_be_a_part(region: Region) -> bool:
    by_itself = region.property or region.consequence or region.is_a_step or "parts" in region.details
    return region.kind in ("content_changed", "appeared", "disappeared") and not by_itself


def _gathered(regions: Sequence[Region]) -> list[Region]:
    """One region for each part of the image that these are spread over."""
    return [
        CONTENT_CHANGED.about(box, sum(r.changed_pixels for r in regions if contains(box, r.box)))
        for box in gathered((region.box for region in regions), NEAR)
    ]


def _as_one(group: Sequence[Region]) -> Region:
    """The first region, with the places of all."""
    if len(group) == 1:
        return group[0]
    places = sorted((place for region in group for place in region.places), key=lambda box: (box[1], box[0]))
    return replace(
        group[0],
        box=union(region.box for region in group),
        changed_pixels=sum(region.changed_pixels for region in group),
        details={**group[0].details, "places": [list(place) for place in places]},
    )


def _is_repeat(first: Region, other: Region) -> bool:
    if (first.kind, first.property, first.consequence) != (other.kind, other.property, other.consequence):
        return False
    if first.is_a_step or other.is_a_step or first.details.get("shifted") != other.details.get("shifted"):
        return False
    colours = [region.details.get(end, "") for region in (first, other) for end in ("from", "to")]
    if first.kind != "recoloured" or any(len(colour) != len("#rrggbb") for colour in colours):
        return {**first.details, "places": None} == {**other.details, "places": None}
    ours, theirs = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).reshape(2, 2, 3)
    # The strokes of small text never reach its full colour, so only the direction of its change is exact.
    if other.changed_pixels < 0.7 * area(other.box):
        return likeness(ours[1] - ours[0], theirs[1] - theirs[0]) > 0.97 and np.abs(ours - theirs).max() <= 64
    return np.array_equal(ours, theirs)
