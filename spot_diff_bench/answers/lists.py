"""Answers that list several codes or points, in any order."""

import re
from collections.abc import Callable
from typing import TypeVar

from spot_diff_bench.answers.declared.finding import last_declared
from spot_diff_bench.answers.declared.places import Frame, points_in
from spot_diff_bench.answers.thinking import strip_thinking

_Item = TypeVar("_Item")
_LONGEST_LIST = 4000
_WORD = re.compile(r"\b[A-Za-z0-9]{6,10}\b", re.ASCII)


def read_codes(reply: str, most: int) -> list[str] | None:
    """Codes of about eight capitals and digits. An ordinary word is in small letters, and is passed over."""

    def codes_in(text: str) -> list[str]:
        words = (word for word in _WORD.findall(text) if word.isupper() or not word.isalpha())
        return list(dict.fromkeys(word.upper() for word in words))

    return _read_list(reply, most, codes_in)


def read_points(reply: str, most: int, frame: Frame) -> list[list[float]] | None:
    return _read_list(reply, most, lambda text: points_in(text, frame))


def _read_list(reply: str, most: int, items_in: Callable[[str], list[_Item]]) -> list[_Item] | None:
    """The first `most` that a reply declares. With no declaration, it must name no more than that."""
    said, declared = last_declared(strip_thinking(reply) or "")
    if declared is None:
        items = items_in(said) if len(said) <= _LONGEST_LIST else []
        return items if 0 < len(items) <= most else None
    if declared.contested:
        return None
    # A list may go on over further lines, and ends where its paragraph does.
    paragraph = said[declared.start : declared.end] + said[declared.end :].partition("\n\n")[0]
    return items_in(paragraph[:_LONGEST_LIST])[:most] or None
