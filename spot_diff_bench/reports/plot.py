"""A plot's area: its ticks, its grid, and where a value falls."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from spot_diff_bench.reports.chart.canvas import Point, Polygon, Text, rectangle
from spot_diff_bench.reports.chart.layout import LINE, MUTED, WASH

_INSET = 10
"""It keeps a mark at an end of an axis inside the area."""


@dataclass(frozen=True)
class Span:
    """An axis, in the units in which it is linear."""

    low: float
    high: float
    ticks: Mapping[float, str]

    def along(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1) if self.high > self.low else 0.5


@dataclass(frozen=True)
class Frame:
    left: float
    top: float
    right: float
    bottom: float
    x: Span
    y: Span

    def at(self, x: float, y: float) -> Point:
        return (
            self.left + _INSET + self.x.along(x) * (self.right - self.left - 2 * _INSET),
            self.bottom - _INSET - self.y.along(y) * (self.bottom - self.top - 2 * _INSET),
        )

    def shapes(self) -> Iterator[Polygon | Text]:
        yield rectangle(self.left, self.top, self.right, self.bottom, WASH)
        for value, label in self.x.ticks.items():
            x, _ = self.at(value, 0)
            yield rectangle(x - 0.5, self.top, x + 0.5, self.bottom, LINE)
            yield Text((x, self.bottom + 14), label, 11, MUTED, anchor="middle")
        for value, label in self.y.ticks.items():
            _, y = self.at(0, value)
            yield rectangle(self.left, y - 0.5, self.right, y + 0.5, LINE)
            yield Text((self.left - 5, y + 4), label, 11, MUTED, anchor="end")

    def dashes(self, value: float) -> Iterator[Polygon]:
        """Across the area, at this height."""
        _, y = self.at(0, value)
        for x in range(round(self.left), round(self.right) - 3, 8):
            yield rectangle(x, y - 0.5, x + 4, y + 0.5, MUTED)


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, within the range."""
    if high <= low:
        return [low]
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * digit for digit in (1, 2, 5, 10, 20) if (high - low) / (power * digit) <= most)
    return [
        round(n * step, 12) for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


def segments(points: Sequence[Point], width: float, color: str) -> Iterator[Polygon]:
    for (x0, y0), (x1, y1) in pairwise(points):
        if length := math.hypot(x1 - x0, y1 - y0):
            dx, dy = (y0 - y1) * width / 2 / length, (x1 - x0) * width / 2 / length
            yield Polygon(
                [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)], color
            )
