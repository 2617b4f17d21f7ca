"""A value and nothing else, as it stands after "Answer:" or makes up a whole reply."""

import re
import string
from collections.abc import Sequence
from itertools import count, islice, product

from spot_diff_bench.answers.dates import date_readings
from spot_diff_bench.answers.loose_json import sole_json, unquote
from spot_diff_bench.answers.markup import plain, unwrap
from spot_diff_bench.answers.numbers import CURRENCY, SCALED, spelling_of
from spot_diff_bench.answers.words import COLOR_NAME, NUMERAL, color_name, cue, whole_number

LABELS = "ABCDEFGHJKLM"
"""I is left out: it is an English word, and looks like a 1."""
TEXT_FIELDS = ("text", "transcription", "text_content", "content", "result", "string", "code")
SELECTORS = re.compile("[\ufe0e\ufe0f]")
"""They choose between an emoji's two looks, and models add or drop them."""

_MAX_VALUE = 1000
_AROUND = " \"'.。!,;"
_YES_NO = {
    **dict.fromkeys(("yes", "true", "是", "是的", "oui", "ja", "sí"), "yes"),
    **dict.fromkeys(("no", "false", "否", "不是", "non", "nein"), "no"),
}
_ROUGHLY = cue(r"^(?:(?:about|approximately|around|roughly|exactly) |[~≈] ?)")
_UNIT = cue(
    rf"""(?:%|°[cf]?|(?:{CURRENCY}|[^\W\d]{{1,20}})(?:/[a-z]{{1,3}}|(?<=m)[23])?
    (?: [^\W\d]{{1,20}}){{0,2}})?"""
)
# After a number, these change its value or make it a bound.
_NO_UNIT = cue(r"\b(?:or|and|to|plus|ish|least|most|more|less|fewer|max|not)s?\b|[多几]|以[上下]")
# `plain` drops dollar signs, since they also mark off a formula.
_DOLLAR = re.compile(r"\\\$|(?<=[A-Z(])\$|\$(?=[^$]*\Z)(?= ?[-(]?\d)")
_LABELLED = re.compile(
    r"(?i:option |choice )?[(\[]?(?P<label>[A-Za-z]{1,3})"
    r"(?:[)\]]|(?:[)\]][.:]?|[.:]| [-–—]| (?=\()) ?(?P<text>.+))?"
)


def option_labels(number: int) -> list[str]:
    """A to Z, then AA, AB and so on, as a spreadsheet names its columns."""
    labels = ("".join(each) for n in count(1) for each in product(string.ascii_uppercase, repeat=n))
    return list(islice(labels, number))


def bare(text: str) -> str:
    """A short text without its markup, quotes and closing punctuation."""
    return plain(text).rstrip(_AROUND).lstrip(" \"'") if len(text) <= _MAX_VALUE else ""


def yes_or_no(text: str) -> str | None:
    return _YES_NO.get(bare(text).casefold())


def integer(text: str) -> int | None:
    said = bare(text)
    return whole_number(said) if re.fullmatch(NUMERAL, said, re.IGNORECASE) else None


def side(text: str) -> str | None:
    return said if (said := bare(text).lower()) in ("left", "right") else None


def color(text: str) -> str | None:
    return color_name(match) if (match := COLOR_NAME.fullmatch(bare(text))) else None


def label(text: str) -> str | None:
    match = re.fullmatch(rf"(?:PANEL |TERMINAL )?\(?([{LABELS}])\)?", bare(text).upper())
    return match[1] if match else None


def number(text: str, decimal_marks: str | None = None) -> float | None:
    """A number or an amount, with or without its unit.

    `decimal_marks` are those that count as one before exactly three digits, as in 1,234 and 1.234.
    """
    if len(text) > _MAX_VALUE or SCALED.search(text):
        return None
    said = bare(_DOLLAR.sub("¤", text).replace("\\%", "%").replace("{,}", ","))
    if (spelling := spelling_of(_ROUGHLY.sub("", said))) is None:
        return integer(said) if not re.search(r"\d", said) else None
    if not _UNIT.fullmatch(spelling.unit) or _NO_UNIT.search(spelling.unit):
        return None
    value = next(iter(spelling.readings.values()))
    if spelling.is_ambiguous:
        if decimal_marks is None:
            if spelling.may_not_be_english:
                return None
            decimal_marks = "."
        mark, other = ".," if "." in spelling.digits else ",."
        value = spelling.readings[mark if mark in decimal_marks else other]
    return int(value) if value.is_integer() else value


def date(text: str) -> str | None:
    """As YYYY-MM-DD. 01/02/2026 is two days, and so no answer."""
    days = set(date_readings(bare(text).replace("‐", "-")).values())
    return days.pop() if len(days) == 1 else None


def option(text: str, options: Sequence[str]) -> str | None:
    """The label of an option that is given by its label, by its text, or by both."""
    said = bare(text)
    texts = dict(zip(option_labels(len(options)), (bare(each).casefold() for each in options), strict=True))
    if (match := _LABELLED.fullmatch(said)) and (letter := match["label"]).upper() in texts:
        # "no" and "ox" are words before they are labels.
        is_label = letter.isupper() or len(letter) == 1
        if is_label and (not match["text"] or texts[letter.upper()] in _spellings(match["text"])):
            return letter.upper()
    named = [letter for letter, each in texts.items() if each and each == said.casefold()]
    return named[0] if len(named) == 1 else None


def _spellings(text: str) -> tuple[str, str]:
    said = bare(text).casefold()
    return said, said.removeprefix("(").removesuffix(")")


def phrase(text: str) -> str | None:
    """One line, as written."""
    if text.startswith('"') and text.endswith('"') and "\\" in text:
        return unquote(text) or None
    said = unwrap(text.strip("* ") if text.count("**") == 1 else text)
    return said if "\n" not in said and len(text) <= _MAX_VALUE and said.strip(" .…?*_`\"'") else None


def text_field(text: str) -> str | None:
    """The text in a record such as {"transcription": "k4Rm"}."""
    record = sole_json(text)
    fields = record.items() if isinstance(record, dict) else ()
    found = [value for key, value in fields if key.lower() in TEXT_FIELDS]
    return str(found[0]) or None if len(found) == 1 and isinstance(found[0], str | int) else None


def candidate(text: str, candidates: Sequence[str]) -> str | None:
    """Case and width are kept: they may be the whole difference."""
    named = {SELECTORS.sub("", each): each for each in candidates}
    return named.get(SELECTORS.sub("", text)) or named.get(SELECTORS.sub("", phrase(text) or ""))
