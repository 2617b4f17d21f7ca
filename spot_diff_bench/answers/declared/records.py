"""The record of one change on a web page: whether there is one, which property, and where.

Models call each property by many names, which `_SYNONYMS` lists.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from spot_diff_bench.answers.declared.places import Frame, boxes_in
from spot_diff_bench.answers.loose_json import sole_json

_FIELD_KEYS = {
    "changed": "changed change haschanged ischanged haschange different changedetected",
    "property": "property properties cssproperty changedproperty propertychanged operator type changetype",
    "box": "box boxes bbox bbox2d box2d boundingbox location coordinates",
    "text": "text visibletext elementtext",
}
_FIELD_OF = {key: name for name, keys in _FIELD_KEYS.items() for key in keys.split()}
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False, "none": False}
_BLANK = ("", "none", "null", "n/a", "na", "-", "unknown", "no change", "unchanged")
_PLACEHOLDER = re.compile(r"<[^<>]*>|visible text|\.\.\.")

_SYNONYMS = {
    "font_weight": "weight, text weight, bold, boldness, bolder, 字重, 粗细",
    "font_size": "text size, type size, 字号, 字体大小",
    "letter_spacing": "tracking, kerning, character spacing, char spacing, 字间距, 字距",
    "line_height": "leading, line spacing, 行高, 行距",
    "text": "content, text content, wording, copy, inner text, characters, 文本, 文字",
    "color": (
        "colour, text color, font color, background color, background, bg color, fill, fill color, "
        "foreground color, hue, 颜色"
    ),
    "opacity": "transparency, alpha, 透明度, 不透明度",
    "gradient": (
        "background gradient, linear gradient, radial gradient, background image, gradient color, "
        "color gradient, gradient direction, 渐变"
    ),
    "position": "offset, translate, translation, transform, top, left, location, moved, shift, 位置",
    "spacing": (
        "padding, margin, gap, row gap, column gap, padding top, padding left, padding right, "
        "padding bottom, margin top, margin left, margin right, margin bottom, 间距, 边距"
    ),
    "justify": "justify content, justification, alignment, align, text align, text alignment, 对齐",
    "border": (
        "border width, border color, border style, border thickness, border top, border left, border right, "
        "border bottom, outline, stroke, 边框"
    ),
    "rounded": (
        "border radius, corner radius, radius, rounded corners, rounding, corner rounding, "
        "roundness, corners, 圆角"
    ),
}
PROPERTIES = tuple(_SYNONYMS)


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
        name for said in _listed(given.get("property")) for name in _properties_named(str(said), properties)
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


def _properties_named(said: str, properties: Sequence[str]) -> set[str | None]:
    """The properties that a field names. Each guess that is none of them adds a None."""
    names = _by_spelling(tuple(properties))
    # A remark in brackets or after a colon gives the values: "font-size (14px to 16px)".
    said = re.sub(r"\((?!or\b)[^()]*\)|:.*", "", said[:500])
    guesses = filter(None, map(_as_words, re.split(r"[,/|;&+(]|\bor\b|\band\b|或|、", said)))
    return {names.get(re.sub(r"^(?:the|css) | (?:changed?|property)$", "", guess)) for guess in guesses}


@lru_cache(maxsize=8)
def _by_spelling(properties: tuple[str, ...]) -> dict[str, str]:
    names = {
        _as_words(synonym): name
        for name in properties
        for synonym in _SYNONYMS.get(name, "").split(", ")
        if synonym
    }
    names |= {
        spelling: name
        for name in properties
        for spelling in (_as_words(name), _as_words(name).replace(" ", ""))
    }
    return names


def _as_words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("colour", "color")
    return " ".join(re.findall(r"[^\W_]+", spaced))
