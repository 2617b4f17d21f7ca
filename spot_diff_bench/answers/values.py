"""A value and nothing else, as it stands after "Answer:" or makes up a whole reply."""

import re
import string
from collections.abc import Sequence
from itertools import count, islice, product

from spot_diff_bench.answers.cues import cue
from spot_diff_bench.answers.markup import plain
from spot_diff_bench.answers.numerals import NUMERAL, whole_number
from spot_diff_bench.answers.text import unwrap

_MAX_VALUE = 1000
_AROUND = " \"'.。!,;"
_YES_NO = {
    **dict.fromkeys(("yes", "true", "是", "是的", "oui", "ja", "sí"), "yes"),
    **dict.fromkeys(("no", "false", "否", "不是", "non", "nein"), "no"),
}
_QUANTITY = cue(
    r"""(?:(?:about|approximately|around|roughly|exactly) |[~≈] ?)?(?P<sign>[-+]?)[€£¥]? ?
    (?P<digits>\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,20})?|\d{1,15}(?:\.\d{1,20})?|\.\d{1,20}
    |(?P<comma>\d{1,15},(?:\d{1,2}|\d{4,20})))(?P<exponent>e[-+]?\d{1,2})?
    (?P<unit> ?(?:[%€£¥]|°[cf]?|[^\W\d]{1,20}(?:/[a-z]{1,3}|(?<=m)[23])?(?: [^\W\d]{1,20}){0,2}))?"""
)
# After a number, these change its value or make it a bound.
_NO_UNIT = cue(
    r"""^[kMB]$|\b(?:or|and|to|plus|ish|hundred|thousand|[mb]illion|dozen|least|most|more|less|fewer|max|not)
    s?\b|[千万亿多几]|以[上下]"""
)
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


def number(text: str) -> float | None:
    """A decimal number, with or without its unit."""
    said = bare(text.replace("\\%", "%"))
    if match := _QUANTITY.fullmatch(said):
        if _NO_UNIT.search(match["unit"] or ""):
            return None
        digits = match["digits"].replace(",", "." if match["comma"] else "")
        value = float(match["sign"] + digits + (match["exponent"] or ""))
        return int(value) if value.is_integer() else value
    return whole_number(said) if re.fullmatch(NUMERAL, said, re.IGNORECASE) else None


def option(text: str, options: Sequence[str]) -> str | None:
    """The label of an option that is given by its label, by its text, or by both."""
    said = bare(text)
    texts = dict(zip(option_labels(len(options)), (bare(each).casefold() for each in options), strict=True))
    if (match := _LABELLED.fullmatch(said)) and (label := match["label"]).upper() in texts:
        # "no" and "ox" are words before they are labels.
        is_label = label.isupper() or len(label) == 1
        if is_label and (not match["text"] or texts[label.upper()] in _spellings(match["text"])):
            return label.upper()
    named = [label for label, each in texts.items() if each and each == said.casefold()]
    return named[0] if len(named) == 1 else None


def _spellings(text: str) -> tuple[str, str]:
    said = bare(text).casefold()
    return said, said.removeprefix("(").removesuffix(")")


def phrase(text: str) -> str | None:
    """A few words, as written."""
    said = unwrap(text.strip("* ") if text.count("**") == 1 else text)
    return said if "\n" not in said and len(text) <= _MAX_VALUE and said.strip(" .…?*_`\"'") else None
