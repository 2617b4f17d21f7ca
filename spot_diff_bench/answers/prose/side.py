"""Which side is the larger. A reply that names the smaller side means the other one."""

import re
from collections.abc import Iterator

from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.prose.weighing import Claim, Mention, Reader, Weight
from spot_diff_bench.answers.words import cue

_FILLER = cue(
    r"""\b(?:you(?:'re| are| were)|that(?:'s| is)|all|not quite|am i|i'm|i am) right\b
    |^right(?=[,!] (?!because|since|as\b|by\b|not\b|i think|it is (?:larger|bigger))[^.\n]{0,60}\b
    (?:left|right)\b)|, right\?|\bright (?=answer|choice|now|away|next|here|there|about|in the|at the
    |triangle|angle|call)|\b(?:from )?left[ -]to[ -]right\b|\bleft (?=with|out|over|to do)|(?<=[\d素])左右"""
)
_SIZE = cue(
    r"""\b(?:(?P<larger>larger|bigger|largest|biggest|greater|longer|taller|wider|more area|more space
    |exceeds|wins)|smaller|smallest|tinier|shorter|narrower|less area|less space)\b
    (?! (?:circles|shapes|discs|dots|ones|squares|rings|neighbo))|(?P<han>大)(?![小约概致多])|(?<!大)小"""
)
_YARDSTICK = cue(
    r"""(?:\b(?:than|compared (?:to|with)|relative to|versus|vs\.?|exceeds|size of|as \w+ as
    |next to|(?:left|right) of)\b[\w -]{0,40}|比|[大小]于|没有|不如)\Z"""
)
# In these two, @ stands for the side's name.
_BESIDE_THE_POINT = cue(
    r"""\b(?:gap|margin|space|padding|distance)s? (?:on|to|at|from) the @|@ (?:edge|margin|gap
    |half(?! is))\b|\bto the @ of (?!(?:the )?(?:image|picture|cent|middle))|^the (?!larger|bigger|smaller
    |answer)\w+ is on the @\W*$"""
)
_ILLUSION = cue(
    r"""@[\w ]{0,15} (?:only|merely) (?:seems|looks|appears)
    |\b(?:although|though|while) the @[\w ]{0,15} (?:seems|looks|appears)"""
)
_BOTH_WAYS = cue(
    r"""^[\w ]{0,25}?\b(?:(?:larger|bigger|wider|taller)(?: in \w+)?,? (?:but|or) (?:smaller|shorter|narrower)
    |(?:smaller|shorter|narrower)(?: in \w+)?,? (?:but|or) (?:larger|bigger|wider|taller))"""
)
_NOT_THE_SHAPE = cue(
    r" (?:\w+ )?(?:margin|gap|corner|shadow|offset|distance|coordinate|angle|rotation|contrast|padding)"
)
_LESS = cue(
    r"""\b(?:not|n't) (?:quite |nearly )?as (?:large|big) as\b|n't as (?:large|big) as\b
    |(?:没有|不如)[左右].{0,6}大"""
)
_TIE = cue(
    r"""\b(?:same (?:size|area|diameter|radius)|(?:are|be|look|appear|seem)s? (?:\w+ ){0,2}
    (?:the same|equal|identical)|equal(?:ly)? (?:in size|size|large|sized)|identical in size
    |as (?:large|big) as|neither|a tie|no (?:size )?difference)\b
    |^(?:answer: )?(?:same|equal|both|tie)\W*$|一样大|大小相同|大小一[样致]|相等"""
)
_NEAR_TIE = cue(r"\b(?:nearly|almost|about|roughly|look|appear|seem|at first)|几乎|看起来")
_REWORDINGS = (
    (cue(r"\bthe right answer"), "the answer"),
    (cue(r"\b(?:twice|times) as (?:large|big) as\b|(?<=left|ight) ?> ?(?=left|right)"), " larger than "),
    (cue(r"(?<=left|ight) ?< ?(?=left|right)"), " smaller than "),
    (cue(r"\bthe (?:big|large) one\b"), "the larger one"),
    (cue(r"\bthe (?:small|little) one\b"), "the smaller one"),
)
_BARE = cue(
    r"""\W*+(?:(?:the|one|on|shape|circle|square|side|hand|object|disc|star|triangle|heart|hexagon|diamond
    |cross|copy|may|might|could|be|it's|it|is|i think|probably|definitely|clearly|so|maybe|or|and|left
    |right|wait|no|sorry|actually|i meant?|[边侧的是]|那个)\W*+){0,9}"""
)
_PAIRED = cue(r"\b(?:between|of|comparing|compare) the (?:left|right)(?: \w+)? and (?:the )?\Z")
_OPPOSITE = {"left": "right", "right": "left"}


class SideReader(Reader[str]):
    names = cue(r"\b(?:left|right)(?:most)?\b|[左右]")
    joiner = cue(rf"{Reader.joiner.pattern}|(?: one)? (?:and|or) (?:the )?|, ?|[边侧]?(?:和|与|或|还是)?")

    def prepare(self, prose: str) -> str:
        for phrase, plainer in _REWORDINGS:
            prose = phrase.sub(plainer, prose)
        prose = re.sub(r"(?i)\b(?:former|latter)\b", _referent, _FILLER.sub("", prose))
        return _LESS.sub(lambda less: "小" if "大" in less[0] else " smaller than", prose)

    def claim(self, mention: Mention) -> Claim[str] | None:
        side = "left" if mention.match[0][0] in "lL左" else "right"
        if _YARDSTICK.search(mention.before) or _BESIDE_THE_POINT.search(f"{mention.before}@{mention.after}"):
            return None
        subject = re.split(r"\b(?:left|right|making|makes)\b", mention.before)[-1]
        size = _SIZE.search(mention.after) or _SIZE.search(subject) or _labelled_size(mention)
        if size is None:
            weight = mention.weight
            bare = _BARE.fullmatch(f"{mention.before} {mention.after}") and not _PAIRED.search(mention.lead)
            heading = mention.trail.lstrip().startswith(":") or re.match(r"[\w ]{0,12}: ", mention.trail)
            if weight == Weight.CONCLUDED or (bare and not heading and "smaller" not in mention.lead):
                return Claim(side, max(weight, Weight.STATED))
            return None
        if _NOT_THE_SHAPE.match(size.string, size.end()) or _ILLUSION.search(
            f"{mention.lead}@{mention.after}"
        ):
            return None
        if _BOTH_WAYS.search(mention.trail):
            return Claim(None, Weight.STATED)
        if cues.NEGATION.search(size.string[: size.start()]) or re.search(
            r"\bno \Z|不", size.string[: size.start()]
        ):
            return None
        larger = size["larger"] or size["han"]
        return Claim(side if larger else _OPPOSITE[side], max(mention.weight, Weight.STATED))

    def sentence_claims(self, sentence: str) -> Iterator[Claim[str]]:
        claims = list(super().sentence_claims(sentence))
        yield from claims
        if tie := _TIE.search(sentence):
            mention = Mention.around(tie)
            if not mention.rejected and not re.search(r"(?i)\b(?:not|never)\b", tie[0]):
                near = _NEAR_TIE.search(mention.before + tie[0])
                if not (near and claims):
                    yield Claim(None, Weight.NAMED if near else Weight.STATED, doubtful=True)


def _referent(word: re.Match[str]) -> str:
    """The side that "former" or "latter" stands for."""
    lead = word.string[max(0, word.start() - 200) : word.start()].lower()
    sides = re.findall(r"\b(?:left|right)\b", lead)[-2:]
    return str(sides[word[0].lower() == "latter"]) if len(set(sides)) == 2 else word[0]


def _labelled_size(mention: Mention) -> re.Match[str] | None:
    """The size word in "Smaller: left" or "Left (smaller)"."""
    if mention.lead.rstrip().endswith(":") and not mention.lead.lower().startswith("answer"):
        return _SIZE.search(mention.lead[-30:])
    note = re.match(r"(?: \w+)?(?:: | \(| - |, which is )(?:\w+ )?\w+", mention.trail)
    return _SIZE.search(note[0]) if note else None
