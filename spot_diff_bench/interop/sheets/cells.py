"""One cell: text, a list, or a number as its writer's country spells it."""

import ast
import datetime
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets.values import quoted

MAX_CELL_CHARS = 100_000
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?[$€£¥]? ?(?P<digits>[\d.,][\d.,' ]{0,30}?(?<=\d))"
    r"(?P<exponent>[eE][-+]?\d{1,2})? ?(?P<unit>[^\d.,' ]\D{0,20})?"
)
_SYMBOLS = ("", "%", "$", "€", "£", "¥", "°")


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
        readings = (_readings(match) for cell in cells if isinstance(cell, str) and (match := _match(cell)))
        marks = {next(iter(own)) for own in readings if len(own) == 1}
        return cls(decimal or (marks.pop() if len(marks) == 1 else None), semicolons)

    def read(self, value: Any, *, any_unit: bool = False) -> float | None:
        """None if the cell holds no number."""
        if not isinstance(value, str):
            if type(value) not in (int, float, Percent) or not abs(value) < 1e15:
                return None
            return value if isinstance(value, Percent) else _plain(value)
        match = _match(value)
        if match is None or not (any_unit or (match["unit"] or "") in _SYMBOLS):
            return None
        readings = _readings(match)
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
        return Percent(number) if match["unit"] == "%" else _plain(number)


def _match(text: str) -> re.Match[str] | None:
    if len(text) > 60:
        return None
    return _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'"))


def _readings(match: re.Match[str]) -> dict[str, float]:
    """The value under each decimal mark that the digits allow."""
    readings = {}
    for mark, other in (".,", ",."):
        if re.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|\d*)(?:[{mark}]\d+)?", match["digits"]):
            digits = re.sub(f"[{other}' ]", "", match["digits"]).replace(",", ".")
            readings[mark] = float(match["sign"] + digits + (match["exponent"] or ""))
    return readings


def _plain(number: float) -> float:
    # Excel stores 0.1 + 0.2 with all its binary digits, and shows 15.
    return int(number) if number == math.floor(number) else float(f"{number:.15g}")
