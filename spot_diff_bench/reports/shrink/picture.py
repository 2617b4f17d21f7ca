"""Accuracy and cost against size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spot_diff_bench.core.messages import counted
from spot_diff_bench.reports.chart.drawing import (
    COLORS,
    INK,
    MUTED,
    Drawing,
    new_drawing,
    paler,
    round_ticks,
    set_ticks,
)
from spot_diff_bench.reports.shrink.result import Measured, Shrunk

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH, HEIGHT = 700, 308
_TOP, _BOTTOM = 30, 228
_CROSSES = -0.12
"""The height of the rejected sizes' row. It lies below 0%, since a cross is no share."""
_SCORE, _COST = COLORS[:2]


def draw_curve(result: Shrunk, longest: int) -> Drawing:
    """A size is drawn as the lossless image, where that was measured."""
    by_size = {each.max_side or longest: each for each in result.measured if not each.jpeg_quality}
    sizes = sorted(by_size)
    points = [by_size[size] for size in sizes]
    rejected = [
        each.max_side or longest for each in result.tried if each.is_rejected and not each.jpeg_quality
    ]
    shown = sorted({*sizes, *rejected})
    title = "Right answers" if result.labelled else "Agreement with the original"
    cost_title, costs = _costs(points)
    with new_drawing(WIDTH, HEIGHT, f"{title} against the images' size. {result.summary[0]}") as drawing:
        plot = _panel(drawing, 44, 330 if costs else WIDTH - 16, title, shown, result.max_side)
        shares = {tick / 4: f"{tick / 4:.0%}" for tick in range(5)} | (
            {_CROSSES: "failed"} if rejected else {}
        )
        plot.set_ylim(min(shares) - 0.04, 1.04)
        set_ticks(plot, _size_ticks(shown), shares)
        for size, point in zip(sizes, points, strict=True):
            plot.vlines(size, *point.ci95, paler(_SCORE), linewidth=4)
        _line(
            plot, sizes, [point.score for point in points], [p.cases == result.cases for p in points], _SCORE
        )
        plot.scatter(rejected, [_CROSSES] * len(rejected), 36, INK, marker="x", linewidths=1.5, zorder=4)
        if costs:
            plot = _panel(drawing, 400, WIDTH - 16, cost_title, shown, result.max_side)
            plot.set_ylim(0, 1.1 * max(costs))
            ticks = {tick: f"{tick:,g}" for tick in round_ticks(0, 1.1 * max(costs), 5)}
            set_ticks(plot, _size_ticks(shown), ticks)
            _line(plot, sizes, costs, [point.cases == result.cases for point in points], _COST)
        note = "A hollow dot was measured on only a sample of the cases. A bar is a 95% interval."
        note += " A cross marks a rejected size." if rejected else ""
        drawing.text(44, HEIGHT - 24, note, 11, MUTED)
        drawing.sign(f"{counted(result.cases, 'case')}, {counted(result.calls, 'call')}, {result.date}")
    return drawing


def _costs(points: Sequence[Measured]) -> tuple[str, list[float]]:
    if all(point.cost for point in points):
        return "Dollars a million calls", [(point.cost or 0) * 1e6 for point in points]
    if all(point.input_tokens for point in points):
        return "Input tokens a call", [point.input_tokens or 0 for point in points]
    return "", []


def _panel(drawing: Drawing, left: int, right: int, title: str, sizes: list[int], chosen: int | None) -> Axes:
    drawing.text(left, _TOP - 10, title, 13, INK, bold=True)
    drawing.text(
        (left + right) / 2, _BOTTOM + 34, "longer side in px, on a log scale", 11, MUTED, ha="center"
    )
    plot = drawing.add_plot(left, _TOP, right, _BOTTOM)
    plot.set(xscale="log", xlim=(sizes[0] / 1.15, sizes[-1] * 1.15))
    if chosen:
        plot.axvline(chosen, color=MUTED, linewidth=1, dashes=(4, 4))
        x, _ = (plot.transData + drawing.page.transData.inverted()).transform((chosen, 0))
        drawing.text(x + 5, _BOTTOM - 8, f"{chosen:,} px", 11, INK, bold=True)
    return plot


def _size_ticks(sizes: Sequence[int]) -> dict[float, str]:
    """Those that have room beside a larger one."""
    kept = [sizes[-1]]
    for size in reversed(sizes):
        if kept[-1] / size > (sizes[-1] / sizes[0]) ** (1 / 7):
            kept.append(size)
    return {size: f"{size:,}" for size in kept}


def _line(
    plot: Axes, sizes: Sequence[int], values: Sequence[float], whole: Sequence[bool], color: str
) -> None:
    plot.plot(sizes, values, color=color, linewidth=1.5)
    fills = [color if on_all else "white" for on_all in whole]
    plot.scatter(sizes, values, 50, fills, edgecolors=color, linewidths=1.5, zorder=3)
