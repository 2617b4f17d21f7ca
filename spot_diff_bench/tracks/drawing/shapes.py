"""Anti-aliased shapes, the same to the last bit under every Pillow version."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw

Point = tuple[float, float]

_SCALE = 4
_CACHED_SIDE = 64


def _ring_of_points(radii: Sequence[float], count: int) -> list[Point]:
    """Points around the origin from the top, clockwise, taking the radii in turn."""
    return [turned((0, -radii[i % len(radii)]), 360 * i / count) for i in range(count)]


def turned(point: Point, degrees: float) -> Point:
    """Clockwise about the origin."""
    # Rounded, so that the last bit of a platform's sine cannot move a pixel.
    sin, cos = (round(f(math.radians(degrees)), 9) for f in (math.sin, math.cos))
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos


def _mirrored(right_half: list[Point]) -> list[Point]:
    return right_half + [(-x, y) for x, y in reversed(right_half)]


_OUTLINES: dict[str, list[Point]] = {
    "square": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "triangle": _ring_of_points([1], 3),
    "diamond": _ring_of_points([1], 4),
    "pentagon": _ring_of_points([1], 5),
    "hexagon": _ring_of_points([1], 6),
    "star": _ring_of_points([1, 0.46], 10),
    "burst": _ring_of_points([1, 0.68], 20),
    "cross": _mirrored([(0.33, -1), (0.33, -0.33), (1, -0.33), (1, 0.33), (0.33, 0.33), (0.33, 1)]),
    "arrow": _mirrored([(0, -1), (1, 0), (0.4, 0), (0.4, 1)]),
    "house": _mirrored([(0, -1), (1, -0.1), (0.72, -0.1), (0.72, 1), (0.22, 1), (0.22, 0.35)]),
    "shield": _mirrored([(0, -1), (1, -0.7), (0.95, 0.1), (0.6, 0.65), (0, 1)]),
    "bookmark": _mirrored([(1, -1), (1, 1), (0, 0.4)]),
    "bolt": [(0.4, -1), (0.15, -0.2), (1, -0.2), (-0.4, 1), (-0.15, 0.2), (-1, 0.2)],
}
SHAPES = ("circle", "ring", *_OUTLINES)


def shape_mask(shape: str, width: float, height: float, turn: float = 0) -> Image.Image:
    """The coverage of a shape, stretched to fill `width` × `height` and then turned. Do not modify it."""
    draw = _cached_mask if max(width, height) <= _CACHED_SIDE else _mask
    return draw(shape, width, height, turn)


def outline(shape: str, width: float) -> list[Point]:
    """The corners of an unstretched shape about the middle of its box. A circle has very many."""
    points = _circle(max(24, round(width / 4) * 4)) if shape == "circle" else _OUTLINES[shape]
    left, top, right, bottom = _bounds(points)
    scale = width / (right - left)
    return [((x - (left + right) / 2) * scale, (y - (top + bottom) / 2) * scale) for x, y in points]


@cache
def _circle(corners: int) -> list[Point]:
    return _ring_of_points([1], corners)


def regular_height(shape: str, width: float) -> float:
    """The height at which a shape of this width is not stretched."""
    if shape not in _OUTLINES:
        return width
    left, top, right, bottom = _bounds(_OUTLINES[shape])
    return width * (bottom - top) / (right - left)


def line_mask(start: Point, end: Point, thickness: int) -> tuple[Image.Image, tuple[int, int]]:
    """The coverage of a straight line, and where its top left corner goes."""
    (ax, ay), (bx, by) = start, end
    half = thickness / 2 / (math.sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay)) or 1)
    nx, ny = (ay - by) * half, (bx - ax) * half
    corners = [(ax + nx, ay + ny), (bx + nx, by + ny), (bx - nx, by - ny), (ax - nx, ay - ny)]
    left, top, _, _ = (math.floor(edge) for edge in _bounds(corners))
    return _polygon([(x - left, y - top) for x, y in corners]), (left, top)


def _mask(shape: str, width: float, height: float, turn: float) -> Image.Image:
    if shape not in _OUTLINES:
        return _curved(shape, round(width * _SCALE), round(height * _SCALE))
    left, top, right, bottom = _bounds(_OUTLINES[shape])
    stretch_x, stretch_y = width / (right - left), height / (bottom - top)
    points = [turned((x * stretch_x, y * stretch_y), turn) for x, y in _OUTLINES[shape]]
    left, top, _, _ = _bounds(points)
    return _polygon([(x - left, y - top) for x, y in points])


def _polygon(points: Sequence[Point]) -> Image.Image:
    """The coverage of a polygon, by scan lines. Pillow's own polygons differ between versions at corners."""
    _, _, right, bottom = _bounds(points)
    width, height = (math.ceil(round(edge, 6)) for edge in (right, bottom))
    start = np.array(points, np.float64) * _SCALE
    (x0, y0), (x1, y1) = start.T, np.roll(start, -1, axis=0).T
    lines = np.arange(height * _SCALE)[:, None] + 0.5
    line, edge = np.nonzero((y0 <= lines) != (y1 <= lines))
    crossing = x0[edge] + (line + 0.5 - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    column, uncovered = np.divmod(np.floor(crossing + 0.5).astype(np.int32), _SCALE)
    # Each crossing turns the fill on or off from there to the right.
    direction = np.where(y1 > y0, 1, -1)[edge]
    steps = np.zeros((height, width + 2), np.int32)
    np.add.at(steps, (line // _SCALE, column), direction * (_SCALE - uncovered))
    np.add.at(steps, (line // _SCALE, column + 1), direction * uncovered)
    covered = np.abs(steps[:, :width].cumsum(axis=1))
    return Image.fromarray((covered * 255 // (_SCALE * _SCALE)).astype(np.uint8))


def _curved(shape: str, width: int, height: int) -> Image.Image:
    """A circle or a ring, from its size in fine pixels."""
    mask = Image.new("L", (-(-width // _SCALE) * _SCALE, -(-height // _SCALE) * _SCALE))
    draw = ImageDraw.Draw(mask)
    draw.ellipse((0, 0, width - 1, height - 1), fill=255)
    if shape == "ring":
        rim = min(width, height) // 4
        draw.ellipse((rim, rim, width - 1 - rim, height - 1 - rim), fill=0)
    return mask.reduce(_SCALE)


_cached_mask = lru_cache(maxsize=4096)(_mask)


def _bounds(points: Sequence[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
