"""The kinds that users' own cases add: yes or no, a number, a long list of options, a phrase.

Their questions may be about anything, so only a closing "the answer is ..." and a few plain forms are read.
"""

import re
from collections.abc import Callable
from typing import TypeVar

from spot_diff_bench.answers.declared import values
from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.prose.integer import IntegerReader
from spot_diff_bench.answers.prose.text import read_text
from spot_diff_bench.answers.words import cue

T = TypeVar("T")

_CONCLUSION = cue(r"\b(?:answer is|i meant?|make that|correction):? ([^\n]{1,200}?)(?:\.?$|\.\s)")
_OPENING = cue(r"\W{0,3}(\w+)[*_]{0,3}(?:[,.!:;。]| [-–—(]|\n)(?! ?(?:or|and|yes|no)\W*$)")
_FEW_WORDS = 4


def read_conclusion(reply: str, declared: Declared | None, value_of: Callable[[str], T | None]) -> T | None:
    """The value after a closing "the answer is" or "I meant". Else the declared one, if it stands."""
    rest = reply[declared.end :] if declared else reply
    *_, last = None, *_CONCLUSION.finditer(rest)
    # After a declaration, "the answer is based on ..." is a comment.
    if last and not rest[last.end() :].strip() and (not declared or cues.CORRECTION.search(rest)):
        return value_of(last[1])
    return value_of(declared.value) if declared and not cues.withdraws(rest) else None


def read_yes_no(reply: str, declared: Declared | None) -> str | None:
    return read_conclusion(reply, declared, _opening_word) or (None if declared else _opening_word(reply))


def read_number(reply: str, declared: Declared | None) -> float | None:
    found = read_conclusion(reply, declared, values.number)
    if found is None and not re.search(r"\d[.,]\d|illion|\dk\b", reply):
        return IntegerReader(None).read(reply, declared)
    return found


def read_phrase(reply: str, declared: Declared | None) -> str | None:
    return read_conclusion(reply, declared, values.phrase) or (None if declared else read_text(reply, None))


def is_few_words(reply: str) -> bool:
    """Whether a reply with no declaration is too short to be more than its answer."""
    return len(reply.split()) <= _FEW_WORDS and not (cues.REFUSAL.search(reply) or _CONCLUSION.search(reply))


def _opening_word(text: str) -> str | None:
    """The "yes" of "Yes, it is"."""
    if (word := _OPENING.match(text)) is None:
        return values.yes_or_no(text)
    rest = text[word.end(1) :]
    return None if cues.withdraws(rest) or cues.REFUSAL.search(rest) else values.yes_or_no(word[1])
