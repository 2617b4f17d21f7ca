"""A small plot against the step for each score and each limit. In all of them, higher is better."""

import math
from collections.abc import Sequence

from spot_diff_bench.reports.chart.canvas import Canvas, Dot, Polygon, Text, rectangle
from spot_diff_bench.reports.chart.layout import (
    COLORS,
    INK,
    MUTED,
    limit_interval,
    paler,
    shortened,
    ticks_of,
)
from spot_diff_bench.reports.plot import Frame, Span, round_ticks, segments
from spot_diff_bench.reports.steps.series import Course, Limits, Scores, step_in_words

_WIDTH, _MARGIN, _PANEL, _TICK_ROOM = 840, 12, 160, 34
_SCORES = Span(0, 1, {0: "0", 0.5: "0.5", 1: "1"})
_NOTES = (
    "The step runs along the bottom. Bars are 95% intervals, and dashes are what guessing earns.",
    "A limit is halfway from guessing to always right. An arrow: it lies beyond the levels tested.",
)


def draw_course(course: Course) -> Canvas:
    steps = [step for step, _ in course.runs]
    ticks = round_ticks(steps[0], steps[-1], 4)
    x = Span(steps[0], steps[-1], {tick: _short(tick) for tick in ticks})
    canvas = Canvas(_WIDTH, 0, f"Scores and limits against the training step. {course.verdict}")
    scores = [*[course.overall] * (len(course.tracks) > 1), *course.tracks]
    sections: dict[str, Sequence[Scores | Limits]] = {
        "Scores": [each for each in scores if each],
        "Limits: higher is sharper sight": course.limits,
    }
    columns = 3 if max(map(len, sections.values())) > 4 else 2
    width, top = (_WIDTH - 2 * _MARGIN) / columns, 0
    for heading, panels in sections.items():
        if panels:
            canvas.shapes.append(Text((_MARGIN, top + 28), heading, 17, INK, bold=True))
            for place, panel in enumerate(panels):
                line, column = divmod(place, columns)
                left, y = _MARGIN + column * width, top + 36 + line * _PANEL
                area = left + _TICK_ROOM, y + 24, left + width - 14, y + _PANEL - 24
                if isinstance(panel, Scores):
                    _draw_scores(canvas, Frame(*area, x, _SCORES), panel)
                else:
                    _draw_limits(canvas, Frame(*area, x, _levels(panel)), panel)
            top += 36 + math.ceil(len(panels) / columns) * _PANEL
    notes = _NOTES[: 1 + bool(course.limits)]
    canvas.shapes += [Text((_MARGIN, top + 14 + 16 * line), n, 11, MUTED) for line, n in enumerate(notes)]
    canvas.height = top + 10 + 16 * len(notes)
    return canvas


def _draw_scores(canvas: Canvas, frame: Frame, scores: Scores) -> None:
    last = scores.points.get(frame.x.high)
    _draw_frame(canvas, frame, scores.title, f"{last[0]:.2f}" if last else "", COLORS[0])
    canvas.shapes += frame.dashes(scores.floor)
    for step, (_, ends) in scores.points.items():
        canvas.shapes.append(_bar(frame, step, ends, COLORS[0]))
    spots = [frame.at(step, score) for step, (score, _) in scores.points.items()]
    canvas.shapes += [*segments(spots, 1.5, COLORS[0]), *(Dot(spot, 3, COLORS[0]) for spot in spots)]


def _draw_limits(canvas: Canvas, frame: Frame, limits: Limits) -> None:
    row, color = limits.row, COLORS[1]
    last = limits.points.get(frame.x.high)
    # With no figure to show, the unit of the ticks stands there.
    figure = row.axis.in_words(last.value) if last and last.value else row.axis.shown_unit.strip()
    _draw_frame(canvas, frame, row.title, figure, color)
    spots, marks = [], list[Dot | Polygon]()
    for step, limit in limits.points.items():
        if (level := limit.level) is None:
            continue
        ends = [1 - row.scale.position(end) for end in limit_interval(row, limit, level)]
        canvas.shapes.append(_bar(frame, step, ends, color))
        x, y = frame.at(step, 1 - row.scale.position(level))
        way = -1 if limit.crossing == "better_than" else 1
        arrow = Polygon([(x - 4.5, y - 2 * way), (x, y + 6 * way), (x + 4.5, y - 2 * way)], color)
        spots.append((x, y))
        marks.append(arrow if limit.value is None else Dot((x, y), 3, color))
    canvas.shapes += [*segments(spots, 1.5, color), *marks]


def _levels(limits: Limits) -> Span:
    row = limits.row
    return Span(0, 1, {1 - row.scale.position(level): row.axis.show(level) for level in ticks_of(row)})


def _draw_frame(canvas: Canvas, frame: Frame, title: str, last: str, color: str) -> None:
    """The title, with the last step's figure."""
    figure = Text((frame.right, frame.top - 7), last, 12, color, bold=True, anchor="end")
    name = Text((frame.left - _TICK_ROOM, frame.top - 7), title, 12, INK, bold=True)
    canvas.shapes += [shortened(name, frame.right - name.at[0] - figure.width - 6), figure, *frame.shapes()]


def _bar(frame: Frame, step: float, ends: Sequence[float], color: str) -> Polygon:
    (x, one), (_, other) = (frame.at(step, end) for end in ends)
    return rectangle(x - 1.5, one, x + 1.5, other, paler(color))


def _short(step: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e4, "k")):
        if step >= size:
            return f"{step / (1e3 if suffix == 'k' else size):.6g}{suffix}"
    return step_in_words(step)
