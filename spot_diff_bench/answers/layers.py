"""How each kind of answer is read: as a declared value if there is one, and else from what the prose says."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from spot_diff_bench.answers.declared import places, records, values
from spot_diff_bench.answers.declared.finding import Declared, last_declared
from spot_diff_bench.answers.declared.places import Frame
from spot_diff_bench.answers.declared.records import PROPERTIES
from spot_diff_bench.answers.prose import cues, short
from spot_diff_bench.answers.prose.candidate import CandidateReader
from spot_diff_bench.answers.prose.choice import MAX_OPTIONS, ChoiceReader, LabelReader
from spot_diff_bench.answers.prose.color import ColorReader
from spot_diff_bench.answers.prose.integer import IntegerReader
from spot_diff_bench.answers.prose.places import read_boxes, read_point, read_ui_change
from spot_diff_bench.answers.prose.side import SideReader
from spot_diff_bench.answers.prose.text import is_about_a_text, read_text

_FROM_PROSE: ContextVar[list[Any] | None] = ContextVar("from_prose", default=None)

_FIELDS = {
    "integer": "count total total_count number result",
    "choice": "choice option letter selected correct_option correct_answer",
    "side": "side larger larger_side bigger",
    "color": "color colour color_name colour_name",
    "label": "panel terminal label letter",
    "candidate": "text character glyph symbol candidate emoji",
}


@dataclass(frozen=True)
class Layers:
    """How one kind of answer is read."""

    value: Callable[[str], Any]
    """Reads a text that is a value and nothing else, and gives None for any other."""
    prose: Callable[[str, Declared | None], Any]
    """Reads the one clear answer, or None, from a reply and its declaration if it has one."""
    fields: Sequence[str] = ()
    """The JSON keys that declare it, besides "answer"."""
    is_bare: Callable[[str], bool] = lambda reply: True
    """Whether a whole reply may be taken for a value."""
    runs_on: re.Pattern[str] | None = None
    """Matches what still belongs to a declared value, as the ",23" does in {"answer": 4705,23}."""

    def read(self, reply: str) -> Any:
        reply, declared = last_declared(reply, self.fields)
        if declared and declared.contested:
            return None
        if declared and self.runs_on and (rest := self.runs_on.match(reply, declared.end)):
            declared = replace(declared, value=declared.value + rest[0], end=rest.end())
        if declared:
            value, afterword = self.value(declared.value), reply[declared.end :]
        else:
            value, afterword = self.value(reply.strip()) if self.is_bare(reply) else None, ""
        if value is not None and not self._may_be_revised(afterword):
            return value
        answer = self.prose(reply, declared)
        if answer is not None and answer != value and (noted := _FROM_PROSE.get()) is not None:
            noted.append(answer)
        return answer

    def _may_be_revised(self, afterword: str) -> bool:
        """Whether a correction or a second value may follow the declared one."""
        next_line = afterword.strip().partition("\n")[0]
        return bool(next_line) and (cues.may_revise(afterword) or self.value(next_line) is not None)


@contextmanager
def answers_from_prose() -> Iterator[list[Any]]:
    """Collects the answers that are read from prose while the block runs.

    They cannot be returned instead: a track's `Wording.read` returns only the answer, and may come from
    another package.
    """
    noted: list[Any] = []
    token = _FROM_PROSE.set(noted)
    try:
        yield noted
    finally:
        _FROM_PROSE.reset(token)


def layers_of(
    kind: str,
    frame: Frame,
    options: Sequence[str] | None,
    properties: Sequence[str] | None,
    counted: str | None,
    decimal_marks: str | None,
) -> Layers:
    fields = _FIELDS.get("candidate" if kind == "text" and options else kind, "").split()
    match kind:
        case "integer":
            return Layers(values.integer, IntegerReader(counted).read, fields)
        case "choice":
            option = partial(values.option, options=options or [""] * 4)
            if options and len(options) > MAX_OPTIONS:
                return Layers(option, partial(short.read_conclusion, value_of=option), fields)
            return Layers(option, ChoiceReader(options).read, fields)
        case "side":
            return Layers(values.side, SideReader().read, fields)
        case "color":
            return Layers(values.color, ColorReader().read, fields)
        case "label":
            return Layers(values.label, LabelReader().read, fields)
        case "text" if options:
            return Layers(
                partial(values.candidate, candidates=options), CandidateReader(options).read, fields
            )
        case "text":
            return Layers(_transcription, read_text)
        case "boxes":
            return Layers(partial(places.boxes, frame=frame), partial(read_boxes, frame=frame))
        case "point":
            return Layers(partial(places.point, frame=frame), partial(read_point, frame=frame))
        case "yes_no":
            return Layers(values.yes_or_no, short.read_yes_no)
        case "number":
            return Layers(
                partial(values.number, decimal_marks=decimal_marks),
                partial(short.read_number, decimal_marks=decimal_marks),
                runs_on=re.compile(r"(?<=\d)(?:,\d[\d.]*)+"),
            )
        case "date":
            return Layers(values.date, short.DateReader().read)
        case "phrase":
            return Layers(values.phrase, short.read_phrase, is_bare=short.is_few_words)
        case _:
            names = properties or PROPERTIES
            return Layers(
                partial(records.ui_change, frame=frame, properties=names),
                partial(read_ui_change, frame=frame, properties=names),
            )


def _transcription(text: str) -> str | None:
    return values.text_field(text) or (None if is_about_a_text(text) else values.phrase(text))
