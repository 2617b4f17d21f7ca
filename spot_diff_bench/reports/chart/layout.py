"""The eye chart's picture. Each limit has a row with its own axis, on which further right is better sight."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from spot_diff_bench.core.images import Picture
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.reports.chart import samples
from spot_diff_bench.reports.chart.drawing import (
    COLORS,
    INK,
    LINE,
    MUTED,
    WASH,
    Drawing,
    new_drawing,
    paler,
    product,
    shortened,
    text_width,
)
from spot_diff_bench.reports.chart.rows import Charted, Row, limit_rows
from spot_diff_bench.reports.image_sets import image_sets, with_folder_names
from spot_diff_bench.reports.words import provenance
from spot_diff_bench.scoring.limit_words import UNABLE, word_limit
from spot_diff_bench.scoring.model import Threshold
from spot_diff_bench.tracks.probes.series import PACKS, is_image_set

_MARGIN, _GUTTER, _COLUMN = 36, 48, 580
_LINE_OF_TEXT, _LINE_OF_MARKS = 16, 11
_BAND = _COLUMN - samples.WIDTH - 16
"""The width of the shaded band that holds a row's axis and labels."""
_AXIS_START, _AXIS_LENGTH = 26, _BAND - 26 - 14
_LABEL_GAP = 6
_MOST_ROWS_IN_ONE_COLUMN = 4
_MOST_TICKS = 7
_STANDARD = "Standard forms", "Pages, scenes and panels that we draw."
_CREDITS = "A pack's images are other people's work: see tracks/probes/packs/CREDITS.md in the package."
_SIMPLE = "Simple forms", "Plain pictures and one-word answers, so not comparable with the standard forms."


@dataclass(frozen=True)
class _Lane:
    """One run's limit in a row. A place is as in `place_of`."""

    run: int
    limit: Threshold
    label: str
    place: float | None
    """None if there is neither a value nor a bound."""
    bar: tuple[float, float]
    reliable_place: float | None
    reliable_label: str

    @property
    def label_width(self) -> float:
        return text_width(self.label, 12, bold=self.limit.value is not None)

    @property
    def height(self) -> int:
        return _LINE_OF_TEXT + (0 if self.place is None else _LINE_OF_MARKS)


def draw_chart(
    runs: Sequence[Charted], names: Sequence[str], pictures: Mapping[str, Picture]
) -> Drawing | None:
    """None if there is nothing to draw. `pictures` holds the cases' pixels, by their hashes."""
    rows = limit_rows(runs)
    drawn = [row for row in rows if any(limit and limit.level is not None for limit in row.limits)]
    if not drawn and not (rows and any(run.score.eyechart for run in runs)):
        return None
    said = (
        f"{name}: {'; '.join(limit.text for row in rows if (limit := row.limits[place]))}."
        for place, name in enumerate(names)
    )
    description = with_folder_names(" ".join(said), (run.score for run in runs))
    columns = 1 if len(drawn) <= _MOST_ROWS_IN_ONE_COLUMN else 2
    with new_drawing(2 * _MARGIN + columns * (_COLUMN + _GUTTER) - _GUTTER, 1, description) as drawing:
        top = _draw_heading(drawing, runs, names)
        sections = _sections(drawn, runs)
        for heading, section in sections.items():
            if list(sections) != [_STANDARD]:
                top = _draw_section_heading(drawing, *heading, top)
            for start in range(0, len(section), columns):
                top = _draw_line_of_rows(drawing, section[start : start + columns], runs, pictures, top)
        top = _list_without_level(drawing, [row for row in rows if row not in drawn], runs, names, top)
        drawing.set_height(round(_draw_key(drawing, rows, top, sampled=bool(pictures)) + 18))
    return drawing


def _sections(rows: Sequence[Row], runs: Sequence[Charted]) -> dict[tuple[str, str], list[Row]]:
    """The rows under each heading and its note. Limits under different headings do not compare."""
    headings = {
        images.series: (images.title, f"Probes on {images.extent}." if images.extent else "")
        for run in reversed(runs)
        for images in image_sets(run.score)
    }
    # Two folders may have one name.
    for series, (title, note) in list(headings.items()):
        if sum(other == title for other, _ in headings.values()) > 1:
            headings[series] = f"{title} ({series})", note
    sections: dict[tuple[str, str], list[Row]] = {_STANDARD: [], _SIMPLE: []}
    for row in rows:
        sections.setdefault(headings.get(row.series, _SIMPLE if row.is_simple else _STANDARD), []).append(row)
    return {heading: section for heading, section in sections.items() if section}


def _draw_heading(drawing: Drawing, runs: Sequence[Charted], names: Sequence[str]) -> float:
    """The title and the legend. Like the other parts, it returns where the next begins."""
    right = drawing.width - _MARGIN
    title = "Where this model stops seeing" if len(names) == 1 else "Where each model stops seeing"
    drawing.text(_MARGIN, 50, title, 26 if right > 2 * _COLUMN else 23, INK, bold=True)
    drawing.text(right, 34, product(), 13, INK, bold=True, ha="right")
    drawing.text(right, 51, "Further right is sharper sight", 13, MUTED, ha="right")
    x, y = float(_MARGIN), 80
    for place, (run, name) in enumerate(zip(runs, names, strict=True)):
        name, source = shortened(name, _COLUMN - 22, 15, bold=True), provenance([run.score])
        width = 22 + max(text_width(name, 15, bold=True), text_width(source, 11))
        if x + width > right:
            x, y = _MARGIN, y + 40
        drawing.badge(x + 8, y - 5, _letter(place) if len(runs) > 1 else "", COLORS[place])
        drawing.text(x + 22, y, name, 15, COLORS[place], bold=True)
        drawing.text(x + 22, y + 15, source, 11, MUTED)
        x += width + 32
    return y + 32


def _letter(place: int) -> str:
    return chr(ord("A") + place)


def _draw_section_heading(drawing: Drawing, heading: str, note: str, top: float) -> float:
    drawing.page.plot([_MARGIN, drawing.width - _MARGIN], [top + 2, top + 2], color=LINE, linewidth=1)
    heading = shortened(heading, _COLUMN / 2, 17, bold=True)
    drawing.text(_MARGIN, top + 26, heading, 17, INK, bold=True)
    drawing.text(_MARGIN + text_width(heading, 17, bold=True) + 12, top + 26, note, 11, MUTED)
    return top + 36


def _draw_line_of_rows(
    drawing: Drawing,
    rows: Sequence[Row],
    runs: Sequence[Charted],
    pictures: Mapping[str, Picture],
    top: float,
) -> float:
    lanes = [list(_lanes(row)) for row in rows]
    bottom = top + 24 + max(30, *(sum(lane.height for lane in own) + 6 for own in lanes))
    for column, row in enumerate(rows):
        left = _MARGIN + column * (_COLUMN + _GUTTER)
        title = row.subject if is_image_set(row.series) else row.title
        drawing.text(left, top + 16, shortened(title, _BAND, 14, bold=True), 14, INK, bold=True)
        _draw_band(drawing, row, lanes[column], left, top + 24, bottom)
        if sample := samples.sample_of(row, runs, pictures):
            _draw_sample(drawing, row, sample, left + _COLUMN, bottom)
    return bottom + 30


def _lanes(row: Row) -> Iterator[_Lane]:
    for run, limit in enumerate(row.limits):
        if limit is None:
            continue
        words = word_limit(row.axis, limit)
        if limit.level is None:
            yield _Lane(run, limit, words.brief, None, (0, 0), None, "")
            continue
        reliable = limit.reliable.value if limit.reliable else None
        reliable_place = None if reliable is None else place_of(row, reliable)
        if limit.value is None:
            reliable_label = ""
        else:
            reliable_label = words.reliable if reliable is None else row.axis.in_words(reliable)
        place = place_of(row, limit.level)
        yield _Lane(run, limit, words.brief, place, bar_of(row, limit), reliable_place, reliable_label)


def _draw_band(
    drawing: Drawing, row: Row, lanes: Sequence[_Lane], left: float, top: float, bottom: float
) -> None:
    start = left + _AXIS_START
    drawing.page.fill([left, left + _BAND, left + _BAND, left], [top, top, bottom, bottom], WASH)
    ticks = {level: start + place_of(row, level) * _AXIS_LENGTH for level in ticks_of(row)}
    drawing.page.vlines(list(ticks.values()), top, bottom, LINE, linewidth=1, zorder=1.5)
    free = float(left)
    for level, x in ticks.items():
        label = row.axis.in_words(level) if free == left else row.axis.show(level)
        half = text_width(label, 11) / 2
        if free == left or x - half > free:
            x = max(x, left + half)
            drawing.text(x, bottom + 14, label, 11, MUTED, ha="center")
            free = x + half + 4
    y = (top + bottom - sum(lane.height for lane in lanes)) / 2
    for lane in lanes:
        y += lane.height
        middle = y - (_LINE_OF_TEXT if lane.place is None else _LINE_OF_MARKS) / 2
        if len(row.limits) > 1:
            drawing.text(
                left + 9, middle + 3.5, _letter(lane.run), 10, COLORS[lane.run], bold=True, ha="center"
            )
        _draw_lane(drawing, lane, start, middle)


def _draw_lane(drawing: Drawing, lane: _Lane, start: float, y: float) -> None:
    color, page = COLORS[lane.run], drawing.page
    if lane.place is None:
        drawing.text(start - 4, y + 4, lane.label, 12, color)
        return
    x, low, high = (start + place * _AXIS_LENGTH for place in (lane.place, *lane.bar))
    page.plot([low, high], [y, y], color=paler(color), linewidth=5)
    hollow = None if lane.reliable_place is None else start + lane.reliable_place * _AXIS_LENGTH
    if hollow is not None:
        page.plot([hollow, x], [y, y], color=paler(color), linewidth=1.5)
        _draw_mark(drawing, hollow, y, "hollow", color)
    _draw_mark(drawing, x, y, lane.limit.crossing, color)
    _label_marks(drawing, lane, x, hollow, start - _AXIS_START, y - 8)


def _label_marks(
    drawing: Drawing, lane: _Lane, x: float, hollow: float | None, left: float, y: float
) -> None:
    """A label stands over its mark. Anywhere else on the axis, it would be read as the level there."""
    first, last = left + 4, left + _BAND - 4
    begin = max(min(x - lane.label_width / 2, last - lane.label_width), first)
    bold = lane.limit.value is not None
    drawing.text(begin, y, shortened(lane.label, last - first, 12, bold), 12, COLORS[lane.run], bold)
    if not lane.reliable_label:
        return
    width = text_width(lane.reliable_label, 11)
    before, after = begin - _LABEL_GAP - width, begin + lane.label_width + _LABEL_GAP
    places = [after, before] if hollow is None else [min(max(hollow - width / 2, first), before)]
    if fitting := [place for place in places if first <= place <= last - width]:
        drawing.text(fitting[0], y, lane.reliable_label, 11, MUTED)


def _draw_mark(drawing: Drawing, x: float, y: float, kind: str, color: str) -> None:
    """`kind` is a limit's crossing, or "hollow"."""
    if kind == "hollow":
        drawing.page.plot(x, y, "o", markersize=8, markerfacecolor="white", markeredgewidth=1.5, color=color)
    else:
        marker = {"better_than": ">", "worse_than": "<"}.get(kind, "o")
        drawing.page.plot(x, y, marker, markersize=10, color=color)


def _draw_sample(drawing: Drawing, row: Row, sample: samples.Sample, right: float, bottom: float) -> None:
    left, top = right - samples.WIDTH, bottom - samples.HEIGHT
    xs, ys = [left - 1, right + 1, right + 1, left - 1], [top - 1, top - 1, bottom + 1, bottom + 1]
    drawing.page.fill(xs, ys, LINE)
    # Any smoothing would misstate how small or how faint the thing is.
    drawing.page.imshow(
        sample.image, extent=(left, right, bottom, top), aspect="auto", interpolation="none", zorder=2
    )
    caption = shortened(f"sample: {row.axis.in_words(sample.level)}", samples.WIDTH + 24, 11)
    drawing.text((left + right) / 2, bottom + 14, caption, 11, COLORS[sample.run], ha="center")


def _list_without_level(
    drawing: Drawing, rows: Sequence[Row], runs: Sequence[Charted], names: Sequence[str], top: float
) -> float:
    """Rows in which no run has a level would be empty axes, so they are named in a few lines."""
    titles: dict[tuple[int, str], list[str]] = {}
    for row in rows:
        title = with_folder_names(row.title, (run.score for run in runs))
        for lane in _lanes(row):
            titles.setdefault((lane.run, lane.label), []).append(title)
    for (run, label), own in sorted(titles.items()):
        drawing.text(_MARGIN, top + 14, f"{one_line(names[run], 40)}: {label}", 12, COLORS[run], bold=True)
        for line in textwrap.wrap("; ".join(own), (drawing.width - 2 * _MARGIN) * 10 // 62):
            top += 16
            drawing.text(_MARGIN, top + 14, line, 12, MUTED)
        top += 26
    return top


def _draw_key(drawing: Drawing, rows: Sequence[Row], top: float, sampled: bool) -> float:
    """It explains only what the picture holds."""
    limits = [limit for row in rows for limit in row.limits if limit]
    notes = []
    if any(limit.value is not None for limit in limits):
        notes.append(
            ("within", "The limit: halfway from guessing to always right. Its bar is the 95% interval.")
        )
    if any(limit.reliable and limit.reliable.value is not None for limit in limits):
        notes.append(("hollow", "Where the model is right 9 times in 10."))
    if any(limit.bound is not None for limit in limits):
        notes.append(("better_than", "A bound: the limit lies further on, where the arrow points."))
    if any(limit.crossing == "unable" for limit in limits):
        notes.append(("", f"That a model {UNABLE} says nothing of its sight."))
    if sampled and any(limit.level is not None for limit in limits):
        notes.append(("", "Each sample is cut from a case near a limit."))
    if sampled and any(row.series in PACKS for row in rows):
        notes.append(("", _CREDITS))
    if any(row.axis.unit == "levels of 255" for row in rows):
        notes.append(("", "Shades are in levels, of which there are 255 from black to white."))
    x, y = float(_MARGIN), top + 14
    for mark, note in notes:
        indent = 16 if mark else 0
        width = indent + text_width(note, 11)
        if x + width > drawing.width - _MARGIN:
            x, y = _MARGIN, y + 18
        if mark:
            _draw_mark(drawing, x + 5, y - 4, mark, MUTED)
        drawing.text(x + indent, y, note, 11, MUTED)
        x += width + 24
    return y + 4


def place_of(row: Row, level: float) -> float:
    """From 0 at the row's easiest level to 1 at its hardest."""
    return min(max(1 - row.scale.position(level), 0), 1)


def bar_of(row: Row, limit: Threshold) -> tuple[float, float]:
    """The places between which the interval runs. An open end is the bound, or the end of the axis."""
    ends = (limit.bound, limit.bound) if limit.bound else sorted((row.scale.hardest, row.scale.easiest))
    low, high = limit.ci95 or (None, None)
    first, last = sorted((place_of(row, low or ends[0]), place_of(row, high or ends[1])))
    return first, last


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
