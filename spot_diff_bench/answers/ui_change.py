"""One change on a web page: whether there is one, which property, and where."""

import re
from collections.abc import Sequence
from typing import Any

from spot_diff_bench.answers import cues
from spot_diff_bench.answers.box_forms import boxes_in
from spot_diff_bench.answers.declared import last_declared
from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.loose_json import structures
from spot_diff_bench.answers.properties import PROPERTIES, properties_named
from spot_diff_bench.answers.sameness import says_no_change
from spot_diff_bench.answers.text import unwrap

_KEYS = {
    "changed": "changed change haschanged ischanged haschange different changedetected",
    "property": "property properties cssproperty changedproperty propertychanged operator type changetype",
    "box": "box boxes bbox bbox2d box2d boundingbox location coordinates",
    "text": "text visibletext elementtext",
}
_FIELD_OF = {key: name for name, keys in _KEYS.items() for key in keys.split()}
_FIELD_LINE = re.compile(
    r"(?:^|(?<=[,;] ))[-*•\d. ]{0,6}(?P<key>[A-Za-z][\w ]{2,20}?)\**[:：=]\**[ ]*", re.MULTILINE
)
_TRUTH = {"true": True, "yes": True, "false": False, "no": False, "none": False}
_BLANK = ("", "none", "null", "n/a", "na", "-", "unknown", "no change", "unchanged")
_PLACEHOLDER = re.compile(r"<[^<>]*>|visible text|\.\.\.")
_DISOWNED = cues.cue(r"(?:\bnot|(?:\bcannot|n't) \w+) \Z")
_MAX_CHARS = 50_000


def read_ui_change(reply: str, frame: Frame, properties: Sequence[str] | None) -> dict[str, Any] | None:
    reply, declared = last_declared(reply)
    if declared and declared.contested:
        return None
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
    answers = [_answer(record, frame, properties or PROPERTIES) for record in records]
    return answers[0] if all(answer == answers[0] for answer in answers) else None


def _json_records(text: str) -> list[dict[str, Any]] | None:
    """The records since the last correction. None if one is broken."""
    records: list[dict[str, Any]] = []
    broken = False
    end = 0
    for structure in structures(text):
        found = _records_in(structure.value)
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


def _records_in(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [record for item in value for record in _records_in(item)]
    if not isinstance(value, dict):
        return []
    if nested := [record for item in value.values() for record in _records_in(item)]:
        return nested
    record = {name: item for key, item in value.items() if (name := _field(key))}
    return [record] if "changed" in record or "property" in record else []


def _line_record(text: str) -> dict[str, Any] | None:
    """The fields of a reply that gives one a line. None if it gives a field twice, with two values."""
    labels = [label for label in _FIELD_LINE.finditer(text) if _field(label["key"])]
    record: dict[str, Any] = {}
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        line = text[label.end() : following.start() if following else None].partition("\n")[0]
        value = unwrap(line.rstrip(",; "))
        if record.setdefault(_field(label["key"]), value) != value:
            return None
    if "changed" in record and record["changed"].lower().partition(",")[0] not in _TRUTH:
        del record["changed"]
    return record if "changed" in record or "property" in record else {}


def _field(key: str) -> str:
    return _FIELD_OF.get(re.sub(r"[\W_]", "", key.lower()), "")


def _answer(record: dict[str, Any], frame: Frame, properties: Sequence[str]) -> dict[str, Any] | None:
    given = {name: value for name, value in record.items() if name != "changed" and not _blank(value)}
    changed = record.get("changed", bool(given) or None)
    if not isinstance(changed, bool):
        changed = _TRUTH.get(str(changed).lower().partition(",")[0])
    if not changed:
        return {"changed": False} if changed is False and "property" not in given else None

    names = {
        name for said in _listed(given.get("property")) for name in properties_named(str(said), properties)
    }
    boxes = boxes_in(given.get("box"), frame) or []
    texts = [str(text) for text in _listed(given.get("text")) if not isinstance(text, dict | list)]
    if len(names) > 1 or len(boxes) > 1 or len(texts) > 1 or str(given.get("box")).count("] or [") > 0:
        return None
    if texts and _PLACEHOLDER.fullmatch(texts[0]):
        if not boxes:
            return None
        texts = []
    return {
        "changed": True,
        "property": names.pop() if names else None,
        "box": boxes[0] if boxes else None,
        "text": texts[0] if texts else None,
    }


def _blank(value: Any) -> bool:
    return value is None or value == [] or (isinstance(value, str) and value.strip().lower() in _BLANK)


def _listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]
