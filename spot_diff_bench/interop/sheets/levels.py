"""A sheet's level column: numbers, which give thresholds, or words, which only give scores by level."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from spot_diff_bench.core.case import Level, plain_level
from spot_diff_bench.interop.sheets.cells import Numbers, text_of
from spot_diff_bench.interop.sheets.values import Faults, Row, Table, quoted
from spot_diff_bench.tracks.own.base import NO_LEVEL, ONE_LEVEL


@dataclass(frozen=True)
class Levels:
    by_row: Mapping[str, Level]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """What each case records of them."""
    notes: tuple[str, ...] = ()

    def of(self, row: Row) -> Level:
        return self.by_row.get(row.where, NO_LEVEL if self.by_row else ONE_LEVEL)


def read_levels(table: Table, numbers: Numbers, higher_is_easier: bool, faults: Faults) -> Levels:
    levels: dict[str, Level] = {}
    spellings: dict[str, str] = {}
    for row in (row for row in table.rows if "level" in row.cells):
        with faults.at(row.where):
            text, number = text_of(row.cells["level"], "the level"), numbers.read(row.cells["level"])
            levels[row.where] = (
                spellings.setdefault(text.casefold(), text) if number is None else plain_level(float(number))
            )
    steps = sorted({level for level in levels.values() if not isinstance(level, str)})
    if not steps:
        return Levels(
            levels, notes=("Levels: words, so scores by level and no threshold.",) if levels else ()
        )
    for where, level in levels.items():
        if isinstance(level, str):
            faults.add(where, f"the level {quoted(level)} is a word, and other levels are numbers.")
    # Curves are fitted on log(level - origin), so the origin lies below every level.
    origin = 0 if steps[0] > 0 else steps[0] - min((b - a for a, b in pairwise(steps)), default=1)
    axis = {
        "name": " ".join(table.columns["level"][0].split()),
        "origin": origin,
        "higher_is_easier": higher_is_easier,
    }
    way = "easier" if higher_is_easier else "harder (if not, give --higher-is-easier)"
    return Levels(levels, {"axis": axis}, (f"Levels: {steps[0]:g} to {steps[-1]:g}. Higher is {way}.",))
