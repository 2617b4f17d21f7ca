"""What happened to a thing that was not copied to another place."""

import cv2
import numpy as np

from spot_diff_bench.diff.explaining.stretching import resized, slid
from spot_diff_bench.diff.geometry import (
    Pixels,
    area,
    connected,
    distance,
    filled,
    grown,
    likeness,
    rms,
    size_of,
    window,
)
from spot_diff_bench.diff.grouping.patch import Pair, Patch, commonest_colour, flat, sample
from spot_diff_bench.diff.grouping.pieces import Piece
from spot_diff_bench.diff.result import Explanation

_FEW_PIXELS = 100
_SMALLEST_FILL = 14
_LABEL = 16
_LARGEST = 4_000_000


def explain(pair: Pair, piece: Piece) -> Explanation:
    found = None
    if area(piece.box) > _LARGEST:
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
    if empty_before == empty_after or _runs_on(patch, patch.after if empty_before else patch.before):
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


def _runs_on(patch: Patch, image: Pixels) -> bool:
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
    """A new ring around something also leaves it as it was, but covers less of its box."""
    found = _refilled(patch, 0.85)
    # A white button on a white page was there before it took a colour.
    return found and ((None if any(patch.empty) else _recoloured(patch)) or found)


def _refilled(patch: Patch, least_share: float = 0.5) -> Explanation | None:
    """The ground of a box took another colour, behind things that stayed."""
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
        ink = distance(crop, flat(ground, patch.box)) > _LABEL
        if not (stayed & ink & ~connected(ink, ~inside)).any():
            return None
    # What only partly covers the ground changes the same way, by less.
    ends = np.sort(np.stack((np.zeros(len(old)), new.astype(int) - old)), axis=0)
    slack = 3 + patch.pair.noise + np.ptp(ends, axis=0).max() // 8
    steps = cv2.subtract(patch.after, patch.before, dtype=cv2.CV_16S)
    fits = cv2.inRange(steps, ends[0] - slack, ends[1] + slack) > 0
    if (patch.mask & ~fits).any() or (_runs_on(patch, patch.before) and _runs_on(patch, patch.after)):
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
    if _runs_on(patch, patch.before) and _runs_on(patch, patch.after):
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
