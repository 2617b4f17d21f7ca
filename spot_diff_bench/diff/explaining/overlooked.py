"""An option decides which pixels count. A change is explained from all of its pixels.

Without its soft edges, recoloured text looks thinner, and a part of a corner looks like a move.
"""

from collections.abc import Sequence
from dataclasses import replace

from spot_diff_bench.diff.geometry import (
    Mask,
    area,
    bounds,
    connected,
    contains,
    grown,
    shifted,
    union,
    window,
)
from spot_diff_bench.diff.grouping.patch import Pair
from spot_diff_bench.diff.grouping.pieces import Piece
from spot_diff_bench.diff.pixels.mask import changed_mask
from spot_diff_bench.diff.result import Region
from spot_diff_bench.diff.tolerance import Tolerance

_REACH = 48
_LINK = 3
"""Pixels that touch once each is grown by this much belong to one change."""


def with_overlooked(pair: Pair, pieces: Sequence[Piece], tolerance: Tolerance) -> Mask:
    """The changed pixels, and the overlooked ones that are part of the same changes."""
    changed = pair.changed.copy()
    for piece in pieces:
        box = pair.around(piece.box, _REACH)
        ignore = [(x1 - box[0], y1 - box[1], x2 - box[0], y2 - box[1]) for x1, y1, x2, y2 in tolerance.ignore]
        for limits in (
            Tolerance(ignore=ignore),
            replace(tolerance, ignore_antialiasing=False, ignore=ignore),
        ):
            differing = changed_mask(pair.before[window(box)], pair.after[window(box)], limits)
            whole = differing & connected(grown(differing, _LINK), piece.placed_in(box))
            # Faint differences that run on and on are the noise that the limits are there for.
            if not tolerance.noise or contains(
                pair.around(piece.box, _REACH - _LINK), shifted(bounds(whole), *box[:2])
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
        own = own or [rest] * bool(rest.count)
        if not own:
            continue
        parts = {*own, rest} if rest.count else own
        details = dict(region.details)
        if details.pop("places", None) and len(own) > 1:
            details["places"] = sorted((list(p.box) for p in own), key=lambda box: (box[1], box[0]))
        box, count = union(p.box for p in parts), sum(p.count for p in parts)
        found.append(replace(region, box=box, changed_pixels=count, details=details))
    return found
