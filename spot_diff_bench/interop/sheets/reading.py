"""Reading a CSV, TSV, Excel, JSON or COCO file into a `Table`.

A COCO file gives one row for each category in each image.
"""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, FiniteFloat

from spot_diff_bench.core.errors import InputError, require_extra
from spot_diff_bench.core.files import bare_line, json_object, read_text, validate
from spot_diff_bench.core.messages import counted, one_line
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

_COCO_QUESTION = 'Find every "{group}" in the image.'


def read_table(path: Path, settings: Settings, faults: Faults) -> Table:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (".xls", ".ods", ".numbers", ".parquet"):
        raise InputError(f"{path} cannot be imported. Give a CSV, TSV, .xlsx, JSONL or COCO file.")
    if suffix in (".xlsx", ".xlsm"):
        return _read_workbook(path, settings, faults)
    if settings.sheet:
        raise InputError(f"--sheet is for Excel files, and {path} is none.")
    text = read_text(path, MAX_CHARS)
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
        if _is_coco(whole):
            return _read_coco(path, whole, settings, faults)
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
    if type(value) in (int, float) and style.endswith("%"):
        return Percent(float(f"{value * 100:.12g}"))
    return (
        str(value).zfill(len(style))
        if type(value) is int and len(style) > 1 and not style.strip("0")
        else value
    )


class _CocoImage(BaseModel, coerce_numbers_to_str=True):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None


class _CocoCategory(BaseModel, coerce_numbers_to_str=True):
    id: str
    name: str


class _CocoAnnotation(BaseModel, coerce_numbers_to_str=True):
    image_id: str
    category_id: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool | None = None


_CocoEntry = TypeVar("_CocoEntry", _CocoImage, _CocoCategory)


def _is_coco(value: Any) -> bool:
    return isinstance(value, dict) and all(
        isinstance(value.get(key), list) for key in ("images", "annotations")
    )


def _read_coco(path: Path, coco: dict[str, Any], settings: Settings, faults: Faults) -> Table:
    if settings.columns or settings.box_format != "xyxy":
        raise InputError(f"{path} is a COCO file, which needs neither --column nor --box-format.")
    if not coco.get("categories") or not isinstance(coco["categories"], list):
        raise InputError(f"{path} has no categories. Of COCO's files, only those with boxes can be imported.")
    images = _by_id(_CocoImage, coco["images"], "image", faults)
    categories = _by_id(_CocoCategory, coco["categories"], "category", faults)
    found: dict[tuple[str, str], list[_CocoAnnotation]] = {}
    for number, record in enumerate(coco["annotations"], 1):
        with faults.at(f"annotation {number}"):
            note = validate(_CocoAnnotation, record, "it cannot be read")
            if note.image_id not in images or note.category_id not in categories:
                raise InputError("its image_id or category_id is not in the file's lists.")
            found.setdefault((note.image_id, note.category_id), []).append(note)
    rows, question = [], settings.question or _COCO_QUESTION
    for (image_id, category_id), own in found.items():
        image, name = images[image_id], categories[category_id].name
        if not any(note.iscrowd for note in own):
            boxes = [[x, y, x + width, y + height] for x, y, width, height in (note.bbox for note in own)]
            cells = {"image": [image.file_name], "answer": boxes, "group": name, "kind": "boxes"}
            size = (image.width, image.height) if image.width and image.height else None
            rows.append(
                Row(
                    f"image {image_id} ({name})",
                    cells | {"question": question},
                    size,
                )
            )
    notes = [f"COCO: one case for each category in each image, asking {quoted(question)}."]
    if crowds := len(found) - len(rows):
        notes.append(f"Left out: {counted(crowds, 'case')} with a crowd, whose members have no boxes.")
    if bare := len(images.keys() - {image_id for image_id, _ in found}):
        notes.append(f"Left out: {counted(bare, 'image')} with no box.")
    return Table(rows, {}, notes)


def _by_id(model: type[_CocoEntry], records: list[Any], noun: str, faults: Faults) -> dict[str, _CocoEntry]:
    entries: dict[str, _CocoEntry] = {}
    for number, record in enumerate(records, 1):
        with faults.at(f"{noun} entry {number}"):
            entry = validate(model, record, "it cannot be read")
            if entries.setdefault(entry.id, entry) != entry:
                raise InputError(f"an earlier {noun} has its id, {quoted(entry.id)}.")
    return entries
