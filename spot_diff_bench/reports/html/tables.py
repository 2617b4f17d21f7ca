"""A track's metrics, each in the form that its shape calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spot_diff_bench.reports.html.heats import Heat, heat_by_level, two_way_heat
from spot_diff_bench.reports.html.runs import ShownRun
from spot_diff_bench.tracks import Track

MOST_BARS_IN_A_COLUMN = 14


@dataclass(frozen=True)
class Bars:
    title: str
    rows: dict[str, list[float | None]]
    """A value for each run."""
    full: float
    """The value that fills a bar."""

    @property
    def is_long(self) -> bool:
        return len(self.rows) > MOST_BARS_IN_A_COLUMN


def figures_of(track: Track, runs: Sequence[ShownRun]) -> dict[str, list[float | None]]:
    """The metrics that are single numbers, by caption."""
    found = {
        _caption(track, key): [value if isinstance(value, int | float) else None for value in values]
        for key, values in _metrics(track, runs).items()
    }
    return {caption: values for caption, values in found.items() if set(values) != {None}}


def breakdowns_of(track: Track, runs: Sequence[ShownRun]) -> tuple[list[Bars], list[Heat]]:
    bars, heats = [], []
    for key, values in _metrics(track, runs).items():
        tables = [value if isinstance(value, dict) else {} for value in values]
        title, own = _caption(track, key), list(zip(runs, tables, strict=True))
        if any(isinstance(row, dict) for table in tables for row in table.values()):
            heats += [two_way_heat(title, run, table) for run, table in own if table]
        elif crossed := [heat for run, table in own if (heat := heat_by_level(track, run, key, table))]:
            heats += crossed
        elif rows := _rows(tables):
            numbers = [value for row in rows.values() for value in row if value is not None]
            bars.append(Bars(title, rows, max(1, *numbers)))
    return bars, heats


def _metrics(track: Track, runs: Sequence[ShownRun]) -> dict[str, list[Any]]:
    tables = [run.score.tracks[track.name].metrics for run in runs]
    return {key: [table.get(key) for table in tables] for own in tables for key in own}


def _caption(track: Track, key: str) -> str:
    caption = track.captions.get(key, key.replace("_", " "))
    return caption[:1].upper() + caption[1:]


def _rows(tables: Sequence[Mapping[str, Any]]) -> dict[str, list[float | None]]:
    labels = [label for table in tables for label, value in table.items() if isinstance(value, int | float)]
    return {label: [table.get(label) for table in tables] for label in labels}
