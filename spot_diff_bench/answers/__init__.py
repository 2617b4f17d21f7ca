"""Reply text -> typed answer."""

import json
import re
from collections.abc import Sequence
from typing import Any

from spot_diff_bench.case import Coords, Size


def strip_thinking(text: str) -> str | None:
    text = text.rpartition("</think>")[2]
    return None if "<think>" in text else text


def parse_reply(
    kind: str,
    text: str,
    size: Size | None = None,
    coords: Coords = "pixel",
    *,
    options: Sequence[str] | None = None,
    properties: Sequence[str] | None = None,
) -> Any:
    """The answer in a reply, or None."""
    said = (strip_thinking(text) or "").rpartition("Answer:")[2].strip()

    def pixels(box: Sequence[float]) -> list[float]:
        if coords == "pixel" or size is None:
            return list(box)
        if coords == "norm1000_yx":
            box = [box[1], box[0], box[3], box[2]]
        scale = 1 if coords == "norm1" else 1000
        return [round(edge * side / scale, 2) for edge, side in zip(box, size * 2, strict=True)]

    try:
        if kind == "integer":
            return int(said)
        if kind == "boxes":
            return [pixels(box) for box in json.loads(said)]
        if kind == "ui_change":
            record = json.loads(said)
            if not record["changed"]:
                return {"changed": False}
            box = pixels(record["box"]) if record.get("box") else None
            return {"changed": True, "property": record.get("property"), "box": box, "text": record.get("text")}
    except (ValueError, TypeError, KeyError):
        return None
    pattern = {"choice": "[A-D]", "side": "left|right", "color": "[a-z]+", "text": ".+"}[kind]
    return said if re.fullmatch(pattern, said) else None
