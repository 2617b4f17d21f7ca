"""JSON as models write it: in prose, with single quotes, bare keys, tuples, comments and trailing commas."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 16

_OPENING = re.compile(r"[\[{]|(?<![A-Za-z])\((?= ?-?[\d.])")
_TOKEN = re.compile(
    r"""(?:[\s,，、;]|//[^\n]*+|\#[ ][^\n]*+)*+
    (?: (?P<open>[\[{(]) | (?P<close>[\]})]) | (?P<colon>[:：=])
      | (?P<number>[-+−]?(?:\d{1,15}(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d{1,2})?)(?:[ ]?px)?(?![\w.%-])
      | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|“[^“”]*+”)
      | (?P<word>[^\W\d][\w-]*+) )""",
    re.VERBOSE | re.DOTALL,
)
_MARKUP = re.compile(r"(?:```\w*|<[^<>\s]{1,20}>|[\s*`$.])*+")
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_COLON = object()


@dataclass(frozen=True, slots=True)
class Structure:
    start: int
    end: int
    value: Any
    """A list or a dict. None if the brackets are cut off or hold something else."""


@dataclass(slots=True)
class _Open:
    closer: str
    items: list[Any] = field(default_factory=list)


def json_values(text: str) -> list[Any]:
    """Each outermost list and object in a text, in order. One that is broken or cut off is None."""
    return [structure.value for structure in structures(text)]


def sole_json(text: str) -> Any:
    """The list or object that a text consists of, but for its markup. None if there is more or less."""
    first = next(structures(text), None)
    if first and _MARKUP.fullmatch(text, 0, first.start) and _MARKUP.fullmatch(text, first.end):
        return first.value
    return None


def structures(text: str) -> Iterator[Structure]:
    position = 0
    while opening := _OPENING.search(text, position):
        value, position = _read(text, opening)
        yield Structure(opening.start(), position, value)


def unquote(string: str) -> str:
    """A quoted string's content, with JSON's escapes undone if they are valid."""
    body = string[1:-1]
    if "\\" not in body:
        return body
    try:
        return str(json.loads('"' + body.replace("\\'", "'") + '"', strict=False))
    except ValueError:
        return body


def _read(text: str, opening: re.Match[str]) -> tuple[Any, int]:
    """The value and where it ends. Reading never goes back, which keeps the time linear."""
    stack = [_Open(_CLOSERS[opening[0]])]
    position = opening.end()
    while token := _TOKEN.match(text, position):
        if len(stack) > MAX_DEPTH:
            return None, len(text)
        position = token.end()
        if token["open"]:
            stack.append(_Open(_CLOSERS[token["open"]]))
        elif token["close"]:
            closed = stack.pop()
            value = _collect(closed) if token["close"] == closed.closer else None
            if value is None or not stack:
                return value, position
            stack[-1].items.append(value)
        else:
            stack[-1].items.append(_scalar(token))
    return None, position


def _scalar(token: re.Match[str]) -> Any:
    if number := token["number"]:
        value = float(number.replace("−", "-"))
        return int(value) if value.is_integer() else value
    if word := token["word"]:
        return _WORDS.get(word.lower(), word)
    return _COLON if token["colon"] else unquote(token["string"])


def _collect(closed: _Open) -> Any:
    items = closed.items
    colons = sum(item is _COLON for item in items)
    if not colons:
        return items if closed.closer != "}" else None if items else {}
    keys, values = items[::3], items[2::3]
    if len(items) != 3 * colons or any(item is not _COLON for item in items[1::3]):
        return None
    if not all(isinstance(key, str) for key in keys):
        return None
    record = dict(zip(keys, values, strict=True))
    # A key given twice with two values is two answers.
    return record if all(record[key] == value for key, value in zip(keys, values, strict=True)) else None
