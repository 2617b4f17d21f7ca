"""Guesses at how far a piece moved."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Pixels,
    Shift,
    grown,
    intersection,
    size_of,
    window,
)
from spot_diff_bench.diff.grouping.patch import Pair
from spot_diff_bench.diff.grouping.pieces import Piece

_TEMPLATE = (96, 48)
_SEARCH = (160, 240)
_PEAKS = 3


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


def shifts_to_twins(piece: Piece, pieces: Sequence[Piece]) -> Iterator[Shift]:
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
