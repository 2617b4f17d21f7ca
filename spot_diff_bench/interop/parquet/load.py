"""Reading cases from parquet files, in our schema or in that of the published DiffSpot data."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.load import checked, select
from spot_diff_bench.interop.parquet import published, shards
from spot_diff_bench.interop.parquet.table import Table
from spot_diff_bench.interop.parquet.unpacking import unpack_image
from spot_diff_bench.tracks import Draw

_NUMBERED = re.compile(r"(.*)-\d+-of-(\d+)")
_log = logging.getLogger(__name__)


class _Place(NamedTuple):
    table: Table
    row: int
    stratum: str


def load_parquet(
    files: Sequence[Path], where: str, tracks: Sequence[str] = (), limit: int | None = None
) -> list[Case]:
    """The rows are chosen by their other columns, so only the chosen cases' images are unpacked."""
    _warn_of_missing_files(files, where)
    wanted: dict[Table, set[int]] = {Table(file): set() for file in files}
    for track, places in _places_by_track(list(wanted)).items():
        if not tracks or track in tracks:
            for place in _sample(places, limit):
                wanted[place.table].add(place.row)
    cases = (case for table, rows in wanted.items() for case in _cases(table, rows))
    total = sum(map(len, wanted.values()))
    return select(list(with_progress(cases, "Unpacking images", total)), tracks, where)


def _is_published(table: Table) -> bool:
    if isinstance(written := table.note.get("format"), int) and written > FORMAT:
        raise InputError(f"{table.path} has format {written}, from a later release. Upgrade spot-diff-bench.")
    ours, theirs = (
        [name for name in required if name not in table.columns]
        for required in (shards.REQUIRED, published.REQUIRED)
    )
    if ours and theirs:
        raise InputError(
            f"{table.path} holds no cases that we know. For the published DiffSpot schema it lacks "
            f"the columns {', '.join(theirs)}; for that of `export --format hf`, {', '.join(ours)}."
        )
    return bool(ours)


def _places_by_track(tables: Sequence[Table]) -> dict[str, list[_Place]]:
    tracks: dict[str, list[_Place]] = {}
    seen: dict[str, tuple[Table, int]] = {}
    for table in tables:
        theirs = _is_published(table)
        columns = [name for name, kind in published.COLUMNS.items() if kind != "image"]
        for index, row in table.rows(columns if theirs else ("id", "track")):
            first, first_index = seen.setdefault(str(row["id"]), (table, index))
            if (first, first_index) != (table, index):
                raise InputError(
                    f"The id '{row['id']}' is in both {first.where(first_index)} and {table.where(index)}. "
                    "Each case needs its own."
                )
            track = published.TRACK_NAME if theirs else str(row["track"])
            stratum = published.stratum(row, table.where(index)) if theirs else ""
            tracks.setdefault(track, []).append(_Place(table, index, stratum))
    return tracks


def _sample(places: list[_Place], limit: int | None) -> list[_Place]:
    """The first of each stratum, in proportion: a published file may be sorted by tier and operator."""
    sizes = Counter(place.stratum for place in places)
    offsets = {name: Draw(0, name, 0).rng().random() for name in sizes}
    taken = Counter[str]()

    def turn(place: _Place) -> float:
        taken[place.stratum] += 1
        return (taken[place.stratum] - offsets[place.stratum]) / sizes[place.stratum]

    return sorted(places, key=turn)[:limit]


def _cases(table: Table, rows: set[int]) -> Iterator[Case]:
    schema = published if _is_published(table) else shards
    for index, row in table.rows(list(schema.COLUMNS), rows):
        where = table.where(index)
        cells = [row.pop(name) for name in schema.IMAGE_COLUMNS]
        if isinstance(cells[0], list):
            cells = cells[0] or [None]
        images = [unpack_image(cell, f"{where}, image {number}") for number, cell in enumerate(cells, 1)]
        case = schema.case_from_row(row, [picture for picture, _ in images], images[0][1], where)
        yield checked(case, where)


def _warn_of_missing_files(files: Sequence[Path], where: str) -> None:
    """A download that was cut short would otherwise pass for the whole data set."""
    series = Counter(
        (file.parent, match[1], int(match[2])) for file in files if (match := _NUMBERED.match(file.stem))
    )
    for (_, name, total), count in series.items():
        if count < total:
            _log.warning(
                f"Warning: {where} is only {count} of the {total} files of '{name}', "
                "so its score is not that of the whole data set."
            )
