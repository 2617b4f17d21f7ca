"""Changes around a box: to its corners, its border or its shadow."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Pixels, area, distance, filled, gaps, grown, size_of
from spot_diff_bench.diff.grouping.patch import Pair, Patch, commonest_colour, sample
from spot_diff_bench.diff.grouping.pieces import Piece, merged, split
from spot_diff_bench.diff.result import Region

_WIDEST_CORNER = 64
_WIDEST_BORDER = 8
_LARGEST = 4_000_000
_LARGEST_WITH_CORNERS = 1_000_000
_MOST_CORNERS = 40
_FAINT = 6


def find_corners(pair: Pair, pieces: Sequence[Piece]) -> tuple[list[Region], list[Piece]]:
    """The corners that changed, and the pieces that are left."""
    found = {piece: facts for piece in pieces if (facts := _corners_of(pair, piece))}
    if not found or (len(found) == 1 and max(size_of(next(iter(found)).box)) < 12):
        return [], list(pieces)
    # A corner's shadow changes with it, in faint specks of their own.
    families = {piece: [piece] for piece in found}
    left: list[Piece] = []
    for piece in (piece for piece in pieces if piece not in found):
        nearest = min(found, key=lambda corner: max(gaps(corner.box, piece.box)))
        is_speck = max(size_of(piece.box)) <= _WIDEST_CORNER and pair.patch(piece).contrast <= _FAINT
        (families[nearest] if is_speck and max(gaps(nearest.box, piece.box)) <= 32 else left).append(piece)
    wholes = ((merged(families[piece]), facts) for piece, facts in found.items())
    return [Region(p.box, "content_changed", p.count, facts, "rounded") for p, facts in wholes], left


def _corners_of(pair: Pair, piece: Piece) -> dict[str, Any] | None:
    """None unless all that is clear in a piece is corners, which changed in one way."""
    if min(size_of(piece.box)) < 2 or area(piece.box) > _LARGEST_WITH_CORNERS:
        return None
    patch = pair.patch(piece)
    clear = patch.change >= max(1, min(patch.contrast / 3, _FAINT + 1 + pair.noise))
    if not 0 < np.count_nonzero(clear) <= max(_WIDEST_CORNER**2 / 4, area(piece.box) / 20):
        return None
    parts, total = split(Piece.tight(clear, *patch.box[:2]), 1, _MOST_CORNERS)
    parts = [part for part in parts if part.count >= 0.1 * parts[0].count]
    if total > _MOST_CORNERS or (rounder := _corner(pair, parts[0])) is None:
        return None
    if any(_corner(pair, part) != rounder for part in parts[1:]):
        return None
    return {"rounder": rounder} | ({"places": sorted(list(p.box) for p in parts)} if parts[1:] else {})


def _corner(pair: Pair, part: Piece) -> bool | None:
    """Whether a sliver between two arcs made a corner rounder. None if it is no such sliver."""
    short, long = sorted(size_of(part.box))
    box = pair.around(part.box, 3)
    if not 2 <= short <= long <= min(_WIDEST_CORNER, 1.5 * short + 1) or size_of(box) != tuple(
        side + 6 for side in size_of(part.box)
    ):
        return None
    for down, across in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        # Turned, so that the corner is at the top left.
        mask = part.mask[::down, ::across]
        rows, columns = np.nonzero(mask)
        along = (rows + 0.5) / mask.shape[0] + (columns + 0.5) / mask.shape[1]
        # A thick border reaches past the diagonal.
        if along.max() > 1.3 + 1 / short or along.mean() > 1:
            continue
        old, new = crops = [crop[::down, ::across].astype(np.int16) for crop in pair.crops(box)]
        if not all(map(_turns_a_corner, crops)):
            continue
        # The rounder one has its edge further in, and what is outside the box where the other has its corner.
        first = along <= np.sort(along)[len(along) // 4]
        misses = [np.abs(crop[3:-3, 3:-3][mask][first] - crop[1, 1]).sum() for crop in (old, new)]
        return bool(misses[1] < misses[0])
    return None


def _turns_a_corner(crop: Pixels) -> bool:
    """Whether an edge leaves to the right and another downwards, and none to the left or upwards."""
    reach = max(6, min(crop.shape[:2]) // 2)
    right, below, left, above = (
        int(np.abs(np.diff(line, axis=0)).max())
        for line in (crop[:reach, -1], crop[-1, :reach], crop[:reach, 0], crop[0, :reach])
    )
    return min(right, below) >= max(3, 2.5 * max(left, above))


def is_border(patch: Patch) -> bool:
    """A thin, closed frame of one colour around something that stayed."""
    width, height = size_of(patch.piece.box)
    if min(width, height) < 2 * _WIDEST_BORDER or patch.piece.count > 2 * (width + height) * _WIDEST_BORDER:
        return False
    strong = patch.change >= patch.contrast / 4
    whole = filled(strong)
    if np.count_nonzero(whole) < 0.85 * width * height:
        return False
    size = 2 * _WIDEST_BORDER + 1
    core = cv2.erode(whole.view(np.uint8), np.ones((size, size), np.uint8), borderValue=(0,)) > 0
    steps = patch.after[strong].astype(np.float32) - patch.before[strong]
    one_way = np.linalg.norm(steps.sum(axis=0)) > 0.9 * np.linalg.norm(steps, axis=1).sum()
    one_colour = max(commonest_colour(crop[patch.strongest])[1] for crop in (patch.before, patch.after)) > 0.9
    # With nothing in it, it is only a hollow shape.
    holds = (patch.inks[0][core] > patch.background.tolerance).any()
    return bool(
        (one_way or (one_colour and has_its_own_colour(patch))) and holds and not (core & patch.mask).any()
    )


def has_its_own_colour(frame: Patch) -> bool:
    """Unlike the rim of a box that grew, which has the colour of the box or of what is around it."""
    beside = frame.before[sample(frame.rim)].astype(np.int16)
    return any(
        np.abs(beside - commonest_colour(crop[frame.strongest])[0]).max(axis=1).min() > frame.contrast / 4
        for crop in (frame.before, frame.after)
    )


def shadow_change(pair: Pair, piece: Piece) -> int:
    """1 if a shadow came or deepened, -1 if one went or faded, and 0 for any other change."""
    if (
        piece.count < 100
        or area(piece.box) > _LARGEST
        or not 3 <= (patch := pair.patch(piece)).contrast <= 160
    ):
        return 0
    kernel = np.ones((3, 3), np.uint8)
    inner = cv2.erode(patch.mask.view(np.uint8), kernel) > 0
    if np.count_nonzero(inner) < 0.3 * patch.piece.count:
        return 0
    # It fades out on one side, and ends at the box on the other.
    outline = patch.change[patch.mask & grown(patch.rim)]
    faded = np.mean(outline <= 2 + patch.pair.noise) if len(outline) else 0
    steps = cv2.morphologyEx(patch.change, cv2.MORPH_GRADIENT, kernel)[inner]
    if faded < 0.2 or np.mean(steps > 0) < 0.5 or np.mean(steps <= 2 + patch.contrast / 2.5) < 0.9:
        return 0
    if patch.piece.count > 0.85 * area(patch.piece.box) and min(size_of(patch.piece.box)) > 24:
        return 0
    lighter, darker = (
        np.count_nonzero(patch.mask & (distance(cv2.max(a, b), b) > 0))
        for a, b in ((patch.after, patch.before), (patch.before, patch.after))
    )
    return 0 if min(lighter, darker) > 0.05 * max(lighter, darker) else 1 if darker > lighter else -1
