"""A colour's name. One outside the eleven basic names is read as it is, never mapped to the nearest."""

import re

from spot_diff_bench.answers.cues import cue
from spot_diff_bench.answers.prose import Claim, Mention, Reader, Weight

_SHADES = {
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
_SPELLINGS = {
    **{"grey": "gray", "golden": "gold", "红": "red", "橙": "orange", "橘": "orange", "橘黄": "orange"},
    **{
        "橙黄": "orange",
        "黄": "yellow",
        "绿": "green",
        "蓝": "blue",
        "紫": "purple",
        "粉": "pink",
        "粉红": "pink",
    },
    **{
        "棕": "brown",
        "褐": "brown",
        "棕褐": "brown",
        "咖啡": "brown",
        "灰": "gray",
        "白": "white",
        "黑": "black",
    },
    **{"青": "cyan", "品红": "magenta", "洋红": "magenta", "紫红": "magenta", "金": "gold", "银": "silver"},
}
_BASIC = "|".join([*_SHADES, "grey"])
_SHADE = "|".join(sorted({shade for shades in _SHADES.values() for shade in shades.split()}))
_HAN = "|".join(sorted((name for name in _SPELLINGS if not name.isascii()), key=len, reverse=True))

_SURROUNDINGS = r"""(?:background|backdrop|canvas|border|outline|frame|ring|arrow|crosshairs?|surround\w*
    |noise|speckles?|specks|field|checkerboard|grid|edges?|page|rest|tint|tinge|undertones?|hint|brackets
    |ticks?|lines)\b"""
_SETTING_BEFORE = cue(
    rf"""(?:^\W*|[,;:(] ?"?|\b(?:and|but|while|with) )(?:the colou?r of )?(?:(?:the|its|a) )?
    (?:(?!patch|square|dot)\w+ )?{_SURROUNDINGS}(?: colou?r| area| around (?:it|the \w+))?
    (?: (?:is|are|of|appears|looks))?"?:? "?(?:\w+ )?\Z|\b(?:on|against|(?:middle|cent(?:er|re)) of|over
    |inside|within|amid|(?:surrounded|bordered|outlined|framed|marked|encircled) (?:by|in|with)
    |(?:hint|tinge|touch|trace)s? of|than|to the) (?:(?:an?|the|some) )?
    (?:(?!is |looks |appears )[\w-]+ ){{0,2}}\Z|背景色?[是为]?\Z"""
)
_SETTING_AFTER = cue(
    rf"""^(?:[ -](?:and[ -])?(?:{_BASIC}|noisy|textured|colou?red))?[ -]
    (?:{_SURROUNDINGS}|channel|component|value)|^的?(?:背景|边框|底)"""
)
_NEAREST = cue(
    r"""\b(?:closest|nearest|best described|best match\w*|classif\w+|call (?:it|this))\b[\w ']{0,50}\Z
    |最接近.{0,8}\Z"""
)
_HOLDER = cue(r" circle (?:with|containing|around) an? ")
_BETWEEN = cue(r"\b(?:between|mix(?:ture)? of|blend of)\b")
_QUALIFIER = cue(r"\b(?:light|dark|bright|deep|pale|vivid|pure|solid|shade of|\w+ish)[ -](?=\w)|[深浅亮暗淡]")


class _Color(Reader[str]):
    # In "navy blue" the shade only qualifies the basic name.
    names = cue(
        rf"\b(?:(?:{_SHADE}) (?=(?:{_BASIC})\b)|light|dark)?(?P<name>{_BASIC}|{_SHADE})\b"
        rf"|(?<![明空])(?P<han>{_HAN})色?"
    )
    joiner = cue(rf"{Reader.joiner.pattern}|[-– ]?|, ?|,? and | to |-to-|和")
    fields = ("color", "colour", "color_name", "colour_name")

    def prepare(self, prose: str) -> str:
        return _QUALIFIER.sub("", prose)

    def claim(self, mention: Mention) -> Claim[str] | None:
        name = (mention.match["name"] or mention.match["han"]).lower()
        name = _SPELLINGS.get(name, name)
        if _SETTING_BEFORE.search(mention.lead) or _SETTING_AFTER.search(mention.trail):
            return None
        if re.search(r"(?i)\b(?:almost|nearly) \Z", mention.lead) and mention.trail.startswith(", but"):
            return None
        if _BETWEEN.search(mention.before):
            return Claim(None, Weight.STATED)
        if _NEAREST.search(mention.before):
            return Claim(name, max(mention.weight, Weight.SUMMED_UP))
        if mention.weight == Weight.CONCLUDED:
            return Claim(name, Weight.CONCLUDED)
        # "The image is gray with a red dot" names the setting first.
        whole_image = re.search(r"(?i)^\W*(?:the|this) (?:image|picture) is\b", mention.before)
        if (whole_image and " with " in mention.after) or _HOLDER.match(mention.trail):
            return None
        return Claim(
            name,
            Weight.DERIVED
            if re.search(r"(?i)\b(?:mostly|mainly|predominantly) \Z", mention.lead)
            else Weight.STATED,
        )

    def settle(self, claims: list[Claim[str]]) -> str | None:
        """The basic name, where the others are shades of it: "purple, a kind of violet"."""
        names = {claim.value for claim in claims}
        return next(
            (basic for basic in _SHADES if basic in names and names <= {basic, *_SHADES[basic].split()}), None
        )


def read_color(reply: str) -> str | None:
    return _Color().read(reply)
