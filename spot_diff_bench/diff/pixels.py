"""Which pixels count as changed.

A tolerance overlooks colours that are near each other (by YIQ or by Oklab), pixels that only smooth an edge,
and boxes.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from spot_diff_bench.diff.decoding import to_8_bits
from spot_diff_bench.diff.geometry import Mask, Pixels, bounds, in_any_channel, intersection, shifted, window
from spot_diff_bench.diff.tolerance import Tolerance

_BAND_PIXELS = 1 << 18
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

_ANTIALIASING_COLUMNS, _ANTIALIASING_ROWS = 12, 2
"""How far away, across and up or down, a pixel can affect whether another is antialiasing."""

_AROUND = np.ones((3, 3), np.uint8)
_FRINGE = 12
"""Of 255: how differently red and blue have to change for an LCD's fringe."""


def changed_mask(before: Pixels, after: Pixels, tolerance: Tolerance) -> Mask:
    """Over the area that both images have. It works in bands, so that equal rows cost one quick pass."""
    before, after = shared_area(before, after)
    height, width = before.shape[:2]
    mask = np.zeros((height, width), np.bool_)
    step = max(16, _BAND_PIXELS // width)

    def fill(top: int) -> None:
        old, new, band = before[top : top + step], after[top : top + step], mask[top : top + step]
        if not cv2.norm(old, new, cv2.NORM_INF):
            return
        np.not_equal(in_any_channel(cv2.compare(old, new, cv2.CMP_NE)), 0, out=band)
        if old.shape[2] == 4:
            # Encoders rewrite the colour under full transparency as they please.
            band &= (old[..., 3] | new[..., 3]) != 0
        for measure, limit in ((_yiq_distance, tolerance.threshold), (_oklab_distance, tolerance.delta_e)):
            if limit:
                band[band] = measure(old[band], new[band]) > limit
        for test in (_is_antialiasing, _is_lcd_fringe) if tolerance.ignore_antialiasing else ():
            if band.any():
                x1, y1, x2, y2 = box = shifted(bounds(band), 0, top)
                wider = (
                    x1 - _ANTIALIASING_COLUMNS,
                    y1 - _ANTIALIASING_ROWS,
                    x2 + _ANTIALIASING_COLUMNS,
                    y2 + _ANTIALIASING_ROWS,
                )
                around = intersection(wider, (0, 0, width, height))
                mask[window(box)] &= ~test(before[window(around)], after[window(around)])[window(box, around)]

    if mask.size < _THREADED_FROM_PIXELS:
        for top in range(0, height, step):
            fill(top)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
            list(pool.map(fill, range(0, height, step)))
    for place in _ignored_places(tolerance):
        mask[place] = False
    return mask


def ignored_mask(shape: tuple[int, int], tolerance: Tolerance) -> Mask:
    mask = np.zeros(shape, np.bool_)
    for place in _ignored_places(tolerance):
        mask[place] = True
    return mask


def shared_area(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
    shared = slice(min(len(before), len(after))), slice(min(before.shape[1], after.shape[1]))
    return before[shared], after[shared]


def _ignored_places(tolerance: Tolerance) -> list[tuple[slice, slice]]:
    boxes = ([max(0, edge) for edge in box] for box in tolerance.ignore)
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
    steps = [np.linalg.norm(_oklab(was) - _oklab(now), axis=1) for was, now in _as_seen(old, new)]
    return np.asarray(100 * np.max(steps, axis=0))


def _as_seen(old: Pixels, new: Pixels) -> Iterator[tuple[Pixels, Pixels]]:
    """RGB from 0 to 1. With alpha, on black and on white, since either may hide a difference."""
    was, now = (colours.astype(np.float32) / np.iinfo(colours.dtype).max for colours in (old, new))
    if old.shape[1] == 3:
        yield was, now
        return
    for backdrop in (0, 1):
        yield (was[:, :3] - backdrop) * was[:, 3:] + backdrop, (now[:, :3] - backdrop) * now[:, 3:] + backdrop


def _oklab(rgb: Pixels) -> Pixels:
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return np.asarray(np.cbrt(linear @ _CONES.T) @ _OKLAB.T)


def _is_antialiasing(before: Pixels, after: Pixels) -> Mask:
    """Vyšniauskas's test (2009): the pixel is on a slope whose darkest or brightest end is flat in both."""
    flats = _is_flat(before), _is_flat(after)
    rough = (flats[0] & flats[1]) - np.uint8(1)
    found = np.zeros(before.shape[:2], np.bool_)
    for image, flat in zip((before, after), flats, strict=True):
        grey = _lightness(image)
        barred = rough if grey.itemsize == 1 else rough * np.uint16(257)
        darkest, brightest = cv2.erode(grey, _AROUND), cv2.dilate(grey, _AROUND)
        # The darkest or brightest neighbour is flat if leaving out the rough pixels keeps its value.
        flat_end = (cv2.erode(grey | barred, _AROUND) == darkest) | (
            cv2.dilate(grey & ~barred, _AROUND) == brightest
        )
        found |= flat_end & (darkest < grey) & (grey < brightest) & (flat == 0)
    return found


def _is_lcd_fringe(before: Pixels, after: Pixels) -> Mask:
    """Text drawn for an LCD has red and blue a third of a pixel to either side, and no more ink."""
    old, new = (cv2.split(to_8_bits(image)) for image in (before, after))
    was, now = (cv2.subtract(planes[0], planes[2], dtype=cv2.CV_16S) for planes in (old, new))
    warmer, cooler = (cv2.subtract(a, b, dtype=cv2.CV_8U) > _FRINGE for a, b in ((now, was), (was, now)))
    # One side of a stroke turns warmer and the other cooler. Text in a new colour turns one way only.
    found = (
        _near(warmer | cooler, 2)
        & _near(warmer, _ANTIALIASING_COLUMNS)
        & _near(cooler, _ANTIALIASING_COLUMNS)
    )
    if not found.any():
        return found
    contrast = cv2.morphologyEx(cv2.max(old[1], new[1]), cv2.MORPH_GRADIENT, np.ones((3, 7), np.uint8))
    found &= cv2.absdiff(old[1], new[1]) <= cv2.convertScaleAbs(contrast, alpha=0.3)
    spare = contrast // 5
    for planes in zip(old[:3], new[:3], strict=True):
        found &= cv2.absdiff(*(cv2.GaussianBlur(plane, (7, 1), 1.5) for plane in planes)) <= spare
    return found & (old[3] == new[3]) if len(old) == 4 else found


def _near(mask: Mask, across: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((3, 2 * across + 1), np.uint8)).view(np.bool_)


def _is_flat(image: Pixels) -> Pixels:
    """1 where three or more of a pixel's neighbours have its very colour."""
    rgba = image if image.shape[2] == 4 else cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    colours = cv2.copyMakeBorder(rgba, 1, 1, 1, 1, cv2.BORDER_REPLICATE).view(f"u{4 * image.itemsize}")[
        ..., 0
    ]
    across = (colours[1:-1, 1:] == colours[1:-1, :-1]).view(np.uint8)
    down = (colours[1:, 1:-1] == colours[:-1, 1:-1]).view(np.uint8)
    falling = (colours[1:, 1:] == colours[:-1, :-1]).view(np.uint8)
    rising = (colours[1:, :-1] == colours[:-1, 1:]).view(np.uint8)
    alike = across[:, 1:] + across[:, :-1]
    for neighbour in (
        down[1:],
        down[:-1],
        falling[1:, 1:],
        falling[:-1, :-1],
        rising[1:, :-1],
        rising[:-1, 1:],
    ):
        alike += neighbour
    return np.asarray(alike >= 3).view(np.uint8)


def _lightness(image: Pixels) -> Pixels:
    """With alpha, on a middle grey."""
    if image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    grey, alpha, full = cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY), image[..., 3], np.iinfo(image.dtype).max
    if alpha.min() == full:
        return grey
    return np.asarray((grey - np.float32(full / 2)) * alpha / full + full / 2, image.dtype)
