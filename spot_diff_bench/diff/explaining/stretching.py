"""Things that are redrawn, not copied: at another size, or a fraction of a pixel away."""

from collections.abc import Iterator

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, Pixels, area, bounds, filled, rms, size_of
from spot_diff_bench.diff.grouping.patch import Patch, commonest_colour
from spot_diff_bench.diff.result import Explanation

_LARGEST = 1_000_000
_REACHES = (16, 400)
_MARGIN = 3
_SMALLEST_BOX = 12


def slid(patch: Patch) -> Explanation | None:
    """A move by a part of a pixel, as when a browser centres text."""
    if area(patch.box) > _LARGEST or not patch.background.plain:
        return None
    old, new = (cv2.sumElems(ink * patch.mask)[0] for ink in patch.inks)
    if not 0 < max(old, new) <= 1.05 * min(old, new) or not (thing := patch.thing(_REACHES[0])).whole:
        return None
    inks = [_with_margin(ink) for ink in thing.inks]
    shift = _slide(*inks)
    if shift is None or np.abs(shift).max() < 0.2:
        return None
    if rms(_softened(inks[1] - _warped(inks[0], np.ones(2), shift))) > 0.5 * rms(
        _softened(inks[1] - inks[0])
    ):
        return None
    # The measure of ink ignores hue, so each channel is checked as well.
    shape = np.maximum(*thing.inks) > 0
    backdrop = patch.background.over(thing.box)
    was, now = (
        _with_margin((crop.astype(np.float32) - backdrop) * shape[..., None])
        for crop in patch.pair.crops(thing.box)
    )
    if not _agree(was, now, shift):
        return None
    dx, dy = (round(step) if abs(step - round(step)) < 0.1 else round(step, 1) for step in shift.tolist())
    return "moved", {"dx": dx, "dy": dy}


def resized(patch: Patch) -> Explanation | None:
    """Stretched to its new size, the old thing looks like the new."""
    if area(patch.box) > _LARGEST:
        return None
    for inks, own in _outlines(patch):
        if not all(ink.any() for ink in inks):
            continue
        solids = [ink >= min(ink.max(), patch.contrast) / 4 for ink in inks]
        old, new = sizes = [size_of(bounds(solid)) for solid in solids]
        if old != new and (_stretches(inks, sizes) or _box_grew(inks, solids, sizes, own)):
            return "resized", {"from": list(old), "to": list(new)}
    return None


def _outlines(patch: Patch) -> Iterator[tuple[list[Pixels], Mask]]:
    """The thing's ink before and after, and the piece's place on it.

    First by its colour, which parts it from what it touches; then as a whole.
    """
    strongest = patch.strongest
    side = int(patch.inks[1][strongest].sum() > patch.inks[0][strongest].sum())
    colour, _ = commonest_colour((patch.before, patch.after)[side][strongest])
    other, share = commonest_colour((patch.after, patch.before)[side][strongest])
    # A bar grows over its track, which is not the background around both.
    behind = other if share > 0.8 else patch.background.at(*patch.piece.box[:2])
    for paint in ((colour, behind), None):
        for reach in _REACHES:
            if (thing := patch.thing(reach, paint)).whole:
                own = _with_margin(patch.piece.placed_in(thing.box).view(np.uint8)) > 0
                yield [_with_margin(ink) for ink in thing.inks], own
                break


def _box_grew(inks: list[Pixels], solids: list[Mask], sizes: list[tuple[int, int]], own: Mask) -> bool:
    """Whether a button or a card changed size around a label that did not."""
    if min(*sizes[0], *sizes[1]) < _SMALLEST_BOX:
        return False
    shapes = [filled(solid).astype(np.float32) for solid in solids]
    if not _stretches(shapes, sizes):
        return False
    insides = [cv2.erode(shape, np.ones((5, 5), np.uint8)) > 0 for shape in shapes]
    if not all(inside.any() for inside in insides):
        return False
    labels = [
        np.abs(ink - np.sort(ink[inside])[inside.sum() // 2]) * inside
        for ink, inside in zip(inks, insides, strict=True)
    ]
    marks = np.maximum(*labels)
    return not (marks[own] > max(8, marks.max() / 4)).any() or _slide(*labels) is not None


def _stretches(inks: list[Pixels], sizes: list[tuple[int, int]]) -> bool:
    old, new = inks
    (old_centre, old_spread), (new_centre, new_spread) = _moments(old), _moments(new)
    scale = new_spread / old_spread
    # A new shape of the same size has another spread too.
    growth = np.abs(np.subtract(sizes[1], sizes[0])).max()
    if np.abs(scale * sizes[0] - sizes[1]).max() > 0.75 + 0.3 * growth:
        return False
    miss = rms(_softened(new - _warped(old, scale, new_centre - scale * old_centre)))
    # With both axes free, much can be stretched to look a little like something else.
    if np.abs(scale - 1).min() > 0.1 and miss > 0.5 * rms(_softened(new)):
        return False
    # Stretching has to do better than leaving it alone, and better than only moving it.
    moved = _warped(old, np.ones(2), new_centre - old_centre)
    return miss < 0.4 * rms(_softened(new - old)) and miss < 0.6 * rms(_softened(new - moved))


def _slide(old: Pixels, new: Pixels) -> Pixels | None:
    """The shift between two inks, if they agree everywhere after it. One altered digit must fail this."""
    if not old.any() or not new.any():
        return None
    shift: Pixels = _moments(new)[0] - _moments(old)[0]
    return shift if _agree(old, new, shift) else None


def _agree(old: Pixels, new: Pixels, shift: Pixels) -> bool:
    """Whether they differ, after the shift, by no more than redrawing an edge accounts for."""
    expected, found = _softened(_warped(old, np.ones(2), shift)), _softened(new)
    contrast = cv2.morphologyEx(found, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return bool((np.abs(found - expected) <= 0.32 * contrast + 6).all())


def _warped(ink: Pixels, scale: Pixels, shift: Pixels) -> Pixels:
    return cv2.warpAffine(ink, np.column_stack((np.diag(scale), shift)), ink.shape[1::-1])


def _softened(ink: Pixels) -> Pixels:
    return cv2.GaussianBlur(ink, (5, 5), 0.9)


def _moments(ink: Pixels) -> tuple[Pixels, Pixels]:
    """The centre of mass and the spread about it, each as x and y."""
    found = cv2.moments(ink)
    centre, variance = np.array([[found["m10"], found["m01"]], [found["mu20"], found["mu02"]]]) / found["m00"]
    return centre, np.sqrt(np.abs(variance) + 1 / 12)


def _with_margin(ink: Pixels) -> Pixels:
    return cv2.copyMakeBorder(ink, _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_CONSTANT).astype(np.float32)
