"""Which pixels count as changed."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, Pixels, distance
from spot_diff_bench.diff.tolerance import Tolerance

_BAND_PIXELS = 1 << 18
_NEIGHBOURS = np.array([(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])

# RGB to YIQ, and the weights of Kotsarenko and Ramos (2010). pixelmatch and odiff use the same measure,
# so a threshold carries over.
_YIQ = np.array(
    [
        [0.29889531, 0.58662247, 0.11448223],
        [0.59597799, -0.27417610, -0.32180189],
        [0.21147017, -0.52261711, 0.31114694],
    ],
    np.float32,
)
_YIQ_WEIGHTS = np.array([0.5053, 0.299, 0.1957], np.float32)
_LARGEST_YIQ_DISTANCE = 35215 / 255**2


def changed_mask(before: Pixels, after: Pixels, tolerance: Tolerance) -> Mask:
    """Over the area that both images have. It works in bands, so that equal rows cost one quick pass."""
    before, after = shared_area(before, after)
    mask = np.zeros(before.shape[:2], np.bool_)
    for rows in _unequal_bands(before, after):
        old, new, band = before[rows], after[rows], mask[rows]
        np.not_equal(distance(old, new), 0, out=band)
        if old.shape[2] == 4:
            # Encoders rewrite the colour under full transparency as they please.
            band &= (old[..., 3] | new[..., 3]) != 0
        if tolerance.threshold:
            band[band] = _perceptual_distance(old[band], new[band]) > tolerance.threshold
        if tolerance.ignore_antialiasing:
            for image, other in ((before, after), (after, before)):
                points = np.argwhere(band & _on_a_slope(image, rows))
                smoothing = points[_is_antialiasing(image, other, points + np.array((rows.start, 0)))]
                band[smoothing[:, 0], smoothing[:, 1]] = False
    for box in tolerance.ignore:
        x1, y1, x2, y2 = (max(0, edge) for edge in box)
        mask[math.floor(y1) : math.ceil(y2), math.floor(x1) : math.ceil(x2)] = False
    return mask


def shared_area(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
    shared = slice(min(len(before), len(after))), slice(min(before.shape[1], after.shape[1]))
    return before[shared], after[shared]


def _unequal_bands(before: Pixels, after: Pixels) -> Iterator[slice]:
    step = max(1, _BAND_PIXELS // before.shape[1])
    for top in range(0, len(before), step):
        unequal = before[top : top + step] != after[top : top + step]
        rows = np.flatnonzero(unequal.reshape(len(unequal), -1).any(axis=1))
        if len(rows):
            yield slice(top + int(rows[0]), top + int(rows[-1]) + 1)


def _on_backdrop(colours: Pixels, backdrop: float) -> Pixels:
    """RGB from 0 to 1."""
    unit: Pixels = colours.astype(np.float32) / np.iinfo(colours.dtype).max
    return unit if unit.shape[-1] == 3 else (unit[..., :3] - backdrop) * unit[..., 3:] + backdrop


def _perceptual_distance(old: Pixels, new: Pixels) -> Pixels:
    """From 0 to 1. With alpha, on whichever of black and white shows the difference more."""
    backdrops = (0, 1) if old.shape[1] == 4 else (1,)
    steps = ((_on_backdrop(old, backdrop) - _on_backdrop(new, backdrop)) @ _YIQ.T for backdrop in backdrops)
    squares = np.max([step**2 @ _YIQ_WEIGHTS for step in steps], axis=0)
    return np.asarray(np.sqrt(squares / _LARGEST_YIQ_DISTANCE))


def _lightness(colours: Pixels) -> Pixels:
    unit = _on_backdrop(colours, 0.5)
    return np.asarray(unit[..., 0] * _YIQ[0, 0] + unit[..., 1] * _YIQ[0, 1] + unit[..., 2] * _YIQ[0, 2])


def _on_a_slope(image: Pixels, rows: slice) -> Mask:
    """The pixels of these rows that have both a darker and a brighter neighbour."""
    top = max(0, rows.start - 1)
    lightness, kernel = _lightness(image[top : rows.stop + 1]), np.ones((3, 3), np.uint8)
    between = (cv2.erode(lightness, kernel) < lightness) & (lightness < cv2.dilate(lightness, kernel))
    return np.asarray(between[rows.start - top : rows.stop - top])


def _is_antialiasing(image: Pixels, other: Pixels, points: Pixels) -> Mask:
    """Vyšniauskas's test (2009): a slope's darkest or brightest end is flat in both images."""
    around = _around(image, points)
    steps = _lightness(_at(image, around)) - _lightness(_at(image, points))[:, None]
    thin = np.flatnonzero((steps == 0).sum(axis=1) <= 2)
    found = np.zeros(len(points), np.bool_)
    for end in (steps[thin].argmin(axis=1), steps[thin].argmax(axis=1)):
        found[thin] |= _is_flat(image, around[thin, end]) & _is_flat(other, around[thin, end])
    return found


def _is_flat(image: Pixels, points: Pixels) -> Mask:
    alike = (_at(image, _around(image, points)) == _at(image, points)[:, None]).all(axis=2)
    return np.asarray(alike.sum(axis=1) >= 3)


def _around(image: Pixels, points: Pixels) -> Pixels:
    return np.asarray(np.clip(points[:, None] + _NEIGHBOURS, 0, np.array(image.shape[:2]) - 1))


def _at(image: Pixels, points: Pixels) -> Pixels:
    return image[points[..., 0], points[..., 1]]
