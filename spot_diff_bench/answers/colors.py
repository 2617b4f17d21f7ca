"""The names of colours. One outside the eleven basic names is kept, never mapped to the nearest."""

import re

from spot_diff_bench.answers.patterns import cue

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
_HAN_NAMES = {
    **{"red": "红", "orange": "橙 橘 橘黄 橙黄", "yellow": "黄", "green": "绿", "blue": "蓝", "purple": "紫"},
    **{"pink": "粉 粉红", "brown": "棕 褐 棕褐 咖啡", "gray": "灰", "white": "白", "black": "黑"},
    **{"cyan": "青", "magenta": "品红 洋红 紫红", "gold": "金", "silver": "银"},
}
_SPELLINGS = {"grey": "gray", "golden": "gold"} | {
    spelling: name for name, spellings in _HAN_NAMES.items() for spelling in spellings.split()
}
BASIC = "|".join([*SHADES, "grey"])
SHADE = "|".join(sorted({shade for shades in SHADES.values() for shade in shades.split()}))
_HAN = "|".join(sorted((name for name in _SPELLINGS if not name.isascii()), key=len, reverse=True))
# In "navy blue" the shade only qualifies the basic name.
COLOR_NAME = cue(
    rf"\b(?:(?:{SHADE}) (?=(?:{BASIC})\b)|light|dark)?(?P<name>{BASIC}|{SHADE})\b"
    rf"|(?<![明空])(?P<han>{_HAN})色?"
)


def color_name(match: re.Match[str]) -> str:
    name = (match["name"] or match["han"]).lower()
    return _SPELLINGS.get(name, name)


def color_family(match: re.Match[str]) -> set[str]:
    """The basic colours that a match of `COLOR_NAME` is, or is a shade of."""
    name = color_name(match)
    return {basic for basic, shades in SHADES.items() if name in (basic, *shades.split())}
