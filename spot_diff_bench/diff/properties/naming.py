"""The property behind a region, where its pixels leave no doubt."""

from dataclasses import replace

import numpy as np

from spot_diff_bench.diff.geometry import Pixels, area, bounds, distance, size_of
from spot_diff_bench.diff.grouping.patch import Pair, Patch, commonest_colour, sample
from spot_diff_bench.diff.grouping.pieces import Piece
from spot_diff_bench.diff.properties.guessing import Surroundings, movement
from spot_diff_bench.diff.properties.lettering import Line, restyled, without_shared_end
from spot_diff_bench.diff.properties.outlines import has_its_own_colour, is_border
from spot_diff_bench.diff.result import Region

_LARGEST = 1_000_000
_LARGEST_LAYOUT = 300_000
_SMOOTH = 12


def with_property(pair: Pair, piece: Piece, region: Region) -> Region:
    if region.kind == "moved":
        return replace(region, property="position")
    if "fill" in region.details:
        return replace(region, property="color")
    if area(piece.box) > _LARGEST or not (patch := pair.patch(piece)).contrast:
        return region
    if is_border(patch):
        if region.kind != "resized":
            return replace(region, property="border")
        if has_its_own_colour(patch):
            return Region(region.box, "content_changed", region.changed_pixels, property="border")
    if region.kind == "recoloured":
        # A fade gives the same pixels as a paler colour.
        return replace(region, property="gradient" if _is_gradient(patch) else "color")
    if region.kind in ("resized", "content_changed") and patch.background.plain:
        return _as_text(patch, region) or _as_layout(patch, region) or region
    return region


def _is_gradient(patch: Patch) -> bool:
    """Whether a fill's colour drifts smoothly, in either image, and changed by more here than there."""
    smooth = patch.mask & (np.maximum(*patch.edges) < _SMOOTH)
    if np.count_nonzero(smooth) < max(0.5 * patch.piece.count, 0.3 * area(patch.piece.box), 64):
        return False
    points = sample(smooth)
    steps = patch.after[points].astype(np.int16) - patch.before[points]
    return bool(steps.std(axis=0).max() >= 2 and commonest_colour(steps + 255)[1] < 0.3)


def lines_of(patch: Patch) -> tuple[Line, Line] | None:
    old, new = Line.read(patch.before), Line.read(patch.after)
    return (old, new) if old and new else None


def _as_text(patch: Patch, region: Region) -> Region | None:
    if not (lines := lines_of(patch)):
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
