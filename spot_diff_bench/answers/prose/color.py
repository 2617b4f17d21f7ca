"""The colour of a square."""

import re

from spot_diff_bench.answers.prose.weighing import Claim, Mention, Reader, Weight
from spot_diff_bench.answers.words import BASIC, COLOR_NAME, SHADE, SHADES, color_family, color_name, cue

_GLOSSED = cue(rf"\b(?P<name>{SHADE}) ?[(/](?:closest:? |i\.e\.,? |so )?(?P<basic>{BASIC})\b\)?")
_HAN_SURROUNDINGS = "(?:背景|边框|圆?[环圈]|噪[点声])"

_SURROUNDINGS = r"""(?:background|backdrop|canvas|border|outline|frame|ring|arrow|crosshairs?
    |noise|speckles?|specks|field|checkerboard|grid|edges?|page|rest|tint|tinge|undertones?|hint|brackets
    |surround(?!s )\w*|outer circle|ticks?|lines|neighbou?rs)\b"""
_SETTING_BEFORE = cue(
    rf"""(?:^\W*|[,;:(] ?"?|\b(?:and|but|while|with|actually|that|because|although
    |since) )(?:the colou?r of )?(?:(?:the|its|a) )?(?:(?!patch|square|dot)\w+[ ]
    |square's )?{_SURROUNDINGS}(?: colou?r| area| around (?:it|the \w+)|, which|,(?= \Z))?(?: (?:is|are|of
    |appears|looks))?"?:? "?(?:\w+ )?\Z|\b(?:on|against|(?:middle|cent(?:er|re)) of|over|inside|within
    |amid|(?:surrounded|bordered|outlined|framed|marked|encircled) (?:by|in|with)|(?:hint|tinge|touch
    |trace)s? of|than|to the) (?:(?:an?|the|some) )?(?:(?!is |are |looks |appears )[\w-]+ ){{0,2}}\Z
    |{_HAN_SURROUNDINGS}(?:的颜)?色?[是为呈:]?\Z"""
)
_SETTING_AFTER = cue(
    rf"""^(?:[ -](?:and[ -])?(?:{BASIC}|noisy|textured|colou?red))?[ -]
    (?:{_SURROUNDINGS}|channel|component|value)|^的?(?:{_HAN_SURROUNDINGS}|底)"""
)
# A clause whose subject is not the square, and that has not come to the square yet.
_OTHER_SUBJECT = cue(
    rf"""^\W*(?:the|its) (?:(?!patch|square|dot)\w+ )?(?:{_SURROUNDINGS}|area outside)(?: (?!square|patch
    |dot|inside|cent|middle|within|contain|enclos|surround|hold|mark|show|around)\w+)* \Z"""
)
_WHOLE_IMAGE = cue(
    r"^\W*(?:the|this) (?:\w+ )?(?:image|picture) (?:is|looks|appears)\b|^图[片像]?(?:整体|大部分)"
)
_TRACE = cue(r"\b(?:no|without(?: any)?|a few(?: are)?|some|stray) \Z|[略微]带\Z|带有?一[点些]\Z")
_SETTING_COLORS = ("gray", "black", "white")
_THE_SQUARE = cue(
    r"^[\w -]{0,20}?\b(?:square|patch|dot|spot|pixel\b|block|one|colou?r|cent(?:er|re))|^的?[小正]*方"
)
_AROUND_IT = cue(r"\b(?:everything|area|pixels) (?:around|outside|else)|\bfrom the \Z")
_SOME_NOUN = cue(
    r""" (?!(?:or|in|on|with|against|rather|to|like|too|overall|as)\b|and (?!white|black|gr[ae]y)
    |tone|shade|hue)\w"""
)
_NEAREST = cue(
    r"""\b(?:closest|nearest|best described|best match\w*|classif\w+|call (?:it|this))\b[\w ']{0,50}\Z
    |\bi\.e\.,? \Z|最接近.{0,8}\Z"""
)
_INFERRED = cue(
    r"\b(?:mostly|mainly|predominantly|(?:so|therefore|thus),? the (?:\w+ )?(?:square|colou?r) is) \Z"
)
_HOLDER = cue(r" circle (?:with|containing|around) an? ")
_BETWEEN = cue(r"\b(?:between|mix(?:ture)? of|blend of)\b")


class ColorReader(Reader[str]):
    names = COLOR_NAME
    joiner = cue(rf"{Reader.joiner.pattern}|[-– ]?|, ?|,? and | to |-to-|和")

    def prepare(self, prose: str) -> str:
        return _GLOSSED.sub(
            lambda both: both["basic"] if both["basic"].lower() in color_family(both) else both[0], prose
        )

    def claim(self, mention: Mention) -> Claim[str] | None:
        name = color_name(mention.match)
        if _SETTING_BEFORE.search(mention.lead) or _SETTING_AFTER.search(mention.trail):
            return None
        if _OTHER_SUBJECT.match(mention.before) and not _THE_SQUARE.match(mention.trail):
            return None
        if _TRACE.search(mention.before):
            return None
        if re.search(r"(?i)\b(?:almost|nearly) \Z", mention.lead) and mention.trail.startswith(", but"):
            return None
        if name in _SETTING_COLORS and not _is_of_the_square(mention):
            return None
        if _BETWEEN.search(mention.before):
            return Claim(None, Weight.STATED)
        if _NEAREST.search(mention.before):
            return Claim(name, max(mention.weight, Weight.SUMMED_UP))
        if mention.weight == Weight.CONCLUDED:
            return Claim(name, Weight.CONCLUDED)
        # "The image is gray with a red dot" names the setting first.
        whole_image = _WHOLE_IMAGE.match(mention.before)
        if (whole_image and (name == "gray" or " with " in mention.after)) or _HOLDER.match(mention.trail):
            return None
        return Claim(name, Weight.DERIVED if _INFERRED.search(mention.lead) else Weight.STATED)

    def settle(self, claims: list[Claim[str]]) -> str | None:
        """The basic name, where the others are shades of it: "purple, a kind of violet"."""
        names = {claim.value for claim in claims}
        return next(
            (basic for basic in SHADES if basic in names and names <= {basic, *SHADES[basic].split()}), None
        )


def _is_of_the_square(mention: Mention) -> bool:
    """Whether a colour that the ring and the background also have is said of the square."""
    if _AROUND_IT.search(mention.before):
        return False
    return bool(_THE_SQUARE.match(mention.trail)) or not _SOME_NOUN.match(mention.after)
