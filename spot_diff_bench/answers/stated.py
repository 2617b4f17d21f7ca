"""The kinds that users' own cases add: yes or no, a number, a long list of options, a phrase."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from spot_diff_bench.answers import cues, values
from spot_diff_bench.answers.declared import last_declared
from spot_diff_bench.answers.integer import read_integer
from spot_diff_bench.answers.markup import plain
from spot_diff_bench.answers.text import read_text

T = TypeVar("T")

_CONCLUSION = cues.cue(r"\banswer is:? ([^\n]{1,200}?)(?:\.?$|\.\s)")
_OPENING = cues.cue(r"(\w+)(?:[,.!:;。]| [-–—]|\n)(?! ?(?:or|and|yes|no)\W*$)")
_FEW_WORDS = 4


def read_yes_no(reply: str) -> str | None:
    def opening(text: str) -> str | None:
        word = _OPENING.match(plain(text))
        if word is None or _doubts(rest := word.string[word.end(1) :]) or cues.REFUSAL.search(rest):
            return None
        return values.yes_or_no(word[1])

    return _read(reply, lambda text: values.yes_or_no(text) or opening(text))


def read_number(reply: str) -> float | None:
    found = _read(reply, values.number)
    if found is None and not re.search(r"\d[.,]\d|illion|\dk\b", reply):
        return read_integer(reply, None)
    return found


def read_option(reply: str, options: Sequence[str]) -> str | None:
    return _read(reply, partial(values.option, options=options))


def read_phrase(reply: str) -> str | None:
    if last_declared(reply)[1] or (len(reply.split()) <= _FEW_WORDS and not cues.REFUSAL.search(reply)):
        return _read(reply, values.phrase)
    return _concluded(reply, values.phrase) or read_text(reply)


def _read(reply: str, value_of: Callable[[str], T | None]) -> T | None:
    reply, declared = last_declared(reply)
    if declared is None:
        value = _concluded(reply, value_of)
        return value_of(reply) if value is None else value
    if declared.contested:
        return None
    afterword = reply[declared.end :]
    return _concluded(afterword, value_of) if _doubts(afterword) else value_of(declared.value)


def _doubts(afterword: str) -> bool:
    return bool(cues.RETRACTION.search(afterword)) or cues.reopens(afterword)


def _concluded(text: str, value_of: Callable[[str], T | None]) -> T | None:
    """The value in a closing "the answer is ..."."""
    *_, last = None, *_CONCLUSION.finditer(text)
    return value_of(last[1]) if last and not text[last.end() :].strip() else None
