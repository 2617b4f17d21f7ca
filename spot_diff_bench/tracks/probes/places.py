"""Where on a real image a probe can go.

Charts on a pack are replayed on other machines, so this uses whole numbers, and only those functions of
OpenCV that are exact.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np

from spot_diff_bench.core.case import Size
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.kit.boxes import overlap

MAGENTA = (255, 0, 255)
"""Of frames and targets. Real images seldom hold it."""
LEAST_CONTRAST = 80
"""Of a word against its ground, so that the strongest tint leaves it legible."""
_NEAR_MAGENTA = 48
_CALM_TRIES, _SPOT_TRIES, _MOST_WORD_TRIES = 40, 1500, 3000
_MOST_PLACES = 48
_EDGE, _FLAT = 32, 24
"""In levels of 255: the least step that is an edge, and the most by which a plain ground varies."""
_SOFT_EDGE = 18
"""The least step at which the smallest shift still changes a pixel."""
_LEAST_SLACK, _LEAST_SPOT = 16, 24


@dataclass(frozen=True)
class Place:
    box: Rect
    ground: tuple[int, ...] | None
    """The colour around a word. None for a spot of texture."""


def size_of(pixels: np.ndarray) -> Size:
    return pixels.shape[1], pixels.shape[0]


def crop(pixels: np.ndarray, box: Rect) -> np.ndarray:
    return pixels[max(box[1], 0) : box[3], max(box[0], 0) : box[2]]


def grown(box: Rect, across: int, down: int) -> Rect:
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def ground_of(pixels: np.ndarray) -> np.ndarray:
    """The middle value of each channel."""
    values = pixels.reshape(-1, 3)
    return np.asarray(np.partition(values, len(values) // 2, axis=0)[len(values) // 2], np.int32)


def magenta_pixels(pixels: np.ndarray, tolerance: int = 0) -> np.ndarray:
    import cv2

    return np.asarray(cv2.inRange(pixels, np.subtract(MAGENTA, tolerance), np.add(MAGENTA, tolerance)))


def holds_magenta(pixels: np.ndarray) -> bool:
    """More than a stray pixel or two of it could be taken for a probe."""
    return int(np.count_nonzero(magenta_pixels(pixels, _NEAR_MAGENTA))) > 2


def cells_of(size: Size, count: int, aspect: float) -> list[Rect]:
    """The grid of `count` cells that holds the largest things of this width to height."""
    columns = max(
        (n for n in range(1, count + 1) if count % n == 0),
        key=lambda n: min(size[0] / n / aspect, size[1] * n / count),
    )
    width, height = size[0] // columns, size[1] * columns // count
    corners = ((place % columns * width, place // columns * height) for place in range(count))
    return [(x, y, x + width, y + height) for x, y in corners]


def calm_box(pixels: np.ndarray, cell: Rect, size: Size, calm_enough: int, rng: Random) -> Rect:
    """A random box in the cell whose values span at most `calm_enough`, or else the calmest one tried."""
    stride, tried = max(min(size) // 32, 1), []
    for _ in range(_CALM_TRIES):
        x, y = rng.randint(cell[0], cell[2] - size[0]), rng.randint(cell[1], cell[3] - size[1])
        box = x, y, x + size[0], y + size[1]
        greens = crop(pixels, box)[::stride, ::stride, 1]
        tried.append((int(greens.std()), box))
        if np.ptp(greens) <= calm_enough:
            return box
    return min(tried)[1]


def slack_of(size: Size) -> Size:
    """How far beside a change a point may fall, across and down. Seeing is measured, and not aim."""
    return max(size[0] // 40, _LEAST_SLACK), max(size[1] // 40, _LEAST_SLACK)


def changeable_places(pixels: np.ndarray, least: int) -> list[Place]:
    """Words, if the image has `least` of them well apart, or else spots of texture."""
    words = _apart(_words(pixels), size_of(pixels))
    return words if len(words) >= least else _apart(_spots(pixels), size_of(pixels))


def _apart(places: Iterable[Place], size: Size) -> list[Place]:
    """No point may count for two of them."""
    across, down = slack_of(size)
    kept: list[Place] = []
    for place in places:
        room = grown(place.box, 2 * across, 2 * down)
        if not any(overlap(room, other.box) for other in kept):
            kept.append(place)
        if len(kept) == _MOST_PLACES:
            break
    return kept


def _words(pixels: np.ndarray) -> Iterator[Place]:
    """Things of a word's shape that stand clear on a plain ground, in a shuffled order."""
    import cv2

    def boxes_of(mask: np.ndarray) -> np.ndarray:
        boxes = cv2.connectedComponentsWithStats(mask)[2][1:, :4]
        return boxes[(boxes[:, 3] >= 7) & (boxes[:, 3] <= max(min(mask.shape) // 12, 48))]

    steps = cv2.morphologyEx(np.ascontiguousarray(pixels[..., 1]), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    edges = (steps > _EDGE).view(np.uint8)
    boxes = boxes_of(edges)
    # The edges of small letters touch. Larger letters must be joined.
    if len(boxes) and (reach := (int(np.median(boxes[:, 3])) - 8) // 8) > 0:
        boxes = boxes_of(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, 2 * reach + 1))))
    shaped = sorted((x, y, x + w, y + h) for x, y, w, h in boxes.tolist() if 1.2 * h <= w <= 10 * h)
    Random(0).shuffle(shaped)
    for box in islice(shaped, _MOST_WORD_TRIES):
        around = crop(pixels, grown(box, 1, 1))
        if around.shape[:2] != (box[3] - box[1] + 2, box[2] - box[0] + 2):
            continue
        ring = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
        if np.ptp(ring, axis=0).max() <= _FLAT:
            ground = ground_of(ring)
            if np.abs(around - ground).max() >= LEAST_CONTRAST:
                yield Place(box, tuple(ground.tolist()))


def _spots(pixels: np.ndarray) -> Iterator[Place]:
    """Squares with an edge across and an edge down, so that a shift either way shows."""
    (width, height), rng = size_of(pixels), Random(0)
    side = max(math.isqrt(width * height) // 40, _LEAST_SPOT)
    for _ in range(_SPOT_TRIES if min(width, height) > 3 * side else 0):
        x, y = rng.randint(side, width - 2 * side), rng.randint(side, height - 2 * side)
        greens = pixels[y : y + side, x : x + side, 1].astype(np.int16)
        if all(np.abs(np.diff(greens, axis=axis)).max() >= _SOFT_EDGE for axis in (0, 1)):
            yield Place((x, y, x + side, y + side), None)
