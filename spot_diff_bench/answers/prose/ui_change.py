"""Which of the records in a reply is its account of a page's change."""

import re
from collections.abc import Sequence
from typing import Any

from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.declared.records import change_in, field_named, records_in
from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.loose_json import structures
from spot_diff_bench.answers.markup import unwrap
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.prose.sameness import says_no_change
from spot_diff_bench.answers.words import cue

_FIELD_LINE = re.compile(
    r"(?:^|(?<=[,;] ))[-*•\d. ]{0,6}(?P<key>[A-Za-z][\w ]{2,20}?)\**[:：=]\**[ ]*", re.MULTILINE
)
_DISOWNED = cue(r"(?:\bnot|(?:\bcannot|n't) \w+) \Z")
_MAX_CHARS = 50_000


def read_ui_change(
    reply: str, declared: Declared | None, frame: Frame, properties: Sequence[str]
) -> dict[str, Any] | None:
    text = reply[declared.start :] if declared else reply
    records = _json_records(text[-_MAX_CHARS:] if not declared else text[:_MAX_CHARS])
    if records is None:
        return None
    if not records and (record := _line_record(text[-_MAX_CHARS:])) != {}:
        records = [record] if record else []
        if not records:
            return None
    if not records:
        same = says_no_change(declared.value if declared else text)
        return {"changed": False} if same else None
    answers = [change_in(record, frame, properties) for record in records]
    return answers[0] if all(answer == answers[0] for answer in answers) else None


def _json_records(text: str) -> list[dict[str, Any]] | None:
    """The records since the last correction. None if one is broken."""
    records: list[dict[str, Any]] = []
    broken = False
    end = 0
    for structure in structures(text):
        found = records_in(structure.value)
        cut = structure.value is None and re.search(
            r"changed|property", text[structure.start : structure.end]
        )
        lead = cues.SENTENCE_END.split(text[max(end, structure.start - 120) : structure.start])[-1]
        disowned = cues.SUPPOSITION.search(lead) or _DISOWNED.search(lead)
        if (found or cut) and not disowned:
            if cues.CORRECTION.search(text[end : structure.start]):
                records, broken = [], False
            records, broken, end = records + found, broken or bool(cut), structure.end
    withdrawn = records and (cues.RETRACTION.search(text, end) or cues.reopens(text[end:]))
    return None if broken or withdrawn else records


def _line_record(text: str) -> dict[str, Any] | None:
    """The fields of a reply that gives one a line. None if it gives a field twice, with two values."""
    labels = [label for label in _FIELD_LINE.finditer(text) if field_named(label["key"])]
    record: dict[str, Any] = {}
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        line = text[label.end() : following.start() if following else None].partition("\n")[0]
        value = unwrap(line.rstrip(",; "))
        if record.setdefault(field_named(label["key"]), value) != value:
            return None
    return record if "changed" in record or "property" in record else {}
