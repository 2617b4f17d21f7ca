"""From a row's cells to what grades it: the kind of answer, the truth, the options and the level.

Levels that are numbers give thresholds. Levels that are words only give scores by level.
"""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from spot_diff_bench.answers.declared.values import option_labels, yes_or_no
from spot_diff_bench.answers.numbers import spelling_of
from spot_diff_bench.core.case import Level, plain_level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets.cells import (
    KINDS,
    Dates,
    Faults,
    Numbers,
    Percent,
    Row,
    Settings,
    Table,
    as_list,
    is_empty,
    quoted,
    text_of,
)
from spot_diff_bench.interop.sheets.columns import fold
from spot_diff_bench.interop.sheets.lookalikes import (
    asks_for_a_code,
    check_is_a_place,
    check_is_no_count_of_days,
    is_text,
)
from spot_diff_bench.tracks.own import NO_LEVEL, ONE_LEVEL, folded, option_lines

_KIND_NAMES = {
    "choice": "choice multiplechoice multichoice mcq mc option",
    "yes_no": "yesno yesorno yn bool boolean truefalse binary",
    "number": "number numeric integer int float count",
    "date": "date",
    "text": "text string other open freetext freeform shortanswer",
    "boxes": "boxes box bbox boundingbox",
    "point": "point click",
}
# What pandas, R, databases and people write for a value that they lack.
_MISSING_VALUES = ("nan", "NaN", "<NA>", "NA", "N/A", "n/a", "null", "NULL", "-", "?", "TBD", "TODO")

MAX_OPTIONS = 1000
BY_TEXT, BY_LETTER, FROM_0, FROM_1 = "its text", "its letter", "its number from 0", "its number from 1"
_OPTION_LABEL = re.compile(r"(?:^|(?<=\s))\(?([A-Za-z])[.):]\s+")


@dataclass(frozen=True)
class Truth:
    kind: str
    question: str
    """With its options, if it has any."""
    value: Any
    """For boxes and a point, a list of boxes on the user's image. A point is a box of no size."""
    attributes: dict[str, Any] = field(default_factory=dict)
    tolerance: float | None = None
    """Of a point."""


def kind_named(name: str) -> str:
    for kind, names in _KIND_NAMES.items():
        if fold(name) in names.split():
            return kind
    raise InputError(f"{quoted(name)} is no kind of answer. The kinds are: {', '.join(KINDS)}.")


class Truths:
    """Reads the rows of one table. Some cells can only be read in the light of the other rows."""

    def __init__(self, table: Table, settings: Settings) -> None:
        self._settings = settings
        self._semicolons = table.semicolons
        cells = [row.cells.get(role) for row in table.rows for role in ("tolerance", "level")]
        cells += [row.cells.get("answer") for row in table.rows if self._shows_the_decimal_mark(row)]
        flat = (each for cell in cells for each in (cell if isinstance(cell, list) else [cell]))
        self.numbers = Numbers.of(flat, settings.decimal, table.semicolons)
        self._dates = Dates.of(row.cells.get("answer") for row in table.rows)
        named = []
        for row in table.rows:
            with suppress(InputError):
                answer = text_of(row.cells.get("answer"), "the answer")
                named.append(_option_readings(answer, self._question(row)[1]))
        self.ways = _shared_ways(named)
        columns = [fold(name) for name in table.columns.get("answer", ())]
        self._column_holds_places = len(columns) > 1 or bool(
            {"box", "boxes", "bbox", "point"}.intersection(columns)
        )
        self.boxes_are_xywh = settings.box_format == "xywh" or columns[2:] in (
            ["width", "height"],
            ["w", "h"],
        )

    def read(self, row: Row) -> Truth:
        answer, named = row.cells.get("answer"), row.cells.get("kind", self._settings.kind)
        question, options = self._question(row)
        kind = kind_named(text_of(named, "the kind")) if named else self._kind(row, options)
        if kind == "choice":
            _check_options(options)
            label = _chosen_label(text_of(answer, "the answer"), options, self.ways)
            return Truth(kind, f"{question}\n{option_lines(options)}", label, {"options": options})
        question = self._asked(row)
        if kind == "yes_no":
            text = text_of(answer, "the answer")
            if (
                said := yes_or_no(text) or {"1": "yes", "y": "yes", "0": "no", "n": "no"}.get(text.lower())
            ) is None:
                raise InputError(f"the answer {quoted(text)} is neither yes nor no.")
            return Truth(kind, question, said)
        if kind == "number":
            return self._number(question, row)
        if kind == "date":
            if (day := self._dates.read(text := text_of(answer, "the answer"))) is None:
                raise InputError(f"the answer {quoted(text)} is not a date with a day, a month and a year.")
            return Truth(kind, question, day)
        if kind == "text":
            if isinstance(answer, datetime.date):
                raise InputError(
                    f"the answer is a date cell ({answer}), and what was typed is lost. "
                    "Give the kind date, or format the cell as text and type it again."
                )
            texts = [" ".join(text_of(each, "the answer").split()) for each in as_list(answer) or [answer]]
            first, *others = dict.fromkeys(texts)
            return Truth(kind, question, first, {"also_right": others} if others else {})
        return self._places(kind, question, row)

    def _shows_the_decimal_mark(self, row: Row) -> bool:
        """The version 1.10 and the lanes 1,2 say nothing of how the file writes its numbers."""
        with suppress(InputError):
            if named := row.cells.get("kind", self._settings.kind):
                return kind_named(text_of(named, "the kind")) != "text"
            return not self._only_looks_like_a_number(row, self._settings.decimal)
        return False

    def _only_looks_like_a_number(self, row: Row, decimal: str | None) -> bool:
        # A number in JSON or Excel was typed as one.
        if not isinstance(answer := row.cells.get("answer"), str) or not spelling_of(answer):
            return False
        # 007 is a code, and the zeros are part of it.
        if re.match(r"\s*0\d", answer):
            return True
        if "tolerance" in row.cells:
            return False
        return is_text(answer.strip(), self._asked(row), decimal == "," or self._semicolons)

    def _asked(self, row: Row) -> str:
        question = text_of(row.cells.get("question", self._settings.question), "the question")
        return (
            question.replace("{group}", text_of(row.cells.get("group"), "the group"))
            if "{group}" in question
            else question
        )

    def _question(self, row: Row) -> tuple[str, list[str]]:
        """The question without its options, and the options."""
        question, listed = _split_options(asked := self._asked(row))
        if (cell := row.cells.get("options")) is None or as_list(cell) == []:
            return question, listed
        options = _options_in(cell)
        return question if listed == options else asked, options

    def _kind(self, row: Row, options: Sequence[str]) -> str:
        answer = row.cells.get("answer")
        if options and "options" in row.cells:
            return "choice"
        # "(1,234.50)" is a loss, though Python reads it as two numbers.
        if (items := as_list(answer)) is not None and not spelling_of(str(answer)):
            return "text" if self._coordinates(answer) is None else self._kind_of_place(row, items)
        text = text_of(answer, "the answer")
        if options and _option_readings(text, options).keys() & self.ways:
            return "choice"
        if yes_or_no(text):
            return "yes_no"
        if text in _MISSING_VALUES:
            raise InputError(
                f"the answer {quoted(text)} may stand for an empty cell. If it is meant, give the kind text."
            )
        if re.fullmatch(r"\[[-\d\s.,;\[\]]*|\d+(?:[,;] ?\d{1,2}|[,;] \d+){3}|(?:\d+,){3}\d+", text):
            raise InputError(
                f"the answer {quoted(text)} looks like a box. Write it as [x1, y1, x2, y2], or give its kind."
            )
        may_be_a_date = isinstance(answer, datetime.date) or not asks_for_a_code(self._asked(row))
        if may_be_a_date and self._dates.read(text):
            return "date"
        check_is_no_count_of_days(text, self._asked(row))
        if self._only_looks_like_a_number(row, self.numbers.decimal):
            return "text"
        return "text" if self.numbers.read(answer) is None else "number"

    def _kind_of_place(self, row: Row, items: Sequence[Any]) -> str:
        if not items or isinstance(items[0], list):
            return "boxes"
        kind = "point" if len(items) == 2 else "boxes"
        if not (self._column_holds_places or "tolerance" in row.cells):
            check_is_a_place(str(row.cells["answer"]), self._asked(row), kind)
        return kind

    def _number(self, question: str, row: Row) -> Truth:
        answer = row.cells.get("answer")
        if (number := self.numbers.read(answer, any_unit=True)) is None:
            raise InputError(f"the answer {quoted(text_of(answer, 'the answer'))} is not a number.")
        tolerance = self._tolerance(row) or 0
        if isinstance(tolerance, Percent):
            if isinstance(number, Percent):
                raise InputError(
                    f"a tolerance of {tolerance} on {number} may be points or a share. "
                    "Give it in points, without %."
                )
            tolerance = float(f"{abs(number) * tolerance / 100:.12g}")
        if isinstance(number, Percent):
            question, number = f"{question}\nGive it as a percentage.", self.numbers.read(float(number))
        attributes: dict[str, Any] = {"tolerance": tolerance} if tolerance else {}
        if (marks := self.numbers.marks_in_replies(answer)) is not None:
            attributes["decimal_marks"] = marks
        return Truth("number", question, number, attributes)

    def _tolerance(self, row: Row) -> float | None:
        if (cell := row.cells.get("tolerance", self._settings.tolerance)) is None:
            return None
        # --tolerance need not use the sheet's decimal separator.
        numbers = self.numbers if "tolerance" in row.cells else Numbers(".", False)
        tolerance = numbers.read(
            re.sub(r"^\s*(?:±|\+/?-)", "", cell) if isinstance(cell, str) else cell, any_unit=True
        )
        if tolerance is None or tolerance < 0:
            raise InputError(
                f"the tolerance {quoted(cell)} must be a number from 0 up, or a share such as 5%."
            )
        return tolerance

    def _places(self, kind: str, question: str, row: Row) -> Truth:
        answer = row.cells.get("answer")
        cell = answer if as_list(answer) is not None else re.split(r"[,;\s]+", text_of(answer, "the answer"))
        found = self._coordinates(cell)
        if kind == "point" and found and len(found) == 1 and len(found[0]) == 2:
            return Truth(kind, question, [found[0] * 2], tolerance=self._tolerance(row))
        if found is None or any(len(box) != 4 for box in found) or (kind == "point" and len(found) != 1):
            form = (
                "[x, y], or the target's box" if kind == "point" else "[x1, y1, x2, y2], or a list of those"
            )
            raise InputError(f"the answer {quoted(answer)} must be {form}.")
        if self.boxes_are_xywh:
            found = [[x, y, x + width, y + height] for x, y, width, height in found]
        if flat := [box for box in found if box[2] <= box[0] or box[3] <= box[1]]:
            advice = (
                ""
                if self.boxes_are_xywh or row.image_size
                else " If it is x, y, width and height, give --box-format xywh."
            )
            raise InputError(f"the box {flat[0]} has no area.{advice}")
        return Truth(kind, question, found)

    def _coordinates(self, cell: Any) -> list[list[float]] | None:
        """The lists of numbers in a list of numbers, or in a list of such lists."""
        items = as_list(cell) or []
        lists = items if all(isinstance(item, list) for item in items) else [items]
        found = [[number for item in own if (number := self.numbers.read(item)) is not None] for own in lists]
        return found if list(map(len, found)) == list(map(len, lists)) else None


def _options_in(cell: Any) -> list[str]:
    """From a list, an object, several columns, or one text with a separator."""
    items = list(cell.values()) if isinstance(cell, dict) else as_list(cell)
    if items is None:
        text = text_of(cell, "the list of options")
        separator = next((mark for mark in "\n|;" if mark in text), ",")
        lead, labelled = _split_options(text)
        items = (
            [each.rstrip(separator) for each in labelled] if labelled and not lead else text.split(separator)
        )
    while items and is_empty(items[-1]):
        items = items[:-1]
    options = [" ".join(text_of(item, "an option before the last").split()) for item in items]
    labels = [_OPTION_LABEL.match(option) for option in options]
    if [label and label[1].upper() for label in labels] == option_labels(len(options)):
        options = [_OPTION_LABEL.sub("", option, count=1) for option in options]
    return options


def _split_options(text: str) -> tuple[str, list[str]]:
    """What comes before a list "A. ... B. ...", and that list's options, if there is one."""
    labels: list[re.Match[str]] = []
    for label in _OPTION_LABEL.finditer(text):
        if label[1].upper() == "A":
            labels = [label]
        elif labels and ord(label[1]) == ord(labels[-1][1]) + 1:
            labels.append(label)
    ends = [*(label.start() for label in labels[1:]), len(text)]
    options = [text[label.end() : end].strip() for label, end in zip(labels, ends, strict=False)]
    if len(options) < 2:
        return text, []
    # A line after the last option belongs to the question.
    options[-1], _, closing = options[-1].partition("\n")
    return f"{text[: labels[0].start()].strip()}\n{closing}".strip(), [
        " ".join(each.split()) for each in options
    ]


def _check_options(options: Sequence[str]) -> None:
    if not 2 <= len(options) <= MAX_OPTIONS:
        raise InputError(f"a choice needs 2 to {MAX_OPTIONS:,} options, and it has {len(options):,}.")
    if len(set(options)) < len(options):
        raise InputError("two of its options are the same.")


def _option_readings(answer: str, options: Sequence[str]) -> dict[str, int]:
    """The option that the answer names, under each way of naming one."""
    found, labels = {}, option_labels(len(options))
    alike = [index for index, option in enumerate(options) if folded(option) == folded(answer)]
    if answer in options or len(alike) == 1:
        found[BY_TEXT] = options.index(answer) if answer in options else alike[0]
    letter = re.fullmatch(r"(?i)(?:option )?\(?([a-z]{1,3})(?:[.):]\s*(.*))?", answer)
    if letter and letter[1].upper() in labels:
        index = labels.index(letter[1].upper())
        if not letter[2] or folded(letter[2]) == folded(options[index]):
            found[BY_LETTER] = index
    if re.fullmatch(r"[0-9]{1,4}", answer):
        places = {FROM_0: int(answer), FROM_1: int(answer) - 1}
        found |= {way: place for way, place in places.items() if 0 <= place < len(options)}
    return found


def _shared_ways(rows: Iterable[dict[str, int]]) -> set[str]:
    """The ways of naming an option that a file uses.

    The answer 2 among the options 2, 3 and 4 is told from a position only by the file's other rows.
    """
    ways = {BY_TEXT, BY_LETTER, FROM_0, FROM_1}.intersection(*filter(None, rows))
    return ways & {BY_TEXT, BY_LETTER} or ways or {BY_TEXT, BY_LETTER}


def _chosen_label(answer: str, options: Sequence[str], ways: set[str]) -> str:
    labels = option_labels(len(options))
    found = {way: labels[index] for way, index in _option_readings(answer, options).items() if way in ways}
    if not found:
        raise InputError(
            f"the answer {quoted(answer)} is neither one of its options nor a letter from A to {labels[-1]}."
        )
    if len(set(found.values())) > 1:
        meanings = " or ".join(f"{label} by {way}" for way, label in found.items())
        raise InputError(
            f"the answer {quoted(answer)} may be option {meanings}. "
            "Write the letter and the text, as in 'B. cat'."
        )
    return next(iter(found.values()))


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
