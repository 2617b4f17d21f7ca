"""A small plot against the step for each score and each limit. In all of them, higher is better."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spot_diff_bench.core.files import write_whole
from spot_diff_bench.reports.chart.drawing import (
    COLORS,
    INK,
    MUTED,
    PICTURE_SUFFIXES,
    Drawing,
    new_drawing,
    paler,
    round_ticks,
    set_ticks,
    text_width,
)
from spot_diff_bench.reports.chart.layout import bar_of, place_of, ticks_of
from spot_diff_bench.reports.html.runs import public_score
from spot_diff_bench.reports.ranking.words import no_answer
from spot_diff_bench.reports.steps.series import Course, Limits, Scores, step_in_words
from spot_diff_bench.reports.templating import write_sheet
from spot_diff_bench.reports.words import provenance
from spot_diff_bench.scoring.limit_words import word_limit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH, _MARGIN, _HEADING, _PANEL, _TICK_ROOM = 840, 12, 36, 172, 38
_NOTES = (
    "The training step runs along the bottom. Bars are 95% intervals, and dashes are what guessing earns.",
    "A limit is the level at which the model is halfway from guessing to always right. "
    "An arrow means that the limit lies further on, where it points.",
)


def write_course(path: Path, course: Course) -> None:
    """As a picture, or as a page that also has each step's figure, by the path's suffix."""
    picture = _draw_course(course)
    if path.suffix.lower() in PICTURE_SUFFIXES:
        write_whole(path, picture.encoded(path.suffix))
        return
    write_sheet(
        path,
        "steps.html.jinja",
        course=course,
        drawing=picture,
        scores=[public_score(run) for _, run in course.runs],
        step_in_words=step_in_words,
        no_answer=no_answer,
    )


def _draw_course(course: Course) -> Drawing:
    overall = [course.overall] if course.overall and len(course.tracks) > 1 else []
    sections: dict[str, Sequence[Scores | Limits]] = {
        "Scores": [*overall, *course.tracks],
        "Limits: higher is sharper sight": course.limits,
    }
    sections = {heading: panels for heading, panels in sections.items() if panels}
    columns = 3 if max(map(len, sections.values())) > 4 else 2
    heights = [_HEADING + math.ceil(len(panels) / columns) * _PANEL for panels in sections.values()]
    notes = _NOTES if course.limits else _NOTES[:1]
    description = f"Scores and limits against the training step. {course.verdict}"
    width, top = (_WIDTH - 2 * _MARGIN) / columns, 0
    with new_drawing(_WIDTH, sum(heights) + 26 + 16 * len(notes), description) as drawing:
        for (heading, panels), height in zip(sections.items(), heights, strict=True):
            drawing.text(_MARGIN, top + 28, heading, 17, INK, bold=True)
            for place, panel in enumerate(panels):
                line, column = divmod(place, columns)
                left = _MARGIN + column * width
                _draw_panel(drawing, course, panel, left, top + _HEADING + line * _PANEL, left + width - 14)
            top += height
        for line, note in enumerate(notes):
            drawing.text(_MARGIN, top + 14 + 16 * line, note, 11, MUTED)
        drawing.sign(provenance([run.score for _, run in course.runs]))
    return drawing


def _draw_panel(
    drawing: Drawing, course: Course, panel: Scores | Limits, left: float, top: float, right: float
) -> None:
    """Under its title stands the last step's figure."""
    first, last = course.runs[0][0], course.runs[-1][0]
    plot = drawing.add_plot(left + _TICK_ROOM, top + 37, right, top + _PANEL - 24)
    margin = 0.05 * (last - first) or max(1, last / 100)
    plot.set(xlim=(first - margin, last + margin), ylim=(-0.1, 1.1))
    ticks = round_ticks(first, last, 4) if last > first else [last]
    steps = {tick: _short(tick) for tick in ticks if tick >= 0}
    if isinstance(panel, Scores):
        title, color = panel.title, COLORS[0]
        figure = f"{panel.points[last][0]:.2f}" if last in panel.points else ""
        _plot_scores(plot, panel, steps, color)
    else:
        title, color, axis = panel.row.title, COLORS[1], panel.row.axis
        limit = panel.points.get(last)
        figure = word_limit(axis, limit).brief if limit else ""
        _plot_limits(plot, panel, steps, color)
    for y, words, ink in ((17, title, INK), (31, f"last step: {figure or 'none'}", color)):
        size = 12 * min((right - left) / text_width(words, 12, bold=True), 1)
        drawing.text(left, top + y, words, size, ink, bold=ink == INK)


def _plot_scores(plot: Axes, scores: Scores, steps: Mapping[float, str], color: str) -> None:
    set_ticks(plot, steps, {0: "0", 0.5: "0.5", 1: "1"})
    plot.axhline(scores.floor, color=MUTED, linewidth=1, dashes=(4, 4))
    means, intervals = zip(*scores.points.values(), strict=True)
    lows, highs = zip(*intervals, strict=True)
    plot.vlines(list(scores.points), lows, highs, paler(color), linewidth=3)
    plot.plot(list(scores.points), means, "o-", color=color)


def _plot_limits(plot: Axes, limits: Limits, steps: Mapping[float, str], color: str) -> None:
    row = limits.row
    set_ticks(plot, steps, {place_of(row, level): row.axis.show(level) for level in ticks_of(row)})
    places = {step: place_of(row, limit.level) for step, limit in limits.points.items() if limit.level}
    for step, place in places.items():
        limit = limits.points[step]
        plot.vlines(step, *bar_of(row, limit), paler(color), linewidth=3)
        marker = {"better_than": "^", "worse_than": "v"}.get(limit.crossing, "o")
        plot.plot(step, place, marker, color=color, markersize=6 if marker == "o" else 9)
    plot.plot(list(places), list(places.values()), color=color)


def _short(step: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e4, "k")):
        if step >= size:
            return f"{step / (1e3 if suffix == 'k' else size):.6g}{suffix}"
    return step_in_words(step)
