"""The oracle's guess at which CSS property changed. Each test is tried in turn, the most telling first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Pixels, distance
from spot_diff_bench.diff.result import Property

_CHANGED = 6
"""Levels of 255. A gradient's dither differs by less."""
_INKED = 20
_SAME_SHAPE = 0.95
_SAME_EDGES = 0.8
_WIDEST_BORDER = 8
_WIDEST_CORNER = 40
_TALLEST_LINE = 22
_SAME_INK = 0.05


@dataclass(frozen=True)
class Surroundings:
    """Both images around the change."""

    MARGIN: ClassVar = 12

    before: np.ndarray
    after: np.ndarray
    changed: np.ndarray

    @classmethod
    def of(cls, before: Pixels, after: Pixels) -> "Surroundings":
        levels = distance(before, after)
        return cls(before, after, levels >= min(_CHANGED, levels.max()))

    def inks(self) -> tuple[np.ndarray, np.ndarray]:
        """How far each pixel near the change stands out from the ground around it, before and after."""
        near = cv2.dilate(self.changed.astype(np.uint8), np.ones((3, 3), np.uint8))
        first, second = (
            distance(image, cv2.medianBlur(image, 41)).astype(np.float32) * near
            for image in (self.before, self.after)
        )
        return first, second


def likeliest_property(before: Pixels, after: Pixels, box: Sequence[int]) -> Property:
    """For two RGB images that differ within a box, in one property."""
    x1, y1 = (max(0, edge - Surroundings.MARGIN) for edge in box[:2])
    around = slice(y1, box[3] + Surroundings.MARGIN), slice(x1, box[2] + Surroundings.MARGIN)
    pair = Surroundings.of(before[around], after[around])
    return _outline(pair) or _tone(pair) or _movement(pair) or _typography(pair)


def _outline(pair: Surroundings) -> Property | None:
    """Changes that keep to the corners or to the rim of a box."""
    changed = _trimmed(pair.changed, pair.changed)
    height, width = changed.shape
    rows, columns = np.nonzero(changed)
    across, down = np.minimum(columns, width - 1 - columns), np.minimum(rows, height - 1 - rows)
    corner = min(_WIDEST_CORNER, height / 2, width / 2)
    hollow = np.hypot(np.maximum(0, corner - across), np.maximum(0, corner - down))
    on_rim = (np.minimum(across, down) < _WIDEST_BORDER) | (hollow > corner - _WIDEST_BORDER)
    if height <= _WIDEST_BORDER and width > 3 * height and changed.mean() > 0.9:
        return "border"
    mirrored = min((changed & changed[:, ::-1]).sum(), (changed & changed[::-1]).sum()) / changed.sum()
    core = changed[height // 3 : -(height // 3) or None, width // 3 : -(width // 3) or None]
    if on_rim.mean() < 0.98 or mirrored < 0.6 or (min(height, width) > _WIDEST_BORDER and core.any()):
        return None
    sides = (changed[:3, width // 2].any(), changed[height // 2, :3].any())
    if all(sides) and max(height, width) > 2 * _WIDEST_BORDER:
        return "border"
    return "rounded" if (across <= _WIDEST_CORNER).all() and not changed[0, width // 2] else None


def _tone(pair: Surroundings) -> Property | None:
    """Changes that leave every edge where it was."""
    old, new = (image[pair.changed].astype(np.float32) for image in (pair.before, pair.after))
    step = new - old
    ground = np.median(pair.before[0], axis=0)
    fade = ((new - ground) * (old - ground)).sum() / max(1, ((old - ground) ** 2).sum())
    if np.abs(new - ground - fade * (old - ground)).mean() < 0.15 * np.abs(step).mean():
        return "opacity"
    edges = [_edges(image) for image in (pair.before, pair.after)]
    smooth = pair.changed & (np.maximum(*edges) < _CHANGED * 2)
    if _likeness(*edges) < _SAME_EDGES:
        return None
    if smooth.sum() > 0.5 * pair.changed.sum() and _trimmed(pair.changed, pair.changed).mean() > 0.4:
        flat = (pair.after[smooth].astype(np.float32) - pair.before[smooth]).std(axis=0).max() < 2
        return "color" if flat else "gradient"
    one_way = np.linalg.norm(step.sum(axis=0)) > 0.99 * np.linalg.norm(step, axis=1).sum()
    return "color" if one_way and _likeness(*edges) > 0.97 else None


def _movement(pair: Surroundings) -> Property | None:
    """Changes in which every word and shape is found again, somewhere else."""
    old, new = pair.inks()
    joined = cv2.dilate((old > _INKED).astype(np.uint8), np.ones((1, 5), np.uint8))
    # A weight that is one step off matches in shape, but not in its amount of ink.
    same_ink = abs(new.sum() / max(1, old.sum()) - 1) < _SAME_INK
    pieces = [piece for piece in cv2.connectedComponentsWithStats(joined)[2][1:] if piece[4] >= 40]
    # Blurred, since text moves by fractions of a pixel.
    old, new = (
        cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (5, 3), 0)
        for image in (pair.before, pair.after)
    )
    moves, found, total = [], 0, 0
    for x, y, width, height, size in sorted(pieces, key=lambda piece: -piece[4])[:24]:
        fits = cv2.matchTemplate(new, old[y : y + height, x : x + width], cv2.TM_CCOEFF_NORMED)
        _, best, _, (to_x, to_y) = cv2.minMaxLoc(fits)
        total += size
        if best >= _SAME_SHAPE:
            found += size
            moves.append((to_x - x, to_y - y))
    one_line = pair.changed.shape[0] < 2 * pair.MARGIN + _TALLEST_LINE
    if not moves or found < total * (0.99 if one_line else 0.6):
        return None
    dx, dy = np.array(moves).T
    if max(np.abs(dx).max(), np.abs(dy).max()) < 2 or (one_line and not same_ink):
        return None
    if np.mean(dx == 0) > 0.8 and np.mean(dy[dx == 0] == np.median(dy)) < 0.85:
        return "line_height"
    if np.ptp(dx) <= 1 and np.ptp(dy) <= 1:
        return "position" if np.abs(dx).max() <= 20 else "justify"
    return "spacing"


def _typography(pair: Surroundings) -> Property:
    """Changes to the letters themselves, told apart by the size and the amount of their ink."""
    old, new = (_trimmed(ink, ink > ink.max() / 4) for ink in pair.inks())
    if not (old.size and new.size):
        return "text"
    taller, wider = (_spread(new, axis) / _spread(old, axis) for axis in (1, 0))
    heavier = float(new.sum() / old.sum())
    stretched = cv2.resize(old, new.shape[::-1], interpolation=cv2.INTER_AREA)
    alike = _likeness(*(cv2.GaussianBlur(ink, (3, 3), 0) for ink in (stretched, new))) > 0.7
    if alike and abs(wider - 1) > 0.06 and abs(heavier / wider**2 - 1) < 0.12:
        return "font_size"
    if abs(heavier - 1) < 0.03 and abs(wider - 1) > 0.03 and abs(taller - 1) < 0.04:
        return "letter_spacing"
    return "font_weight" if alike and abs(heavier - 1) > 0.04 else "text"


def _edges(image: np.ndarray) -> np.ndarray:
    kernel = np.ones((2, 2), np.uint8)
    return distance(cv2.dilate(image, kernel), cv2.erode(image, kernel)).astype(np.float32)


def _trimmed(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return image[y : y + height, x : x + width]


def _spread(ink: np.ndarray, summed_axis: int) -> float:
    """The standard deviation of the ink's place, which measures a size to a fraction of a pixel."""
    profile = ink.sum(axis=summed_axis)
    places = np.arange(len(profile))
    mean = np.average(places, weights=profile)
    return float(np.sqrt(np.average((places - mean) ** 2, weights=profile) + 1 / 12))


def _likeness(a: np.ndarray, b: np.ndarray) -> float:
    return float(cv2.matchTemplate(a, b, cv2.TM_CCOEFF_NORMED)[0, 0])
