"""The CSS property behind a region, where its pixels leave no doubt.

`with_property` names one region's. A new typeface, corners and shadows are found among the pieces, before
those are explained one by one. `lettering` reads a line of text, and `guessing` always has an answer.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Pixels, area, bounds, distance, filled, gaps, grown, size_of
from spot_diff_bench.diff.grouping import Pair, Patch, Piece, commonest_colour, merged, sample, split
from spot_diff_bench.diff.properties.guessing import Surroundings, movement
from spot_diff_bench.diff.properties.lettering import Line, likeness_of_words, restyled, without_shared_end
from spot_diff_bench.diff.result import Region

_LARGEST_NAMED = 1_000_000
_LARGEST_LAYOUT = 300_000
_SMOOTH_EDGE = 12

_LEAST_LINES = 4
_LARGEST_LINE = 100_000
_MOST_LINES_READ = 24
_SAME_LETTERS = 0.85

_WIDEST_CORNER = 64
_WIDEST_BORDER = 8
_LARGEST_SHADOW = 4_000_000
_LARGEST_WITH_CORNERS = 1_000_000
_MOST_CORNERS = 40
_FAINT_CONTRAST = 6


def with_property(pair: Pair, piece: Piece, region: Region) -> Region:
    if region.kind == "moved":
        return replace(region, property="position")
    if "fill" in region.details:
        return replace(region, property="color")
    if area(piece.box) > _LARGEST_NAMED or not (patch := pair.patch(piece)).contrast:
        return region
    if _is_border(patch):
        if region.kind != "resized":
            return replace(region, property="border")
        if _has_its_own_colour(patch):
            return Region(region.box, "content_changed", region.changed_pixels, property="border")
    if region.kind == "recoloured":
        # A fade gives the same pixels as a paler colour.
        return replace(region, property="gradient" if _is_gradient(patch) else "color")
    if region.kind in ("resized", "content_changed") and patch.background.plain:
        return _as_text(patch, region) or _as_layout(patch, region) or region
    return region


def _is_gradient(patch: Patch) -> bool:
    """Whether a fill's colour drifts smoothly, in either image, and changed by more here than there."""
    smooth = patch.mask & (np.maximum(*patch.edges) < _SMOOTH_EDGE)
    if np.count_nonzero(smooth) < max(0.5 * patch.piece.count, 0.3 * area(patch.piece.box), 64):
        return False
    points = sample(smooth)
    steps = patch.after[points].astype(np.int16) - patch.before[points]
    return bool(steps.std(axis=0).max() >= 2 and commonest_colour(steps + 255)[1] < 0.3)


def _lines_of(patch: Patch) -> tuple[Line, Line] | None:
    old, new = Line.read(patch.before), Line.read(patch.after)
    return (old, new) if old and new else None


def _as_text(patch: Patch, region: Region) -> Region | None:
    if not (lines := _lines_of(patch)):
        return None
    found = restyled(*lines)
    # One word that grows or shrinks pushes the rest of its line to the right, or else to the left.
    for way in (1, -1):
        if found in (None, "text") and (
            rest := without_shared_end(patch.before[:, ::way], patch.after[:, ::way])
        ):
            was, now = map(Line.read, rest)
            if was and now and (in_rest := restyled(was, now)):
                lines, found = (was, now), in_rest
    if not found:
        return None
    old, new = lines
    if found in ("font_size", "letter_spacing"):
        return replace(
            region, kind="resized", details={"from": list(old.size), "to": list(new.size)}, property=found
        )
    details = {"bolder": bool(new.rows.sum() > old.rows.sum())} if found == "font_weight" else {}
    return replace(region, kind="content_changed", details=details, property=found)


def _as_layout(patch: Patch, region: Region) -> Region | None:
    """The same lines further apart, or the same items spread differently along their rows."""
    if area(patch.box) > _LARGEST_LAYOUT:
        return None
    old, new = (distance(crop, patch.backdrop) for crop in (patch.before, patch.after))
    slid_down, slid_across = (_same_totals(old, new, axis) for axis in (0, 1))
    # A box that got wider keeps its rows' ink nearly as well as items that moved apart.
    if slid_down == slid_across or (slid_across and region.kind == "resized"):
        return None
    sizes = [list(size_of(bounds(ink > ink.max() / 4))) for ink in (old, new)]
    found = movement(_surroundings(patch.pair, patch.piece)) if sizes[0] != sizes[1] else None
    if found in (("line_height",) if slid_down else ("spacing", "justify")):
        return replace(region, kind="resized", details={"from": sizes[0], "to": sizes[1]}, property=found)
    return None


def _same_totals(old: Pixels, new: Pixels, axis: int) -> bool:
    was, now = (ink.sum(axis=axis, dtype=np.int64) for ink in (old, new))
    return bool(np.abs(was - now).sum() < 0.02 * was.sum())


def _surroundings(pair: Pair, piece: Piece) -> Surroundings:
    return Surroundings.of(
        *(crop[..., :3] for crop in pair.crops(pair.around(piece.box, Surroundings.MARGIN)))
    )


def in_another_font(pair: Pair, pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces that are text in another typeface. One line alone cannot show that, but several can."""
    if len(pieces) < _LEAST_LINES:
        return []
    read = {p: both for p in pieces if area(p.box) <= _LARGEST_LINE and (both := _lines_of(pair.patch(p)))}
    lines = [(old, new) for old, new in read.values() if min(old.glyphs, new.glyphs) >= 4][:_MOST_LINES_READ]
    if len(lines) < _LEAST_LINES:
        return []
    # Other words make some lines longer and some shorter. Another font makes them all one or the other.
    widths = np.array([new.size[0] / old.size[0] for old, new in lines])
    usual = float(median(widths))
    if not 0.02 < abs(usual - 1) < 0.5 or np.mean(np.abs(widths / usual - 1) < 0.06) < 0.7:
        return []
    style, votes = Counter(restyled(*line) for line in lines).most_common(1)[0]
    alike = median([likeness_of_words(*line) for line in lines])
    # A narrower typeface passes for smaller text, but its letters fit less well.
    one_style = votes >= 0.8 * len(lines) and (
        style in ("font_weight", "letter_spacing") or (style == "font_size" and alike >= _SAME_LETTERS)
    )
    if one_style or alike < 0.5:
        return []
    return [piece for piece, (old, new) in read.items() if abs(new.size[0] / old.size[0] / usual - 1) < 0.15]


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
        is_speck = max(size_of(piece.box)) <= _WIDEST_CORNER and pair.patch(piece).contrast <= _FAINT_CONTRAST
        (families[nearest] if is_speck and max(gaps(nearest.box, piece.box)) <= 32 else left).append(piece)
    wholes = ((merged(families[piece]), facts) for piece, facts in found.items())
    return [Region(p.box, "content_changed", p.count, facts, "rounded") for p, facts in wholes], left


def _corners_of(pair: Pair, piece: Piece) -> dict[str, Any] | None:
    """None unless all that is clear in a piece is corners, which changed in one way."""
    if min(size_of(piece.box)) < 2 or area(piece.box) > _LARGEST_WITH_CORNERS:
        return None
    patch = pair.patch(piece)
    clear = patch.change >= max(1, min(patch.contrast / 3, _FAINT_CONTRAST + 1 + pair.noise))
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


def _is_border(patch: Patch) -> bool:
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
        (one_way or (one_colour and _has_its_own_colour(patch))) and holds and not (core & patch.mask).any()
    )


def _has_its_own_colour(frame: Patch) -> bool:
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
        or area(piece.box) > _LARGEST_SHADOW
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
