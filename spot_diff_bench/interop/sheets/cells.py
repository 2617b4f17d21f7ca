"""A table's rows and cells, as the steps of an import hand them to each other.

A cell holds text, a list, or a number or a date as its writer's country spells it.
"""

import ast
import datetime
import json
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spot_diff_bench.answers.dates import date_readings
from spot_diff_bench.answers.numbers import CURRENCY, spelling_of
from spot_diff_bench.core.case import Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted, listing, one_line

MAX_ROWS = 200_000
MAX_CHARS = 64 << 20
KINDS = ("choice", "yes_no", "number", "date", "text", "boxes", "point")

MAX_CELL_CHARS = 100_000
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)")
_SYMBOL = re.compile(rf"|%|°|{CURRENCY}")
_SHORT_YEAR = re.compile(r"(\d\d?[-/](?:\d\d?|[A-Za-z]{3})[-/]|\d\d\.\d\d\.)(\d\d)")


@dataclass(frozen=True)
class Settings:
    """The arguments of `import_cases`, which describes them."""

    images: Path | None
    columns: Mapping[str, str | Sequence[str]]
    sheet: str | None
    question: str | None
    kind: str | None
    tolerance: float | str | None
    decimal: str | None
    box_format: str
    boxes_on: str | None
    higher_is_easier: bool
    max_side: int | None


@dataclass(frozen=True)
class Row:
    where: str
    """As the user's own program numbers it: "row 7"."""
    cells: Mapping[str, Any]
    """By role, without the empty ones. "image" holds a list."""
    image_size: Size | None = None
    """The size that the file gives for the image."""


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    columns: Mapping[str, Sequence[str]]
    """The names of the columns that were found for each role."""
    notes: list[str]
    """What was decided in reading it."""
    semicolons: bool = False


@dataclass
class Faults:
    """Each bad row, so that all can be mended in one go."""

    places: dict[str, dict[str, None]] = field(default_factory=dict)
    """By cause."""

    def add(self, where: str, cause: str) -> None:
        self.places.setdefault(one_line(cause), {})[where] = None

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(where, str(error))

    def raise_any(self, path: Path) -> None:
        if self.places:
            rows = {where for places in self.places.values() for where in places}
            lines = [f"{', '.join(places)}: {cause}" for cause, places in self.places.items()]
            lines.sort(
                key=lambda line: [part.zfill(9) for part in line.replace(":", ",").split(",")[0].split()]
            )
            raise InputError(
                f"{path} has {counted(len(rows), 'bad row')}, so nothing was written:\n"
                f"{listing(lines, len(lines))}"
            )


def quoted(value: Any) -> str:
    return f"'{one_line(str(value), 80)}'"


class Percent(float):
    """25 for 25%."""

    def __str__(self) -> str:
        return f"{self:.12g}%"


def is_empty(value: Any) -> bool:
    # pandas writes NaN for an empty cell.
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def text_of(value: Any, what: str) -> str:
    if is_empty(value):
        raise InputError(f"{what} is empty.")
    if isinstance(value, datetime.datetime | datetime.time | datetime.timedelta):
        raise InputError(
            f"{what} is a time or a part of a date ({value}), and what was typed is lost. "
            "Format the cell as a date with its year, or as text and type it again."
        )
    if isinstance(value, list | dict):
        raise InputError(f"{what} must be a text or a number, and is {quoted(value)}.")
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise InputError(f"{what} is the spreadsheet error {text}.")
    if len(text) > MAX_CELL_CHARS:
        raise InputError(f"{what} is longer than the limit of {MAX_CELL_CHARS:,} characters.")
    return text.encode(errors="replace").decode()


def as_list(value: Any) -> list[Any] | None:
    """A list, or the text of one as JSON or Python writes it."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "(")) and len(value) <= MAX_CELL_CHARS:
        try:
            with warnings.catch_warnings(action="ignore"):
                value = json.loads(json.dumps(ast.literal_eval(value.strip().replace("\\/", "/"))))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
    return value if isinstance(value, list) else None


@dataclass(frozen=True)
class Numbers:
    """Reads the numbers of one file."""

    decimal: str | None
    """The file's decimal mark, if it is known."""
    semicolons: bool

    @classmethod
    def of(cls, cells: Iterable[Any], decimal: str | None, semicolons: bool) -> "Numbers":
        """The decimal mark is the one that the unambiguous cells agree on."""
        spellings = (spelling_of(cell) for cell in cells if isinstance(cell, str))
        marks = {next(iter(own.readings)) for own in spellings if own and len(own.readings) == 1}
        return cls(decimal or (marks.pop() if len(marks) == 1 else None), semicolons)

    def read(self, value: Any, *, any_unit: bool = False) -> float | None:
        """None if the cell holds no number."""
        if not isinstance(value, str):
            if type(value) not in (int, float, Percent) or not abs(value) < 1e15:
                return None
            return value if isinstance(value, Percent) else _plain_number(value)
        spelling = spelling_of(value)
        if spelling is None or not (any_unit or _SYMBOL.fullmatch(spelling.unit)):
            return None
        readings = spelling.readings
        number = next(iter(readings.values()))
        if spelling.is_ambiguous:
            # Sheets with a decimal comma are saved with semicolons, so elsewhere a point is a decimal point.
            is_plain = "." in spelling.digits and not spelling.may_not_be_english
            mark = self.decimal or ("." if is_plain and not self.semicolons else None)
            if mark is None:
                raise InputError(
                    f"{quoted(value)} may be {readings[',']:g} or {readings['.']:g}. "
                    "Give --decimal comma or --decimal point."
                )
            number = readings[mark]
        if not abs(number) < 1e15:
            return None
        return Percent(number) if spelling.unit == "%" else _plain_number(number)

    def marks_in_replies(self, value: Any) -> str | None:
        """The `decimal_marks` under which a reply that is spelt like this cell means what the cell does.

        None if the usual ones do. The mark that the cell lacks keeps its English meaning, since a model may
        copy 1,234 from a German page or turn it into 1.234.
        """
        spelling = spelling_of(value) if isinstance(value, str) else None
        if spelling is None or not spelling.is_ambiguous:
            return None
        if self.decimal == ",":
            return ".," if "," in spelling.digits else ""
        return "." if spelling.may_not_be_english else None


@dataclass(frozen=True)
class Dates:
    """Reads the dates of one file."""

    orders: set[str]
    """Those that its unambiguous cells show, such as "dmy" for 13/02/2026."""

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Dates":
        # "2 Jan 2026" and "2.1.2026" say nothing of how the same person writes a date with slashes.
        texts = (cell for cell in cells if isinstance(cell, str) and re.match(r"\s*\d\d?[-/]\d", cell))
        return cls({next(iter(own)) for own in map(date_readings, texts) if len(own) == 1})

    def read(self, text: str) -> str | None:
        """As YYYY-MM-DD. None if the text is no date."""
        if (short := _SHORT_YEAR.fullmatch(text)) and date_readings(f"{short[1]}20{short[2]}"):
            raise InputError(
                f"{quoted(text)} may be a date without its century. "
                "Write it as YYYY-MM-DD, or give the kind text."
            )
        readings = date_readings(text)
        days = {readings[order] for order in readings.keys() & self.orders or readings}
        if len(days) > 1:
            raise InputError(
                f"{quoted(text)} may be {' or '.join(sorted(days))}. "
                "Write it in that form, or give the kind text."
            )
        return days.pop() if days else None


def _plain_number(number: float) -> float:
    # Excel stores 0.1 + 0.2 with all its binary digits, and shows 15.
    return int(number) if number == math.floor(number) else float(f"{number:.15g}")
