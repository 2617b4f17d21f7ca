"""Polygons at any fraction of a pixel. Each pixel gets the exact share of its area that is covered.

Only the four operations of IEEE arithmetic are used, in a fixed order, so every machine draws the same.
"""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Point, turned
from spot_diff_bench.tracks.drawing.sprites import Rect


def fill_polygon(image: Image.Image, points: Sequence[Point], color: RGB) -> Rect:
    """Paint a polygon that does not cross itself, and return the whole pixels around it."""
    corners = np.array(points, np.float64)
    left, top = (math.floor(edge) for edge in corners.min(axis=0))
    right, bottom = (math.ceil(edge) for edge in corners.max(axis=0))
    covered = _coverage(corners - (left, top), right - left, bottom - top)
    image.paste(color, (left, top), Image.fromarray((covered * 255 + 0.5).astype(np.uint8)))
    return left, top, right, bottom


def bar(centre: Point, length: float, thickness: float, degrees: float) -> list[Point]:
    """The corners of a straight line with square ends, turned clockwise from level."""
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return placed([turned((x * length / 2, y * thickness / 2), degrees) for x, y in signs], centre)


def placed(points: Sequence[Point], centre: Point) -> list[Point]:
    return [(x + centre[0], y + centre[1]) for x, y in points]


def _coverage(start: np.ndarray, width: int, height: int) -> np.ndarray:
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
