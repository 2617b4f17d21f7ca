"""Pieces whose pixels are the same ones in another place.

`likely_shifts` guesses how far a piece moved, and `shift_explains` checks a guess pixel by pixel.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    Shift,
    area,
    bounds,
    connected,
    contains,
    differs,
    filled,
    gaps,
    grown,
    intersection,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.grouping import Pair, Patch, Piece, joined, merged
from spot_diff_bench.diff.result import PixelBox

_RECENT_SHIFTS = 4
_NEAR = 40
_TALL = 80

_TEMPLATE = (96, 48)
_SEARCH = (160, 240)
_PEAKS = 3

_LARGEST_OVER_CLUTTER = 160 * 160


def find_moves(pair: Pair, pieces: Sequence[Piece]) -> tuple[list[tuple[Piece, Shift]], list[Piece]]:
    """Each moved thing with its shift, and the pieces that are left."""
    movers: dict[Shift, list[Piece]] = {}

    def claim(piece: Piece, shifts: Iterable[Shift], best: Shift | None = None) -> bool:
        shift = next((shift for shift in shifts if shift_explains(pair, piece, shift, shift == best)), None)
        if shift:
            movers.setdefault(shift, []).append(piece)
        return shift is not None

    left, tried = [], {}
    for piece in pieces:
        if not claim(piece, list(movers)[-_RECENT_SHIFTS:]):
            tried[piece] = likely_shifts(pair, piece)
            if not claim(piece, [*tried[piece], *_shifts_to_twins(piece, pieces)], *tried[piece][:1]):
                left.append(piece)
    # A page that slid further than one of its lines is high shows only when its pieces are taken together.
    shared = likely_shifts(pair, merged(left)) if len(left) >= 3 else []
    shared += sorted(movers, key=lambda shift: -len(movers[shift]))[:_RECENT_SHIFTS]
    left = [piece for piece in left if not claim(piece, dict.fromkeys(shared))]

    moves, unmoved = [], []
    for piece in left:
        cut = _cut_below_cause(pair, piece, dict.fromkeys([*tried[piece], *shared]))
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


def _cut_below_cause(pair: Pair, piece: Piece, shifts: Iterable[Shift]) -> _Cut | None:
    """Split a tall piece into its top, where something was put in or taken out, and the pushed rest."""
    x, y = piece.box[:2]
    height = len(piece.mask)
    for shift in shifts:
        if shift[0] or height < max(_TALL, 2 * abs(shift[1])):
            continue
        end = 0
        for patch in pair.patches(piece):
            if (strays := _stray_pixels(patch, shift)).any():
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
    """Whether as much stands out from the background after the shift as before.

    A bar that grew, or one more star in a row, also matches a shifted copy of itself, but is no move.
    """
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


def likely_shifts(pair: Pair, piece: Piece) -> list[Shift]:
    """The best places, in the image before, for a busy part of the piece after."""
    rows = np.count_nonzero(piece.mask, axis=1) if piece.mask.shape[0] > _TEMPLATE[1] else np.zeros(1)
    top = _busiest(np.minimum(rows, piece.mask.shape[1] - rows), _TEMPLATE[1])
    band = piece.mask[top : top + _TEMPLATE[1]]
    x, y = piece.box[0] + _busiest((band[1:] != band[:-1]).sum(axis=0), _TEMPLATE[0]), piece.box[1] + top
    whole = pair.around(piece.box, 1)
    part = intersection((x - 1, y - 1, x + _TEMPLATE[0] + 1, y + _TEMPLATE[1] + 1), whole)
    reach = (part[0] - _SEARCH[0], part[1] - _SEARCH[1], part[2] + _SEARCH[0], part[3] + _SEARCH[1])
    field = intersection(reach, whole)
    # Only detail near changed pixels votes, or neighbours that stayed would drown it.
    near = grown(pair.changed[window(field)])
    gone, come = (_detail(crop) * near for crop in pair.crops(field))
    come = come[window(part, field)]
    across, down = (min(side, reach) for side, reach in zip(size_of(part), _SEARCH, strict=True))
    room = cv2.copyMakeBorder(gone, down, down, across, across, cv2.BORDER_CONSTANT)
    scores = cv2.matchTemplate(room, come, cv2.TM_CCORR)
    origin = (part[0] - field[0] + across, part[1] - field[1] + down)
    scores[origin[::-1]] = 0
    shifts = []
    for _ in range(_PEAKS):
        column, row = cv2.minMaxLoc(scores)[3]
        scores[row, column] = 0
        shifts.append((origin[0] - column, origin[1] - row))
    return [shift for shift in shifts if any(shift)]


def _shifts_to_twins(piece: Piece, pieces: Sequence[Piece]) -> Iterator[Shift]:
    """A thing that moved far leaves two pieces of one size."""
    twins = [
        (other.box[0] - piece.box[0], other.box[1] - piece.box[1])
        for other in pieces
        if other is not piece and size_of(other.box) == size_of(piece.box)
    ]
    for dx, dy in sorted(twins, key=lambda shift: abs(shift[0]) + abs(shift[1]))[:_PEAKS]:
        yield from ((dx, dy), (-dx, -dy))


def _detail(pixels: Pixels) -> Pixels:
    # Unequal weights, so that two hues of one lightness still differ.
    grey = cv2.transform(pixels, np.array([[0.3, 0.55, 0.15, 0.2][: pixels.shape[2]]]) / 1.2)
    return cv2.Laplacian(grey, cv2.CV_32F)


def _busiest(activity: Pixels, length: int) -> int:
    return int(np.convolve(activity, np.ones(length), "valid").argmax()) if len(activity) > length else 0


def shift_explains(pair: Pair, piece: Piece, shift: Shift, likeliest: bool) -> bool:
    """Whether a shift accounts for all of a piece, so that a move hides no other change."""
    return all(
        patch.contrast and not _stray_pixels(patch, shift, likeliest).any() for patch in pair.patches(piece)
    )


def _stray_pixels(patch: Patch, shift: Shift, likeliest: bool = False) -> Mask:
    """The changed pixels that neither arrived by this shift nor were left by it."""
    pair, (dx, dy) = patch.pair, shift
    background = patch.background
    slope = float(np.abs(background.plane[1] * dx + background.plane[2] * dy).max())
    # A whole number, or numpy would compare in floating point, ten times as slowly.
    tolerance = int(min(min(background.tolerance + slope, 16) + 4 + pair.noise, patch.contrast / 3))
    old_ink, new_ink = (ink > max(tolerance, pair.noise) for ink in patch.inks)
    came, from_outside = matches(pair, patch.box, 1, (-dx, -dy), tolerance)
    went, to_outside = matches(pair, patch.box, 0, shift, tolerance)
    changed = patch.mask & (patch.change > tolerance)
    strays: Mask = changed & ((new_ink & ~(came | from_outside)) | (old_ink & ~(went | to_outside)))
    if not likeliest or area(patch.box) > _LARGEST_OVER_CLUTTER or not strays.any():
        return strays
    # A small thing that moves may cover or uncover other things, which continue outside the piece. Allowing
    # for those pixels could let a wrong shift pass, so it is done only for the likeliest shift.
    arrived, departed = came & new_ink, went & old_ink
    others = (new_ink & ~came) | (old_ink & ~went)
    behind = connected(others, patch.frame) if background.plain else others
    unexcused = strays & ~(behind & (arrived | departed))
    # Its soft edges blend with another background in each place, but all inside its outline must match.
    if (unexcused & ~grown(behind)).any() or patch.change[unexcused].sum() > 0.15 * patch.change.sum():
        return strays
    if not background.plain:
        # A texture matches itself here and there by chance, so only a gross mismatch counts.
        came, _ = matches(pair, patch.box, 1, (-dx, -dy), patch.contrast // 3)
        went, _ = matches(pair, patch.box, 0, shift, patch.contrast // 3)
    return changed & ((filled(arrived) & ~came) | (filled(departed) & ~went))


def matches(pair: Pair, box: PixelBox, side: int, shift: Shift, tolerance: int) -> tuple[Mask, Mask]:
    """Where one image equals the other a shift away, and where that place is outside the image."""
    found, outside = np.zeros(size_of(box)[::-1], np.bool_), np.ones(size_of(box)[::-1], np.bool_)
    there = intersection(shifted(box, *shift), pair.box)
    if area(there):
        here = shifted(there, -shift[0], -shift[1])
        found[window(here, box)] = ~differs(pair.crop(side, here), pair.crop(1 - side, there), tolerance)
        outside[window(here, box)] = False
    return found, outside
