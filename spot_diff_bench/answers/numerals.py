"""Whole numbers in digits, English words and Chinese numerals."""

import re

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_HAN_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "兩": 2, "〇": 0}
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ‑](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"

NUMERAL = (
    r"(?<![A-Za-z\d])(?:\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d++)(?:\.\d++)?"
    rf"|\b(?:(?:a|{_BELOW_100}) (?:dozen|hundred(?: (?:and )?{_BELOW_100})?|thousand)\b|{_BELOW_100})"
    rf"|[{''.join(_HAN_DIGITS)}十百千]++"
)
_MAX_DIGITS = 15


def whole_number(numeral: str) -> int | None:
    """The value of a match of `NUMERAL`. None for a fraction, or for a loose figure such as 七八."""
    if numeral[0].isdecimal():
        whole, _, fraction = numeral.replace(",", "").partition(".")
        return None if fraction.strip("0") or len(whole) > _MAX_DIGITS else int(whole)
    if numeral[0] in _HAN_DIGITS or numeral[0] in _HAN_UNITS:
        return _han_number(numeral)
    total = 0
    for word in re.findall(r"\w+", numeral.casefold()):
        scale = {"dozen": 12, "hundred": 100, "thousand": 1000}.get(word)
        total = max(total, 1) * scale if scale else total + _WORDS.get(word, 0)
    return total


def _han_number(numeral: str) -> int | None:
    total = digit = 0
    for character in numeral:
        if character in _HAN_UNITS:
            total, digit = total + (digit or 1) * _HAN_UNITS[character], 0
        elif digit:
            return None
        else:
            digit = _HAN_DIGITS[character]
    return total + digit
