"""Where everything stands in the picture. On every axis, further right is better sight."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spot_diff_bench.core.images import Picture
from spot_diff_bench.reports.chart import samples
from spot_diff_bench.reports.chart.canvas import Canvas, Dot, Polygon, Text, rectangle
from spot_diff_bench.reports.chart.rows import Row, limit_rows
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.model import Threshold
from spot_diff_bench.scoring.scorer import ScoredRun

# The report's colours for its runs, in order.
COLORS = ("#2457c5", "#c2530a", "#8a3ecb", "#077c8c", "#c12b7d", "#7a6c00", "#566175", "#85492f")
INK, MUTED, LINE, WASH = "#1a1f29", "#5d6675", "#d9dee6", "#f5f7fa"
_MARGIN, _GUTTER, _COLUMN, _LANE = 36, 48, 580, 15
_MOST_ROWS_IN_ONE_COLUMN = 4
_MOST_TICKS = 7
_NOTES = (
    "A dot is where a model is halfway from guessing to always right. Its bar is the 95% interval.",
    "An arrow: the limit lies beyond the levels tested. Each sample is cut from a case near a limit.",
)
_LEVELS_NOTE = "Shades are in levels, of which there are 255 from black to white."


def draw_chart(
    runs: Sequence[ScoredRun], names: Sequence[str], pictures: Mapping[str, Picture]
) -> Canvas | None:
    """None if no run has a threshold. `pictures` holds the cases' pixels, by their digests."""
    if not (rows := limit_rows(runs)):
        return None
    columns = 1 if len(rows) <= _MOST_ROWS_IN_ONE_COLUMN else 2
    said = (
        f"{name}: {'; '.join(limit.text for row in rows if (limit := row.limits[place]))}."
        for place, name in enumerate(names)
    )
    canvas = Canvas(2 * _MARGIN + columns * (_COLUMN + _GUTTER) - _GUTTER, 0, " ".join(said))
    top = _draw_heading(canvas, names)
    lanes = max(len(runs) * _LANE + 6, 28)
    row_height, in_column = lanes + 56, math.ceil(len(rows) / columns)
    for place, row in enumerate(rows):
        column, line = divmod(place, in_column)
        left, y = _MARGIN + column * (_COLUMN + _GUTTER), top + line * row_height
        _draw_row(canvas, row, left, y, lanes)
        if sample := samples.sample_of(row, runs, pictures):
            _draw_sample(canvas, row, sample, left + _COLUMN - samples.WIDTH, y + 24 + lanes - samples.HEIGHT)
    bottom = top + in_column * row_height
    notes = _NOTES + (_LEVELS_NOTE,) * any(row.axis.unit == "levels of 255" for row in rows)
    canvas.shapes += [Text((_MARGIN, bottom + 14 + 17 * line), n, 11, MUTED) for line, n in enumerate(notes)]
    canvas.height = bottom + 39 + 17 * len(notes[1:])
    return canvas


def _draw_heading(canvas: Canvas, names: Sequence[str]) -> int:
    """The title and the legend. Returns where the rows begin."""
    right = canvas.width - _MARGIN
    title = "Where this model stops seeing" if len(names) == 1 else "Where each model stops seeing"
    canvas.shapes += [
        Text((_MARGIN, 50), title, 26 if right > 2 * _COLUMN else 23, INK, bold=True),
        Text((right, 34), "Spot-Diff Bench", 13, INK, bold=True, anchor="end"),
        Text((right, 51), "Further right is sharper sight", 13, MUTED, anchor="end"),
    ]
    x, y = float(_MARGIN), 80
    for name, color in zip(names, COLORS, strict=False):
        label = shortened(Text((0, 0), name, 15, color, bold=True), right - _MARGIN - 18)
        if x + 18 + label.width > right:
            x, y = _MARGIN, y + 22
        canvas.shapes += [Dot((x + 6, y - 5), 6, color), replace(label, at=(x + 18, y))]
        x += label.width + 48
    return y + 24


def _draw_row(canvas: Canvas, row: Row, left: int, top: int, lanes: int) -> None:
    right, start, end = left + _COLUMN - samples.WIDTH - 16, top + 24, top + 24 + lanes

    def x_of(level: float) -> float:
        along = min(max(1 - row.scale.position(level), 0), 1)
        return left + 14 + along * (right - left - 28)

    title = shortened(Text((left, top + 16), row.title, 14, INK, bold=True), right - left)
    canvas.shapes += [title, rectangle(left, start, right, end, WASH)]
    for place, level in enumerate(ticks_of(row)):
        x = x_of(level)
        label = Text((x, end + 14), row.axis.show(level), 11, MUTED, anchor="middle")
        if place == 0:
            label = replace(label, words=row.axis.in_words(level))
            label = replace(label, at=(max(x, left + label.width / 2), end + 14))
        canvas.shapes += [rectangle(x - 0.5, start, x + 0.5, end, LINE), label]
    for place, (limit, color) in enumerate(zip(row.limits, COLORS, strict=False)):
        y = (start + end) / 2 + (place - (len(row.limits) - 1) / 2) * _LANE
        if limit is None:
            continue
        label = Text(
            (left + 8, y + 4), word_limit(row.axis, limit).brief, 12, color, bold=limit.value is not None
        )
        if (stated := limit.level) is not None:
            x = x_of(stated)
            low, high = sorted(map(x_of, limit_interval(row, limit, stated)))
            canvas.shapes += [
                rectangle(low, y - 2.5, high, y + 2.5, paler(color)),
                _mark(limit, x, y, color),
            ]
            after, before = max(high, x + 6) + 5, min(low, x - 6) - 5 - label.width
            # Where the bar leaves no room on either side, the label lies over it.
            spots = (after, before, x + 9, x - 9 - label.width)
            spot = next((s for s in spots if left < s < right - label.width), left + 8)
            label = replace(label, at=(spot, y + 4))
        canvas.shapes.append(label)


def limit_interval(row: Row, limit: Threshold, stated: float) -> tuple[float, float]:
    """An open end runs to the end of the axis. A bound's own arrow stands for it."""
    ends = (stated, stated) if limit.value is None else sorted((row.scale.hardest, row.scale.easiest))
    low, high = limit.ci95 or (None, None)
    return low or ends[0], high or ends[1]


def _mark(limit: Threshold, x: float, y: float, color: str) -> Dot | Polygon:
    if limit.value is not None:
        return Dot((x, y), 5, color)
    way = 1 if limit.crossing == "better_than" else -1
    return Polygon([(x - 3 * way, y - 5.5), (x + 7 * way, y), (x - 3 * way, y + 5.5)], color)


def _draw_sample(canvas: Canvas, row: Row, sample: samples.Sample, left: int, top: int) -> None:
    right, bottom = left + samples.WIDTH, top + samples.HEIGHT
    caption = f"sample: {row.axis.in_words(sample.level)}"
    canvas.shapes += [
        rectangle(left - 1, top - 1, right + 1, bottom + 1, LINE),
        Text(((left + right) / 2, bottom + 14), caption, 11, COLORS[sample.run], anchor="middle"),
    ]
    canvas.images.append(((left, top), sample.image))


def ticks_of(row: Row) -> list[float]:
    """Round levels, easiest first, as many as there is room to label."""
    origin = row.axis.origin
    low, high = sorted((row.scale.hardest - origin, row.scale.easiest - origin))

    def levels(digits: Sequence[int], stride: int) -> Iterator[float]:
        for power in range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1, stride):
            offsets = (digit * 10.0**power for digit in digits)
            yield from (origin + offset for offset in offsets if low * 0.999 <= offset <= high * 1.001)

    choices = (((1, 2, 3, 5), 1), ((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 3))
    fitting = (ticks for choice in choices if len(ticks := list(levels(*choice))) <= _MOST_TICKS)
    ticks = next(fitting, [])
    return sorted(ticks if len(ticks) > 1 else [low + origin, high + origin], key=row.scale.position)[::-1]


def shortened(text: Text, width: float) -> Text:
    words = text.words[:200]
    while text.width > width:
        words = words[:-2]
        text = replace(text, words=f"{words}...")
    return text


def paler(color: str) -> str:
    return "#" + "".join(f"{round(0.4 * value + 0.6 * 255):02x}" for value in bytes.fromhex(color[1:]))
