"""The words that answers are written in: whole numbers and colours, in English and Chinese.

A colour's name outside the eleven basic ones is kept, never mapped to the nearest.
"""

import re

_BELOW_20 = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBER_WORDS = {word: n for n, word in enumerate(_BELOW_20)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
_HAN_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "兩": 2, "〇": 0}
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ‑](?:{'|'.join(_BELOW_20[1:10])}))?|{'|'.join(_BELOW_20)})\b"

NUMERAL = (
    r"(?<![A-Za-z\d])(?:\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d++)(?:\.\d++)?"
    rf"|\b(?:(?:a|{_BELOW_100}) (?:dozen|hundred(?: (?:and )?{_BELOW_100})?|thousand)\b|{_BELOW_100})"
    rf"|[{''.join(_HAN_DIGITS)}十百千]++"
)
_MAX_DIGITS = 15

SHADES = {
    "red": "crimson scarlet maroon burgundy ruby vermilion",
    "orange": "amber coral peach tangerine apricot rust",
    "yellow": "gold golden lemon mustard",
    "green": "lime olive emerald mint chartreuse jade teal",
    "blue": "navy azure cobalt cyan turquoise aqua aquamarine teal indigo cerulean sapphire periwinkle",
    "purple": "violet lavender lilac magenta mauve plum indigo",
    "pink": "magenta fuchsia rose salmon coral",
    "brown": "tan beige khaki chocolate bronze sienna ochre taupe rust",
    "gray": "silver charcoal slate",
    "white": "ivory cream",
    "black": "",
}
_HAN_COLOR_NAMES = {
    **{"red": "红", "orange": "橙 橘 橘黄 橙黄", "yellow": "黄", "green": "绿", "blue": "蓝", "purple": "紫"},
    **{"pink": "粉 粉红", "brown": "棕 褐 棕褐 咖啡", "gray": "灰", "white": "白", "black": "黑"},
    **{"cyan": "青", "magenta": "品红 洋红 紫红", "gold": "金", "silver": "银"},
}
_COLOR_SPELLINGS = {"grey": "gray", "golden": "gold"} | {
    spelling: name for name, spellings in _HAN_COLOR_NAMES.items() for spelling in spellings.split()
}
BASIC = "|".join([*SHADES, "grey"])
SHADE = "|".join(sorted({shade for shades in SHADES.values() for shade in shades.split()}))
_HAN_COLORS = "|".join(
    sorted((name for name in _COLOR_SPELLINGS if not name.isascii()), key=len, reverse=True)
)


def cue(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case. It may run over several lines: their indentation is dropped."""
    return re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)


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
        total = max(total, 1) * scale if scale else total + _NUMBER_WORDS.get(word, 0)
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


# In "navy blue" the shade only qualifies the basic name.
COLOR_NAME = cue(
    rf"\b(?:(?:{SHADE}) (?=(?:{BASIC})\b)|light|dark)?(?P<name>{BASIC}|{SHADE})\b"
    rf"|(?<![明空])(?P<han>{_HAN_COLORS})色?"
)


def color_name(match: re.Match[str]) -> str:
    name = (match["name"] or match["han"]).lower()
    return _COLOR_SPELLINGS.get(name, name)


def color_family(match: re.Match[str]) -> set[str]:
    """The basic colours that a match of `COLOR_NAME` is, or is a shade of."""
    name = color_name(match)
    return {basic for basic, shades in SHADES.items() if name in (basic, *shades.split())}
