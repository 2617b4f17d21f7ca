"""Pieces whose pixels are the same ones in another place."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from spot_diff_bench.diff.explaining.shift_check import follows, matches, stray_pixels
from spot_diff_bench.diff.explaining.shift_search import likely_shifts, shifts_to_twins
from spot_diff_bench.diff.geometry import (
    Shift,
    area,
    bounds,
    contains,
    gaps,
    intersection,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.grouping.patch import Pair
from spot_diff_bench.diff.grouping.pieces import Piece, joined, merged

_RECENT_SHIFTS = 4
_NEAR = 40
_TALL = 80


def find_moves(pair: Pair, pieces: Sequence[Piece]) -> tuple[list[tuple[Piece, Shift]], list[Piece]]:
    """Each moved thing with its shift, and the pieces that are left."""
    movers: dict[Shift, list[Piece]] = {}

    def claim(piece: Piece, shifts: Iterable[Shift], best: Shift | None = None) -> bool:
        shift = next((shift for shift in shifts if follows(pair, piece, shift, shift == best)), None)
        if shift:
            movers.setdefault(shift, []).append(piece)
        return shift is not None

    left, tried = [], {}
    for piece in pieces:
        if not claim(piece, list(movers)[-_RECENT_SHIFTS:]):
            tried[piece] = likely_shifts(pair, piece)
            if not claim(piece, [*tried[piece], *shifts_to_twins(piece, pieces)], *tried[piece][:1]):
                left.append(piece)
    # A page that slid further than one of its lines is high shows only when its pieces are taken together.
    shared = likely_shifts(pair, merged(left)) if len(left) >= 3 else []
    shared += sorted(movers, key=lambda shift: -len(movers[shift]))[:_RECENT_SHIFTS]
    left = [piece for piece in left if not claim(piece, dict.fromkeys(shared))]

    moves, unmoved = [], []
    for piece in left:
        cut = _cut(pair, piece, dict.fromkeys([*tried[piece], *shared]))
        if cut:
            movers.setdefault(cut.shift, []).append(cut.pushed)
        unmoved.append(cut.cause if cut else piece)
    for shift, members in movers.items():
        for block in _blocks(pair, members, shift):
            parts = [piece for piece in members if contains(block.box, piece.box) and _holds(block, piece)]
            if _keeps_its_ink(pair, parts, shift):
                moves.append((block, shift))
            else:
                unmoved += parts
    return moves, unmoved


def made_room(pair: Pair, piece: Piece, shift: Shift) -> bool:
    """Whether all that was in a piece's place went down with this shift, or all now there came up."""
    if shift[0] or piece.box[3] - piece.box[1] > abs(shift[1]):
        return False
    side = int(shift[1] < 0)
    found, _ = matches(pair, piece.box, side, (0, abs(shift[1])), 2 + pair.noise)
    return bool(found[piece.mask].all())


class _Cut(NamedTuple):
    cause: Piece
    pushed: Piece
    shift: Shift


def _cut(pair: Pair, piece: Piece, shifts: Iterable[Shift]) -> _Cut | None:
    """Part a tall piece's top, where something was put in or taken out, from the rest, which it pushed."""
    x, y = piece.box[:2]
    height = len(piece.mask)
    for shift in shifts:
        if shift[0] or height < max(_TALL, 2 * abs(shift[1])):
            continue
        end = 0
        for patch in pair.patches(piece):
            if (strays := stray_pixels(patch, shift)).any():
                end = patch.box[1] + bounds(strays)[3] - y
            if end > height // 2:
                break
        if 0 < end <= height // 2:
            pushed = Piece.tight(piece.mask[end:], x, y + end)
            if _keeps_its_ink(pair, [pushed], shift):
                return _Cut(Piece.tight(piece.mask[:end], x, y), pushed, shift)
    return None


def _holds(block: Piece, piece: Piece) -> bool:
    return bool((block.mask[window(piece.box, block.box)] & piece.mask).any())


def _blocks(pair: Pair, members: Sequence[Piece], shift: Shift) -> list[Piece]:
    blocks = list(members)
    while len(fewer := joined(blocks, partial(_move_as_one, pair, shift))) < len(blocks):
        blocks = fewer
    return blocks


def _move_as_one(pair: Pair, shift: Shift, a: Piece, b: Piece) -> bool:
    """Whether one is the other's old place, or they are near and nothing between them stayed."""
    if any(area(intersection(shifted(one.box, *shift), two.box)) for one, two in ((a, b), (b, a))):
        return True
    gap = max(gaps(a.box, b.box))
    if gap > max(_NEAR, *size_of(a.box), *size_of(b.box)):
        return False
    between = intersection(a.box, b.box)
    xs, ys = sorted(between[::2]), sorted(between[1::2])
    box = intersection((xs[0], ys[0], xs[1], ys[1]), union((a.box, b.box)))
    if not area(box):
        return True
    came, outside = matches(pair, box, 1, (-shift[0], -shift[1]), 6 + pair.noise)
    return bool((came | outside | pair.changed[window(box)]).mean() >= 0.99)


def _keeps_its_ink(pair: Pair, parts: Sequence[Piece], shift: Shift) -> bool:
    """A bar that grew, or one more star in a row, fits a shift too. But a move adds no ink."""
    total, matched = np.zeros(2), np.zeros(2)
    for patch in chain.from_iterable(map(pair.patches, parts)):
        for side, way in enumerate((shift, (-shift[0], -shift[1]))):
            found, outside = matches(pair, patch.box, side, way, patch.contrast // 3)
            total[side] += cv2.sumElems(patch.inks[side] * (patch.mask & ~outside))[0]
            matched[side] += cv2.sumElems(patch.inks[side] * (patch.mask & found))[0]
    if (matched <= 0.6 * total).any():
        return False
    box = union(piece.box for piece in parts)
    stays_in_view = contains(pair.box, union((shifted(box, *shift), shifted(box, -shift[0], -shift[1]))))
    return bool(total.min() >= (0.6 if stays_in_view else 0.1) * total.max())
