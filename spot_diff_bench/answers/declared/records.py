"""The record of one change on a web page: whether there is one, which property, and where."""

import re
from collections.abc import Sequence
from typing import Any

from spot_diff_bench.answers.declared.box_forms import boxes_in
from spot_diff_bench.answers.declared.properties import properties_named
from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.loose_json import sole_json

_KEYS = {
    "changed": "changed change haschanged ischanged haschange different changedetected",
    "property": "property properties cssproperty changedproperty propertychanged operator type changetype",
    "box": "box boxes bbox bbox2d box2d boundingbox location coordinates",
    "text": "text visibletext elementtext",
}
_FIELD_OF = {key: name for name, keys in _KEYS.items() for key in keys.split()}
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False, "none": False}
_BLANK = ("", "none", "null", "n/a", "na", "-", "unknown", "no change", "unchanged")
_PLACEHOLDER = re.compile(r"<[^<>]*>|visible text|\.\.\.")


def ui_change(text: str, frame: Frame, properties: Sequence[str]) -> dict[str, Any] | None:
    """One JSON record, and nothing else."""
    records = records_in(sole_json(text))
    return change_in(records[0], frame, properties) if len(records) == 1 else None


def records_in(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [record for item in value for record in records_in(item)]
    if not isinstance(value, dict):
        return []
    if nested := [record for item in value.values() for record in records_in(item)]:
        return nested
    record = {name: item for key, item in value.items() if (name := field_named(key))}
    return [record] if "changed" in record or "property" in record else []


def field_named(key: str) -> str:
    return _FIELD_OF.get(re.sub(r"[\W_]", "", key.lower()), "")


def change_in(record: dict[str, Any], frame: Frame, properties: Sequence[str]) -> dict[str, Any] | None:
    given = {name: value for name, value in record.items() if name != "changed" and not _blank(value)}
    changed = record.get("changed", bool(given) or None)
    if not isinstance(changed, bool):
        changed = _BOOLEANS.get(str(changed).lower().partition(",")[0])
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
