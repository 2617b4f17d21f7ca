"""Which one of a few lookalikes a reply names. Case and width are kept: they may be the whole difference."""

import re
from collections.abc import Sequence

from spot_diff_bench.answers.declared.finding import Declared, last_declared
from spot_diff_bench.answers.declared.values import SELECTORS
from spot_diff_bench.answers.prose.weighing import Claim, Mention, Reader, Weight
from spot_diff_bench.answers.words import cue, whole_number

# Each candidate is swapped for a private-use character, which comes through case folding and NFKC unchanged.
_FIRST_TOKEN = 0xF0000
_TOKEN = re.compile("[\U000f0000-\U000ffffd]")
_HAN = "\u3400-\u9fff"
_CASED = cue(
    r"""\b(?:(?P<upper>capital|upper[ -]?case)|lower[ -]?case|small)(?: latin)?(?: letter)? [*"'`“]{0,2}
    (?P<letter>[a-z])\b[*"'`”]{0,2}(?! \w+ letter)|(?:(?P<han_upper>大写)|小写)的?(?:字母)? ?
    (?P<han_letter>[a-z])(?![a-z])"""
)
_DIGIT = cue(
    r"""\b(?:(?:digit|number|numeral) (?P<word>one|two|three|four|five|six|seven|eight|nine)
    |(?:digit |number )?zero)\b"""
)
_ENGLISH_WORD = re.compile(
    r"(?:I|a|A)(?:['’][a-z]| (?!(?:is|or|and|rather|not|because|since|vs|with|as)\b)[A-Za-z\"'*`“\d])"
)
_LABELLED = cue(r"\b(?:image|picture|figure|option|step|candidate) \Z")
_OUTER = cue(
    r"""\b(?:left|right|outer|first|last|third|flanking|surrounding|other(?= two))(?:most| two)? (?:symbol
    |character|one|letter|glyph|emoji)
    |\b(?:size|height|width|on the (?:left|right)) is|\b(?:first|second|third
    |other) (?:candidate|option) is|[左右两][边侧]"""
)
_MIDDLE = cue(r"middle|cent(?:er|re)|中间")
_MEASURE = cue(r" ?(?:px|pixels?|%|confidence|idea|stroke|line|bar|of \d)")
# Describing a candidate does not choose it. @ stands for the candidate.
_DESCRIBED = cue(
    r""""?(?:的| (?:would|has|have|usually|typically|is (?:usually|typically|normally|often
    |an?(?! match| better| good)))\b)"""
)
_IN_GENERAL = cue(r'an? "?@"? \w+s\b')
_MERE_LIKENESS = cue(r'\b(?:looks like|resembles) (?:an? )?"?@"?,? but\b(?!.*\bsure\b)')
_GLOSS = re.compile(rf'"? \("?({_TOKEN.pattern})"?\)')
_YARDSTICK = cue(r"\b(?:than|(?:no|lacks?|without) [\w -]{0,40}(?:like|of|as in)) (?:\w+ ){0,2}\"?\Z")


class CandidateReader(Reader[str]):
    names = _TOKEN
    joiner = cue(rf"{Reader.joiner.pattern}|\"?(?:, ?|,? and | ?[和与] ?| vs\.? | )\"?")

    def __init__(self, options: Sequence[str]) -> None:
        self.options = options
        self.tokens = {SELECTORS.sub("", option): chr(_FIRST_TOKEN + n) for n, option in enumerate(options)}

    def read(self, reply: str, declared: Declared | None) -> str | None:
        reply = _TOKEN.sub("", SELECTORS.sub("", reply))
        reply = _DIGIT.sub(self._digit, _CASED.sub(self._cased, reply))
        spellings = "|".join(map(_standalone, sorted(self.tokens, key=len, reverse=True)))
        # The tokens are of another length than the candidates, so the declaration has moved.
        return super().read(*last_declared(re.sub(spellings, self._token, reply)))

    def claim(self, mention: Mention) -> Claim[str] | None:
        weight, lead, trail = mention.weight, mention.lead, mention.trail
        if _MEASURE.match(trail) or _YARDSTICK.search(mention.before):
            return None
        if _OUTER.search(mention.before) and not _MIDDLE.search(mention.before):
            return None
        if weight == Weight.NAMED and (_DESCRIBED.match(trail) or _IN_GENERAL.match(f"{lead}@{trail}")):
            return None
        if _MERE_LIKENESS.search(f"{lead}@{trail}"):
            return None
        gloss = _GLOSS.match(mention.trail)
        if gloss and gloss[1] != mention.match[0]:
            return Claim(None, max(weight, Weight.STATED))
        return Claim(self._option(mention.match[0]), weight)

    def _option(self, token: str) -> str:
        return self.options[ord(token) - _FIRST_TOKEN]

    def _token(self, match: re.Match[str]) -> str:
        lead = match.string[max(0, match.start() - 12) : match.start()]
        english = _ENGLISH_WORD.match(match.string, match.start()) and not lead.endswith(("letter ", "an "))
        numbering = (
            match[0].isdigit()
            and lead[-1:] in ("", "\n")
            and re.match(r"[.)] \w", match.string[match.end() : match.end() + 3])
        )
        return match[0] if english or numbering or _LABELLED.search(lead) else self.tokens[match[0]]

    def _cased(self, match: re.Match[str]) -> str:
        letter = match["letter"] or match["han_letter"]
        return self.tokens.get(
            letter.upper() if match["upper"] or match["han_upper"] else letter.lower(), "another"
        )

    def _digit(self, match: re.Match[str]) -> str:
        return self.tokens.get(str(whole_number(match["word"] or "zero")), match[0])


def _standalone(candidate: str) -> str:
    """A pattern for a candidate that is not part of a longer word."""
    name = re.escape(candidate)
    if re.match(f"[{_HAN}]", candidate):
        return f"(?:(?<![{_HAN}])|(?<=[是为字或和与像非])){name}(?:(?![{_HAN}])|(?=[字或和与而]|还是))"
    if candidate.isascii() and not candidate.isalnum():
        return f"(?<=[\"'`“]){name}(?=[\"'`”])"
    if candidate.isalnum():
        return rf"(?<![^\W{_HAN}])(?<!\w['’.-]){name}(?![^\W{_HAN}]|[.-]\w)"
    return f"(?<!\u200d){name}(?![\u200d\U0001f3fb-\U0001f3ff])"
