"""Anti-aliased shapes, the same to the last bit on every machine and under every Pillow version.

`shape_mask` and `line_mask` sample each pixel 4 × 4 times. `fill_polygon` gives each pixel the exact share of
its area that is covered, for a stimulus that differs by a fraction of a pixel. It uses only the four
operations of IEEE arithmetic, in a fixed order.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw

from spot_diff_bench.tracks.drawing.colors import RGB

Point = tuple[float, float]

_SCALE = 4
_CACHED_SIDE = 64

Rect = tuple[int, int, int, int]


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
    draw = _cached_mask if max(width, height) <= _CACHED_SIDE else _shape_mask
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
    return _polygon_mask([(x - left, y - top) for x, y in corners]), (left, top)


def _shape_mask(shape: str, width: float, height: float, turn: float) -> Image.Image:
    if shape not in _OUTLINES:
        return _round_mask(shape, round(width * _SCALE), round(height * _SCALE))
    left, top, right, bottom = _bounds(_OUTLINES[shape])
    stretch_x, stretch_y = width / (right - left), height / (bottom - top)
    points = [turned((x * stretch_x, y * stretch_y), turn) for x, y in _OUTLINES[shape]]
    left, top, _, _ = _bounds(points)
    return _polygon_mask([(x - left, y - top) for x, y in points])


def _polygon_mask(points: Sequence[Point]) -> Image.Image:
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


def _round_mask(shape: str, width: int, height: int) -> Image.Image:
    """A circle or a ring, from its size in fine pixels."""
    mask = Image.new("L", (-(-width // _SCALE) * _SCALE, -(-height // _SCALE) * _SCALE))
    draw = ImageDraw.Draw(mask)
    draw.ellipse((0, 0, width - 1, height - 1), fill=255)
    if shape == "ring":
        rim = min(width, height) // 4
        draw.ellipse((rim, rim, width - 1 - rim, height - 1 - rim), fill=0)
    return mask.reduce(_SCALE)


_cached_mask = lru_cache(maxsize=4096)(_shape_mask)


def _bounds(points: Sequence[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def fill_polygon(image: Image.Image, points: Sequence[Point], color: RGB) -> Rect:
    """Paint a polygon that does not cross itself, and return the whole pixels around it."""
    corners = np.array(points, np.float64)
    left, top = (math.floor(edge) for edge in corners.min(axis=0))
    right, bottom = (math.ceil(edge) for edge in corners.max(axis=0))
    covered = _exact_coverage(corners - (left, top), right - left, bottom - top)
    image.paste(color, (left, top), Image.fromarray((covered * 255 + 0.5).astype(np.uint8)))
    return left, top, right, bottom


def bar(centre: Point, length: float, thickness: float, degrees: float) -> list[Point]:
    """The corners of a straight line with square ends, turned clockwise from level."""
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return placed([turned((x * length / 2, y * thickness / 2), degrees) for x, y in signs], centre)


def placed(points: Sequence[Point], centre: Point) -> list[Point]:
    return [(x + centre[0], y + centre[1]) for x, y in points]


def _exact_coverage(start: np.ndarray, width: int, height: int) -> np.ndarray:
    """Cut each edge where it leaves a pixel. A piece then covers a trapezium there, and all to its right."""
    step = np.roll(start, -1, axis=0) - start
    every = np.arange(len(start))
    edges, cuts = [every, every], [np.zeros(len(start)), np.ones(len(start))]
    for axis, size in enumerate((width, height)):
        lines, ends = np.arange(size + 1)[:, None], start[:, axis] + step[:, axis]
        line, edge = np.nonzero((start[:, axis] < lines) != (ends < lines))
        edges.append(edge)
        cuts.append((line - start[edge, axis]) / step[edge, axis])
    edge, cut = np.concatenate(edges), np.concatenate(cuts)
    order = np.lexsort((cut, edge))
    # The edges follow each other, so these points walk once around the polygon.
    x, y = (start[edge[order]] + cut[order, None] * step[edge[order]]).T
    middle, rise = (x[1:] + x[:-1]) / 2, y[1:] - y[:-1]
    column = np.clip(middle.astype(np.intp), 0, width - 1)
    cell = np.clip(((y[1:] + y[:-1]) / 2).astype(np.intp), 0, height - 1) * (width + 1) + column
    beyond = rise * (middle - column)
    steps = np.bincount(
        np.concatenate([cell, cell + 1]), np.concatenate([rise - beyond, beyond]), height * (width + 1)
    )
    return np.asarray(np.minimum(np.abs(steps.reshape(height, -1)[:, :width].cumsum(axis=1)), 1))
