"""A track's metrics, each in the form that its shape calls for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from spot_diff_bench.reports.html.cases import recorded
from spot_diff_bench.reports.html.runs import ShownRun
from spot_diff_bench.tracks import Track

MOST_BARS_IN_A_COLUMN = 14
LARGEST_WHOLE_CONFUSION = 14
# The columns that `tallies.confusion` adds for answers outside the list.
_NO_LABEL = ("(other)", "(none)")
_Counts = Mapping[str, Mapping[str, int]]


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


@dataclass(frozen=True)
class Cell:
    value: float
    heat: float
    """From 0 to 1."""
    is_mistake: bool = False
    n: int | None = None


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    rows: dict[str, list[Cell | None]]


@dataclass(frozen=True)
class Heat:
    title: str
    run: ShownRun
    grids: list[Grid]
    is_confusion: bool = False
    never_confused: Sequence[str] = ()

    @property
    def counts(self) -> list[int]:
        """How many cases stand behind each cell, the rows' totals aside."""
        rows = [row[:-1] for grid in self.grids for row in grid.rows.values()]
        return [cell.n for row in rows for cell in row if cell and cell.n]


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


def heat_by_level(track: Track, run: ShownRun, key: str, table: Mapping[str, Any]) -> Heat | None:
    """A mean score `by_X`, crossed with the named levels, where each case records its X."""
    name, levels = key.removeprefix("by_"), run.score.tracks[track.name].levels
    if track.axis or name == key:
        return None
    scores: dict[str, dict[str, list[float]]] = {}
    for result in run.scored.cases[track.name]:
        if (label := str(recorded(result.case, name))) in table and result.score is not None:
            scores.setdefault(label, {}).setdefault(str(result.case.level), []).append(result.score)
    if not scores or scores.keys() != {label for label, value in table.items() if value is not None}:
        return None
    columns = [level for level in levels if any(level in row for row in scores.values())]
    rows = {
        label: [
            *(_mean(row.get(level, [])) for level in columns),
            _mean([score for group in row.values() for score in group]),
        ]
        for label in table
        if (row := scores.get(label))
    }
    return Heat(f"Score by {name.replace('_', ' ')} and level", run, [Grid([*columns, "all"], rows)])


def _mean(scores: Sequence[float]) -> Cell | None:
    return Cell(fmean(scores), fmean(scores), n=len(scores)) if scores else None


def two_way_heat(title: str, run: ShownRun, table: Mapping[str, Mapping[str, Any]]) -> Heat:
    if not all(isinstance(value, int) for row in table.values() for value in row.values()):
        columns = list(dict.fromkeys(column for row in table.values() for column in row))
        rows = {
            label: [None if row.get(c) is None else Cell(row[c], min(max(row[c], 0), 1)) for c in columns]
            for label, row in table.items()
        }
        return Heat(title, run, [Grid(columns, rows)])
    if len(table) <= LARGEST_WHOLE_CONFUSION:
        return Heat(title, run, [_confusion(table, table)], is_confusion=True)
    families = _families(table)
    clean = [family for family in families if len(family) == 1 and table[family[0]].keys() == {family[0]}]
    grids = [_confusion(table, family) for family in families if family not in clean]
    return Heat(title, run, grids, True, [family[0] for family in clean])


def _families(table: _Counts) -> list[list[str]]:
    """Labels that were taken for one another. Between two families, a large table is all zeros."""
    families: list[set[str]] = []
    for truth, row in table.items():
        family = {truth, *row} - set(_NO_LABEL)
        related = [other for other in families if other & family]
        families = [*(other for other in families if other not in related), family.union(*related)]
    return sorted((sorted(family) for family in families if family), key=lambda own: (-len(own), own))


def _confusion(table: _Counts, labels: Collection[str]) -> Grid:
    shown = {label: table[label] for label in labels if label in table}
    columns = list(dict.fromkeys([*labels, *sorted(said for row in shown.values() for said in row)]))
    columns.sort(key=lambda column: column in _NO_LABEL)
    rows = {
        label: [
            Cell(row[said], row[said] / sum(row.values()), said != label) if row.get(said) else None
            for said in columns
        ]
        for label, row in shown.items()
    }
    return Grid(columns, rows)
