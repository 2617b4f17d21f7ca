"""From changed pixels to explained regions."""

import numpy as np

from spot_diff_bench.diff.explain import explain
from spot_diff_bench.diff.geometry import area, distance, window
from spot_diff_bench.diff.grouping import group
from spot_diff_bench.diff.moves import find_moves
from spot_diff_bench.diff.patch import Pair
from spot_diff_bench.diff.pieces import Piece, merged, split
from spot_diff_bench.diff.result import Region
from spot_diff_bench.diff.whole import WholeChange, whole_change

GAP = 6
MAX_PIECES = 200

_BAND_PIXELS = 1 << 18
_CLEAR_CHANGE = 48
_MOST_UNDER_WHOLE = 20


def find_regions(pair: Pair, changed_pixels: int, gap: int | None) -> list[Region]:
    whole = whole_change(pair, changed_pixels)
    if whole is None:
        return _local_regions(pair, gap)
    local = _regions_under(whole, pair, gap)
    rest = changed_pixels - sum(region.changed_pixels for region in local)
    return [Region(pair.box, whole.kind, rest, whole.details), *local]


def _local_regions(pair: Pair, gap: int | None) -> list[Region]:
    pieces, total = split(Piece(pair.box, pair.changed), GAP if gap is None else gap, MAX_PIECES)
    moves, others = find_moves(pair, group(pair, pieces) if gap is None else pieces)
    regions = [Region(piece.box, "moved", piece.count, {"dx": dx, "dy": dy}) for piece, (dx, dy) in moves]
    for piece in others:
        kind, details = explain(pair.patch(piece))
        regions.append(Region(piece.box, kind, piece.count, details))
    regions.sort(key=lambda region: (region.box[1], region.box[0]))
    if total > len(pieces):
        rest = Piece.tight(pair.changed & ~merged(pieces).placed_in(pair.box))
        regions.append(Region(rest.box, "content_changed", rest.count, {"parts": total - len(pieces)}))
    return regions


def _regions_under(whole: WholeChange, pair: Pair, gap: int | None) -> list[Region]:
    """The clear changes that the change to the whole image does not account for."""
    width, height = pair.box[2:]
    before, after = (np.empty(pair.before.shape, np.uint8) for _ in range(2))
    changed = np.zeros_like(pair.changed)
    floor = max(_CLEAR_CHANGE, 5 * whole.error)
    step = max(64, _BAND_PIXELS // width)
    for top in range(0, height, step):
        band = (0, top, width, min(top + step, height))
        # The margin is for a blur to draw on.
        wider = pair.around(band, 18)
        old, new = (crop[window(band, wider)] for crop in whole.cancel(*pair.crops(wider)))
        before[window(band)], after[window(band)] = old, new
        changed[window(band)] = (distance(old, new) > floor) & pair.changed[window(band)]
    pieces, total = split(Piece(pair.box, changed), GAP if gap is None else gap, MAX_PIECES)
    pieces = [piece for piece in pieces if piece.count >= 4]
    if not pieces or len(pieces) > _MOST_UNDER_WHOLE:
        return []
    changed = merged(pieces).placed_in(pair.box)
    return _local_regions(Pair(before, after, changed, round(min(floor, 3 * whole.error + 2))), gap)
