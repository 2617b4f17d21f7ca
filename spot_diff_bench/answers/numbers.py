"""Numbers and amounts as each country writes them. Replies and the cells of users' sheets are read alike."""

import re
import unicodedata
from dataclasses import dataclass

CURRENCY = (
    r"(?:[A-Z]{0,2}[$¤]|[£¥฿₠-⃀元円]|kr\.?|zł|Kč|R[sp]\.?|Fr\."
    r"|AED|AUD|BRL|CAD|CHF|CNY|CZK|DKK|EUR|GBP|HKD|HUF|INR|JPY|KRW|MXN|NOK|NZD|PLN|RMB|SEK|SGD|USD|ZAR)"
)
SCALED = re.compile(
    rf"\d(?: ?(?:k|M|B|bn|mn)|K)\b|{CURRENCY} ?[\d.,]{{1,20}} ?[mK]\b"
    r"|(?i:illion|\d ?(?:(?:hundred|thousand|dozen|lakh|crore|mio|mrd|tsd)s?\b|[千万亿]))|\d⁻?[⁰¹²³⁴-⁹]"
)
"""As in 5k, 1.2 million and 10², where the digits alone are not the value."""

_MAX_LENGTH = 120
_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "’": "'"})
# Of countries that write a decimal comma. English puts a sign before the digits, and a code on either side.
_COMMA_SIGN = r"(?:[€₽₺₴₫]|R[$¤p]|kr|zł|Kč)"
_COMMA_CODE = r"(?:BRL|CZK|DKK|EUR|HUF|NOK|PLN|SEK|[Ee]uro)"
_MAY_NOT_BE_ENGLISH = re.compile(rf"\d ?{_COMMA_SIGN}|^(?=.*\d\.\d).*(?:{_COMMA_SIGN}|{_COMMA_CODE})")
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<currency>{CURRENCY}) ?(?P<inner_minus>-)?)?"
    r"(?P<digits>[\d.,][\d.,' ]{0,40}?(?<=\d))(?P<exponent>[eE][-+]?\d{1,2})?"
    # A price of "12,-" has no cents, and a till prints a refund as "12,50-".
    r"(?:[.,]--?|(?<=[.,]\d\d)(?P<last_minus>-)(?!\w))?"
    r" ?(?P<unit>[^\d.,' ](?:\D|(?<=m)[23])*)?"
)


@dataclass(frozen=True)
class Spelling:
    """What a written number may mean."""

    readings: dict[str, float]
    """Its value under each decimal mark that its digits allow. 1,234 has two values, and 7 one under both."""
    digits: str
    unit: str
    """What follows the digits."""
    may_not_be_english: bool
    """Its currency suggests a decimal comma. 4.705 € may be thousands, and 1,799 € a price of fuel."""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def spelling_of(text: str) -> Spelling | None:
    """None unless the text is one number, with at most a currency before it and a unit after it."""
    if len(text) > _MAX_LENGTH or SCALED.search(text):
        return None
    text = unicodedata.normalize("NFKC", text).strip().translate(_SIGNS)
    # Accountants put a loss in brackets. Without a currency or cents, "(100,200)" is more likely a point.
    if (loss := re.fullmatch(rf"({CURRENCY})? ?\((.+)\)", text)) and re.search(rf"{CURRENCY}|\.\d\d\)", text):
        text = f"-{loss[1] or ''}{loss[2]}"
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    sign = -1 if "-" in (match["sign"], match["inner_minus"], match["last_minus"]) else 1
    readings = {
        mark: sign * float(digits + (match["exponent"] or ""))
        for mark in ".,"
        if (digits := _ungrouped(match["digits"], mark))
    }
    if not readings:
        return None
    return Spelling(readings, match["digits"], match["unit"] or "", bool(_MAY_NOT_BE_ENGLISH.search(text)))


def _ungrouped(digits: str, decimal_mark: str) -> str | None:
    """The digits as Python writes them, if they make a number under this mark."""
    grouping = "[,' ]" if decimal_mark == "." else "[.' ]"
    in_threes, in_lakhs = rf"[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+", r"[1-9]\d?(?:,\d\d)+,\d{3}"
    whole, mark, fraction = digits.partition(decimal_mark)
    if re.fullmatch(rf"{in_threes}|{in_lakhs}|\d*", whole) and (not mark or fraction.isdecimal()):
        return f"{re.sub(grouping, '', whole)}.{fraction}"
    return None
