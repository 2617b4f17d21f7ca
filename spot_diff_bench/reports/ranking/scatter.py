"""Score against cost. Up and to the left is better."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spot_diff_bench.reports.chart.drawing import (
    COLORS,
    MUTED,
    Drawing,
    new_drawing,
    paler,
    round_ticks,
    set_ticks,
    text_width,
)
from spot_diff_bench.reports.ranking.standings import Ranking
from spot_diff_bench.reports.ranking.words import CASES_PRICED, figure_name, letter, short_name
from spot_diff_bench.reports.words import provenance

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH, HEIGHT = 700, 240
_AREA = _LEFT, _TOP, _RIGHT, _BOTTOM = 44, 4, WIDTH - 4, HEIGHT - 52
_RADIUS = 8


@dataclass(frozen=True)
class _Mark:
    place: int
    name: str
    cost: float
    score: float
    """Or, where only limits are compared, the number of them that it leads."""
    interval: tuple[float, float]


def color_of(place: int) -> str:
    return COLORS[place % len(COLORS)]


def draw_scatter(ranking: Ranking) -> Drawing | None:
    """None if no model has a price. The axis is logarithmic, so a free one has no place either."""
    marks = []
    for place, standing in enumerate(ranking.standings):
        if standing.cost and not standing.baseline:
            score = ranking.limits_led(place) if standing.mean is None else standing.mean
            cost = standing.cost * CASES_PRICED
            marks.append(_Mark(place, short_name(standing), cost, score, standing.ci95 or (score, score)))
    if not (marks and (ranking.figure or ranking.common_limits)):
        return None
    description = f"Each model's {figure_name(ranking)} against its cost, as in the table."
    with new_drawing(WIDTH, HEIGHT, description) as drawing:
        plot = drawing.add_plot(*_AREA)
        set_ticks(plot, _cost_axis(plot, marks), _score_axis(plot, marks, ranking))
        caption = f"dollars for {CASES_PRICED:,} cases, on a log scale"
        drawing.text(WIDTH / 2, HEIGHT - 21, caption, 11, MUTED, ha="center")
        drawing.sign(provenance([ranking.standings[mark.place].score for mark in marks]))
        to_page = plot.transData + drawing.page.transData.inverted()
        if ranking.floor is not None and plot.viewLim.containsy(ranking.floor):
            plot.axhline(ranking.floor, color=MUTED, linewidth=1, dashes=(4, 4))
            _, y = to_page.transform((marks[0].cost, ranking.floor))
            drawing.text(_RIGHT - 6, y - 4, "guessing", 11, MUTED, ha="right")
        best = list(_frontier(marks))
        plot.plot([mark.cost for mark in best], [mark.score for mark in best], color=paler(MUTED))
        for mark in marks:
            plot.vlines(mark.cost, *mark.interval, paler(color_of(mark.place)), linewidth=4)
        _draw_marks(drawing, marks, to_page.transform([(mark.cost, mark.score) for mark in marks]).tolist())
    return drawing


def _cost_axis(plot: Axes, marks: Sequence[_Mark]) -> dict[float, str]:
    """It sets the axis's ends, and returns its ticks. So does `_score_axis`."""
    low, high = min(mark.cost for mark in marks) / 2, max(mark.cost for mark in marks) * 2
    plot.set(xscale="log", xlim=(low, high))
    return {
        digit * 10.0**power: f"${digit * 10.0**power:,.{max(-power, 2) if power < 0 else 0}f}"
        for power in range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for digit in ((1, 2, 5) if high < 1e4 * low else (1,))
        # At the right edge a label would be cut off, and $20 would read as $2.
        if digit * 10.0**power < high / (high / low) ** 0.04
    }


def _score_axis(plot: Axes, marks: Sequence[_Mark], ranking: Ranking) -> dict[float, str]:
    counts = ranking.figure is None
    low = 0 if counts else min(mark.interval[0] for mark in marks)
    high = len(ranking.common_limits) if counts else max(mark.interval[1] for mark in marks)
    margin = max(0.06 * (high - low), 0.01)
    plot.set_ylim(low - margin, high + margin)
    if counts:
        return {tick: f"{tick:.0f}" for tick in round_ticks(0, high, 5, whole=True)}
    hundredths = round_ticks(100 * (low - margin), 100 * (high + margin), 7, whole=True)
    return {tick / 100: f"{tick / 100:.2f}" for tick in hundredths if 0 <= tick <= 100}


def _frontier(marks: Sequence[_Mark]) -> Iterator[_Mark]:
    """Those that no cheaper one outscores."""
    best = -math.inf
    for mark in sorted(marks, key=lambda mark: (mark.cost, -mark.score)):
        if mark.score > best:
            best = mark.score
            yield mark


def _draw_marks(drawing: Drawing, marks: Sequence[_Mark], spots: Sequence[Sequence[float]]) -> None:
    """A name with no room beside its dot is left to its letter."""
    from matplotlib.transforms import Bbox

    taken = [Bbox.from_bounds(x - _RADIUS, y - _RADIUS, 2 * _RADIUS, 2 * _RADIUS) for x, y in spots]
    for mark, (x, y) in zip(marks, spots, strict=True):
        width = text_width(mark.name, 11, bold=True)
        # Lower first, as the line leaves each dot upwards.
        boxes = (
            Bbox.from_bounds(left, top, width, 12)
            for top in (y, y - 6, y - 19, y + 13)
            for left in (x + _RADIUS + 3, x - _RADIUS - 3 - width)
            if _LEFT < left < _RIGHT - width and _TOP <= top <= _BOTTOM - 12
        )
        if box := next((box for box in boxes if not box.count_overlaps(taken)), None):
            taken.append(box)
            drawing.text(box.x0, box.y1 - 2, mark.name, 11, color_of(mark.place), bold=True)
    for mark, (x, y) in zip(reversed(marks), reversed(spots), strict=True):
        drawing.badge(x, y, letter(mark.place), color_of(mark.place))
