"""Which pixels count as changed.

A tolerance overlooks colours that are near each other (by YIQ or by Oklab), pixels that only smooth an edge,
and boxes. It overlooks a change whole, or not at all.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from spot_diff_bench.diff.clusters import coarse_clusters
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    connected,
    frame_of,
    grown,
    in_any_channel,
    intersection,
    padded,
    shifted,
    size_of,
    window,
)
from spot_diff_bench.diff.letters import edits_within_lines
from spot_diff_bench.diff.result import PixelBox
from spot_diff_bench.diff.smoothing import REACH, beyond_smoothing
from spot_diff_bench.diff.tolerance import Tolerance

_BAND_PIXELS = 1 << 18
_TILE, _TILE_HEIGHT = 640, 192
"""Smoothing is tested in tiles that stay in the cache."""
_THREADED_FROM_PIXELS = 8_000_000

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

# Linear RGB to the eye's cones, and their cube roots to Oklab (Ottosson, 2020).
_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ],
    np.float32,
)
_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ],
    np.float32,
)

_LINK = 3
"""Pixels that touch once each is grown by this much belong to one change."""
_FAINT_REACH = 48
"""Faint differences that run further than this from a change are noise, and no part of it."""


def changed_mask(before: Pixels, after: Pixels, tolerance: Tolerance) -> Mask:
    """Over the area that both images have. It works in bands, so that equal rows cost one quick pass."""
    before, after = shared_area(before, after)
    height, width = before.shape[:2]
    # All that differs, what of it is not too faint, what of that did not just slide, and what counts.
    differing, clear, reshaped, counted = (np.zeros((height, width), np.bool_) for _ in range(4))
    step = _TILE_HEIGHT if tolerance.ignore_antialiasing else max(16, _BAND_PIXELS // width)

    def fill(top: int) -> None:
        rows = slice(top, top + step)
        old, new, band = before[rows], after[rows], differing[rows]
        if not cv2.norm(old, new, cv2.NORM_INF):
            return
        np.not_equal(in_any_channel(cv2.compare(old, new, cv2.CMP_NE)), 0, out=band)
        if old.shape[2] == 4:
            # Encoders rewrite the colour under full transparency as they please.
            band &= (old[..., 3] | new[..., 3]) != 0
        for place in _ignored_places(tolerance, top):
            band[place] = False
        if not tolerance.overlooks_pixels:
            return
        places = np.flatnonzero(band)
        for measure, limit in ((_yiq_distance, tolerance.threshold), (_oklab_distance, tolerance.delta_e)):
            if limit and places.size:
                was, now = (image.reshape(band.size, -1).take(places, axis=0) for image in (old, new))
                places = places[measure(was, now) > limit]
        clear[rows].put(places, True)
        for left in range(0, width, _TILE) if tolerance.ignore_antialiasing else ():
            if area(box := shifted(bounds(clear[rows, left : left + _TILE]), left, top)):
                find_smoothing(box)

    def find_smoothing(box: PixelBox) -> None:
        around = intersection(padded(box, REACH), frame_of(before))
        own = np.zeros(size_of(around)[::-1], np.bool_)
        own[window(box, around)] = clear[window(box)]
        found = beyond_smoothing(before[window(around)], after[window(around)], own)
        counted[window(box)], reshaped[window(box)] = (mask[window(box, around)] for mask in found)

    if differing.size < _THREADED_FROM_PIXELS:
        for top in range(0, height, step):
            fill(top)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
            list(pool.map(fill, range(0, height, step)))
    if not tolerance.overlooks_pixels:
        return differing
    if tolerance.ignore_antialiasing:
        # An O for a 0 can look as if letters slid. But a nudge slides letters in many lines.
        for mask, most_lines in ((reshaped, math.inf), (clear, 2)):
            for box in edits_within_lines(before, after, mask, counted, most_lines):
                counted[window(box)] = mask[window(box)]
    else:
        counted = clear
    whole = np.zeros((height, width), np.bool_)
    # The pixels of one change are in cells that touch, so nothing beyond those need be looked at.
    for near in map(window, coarse_clusters(differing, counted, 3) if counted.any() else ()):
        whole[near] |= _whole_changes(differing[near], clear[near], counted[near])
    return whole


def _whole_changes(differing: Mask, clear: Mask, counted: Mask) -> Mask:
    """Once any pixel of a change counts, all of it does. A part of a digit could be within a limit."""
    whole = clear & connected(grown(clear, _LINK), counted)
    linked = grown(differing, _LINK)
    noise = connected(linked, differing & ~grown(whole, _FAINT_REACH))
    return whole | (differing & connected(linked, whole) & ~noise)


def ignored_mask(shape: tuple[int, int], tolerance: Tolerance) -> Mask:
    mask = np.zeros(shape, np.bool_)
    for place in _ignored_places(tolerance):
        mask[place] = True
    return mask


def shared_area(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
    shared = slice(min(len(before), len(after))), slice(min(before.shape[1], after.shape[1]))
    return before[shared], after[shared]


def _ignored_places(tolerance: Tolerance, top: int = 0) -> list[tuple[slice, slice]]:
    """In an array that starts at the row `top`."""
    boxes = ([max(0, edge) for edge in (x1, y1 - top, x2, y2 - top)] for x1, y1, x2, y2 in tolerance.ignore)
    return [
        (slice(math.floor(y1), math.ceil(y2)), slice(math.floor(x1), math.ceil(x2)))
        for x1, y1, x2, y2 in boxes
    ]


def _yiq_distance(old: Pixels, new: Pixels) -> Pixels:
    """From 0 to 1, for each row of two lists of colours."""
    squares = [((was - now) @ _YIQ.T) ** 2 @ _YIQ_WEIGHTS for was, now in _as_seen(old, new)]
    return np.asarray(np.sqrt(np.max(squares, axis=0) / _LARGEST_YIQ_DISTANCE))


def _oklab_distance(old: Pixels, new: Pixels) -> Pixels:
    """Delta E, where black and white are 100 apart."""
    steps = [(_oklab(was) - _oklab(now)) ** 2 @ np.ones(3, np.float32) for was, now in _as_seen(old, new)]
    return np.asarray(100 * np.sqrt(np.max(steps, axis=0)))


def _as_seen(old: Pixels, new: Pixels) -> Iterator[tuple[Pixels, Pixels]]:
    """RGB from 0 to 1. With alpha, on black and on white, since either may hide a difference."""
    was, now = (colours.astype(np.float32) / np.iinfo(colours.dtype).max for colours in (old, new))
    if old.shape[1] == 3:
        yield was, now
        return
    for backdrop in (0, 1):
        yield (was[:, :3] - backdrop) * was[:, 3:] + backdrop, (now[:, :3] - backdrop) * now[:, 3:] + backdrop


def _oklab(rgb: Pixels) -> Pixels:
    linear = np.where(rgb <= 0.04045, rgb / 12.92, cv2.pow((rgb + 0.055) / 1.055, 2.4))
    return np.asarray(cv2.pow(linear @ _CONES.T, 1 / 3) @ _OKLAB.T)
