"""The kinds that users' own cases add: yes or no, a number, a date, a long list of options, a phrase.

Their questions may be about anything, so only a closing "the answer is ..." and a few plain forms are read.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from spot_diff_bench.answers.dates import DATE, date_readings
from spot_diff_bench.answers.declared import values
from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.markup import plain
from spot_diff_bench.answers.numbers import CURRENCY, SCALED
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.prose.integer import IntegerReader
from spot_diff_bench.answers.prose.text import read_text
from spot_diff_bench.answers.prose.weighing import Claim, Mention, Reader, Weight
from spot_diff_bench.answers.words import cue

T = TypeVar("T")

_CONCLUSION = cue(r"\b(?:answer is|i meant?|make that|correction):? ([^\n]{1,200}?)(?:\.?$|\.\s)")
_OPENING = cue(r"\W{0,3}(\w+)[*_]{0,3}(?:[,.!:;。]| [-–—(]|\n)(?! ?(?:or|and|yes|no)\W*$)")
_FEW_WORDS = 4
# "Yes, I can see the shelf" may only say that the image came through.
_ACKNOWLEDGES = cue(
    r"""\W*(?:(?:sure|of course|certainly)\W+)?(?:i(?:'ll|'m| am| will| can| do| have| see| understand)
    |let me|let's|happy to|(?:that's a )?good question)\b"""
)
_GOES_ON = cue(r"[.!;:\n—,]\W*\w|\b(?:but|and|however|though)\b")
_DENIES = cue(r"(?:\bnot|n't|\bcannot|\bnever|\bno longer)\b(?! only| just|(?: \w+)? any)")
_OPPOSITE = {"yes": cue(r"\bno(?:[,.!]|$)"), "no": cue(r"\byes\b")}

# Digits that belong together: an amount, a time, a fraction, a range, "5 ft 11".
_FIGURE = re.compile(
    rf"(?:(?<![\w)])[-–(](?:{CURRENCY} ?)?|{CURRENCY} ?-|(?<![\w.])\.)?"
    r"\d++(?:(?:[-–.,:/' ⁄]|\{,\}| ?(?!x|of |plus|times)[^\W\d]{1,8} ?)\d++)*+(?:\)|-(?!\w))?"
)
_STAND_IN = 987654
_NOT_THAT_DAY = cue(
    r"""(?:\b(?:before|after|since|until|between|than)\W+|\d(?:st|nd|rd|th)? ?(?:or|to|and|[-–]) ?)
    (?:the )?\Z"""
)


def read_conclusion(reply: str, declared: Declared | None, value_of: Callable[[str], T | None]) -> T | None:
    """The value after a closing "the answer is" or "I meant". Else the declared one, if it stands."""
    rest = reply[declared.end :] if declared else reply
    *_, last = None, *_CONCLUSION.finditer(rest)
    # After a declaration, "the answer is based on ..." is a comment.
    if last and not rest[last.end() :].strip() and (not declared or cues.CORRECTION.search(rest)):
        return value_of(last[1])
    return value_of(declared.value) if declared and not cues.withdraws(rest) else None


def read_yes_no(reply: str, declared: Declared | None) -> str | None:
    if (concluded := read_conclusion(reply, declared, _opening_word)) or declared:
        return concluded
    opening, said = _opening_word(reply), plain(reply)
    if opening is None or _OPPOSITE[opening].search(said):
        return None
    # A "yes" on a line of its own is the bare answer that the plain wording asks for.
    stands_alone = values.yes_or_no(said.partition("\n")[0])
    return None if opening == "yes" and not stands_alone and _DENIES.search(said) else opening


def read_number(reply: str, declared: Declared | None, decimal_marks: str | None) -> float | None:
    value_of = partial(values.number, decimal_marks=decimal_marks)
    if (found := read_conclusion(reply, declared, value_of)) is not None:
        return found
    telling = reply[declared.start :] if declared else reply
    if SCALED.search(telling):
        return None
    figures = set(_FIGURE.findall(plain(telling)))
    if all(figure.strip("()").isdecimal() for figure in figures) and not re.search(r"\(\$|\$\(", telling):
        return IntegerReader(None).read(reply, declared)
    if len(figures) > 1 or (declared and cues.withdraws(reply[declared.end :])):
        return None
    # The reader of counts knows what is denied, supposed or a bound, but would take 10:30 apart.
    words = _FIGURE.sub(str(_STAND_IN), plain(telling))
    if IntegerReader(None).read(words, None) != _STAND_IN:
        return None
    amount = re.search(rf"(?:{CURRENCY} ?)?{_STAND_IN}(?: ?(?:{CURRENCY}|[Ee]uro))?", words)
    figure = figures.pop()
    # In a sentence, brackets may mark a loss or an aside.
    return value_of(amount[0].replace(str(_STAND_IN), figure)) if amount and "(" not in figure else None


class DateReader(Reader[str]):
    """A reply may name several dates of one document, so only a conclusion outweighs another mention."""

    names = DATE

    def prepare(self, prose: str) -> str:
        # The full stop in "Jan. 2" ends no sentence.
        return DATE.sub(lambda match: values.date(match[0]) or match[0], prose.replace("‐", "-"))

    def claim(self, mention: Mention) -> Claim[str] | None:
        if not date_readings(mention.match[0]):
            return None
        day = None if _NOT_THAT_DAY.search(mention.lead) else values.date(mention.match[0])
        return Claim(day, Weight.CONCLUDED if mention.weight == Weight.CONCLUDED else Weight.STATED)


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
    if cues.withdraws(rest) or cues.REFUSAL.search(rest):
        return None
    said, aside = values.yes_or_no(word[1]), _ACKNOWLEDGES.match(rest := plain(rest))
    return None if said == "yes" and aside and _GOES_ON.search(rest, aside.end()) else said
