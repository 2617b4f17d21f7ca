"""What happened to a piece that was not copied to another place.

It came or went, took another colour, or was redrawn at another size or a fraction of a pixel away. Each test
answers None unless it is sure.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    connected,
    distance,
    filled,
    grown,
    likeness,
    rms,
    size_of,
    window,
)
from spot_diff_bench.diff.grouping import Pair, Patch, Piece, commonest_colour, flat, sample
from spot_diff_bench.diff.result import Explanation

_FEW_PIXELS = 100
_SMALLEST_FILL = 14
_LABEL_CONTRAST = 16
_LARGEST_WHOLE_PATCH = 4_000_000

_LARGEST_STRETCHED = 1_000_000
_THING_REACHES = (16, 400)
_INK_MARGIN = 3
_SMALLEST_BOX = 12


def explain(pair: Pair, piece: Piece) -> Explanation:
    found = None
    if area(piece.box) > _LARGEST_WHOLE_PATCH:
        # Only a new colour, as of a long page's background, can be told one band at a time.
        bands = (_recoloured(patch) for patch in pair.patches(piece))
        found = first if (first := next(bands)) and all(bands) else None
    elif (patch := pair.patch(piece)).contrast:
        tests = (
            _wholly_refilled,
            _came_or_went,
            _recoloured,
            slid,
            _covered_or_uncovered,
            resized,
            _refilled,
        )
        found = next(filter(None, (test(patch) for test in tests)), None)
    return found or ("content_changed", {})


def _came_or_went(patch: Patch) -> Explanation | None:
    return _in_one_image(patch, *patch.empty)


def _covered_or_uncovered(patch: Patch) -> Explanation | None:
    return _in_one_image(patch, _is_behind(patch, 0), _is_behind(patch, 1)) if patch.rim.any() else None


def _in_one_image(patch: Patch, empty_before: bool, empty_after: bool) -> Explanation | None:
    """One image has nothing there, and the other has something that ends where the change ends."""
    if empty_before == empty_after or _colour_continues(patch, patch.after if empty_before else patch.before):
        return None
    return "appeared" if empty_before else "disappeared", {}


def _is_behind(patch: Patch, side: int) -> bool:
    """Whether this image shows only what lay behind: other things, a chart's lines, a photograph."""
    outline = grown(patch.rim) & patch.mask
    here, there = patch.edges[side][outline], patch.edges[1 - side][outline]
    if (here < 0.5 * there).mean() < 0.5 or (there < 0.5 * here).mean() > 0.08:
        return False
    # What lay behind runs on past the change. What was replaced lies wholly within it.
    ink = patch.inks[side] > patch.background.tolerance
    enclosed = ink & patch.mask & ~connected(ink, ink & patch.rim)
    return bool(np.count_nonzero(enclosed) <= 0.1 * patch.piece.count)


def _colour_continues(patch: Patch, image: Pixels) -> bool:
    """Whether the colour of the changed pixels, in this image, continues into unchanged ones."""
    if not patch.rim.any():
        return False
    colour, _ = commonest_colour(image[patch.strongest])
    misses = np.abs(image[sample(patch.rim)].astype(np.int16) - colour).max(axis=1)
    return bool((misses <= min(patch.contrast / 4, 24)).mean() >= 0.04)


def _recoloured(patch: Patch) -> Explanation | None:
    """The same shape, with each new colour following from the old one."""
    points = sample(patch.mask)
    old, new = (crop[points].astype(np.float64) for crop in (patch.before, patch.after))
    step = new - old
    places = np.stack(points, axis=1) / max(patch.mask.shape)
    # Terms in x and y let the fit follow a gradient that changed.
    terms = np.hstack((old - patch.backdrop[points], np.ones((len(old), 1))))
    if len(old) > 200:
        terms = np.hstack((terms, places, places**2, places[:, :1] * places[:, 1:]))
    miss = step - terms @ np.linalg.lstsq(terms, step, rcond=None)[0]
    if rms(miss) > 0.2 * rms(step) + 0.3 or not _same_outline(patch):
        return None
    # A few pixels fit any model, so the coverage of each has to be the same too.
    if (
        len(old) < _FEW_PIXELS
        and patch.background.plain
        and likeness(*(i[patch.mask] for i in patch.inks)) < 0.99
    ):
        return None
    return _colours(patch, patch.strongest)


def _wholly_refilled(patch: Patch) -> Explanation | None:
    """A new fill over nearly all of the box. With a smaller share, a new ring would pass for one."""
    found = _refilled(patch, 0.85)
    # A white button on a white page was there before it took a colour.
    return found and ((None if any(patch.empty) else _recoloured(patch)) or found)


def _refilled(patch: Patch, least_share: float = 0.5) -> Explanation | None:
    """The fill of a box took another colour, behind things that stayed, such as its label."""
    width, height = size_of(patch.piece.box)
    if min(width, height) < _SMALLEST_FILL or patch.piece.count < least_share * width * height:
        return None
    points = sample(patch.mask)
    (old, share), (new, new_share) = (commonest_colour(crop[points]) for crop in (patch.before, patch.after))
    inside = ~grown(~filled(patch.mask), 2)
    stayed = inside & (patch.change < patch.contrast / 2)
    if min(share, new_share) < 0.5 or not stayed.any():
        return None
    # A label lies within its box. A thing that a new shape covers in part runs on past it.
    for crop, ground in ((patch.before, old), (patch.after, new)):
        ink = distance(crop, flat(ground, patch.box)) > _LABEL_CONTRAST
        if not (stayed & ink & ~connected(ink, ~inside)).any():
            return None
    # What only partly covers the ground changes the same way, by less.
    ends = np.sort(np.stack((np.zeros(len(old)), new.astype(int) - old)), axis=0)
    slack = 3 + patch.pair.noise + np.ptp(ends, axis=0).max() // 8
    steps = cv2.subtract(patch.after, patch.before, dtype=cv2.CV_16S)
    fits = cv2.inRange(steps, ends[0] - slack, ends[1] + slack) > 0
    if (patch.mask & ~fits).any() or (
        _colour_continues(patch, patch.before) and _colour_continues(patch, patch.after)
    ):
        return None
    around = patch.background.at(*patch.piece.box[:2]).astype(int)
    if np.abs(around - old).max() <= patch.background.tolerance:
        return "appeared", {"fill": _hex(new)}
    if np.abs(around - new).max() <= patch.background.tolerance:
        return "disappeared", {"fill": _hex(old)}
    return _colours(patch, points)


def _colours(patch: Patch, points: tuple[Pixels, Pixels]) -> Explanation:
    was, now = (image[window(patch.box)][points] for image in (patch.pair.before, patch.pair.after))
    colour, _ = commonest_colour(was)
    return "recoloured", {
        "from": _hex(colour),
        "to": _hex(commonest_colour(now[(was == colour).all(axis=1)])[0]),
    }


def _same_outline(patch: Patch) -> bool:
    """Whether each image has its edges where the other has."""
    if not patch.rim.any():
        return True
    if _colour_continues(patch, patch.before) and _colour_continues(patch, patch.after):
        return False
    return likeness(*(strength[patch.mask] for strength in patch.edges)) >= 0.8


def _hex(colour: Pixels) -> str:
    """As in CSS, but with four digits a channel where 8 bits cannot hold the value."""
    values = colour.tolist()
    if colour.itemsize == 2 and not any(value % 257 for value in values):
        return _hex((colour // 257).astype(np.uint8))
    if values[3:] == [np.iinfo(colour.dtype).max]:
        values.pop()
    return "#" + "".join(f"{value:0{2 * colour.itemsize}x}" for value in values)


def slid(patch: Patch) -> Explanation | None:
    """A move by a part of a pixel, as when a browser centres text."""
    if area(patch.box) > _LARGEST_STRETCHED or not patch.background.plain:
        return None
    old, new = (cv2.sumElems(ink * patch.mask)[0] for ink in patch.inks)
    if not 0 < max(old, new) <= 1.05 * min(old, new) or not (thing := patch.thing(_THING_REACHES[0])).whole:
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
    if area(patch.box) > _LARGEST_STRETCHED:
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

    The thing is first taken as all of one colour, which separates it from what it touches, and then whole.
    """
    strongest = patch.strongest
    side = int(patch.inks[1][strongest].sum() > patch.inks[0][strongest].sum())
    colour, _ = commonest_colour((patch.before, patch.after)[side][strongest])
    other, share = commonest_colour((patch.after, patch.before)[side][strongest])
    # A bar grows over its track, which is not the background around both.
    behind = other if share > 0.8 else patch.background.at(*patch.piece.box[:2])
    for paint in ((colour, behind), None):
        for reach in _THING_REACHES:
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
    return cv2.copyMakeBorder(
        ink, _INK_MARGIN, _INK_MARGIN, _INK_MARGIN, _INK_MARGIN, cv2.BORDER_CONSTANT
    ).astype(np.float32)
