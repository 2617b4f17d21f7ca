"""Anti-aliased shapes that every Pillow version draws alike: whole-pixel polygons, enlarged, then reduced."""

import math
from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw

Point = tuple[float, float]

_SCALE = 4
_CACHED_SIDE = 64


def _ring_of_points(radii: Sequence[float], count: int) -> list[Point]:
    """Points around the origin from the top, clockwise, taking the radii in turn."""
    return [_turned((0, -radii[i % len(radii)]), 360 * i / count) for i in range(count)]


def _turned(point: Point, degrees: float) -> Point:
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
SHAPES = ("circle", "ring", "rounded", *_OUTLINES)


def shape_mask(shape: str, width: float, height: float, turn: float = 0) -> Image.Image:
    """The coverage of a shape, stretched to fill `width` × `height` and then turned. Do not modify it."""
    draw = _cached_mask if max(width, height) <= _CACHED_SIDE else _mask
    return draw(shape, width, height, turn)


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
    left, top, right, bottom = (math.floor(edge) for edge in _bounds(corners))
    mask = Image.new("L", ((right - left + 2) * _SCALE, (bottom - top + 2) * _SCALE))
    fine = [(round((x - left) * _SCALE), round((y - top) * _SCALE)) for x, y in corners]
    ImageDraw.Draw(mask).polygon(fine, fill=255)
    return mask.reduce(_SCALE), (left, top)


def _mask(shape: str, width: float, height: float, turn: float) -> Image.Image:
    width, height = width * _SCALE, height * _SCALE
    points: list[Point] = []
    if shape in _OUTLINES:
        left, top, right, bottom = _bounds(_OUTLINES[shape])
        stretch_x, stretch_y = (width - 1) / (right - left), (height - 1) / (bottom - top)
        points = [_turned((x * stretch_x, y * stretch_y), turn) for x, y in _OUTLINES[shape]]
        left, top, right, bottom = _bounds(points)
        points = [(round(x - left), round(y - top)) for x, y in points]
        width, height = right - left + 1, bottom - top + 1
    w, h = round(width), round(height)
    mask = Image.new("L", (-(-w // _SCALE) * _SCALE, -(-h // _SCALE) * _SCALE))
    draw = ImageDraw.Draw(mask)
    if points:
        draw.polygon(points, fill=255)
    elif shape == "rounded":
        corner = min(w // 2, h // 2, 20 * _SCALE)
        for x in (0, w - corner):
            for y in (0, h - corner):
                draw.ellipse((x, y, x + corner - 1, y + corner - 1), fill=255)
        mask.paste(255, (corner // 2, 0, w - corner // 2, h))
        mask.paste(255, (0, corner // 2, w, h - corner // 2))
    else:
        draw.ellipse((0, 0, w - 1, h - 1), fill=255)
        if shape == "ring":
            rim = min(w, h) // 4
            draw.ellipse((rim, rim, w - 1 - rim, h - 1 - rim), fill=0)
    return mask.reduce(_SCALE)


_cached_mask = lru_cache(maxsize=4096)(_mask)


def _bounds(points: Sequence[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
