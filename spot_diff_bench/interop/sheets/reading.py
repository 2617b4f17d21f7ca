"""Reading a CSV, TSV, Excel, JSON or COCO file into a `Table`."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from spot_diff_bench.core.errors import InputError, require_extra
from spot_diff_bench.core.files import bare_line, json_object, read_text
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.interop.sheets.cells import (
    MAX_CHARS,
    MAX_ROWS,
    Faults,
    Percent,
    Row,
    Settings,
    Table,
    is_empty,
    quoted,
)
from spot_diff_bench.interop.sheets.coco import is_coco, read_coco
from spot_diff_bench.interop.sheets.columns import (
    cells_by_role,
    describe_columns,
    find_columns,
    fold,
    missing_roles,
    no_header_error,
)

MAX_TITLE_ROWS = 50
MAX_CELLS = 5_000_000
_SEPARATORS = ",;\t|"

_Grid = Sequence[Sequence[Any]]


def read_table(path: Path, settings: Settings, faults: Faults) -> Table:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (".xls", ".ods", ".numbers", ".parquet"):
        raise InputError(f"{path} cannot be imported. Give a CSV, TSV, .xlsx, JSONL or COCO file.")
    if suffix in (".xlsx", ".xlsm"):
        return _read_workbook(path, settings, faults)
    if settings.sheet:
        raise InputError(f"--sheet is for Excel files, and {path} is none.")
    try:
        text = read_text(path, MAX_CHARS)
    except InputError as error:
        if isinstance(error.__cause__, UnicodeError):
            raise InputError(
                f'{path} is not UTF-8 text. In Excel, save it as "CSV UTF-8", or import the .xlsx itself. '
                "In other programs, choose UTF-8 as you save."
            ) from error
        raise
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _read_json(path, text, settings, faults)
    return _read_separated(path, text.rstrip("\x1a"), settings, faults)


def _read_separated(path: Path, text: str, settings: Settings, faults: Faults) -> Table:
    """The separator is the one that shows the header. A title above it would mislead `csv.Sniffer`."""

    def rows(separator: str, strict: bool = True) -> Iterator[list[str]]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            yield from reader
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}. Is a quote left open?") from error

    def fit(separator: str) -> tuple[int, int]:
        try:
            return max(
                _header_likeness(row, settings)
                for row in islice(rows(separator, strict=False), MAX_TITLE_ROWS)
            )
        except InputError:
            return -1, 0

    separator = max(_SEPARATORS, key=fit)
    table = _from_grid(str(path), list(islice(rows(separator), MAX_ROWS + 1)), settings, faults)
    return Table(table.rows, table.columns, table.notes, separator == ";")


def _header_likeness(row: Sequence[Any], settings: Settings) -> tuple[int, int]:
    """How much a row looks like the header."""
    return len(find_columns(row, settings)), sum(not is_empty(cell) for cell in row)


def _header_at(grid: _Grid, settings: Settings) -> int | None:
    top = enumerate(grid[:MAX_TITLE_ROWS])
    return next(
        (index for index, row in top if not missing_roles(find_columns(row, settings), settings)), None
    )


def _from_grid(where: str, grid: _Grid, settings: Settings, faults: Faults) -> Table:
    if (start := _header_at(grid, settings)) is None:
        nearest = max(grid[:MAX_TITLE_ROWS], key=lambda row: _header_likeness(row, settings), default=[])
        raise no_header_error(where, nearest, settings)
    if len(grid) > MAX_ROWS:
        raise InputError(f"{where} has more rows than the limit of {MAX_ROWS:,}.")
    header = grid[start]
    width = max(place for place, name in enumerate(header, 1) if not is_empty(name))
    rows = []
    for number, cells in enumerate(grid[start + 1 :], start + 2):
        filled = [cell for cell in cells if not is_empty(cell)]
        if list(map(fold, cells[:width])) == list(map(fold, header[:width])):
            continue
        # A spreadsheet's cells cannot slip into the next column, as those of a line of text do.
        if isinstance(cells, list) and not all(map(is_empty, cells[width:])):
            faults.add(
                f"row {number}",
                "it has more cells than the header. Put quotes around a cell that holds the separator.",
            )
        elif filled:
            rows.append((f"row {number}", cells))
    return _table(where, header, rows, settings)


def _table(
    where: str, header: Sequence[Any], rows: Iterable[tuple[str, Sequence[Any]]], settings: Settings
) -> Table:
    places = find_columns(header, settings)
    if missing_roles(places, settings):
        raise no_header_error(where, header, settings)
    found = [Row(name, cells_by_role(cells, places)) for name, cells in rows]
    return Table(
        [row for row in found if row.cells.keys() - {"id"}], *describe_columns(where, header, places)
    )


def _read_json(path: Path, text: str, settings: Settings, faults: Faults) -> Table:
    records: dict[str, dict[str, Any]] = {}
    lines = [bare_line(line) for line in text.split("\n")]
    first = next(filter(None, lines), "")
    if first.startswith("[") or (
        path.suffix.lower() == ".json" and not (first.endswith("}") and sum(map(bool, lines)) > 1)
    ):
        whole = json_object(f'{{"all": {text.rstrip(chr(0x1A))}}}', str(path))["all"]
        if is_coco(whole):
            return read_coco(path, whole, settings, faults)
        if not isinstance(whole, list) or not all(isinstance(item, dict) for item in whole):
            raise InputError(
                f"{path} must hold a list of objects, or COCO's images, annotations and categories."
            )
        records = {f"item {number}": item for number, item in enumerate(whole, 1)}
    else:
        for number, line in enumerate(lines, 1):
            with faults.at(f"line {number}"):
                if line:
                    records[f"line {number}"] = json_object(line, "it")
    if len(records) > MAX_ROWS:
        raise InputError(f"{path} has more rows than the limit of {MAX_ROWS:,}.")
    if not records:
        faults.raise_any(path)
    header = list({fold(key): key for record in records.values() for key in record}.values())
    if len(header) * len(records) > MAX_CELLS:
        raise InputError(f"{path} has more cells than the limit of {MAX_CELLS:,}.")
    folded = {name: {fold(key): value for key, value in record.items()} for name, record in records.items()}
    for name in (name for name, record in records.items() if len(folded[name]) < len(record)):
        faults.add(name, "two of its keys differ only in case or punctuation. Keep one.")
    keys = list(map(fold, header))
    return _table(
        str(path), header, ((name, list(map(own.get, keys))) for name, own in folded.items()), settings
    )


def _read_workbook(path: Path, settings: Settings, faults: Faults) -> Table:
    grids = _grids(path)
    names = ", ".join(map(quoted, grids))
    if settings.sheet:
        fitting = [name for name in grids if name.casefold() == settings.sheet.casefold()]
        if not fitting:
            raise InputError(f"{path} has no sheet {quoted(settings.sheet)}. Its sheets are: {names}.")
    else:
        fitting = [name for name, grid in grids.items() if _header_at(grid, settings) is not None]
        if len(fitting) > 1:
            raise InputError(
                f"{path} has cases on the sheets {', '.join(map(quoted, fitting))}. Choose one with --sheet."
            )
    name = next(iter(fitting or grids))
    table = _from_grid(f"{path}, sheet {quoted(name)},", grids[name], settings, faults)
    if len(grids) > 1:
        table.notes.insert(0, f"Sheet: {quoted(name)}, of {names}.")
    return table


def _grids(path: Path) -> dict[str, _Grid]:
    openpyxl = require_extra("openpyxl", "excel")
    try:
        with zipfile.ZipFile(path) as archive:
            if (
                sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(".xml"))
                > MAX_CHARS
            ):
                raise InputError(f"{path} unpacks to more than the limit of {MAX_CHARS:,} bytes.")
        # It warns of each style and extension that it drops, and none of them holds a value.
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(path, data_only=True).worksheets
    except InputError:
        raise
    # Its failures on a damaged file share no base class.
    except Exception as error:
        raise InputError(f"Cannot read {path} as an Excel file: {one_line(str(error), 200)}") from error
    if any(sheet.max_row * sheet.max_column > MAX_CELLS for sheet in sheets):
        raise InputError(f"{path} has a sheet with more cells than the limit of {MAX_CELLS:,}.")
    return {sheet.title: _grid(sheet) for sheet in sheets}


def _grid(sheet: Any) -> _Grid:
    grid = [list(map(_value_shown, row)) for row in sheet.iter_rows(min_row=1, min_col=1)]
    # One photo's name is often merged down the rows of its questions.
    for merged in sheet.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return [tuple(row) for row in grid]


def _value_shown(cell: Any) -> Any:
    """A cell's value. Excel keeps 25% as 0.25, and 007 as 7."""
    value, style = cell.value, cell.number_format
    if isinstance(value, datetime.datetime) and _is_whole_date(value, style):
        return value.date()
    if type(value) in (int, float) and style.endswith("%"):
        return Percent(float(f"{value * 100:.12g}"))
    return (
        str(value).zfill(len(style))
        if type(value) is int and len(style) > 1 and not style.strip("0")
        else value
    )


def _is_whole_date(value: datetime.datetime, style: str) -> bool:
    """Excel makes a date of a typed "3/4" or "May 2026" too, and then shows only those parts."""
    # Brackets hold a colour or a language, and quotes hold fixed words.
    parts = set(re.sub(r'\[.*?]|".*?"|\\.', "", style).lower())
    return parts >= set("dmy") and ("h" not in parts or value.time() == datetime.time())
