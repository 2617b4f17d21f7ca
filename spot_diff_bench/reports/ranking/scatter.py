"""Score against cost. Up and to the left is better."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from spot_diff_bench.reports.chart.canvas import Canvas, Dot, Point, Text, rectangle
from spot_diff_bench.reports.chart.layout import COLORS, MUTED, paler, shortened
from spot_diff_bench.reports.plot import Frame, Span, round_ticks, segments
from spot_diff_bench.reports.ranking.standings import Ranking
from spot_diff_bench.reports.ranking.words import CASES_PRICED, figure_name, letter

WIDTH, HEIGHT = 700, 240
_RADIUS, _WIDEST_NAME = 8, 190
_Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class _Mark:
    place: int
    name: str
    log_cost: float
    merit: float
    interval: tuple[float, float]


def color_of(place: int) -> str:
    return COLORS[place % len(COLORS)]


def draw_scatter(ranking: Ranking) -> Canvas | None:
    """None if no model has a price. The axis is logarithmic, so a free one has no place either."""
    marks = []
    for place, standing in enumerate(ranking.standings):
        if standing.cost and not standing.baseline:
            merit = ranking.limits_led(place) if standing.mean is None else standing.mean
            cost = math.log10(standing.cost * CASES_PRICED)
            marks.append(_Mark(place, standing.name, cost, merit, standing.ci95 or (merit, merit)))
    if not marks:
        return None
    frame = Frame(44, 4, WIDTH - 4, HEIGHT - 36, _cost_axis(marks), _merit_axis(marks, ranking))
    canvas = Canvas(WIDTH, HEIGHT, f"Each model's {figure_name(ranking)} against its cost, as in the table.")
    caption = f"dollars for {CASES_PRICED:,} cases, on a log scale"
    canvas.shapes += [*frame.shapes(), Text((WIDTH / 2, HEIGHT - 5), caption, 11, MUTED, anchor="middle")]
    if ranking.floor is not None and frame.y.low <= ranking.floor <= frame.y.high:
        y = frame.at(0, ranking.floor)[1] - 4
        canvas.shapes += [
            *frame.dashes(ranking.floor),
            Text((frame.right - 6, y), "guessing", 11, MUTED, anchor="end"),
        ]
    canvas.shapes += segments([frame.at(m.log_cost, m.merit) for m in _frontier(marks)], 1.5, paler(MUTED))
    for mark in marks:
        (x, low), (_, high) = (frame.at(mark.log_cost, end) for end in mark.interval)
        canvas.shapes.append(rectangle(x - 2, high, x + 2, low, paler(color_of(mark.place))))
    spots = [frame.at(mark.log_cost, mark.merit) for mark in marks]
    taken = [(x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS) for x, y in spots]
    for mark, spot in zip(marks, spots, strict=True):
        name = shortened(Text((0, 0), mark.name, 11, color_of(mark.place), bold=True), _WIDEST_NAME)
        # A name with no room is left to its letter.
        if box := next(
            (b for b in _beside(spot, name.width, frame) if not any(_meet(b, t) for t in taken)), None
        ):
            taken.append(box)
            canvas.shapes.append(replace(name, at=(box[0], box[3] - 2)))
    for mark, (x, y) in zip(reversed(marks), reversed(spots), strict=True):
        canvas.shapes += [
            Dot((x, y), _RADIUS, color_of(mark.place)),
            Text((x, y + 3.5), letter(mark.place), 10, "#fff", bold=True, anchor="middle"),
        ]
    return canvas


def _cost_axis(marks: Sequence[_Mark]) -> Span:
    low, high = min(mark.log_cost for mark in marks) - 0.25, max(mark.log_cost for mark in marks) + 0.25
    powers = range(math.floor(low), math.ceil(high) + 1)
    prices = (digit * 10.0**power for power in powers for digit in ((1, 2, 5) if high - low < 4 else (1,)))
    labels = {math.log10(price): f"${price:,.{max(-math.floor(math.log10(price)), 0)}f}" for price in prices}
    return Span(low, high, {at: label for at, label in labels.items() if low <= at <= high})


def _merit_axis(marks: Sequence[_Mark], ranking: Ranking) -> Span:
    if ranking.figure is None:
        most = max(len(ranking.limits), 1)
        return Span(0, most, {tick: f"{tick:.0f}" for tick in round_ticks(0, most, min(most, 5))})
    low, high = min(mark.interval[0] for mark in marks), max(mark.interval[1] for mark in marks)
    return Span(
        low, high, {tick: f"{tick:.2f}" for tick in round_ticks(low, high, 6 if high - low > 0.06 else 2)}
    )


def _frontier(marks: Sequence[_Mark]) -> Iterator[_Mark]:
    """Those that no cheaper one outscores."""
    best = -math.inf
    for mark in sorted(marks, key=lambda mark: (mark.log_cost, -mark.merit)):
        if mark.merit > best:
            best = mark.merit
            yield mark


def _beside(spot: Point, width: float, frame: Frame) -> Iterator[_Box]:
    # Lower first, as the line leaves each dot upwards.
    for rise in (6, 0, -13, 19):
        for left in (spot[0] + _RADIUS + 3, spot[0] - _RADIUS - 3 - width):
            top = spot[1] + rise - 6
            if frame.left < left < frame.right - width and frame.top <= top <= frame.bottom - 12:
                yield left, top, left + width, top + 12


def _meet(a: _Box, b: _Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
