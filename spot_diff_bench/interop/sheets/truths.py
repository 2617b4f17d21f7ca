"""From a row's answer to its kind, its truth and the rest of what grades it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from spot_diff_bench.answers.declared.values import yes_or_no
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets import choices
from spot_diff_bench.interop.sheets.cells import Numbers, Percent, as_list, text_of
from spot_diff_bench.interop.sheets.columns import fold
from spot_diff_bench.interop.sheets.values import KINDS, Row, Settings, Table, quoted
from spot_diff_bench.tracks.own.words import option_lines

_KIND_NAMES = {
    "choice": "choice multiplechoice multichoice mcq mc option",
    "yes_no": "yesno yesorno yn bool boolean truefalse binary",
    "number": "number numeric integer int float count",
    "text": "text string other open freetext freeform shortanswer",
    "boxes": "boxes box bbox boundingbox",
    "point": "point click",
}
# What pandas, R, databases and people write for a value that they lack.
_MISSING = ("nan", "NaN", "<NA>", "NA", "N/A", "n/a", "null", "NULL", "-", "?", "TBD", "TODO")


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
        cells = (row.cells.get(role) for row in table.rows for role in ("answer", "tolerance", "level"))
        flat = (each for cell in cells for each in (cell if isinstance(cell, list) else [cell]))
        self.numbers = Numbers.of(flat, settings.decimal, table.semicolons)
        named = []
        for row in table.rows:
            with suppress(InputError):
                answer = text_of(row.cells.get("answer"), "the answer")
                named.append(choices.readings(answer, self._question(row)[1]))
        self.ways = choices.shared_ways(named)
        columns = [fold(name) for name in table.columns.get("answer", ())]
        self.extents = settings.box_format == "xywh" or columns[2:] in (["width", "height"], ["w", "h"])

    def read(self, row: Row) -> Truth:
        answer, named = row.cells.get("answer"), row.cells.get("kind", self._settings.kind)
        question, options = self._question(row)
        kind = kind_named(text_of(named, "the kind")) if named else self._kind(row, options)
        if kind == "choice":
            choices.check_options(options)
            label = choices.chosen_label(text_of(answer, "the answer"), options, self.ways)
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
        if kind == "text":
            texts = [" ".join(text_of(each, "the answer").split()) for each in as_list(answer) or [answer]]
            first, *others = dict.fromkeys(texts)
            return Truth(kind, question, first, {"also_right": others} if others else {})
        return self._places(kind, question, row)

    def _asked(self, row: Row) -> str:
        question = text_of(row.cells.get("question", self._settings.question), "the question")
        return (
            question.replace("{group}", text_of(row.cells.get("group"), "the group"))
            if "{group}" in question
            else question
        )

    def _question(self, row: Row) -> tuple[str, list[str]]:
        """The question without its options, and the options."""
        question, listed = choices.split_options(asked := self._asked(row))
        if (cell := row.cells.get("options")) is None or as_list(cell) == []:
            return question, listed
        options = choices.options_in(cell)
        return question if listed == options else asked, options

    def _kind(self, row: Row, options: Sequence[str]) -> str:
        answer = row.cells.get("answer")
        if options and "options" in row.cells:
            return "choice"
        if (items := as_list(answer)) is not None:
            if self._coordinates(answer) is None:
                return "text"
            return "point" if len(items) == 2 and not isinstance(items[0], list) else "boxes"
        text = text_of(answer, "the answer")
        if options and choices.readings(text, options).keys() & self.ways:
            return "choice"
        if yes_or_no(text):
            return "yes_no"
        if text in _MISSING:
            raise InputError(
                f"the answer {quoted(text)} may stand for an empty cell. If it is meant, give the kind text."
            )
        if re.fullmatch(r"\[[-\d\s.,;\[\]]*|\d+(?:[,;] ?\d{1,2}|[,;] \d+){3}|(?:\d+,){3}\d+", text):
            raise InputError(
                f"the answer {quoted(text)} looks like a box. Write it as [x1, y1, x2, y2], or give its kind."
            )
        # 007 is a code, and the zeros are part of it.
        return "text" if re.match(r"0\d", text) or self.numbers.read(answer) is None else "number"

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
        return Truth("number", question, number, {"tolerance": tolerance} if tolerance else {})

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
        if self.extents:
            found = [[x, y, x + width, y + height] for x, y, width, height in found]
        if flat := [box for box in found if box[2] <= box[0] or box[3] <= box[1]]:
            advice = (
                ""
                if self.extents or row.image_size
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
