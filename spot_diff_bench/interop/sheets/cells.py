"""A table's rows and cells, as the steps of an import hand them to each other.

A cell holds text, a list, or a number as its writer's country spells it.
"""

import ast
import datetime
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted, listing, one_line

MAX_ROWS = 200_000
MAX_CHARS = 64 << 20
KINDS = ("choice", "yes_no", "number", "text", "boxes", "point")

MAX_CELL_CHARS = 100_000
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?[$€£¥]? ?(?P<digits>[\d.,][\d.,' ]{0,30}?(?<=\d))"
    r"(?P<exponent>[eE][-+]?\d{1,2})? ?(?P<unit>[^\d.,' ]\D{0,20})?"
)
_SYMBOLS = ("", "%", "$", "€", "£", "¥", "°")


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
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise InputError(
            f"{what} is a date or a time ({value}), and what was typed is lost. "
            "Format the cell as text, and type it again."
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
        readings = (
            _number_readings(match)
            for cell in cells
            if isinstance(cell, str) and (match := _match_number(cell))
        )
        marks = {next(iter(own)) for own in readings if len(own) == 1}
        return cls(decimal or (marks.pop() if len(marks) == 1 else None), semicolons)

    def read(self, value: Any, *, any_unit: bool = False) -> float | None:
        """None if the cell holds no number."""
        if not isinstance(value, str):
            if type(value) not in (int, float, Percent) or not abs(value) < 1e15:
                return None
            return value if isinstance(value, Percent) else _plain_number(value)
        match = _match_number(value)
        if match is None or not (any_unit or (match["unit"] or "") in _SYMBOLS):
            return None
        readings = _number_readings(match)
        if len(set(readings.values())) > 1:
            # Sheets with a decimal comma are saved with semicolons, so elsewhere a point is a decimal point.
            mark = self.decimal or ("." if "." in match["digits"] and not self.semicolons else None)
            if mark is None:
                raise InputError(
                    f"{quoted(value)} may be {readings[',']:g} or {readings['.']:g}. "
                    "Give --decimal comma or --decimal point."
                )
            readings = {mark: readings[mark]}
        if not readings or not abs(number := next(iter(readings.values()))) < 1e15:
            return None
        return Percent(number) if match["unit"] == "%" else _plain_number(number)


def _match_number(text: str) -> re.Match[str] | None:
    if len(text) > 60:
        return None
    return _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'"))


def _number_readings(match: re.Match[str]) -> dict[str, float]:
    """The value under each decimal mark that the digits allow."""
    readings = {}
    for mark, other in (".,", ",."):
        if re.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|\d*)(?:[{mark}]\d+)?", match["digits"]):
            digits = re.sub(f"[{other}' ]", "", match["digits"]).replace(",", ".")
            readings[mark] = float(match["sign"] + digits + (match["exponent"] or ""))
    return readings


def _plain_number(number: float) -> float:
    # Excel stores 0.1 + 0.2 with all its binary digits, and shows 15.
    return int(number) if number == math.floor(number) else float(f"{number:.15g}")
