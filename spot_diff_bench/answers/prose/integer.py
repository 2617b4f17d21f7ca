"""A count, and what each number in a reply counts: the things that were asked about, or others."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

from spot_diff_bench.answers.prose.cues import DOUBT
from spot_diff_bench.answers.prose.weighing import Claim, Mention, Reader, Weight
from spot_diff_bench.answers.words import COLOR_NAME, NUMERAL, color_family, cue, whole_number

_SHAPES = {
    "circle": "circle dot disc disk ring oval ellipse 圆",
    # A turned square is often called a diamond.
    "square": "square diamond rectangle 正方形 方形 方块 菱形",
    "triangle": "triangle 三角形",
    "star": "star 五角星 星",
    "cross": "cross plus 十字",
    "hexagon": "hexagon 六边形",
    "pentagon": "pentagon 五边形",
    "heart": "heart 心形",
    "arrow": "arrow 箭头",
    "crescent": "crescent",
}
_SHAPE_OF = {name: shape for shape, names in _SHAPES.items() for name in names.split()}
_HAN_SHAPES = "|".join(name for name in _SHAPE_OF if not name.isascii())
SHAPE = rf"(?:{'|'.join(name for name in _SHAPE_OF if name.isascii())})(?:e?s)?\b"
THING = r"(?:shape|object|item|element|figure|thing)s?\b"

_NOUN = cue(rf"\b(?:{SHAPE}|{THING}|ones?\b)|{_HAN_SHAPES}|图形|形状")
_MODIFIER = r"(?!(?:and|or|but|are|is|of|in|on|at|with|near|by|to|from|among|if|not|the)\b)[a-z-]+"
_PHRASE = rf"(?:(?:{_MODIFIER},? ){{0,3}}?|[^\W\d个有没和与]{{0,5}}?)(?:{_NOUN.pattern})"
_PHRASE_AFTER = cue(rf"^(?: |[个颗]|任何)?{_PHRASE}(?: (?:that|which) are (?:{COLOR_NAME.pattern}))?")
_PREDICATE = cue(
    rf"""^(?: (?:of (?:them|which|these|those|the \w+) )?(?:are|is) (?:an? )?|[个颗][是为])
    (?:(?:\w+ )?{SHAPE}|(?:{COLOR_NAME.pattern}))"""
)
_ALL_THINGS = cue(
    rf"^(?!.*\b(?:such|match|meet|fit|satisf|qualif|that|with both|target)).*(?:{THING}|图形|形状)"
)
_PHRASE_BEFORE = cue(
    rf"""(?:\b[a-z]+ |[^\W\d]{{1,3}}?)?(?:{_NOUN.pattern})(?: in the image)?
    (?: ?[:|=] ?| is | number | - | \(|形?(?:一?共)?有)\Z"""
)
_SOME_WORD = cue(rf"^ (?!(?:total|altogether|overall|both|as|which|that|so|because|here|after)\b){_MODIFIER}")
_ANY_SHAPE = cue(rf"\b{SHAPE}")
_OF_SHAPES_OR_COLORS = cue(rf"^ (?:{_MODIFIER},? ){{0,5}}?(?:{_NOUN.pattern}|{COLOR_NAME.pattern})")

_NONE = rf"""\b(?:no|(?:(?<=n't )|(?<=not ))(?:see |find |contain )?any)
    (?= (?!other|more|additional|further|overlap|hidden|partial|two)(?:[\w-]+ ){{0,2}}(?:{SHAPE}|{THING}))
    |\bnone\b(?! of| are| is| overlap)|没有(?=任何|.{{0,4}}[形圆星])"""
_LIST_NUMBER = re.compile(r"(?:^|(?<=[ :]))[-* ]{0,3}\(?(\d{1,3})[.)] (?=\S)", re.MULTILINE)
_NOT_COUNTS = cue(
    r"""[(\[] ?(?:[xy] ?[=≈:] ?)?~?\d{1,4}(?:, ?(?:[xy] ?[=≈:] ?)?~?\d{1,4}){1,3} ?[)\]]
    |\b\d{3,4} ?[x×] ?\d{3,4}"""
)
_LABEL = cue(
    r"""(?:\b(?:image|picture|photo|figure|row|column|col|step|group|cluster|quadrant|region|section|line
    |panel|version|pass|attempt|option|error|case|level|size|radius|[xy] ?[=≈:]|circle|square|triangle
    |star|shape|gpt-) ?|#|第|图片?|图像)\Z"""
)
_UNIT = cue(
    r"""^(?:st|nd|rd|th|d|s)\b|^ ?(?:%|°|across\W*$|wide\b|px\b|x\d|× ?\d+ grid|o'clock)|^-(?:pointed
    |sided|point|by)\b|^[ -](?:different |distinct |main |separate )?(?:pixel|percent|degree|row|column
    |cluster|group|image|picture|time|side|corner|colou?r|type|kind|size|quadrant|region|section|pair|pass
    |half|halve|moment|second|step|point|arm)s?\b|^个?(?:行|列|组|排|种|次|像素|张|共|些|下|起|样|般|定|致
    |边|角|部分|区域|分|眼|遍|侧|个个)"""
)
_PRONOUN_BEFORE = cue(
    r"\b(?:each|every|this|that|the|no|any|which|another|by|last|first)(?: \w+)? \Z|[逐每这那唯不统单]\Z"
)
_PRONOUN_AFTER = cue(r"^[ -](?:by|(?:\w+ )?at a|another|of\b|might|could|can|would)")
_ASIDE_BEFORE = cue(
    r"""\b(?:also|other|remaining|among|amongst|amid|out of|of the|of these|of which|besides|alongside
    |along with|apart from|aside from|including|running total|subtotal|surrounded by)\b[^\d]{0,30}\Z
    |另有\Z|还有\Z|其中.{0,4}\Z"""
)
_ASIDE_AFTER = cue(
    r"""^ (?:of (?:them|which|these|those|the)\b|(?:[\w-]+ ){0,3}(?:confidence|other|distractors?|decoys?
    |so far|too\b|as well|ignored|excluded)|(?:\w+ )?(?:are |is )?(?:partly |partially[ ]
    |slightly )?(?:overlap\w*|hidden|cut off|touch\w*|(?:(?<=are )|(?<=is ))(?:rotated|tiny|small
    |large))(?! \w+s\b))"""
)
_SUBSET_OF_SHAPE = cue(rf"^ (?:of (?:them|which|these|those|the \w+) )?(?:are|is) (?:[\w-]+ ){{0,2}}{SHAPE}")
_BOUND_BEFORE = cue(
    r"""(?:\b(?:at least|at most|more than|fewer than|less than|over|under|(?<!adds )(?<!add )up to
    |upwards of|between|minus|negative|half)|[<>≥≤]|至少|最多|超过|不到)有? ?\Z|(?<![\w)] )(?<![\w)])-\Z"""
)
_BOUND_AFTER = cue(
    r"""^\+(?! ?\d)|^ (?:\w+ )?or (?:more|fewer|less)\b|^个?(?:以上|以下|多|几)|^[^.\d]{0,40}\b(?:may
    |might|could) be more\b|^ and a half|^-(?:something|odd|plus)|^e\d|^/\d"""
)
_OPERAND_BEFORE = cue(r"(?:[+×*]|\d ?x|\d -|\bplus|\btimes) ?\Z")
_OPERAND_AFTER = cue(r"^(?: [a-z]+){0,2}(?: ?\([^()]{0,30}\))? ?(?:[+×*]|x ?\d|plus\b|times \w+|- ?\d+ ?=)")
_RESULT = cue(r"(?:=|\bequals|等于) ?\Z")
_TOTAL_BEFORE = cue(
    r"""(?:\b(?:total|count|number of [\w -]{1,50}?|sum|tally)(?: (?:of|number
    |count) [\w -]{0,50}?)?(?: is| of| comes to| to|:| =)|\btotal(?:s|ing|ling)?|\b(?:that|which
    |this) (?:makes|gives)(?: us)?|\bmaking|\bleaving|\badds? up to|\bgiving|\b(?:in total|altogether
    |in all|overall|all together|so|therefore|thus),? (?:[a-z']+ ){0,4}|共有?|共计|总计|合计|总数[是为]?
    |数量[是为]?):? ?(?:about |exactly |approximately )?\Z"""
)
_STATED = cue(
    r"""(?:\b(?:there(?:'s| are| is| appear to be| seem to be)
    |i (?:can |do )?(?:count|counted|see|find|found|get|got|spot)|got|contains?|shows?|has|holds?|make that
    |i meant?|wait|no|sorry|correction|actually)[,:]?|有|看到) ?
    (?:(?:actually|only|just|exactly|about|approximately|around|roughly|clearly|indeed) ){0,2}\Z"""
)
_PLACE = cue(
    r"""\b(?:top|bottom|left|right|upper|lower|middle|cent(?:er|re)|row|column|corner|quadrant|half
    |cluster|group)\b|[上下左右][方边面侧半]|[行列排]"""
)
_DIVISION = cue(r"\b(?:row|column|quadrant|half|cluster|group|section|part)\b|[行列排半]")
_TAKEN_AWAY = cue(
    r"""^ (?:of (?:them|which|these|those) )?(?:\w+ly )?(?:is|are|was|were|turn\w* out to be|looks?)
    (?:n't| not(?! rotated| overlap)| actually| really| more like)"""
)
_UNFINISHED = cue(r"\bso far\b[^\d]{0,30}\Z|目前.{0,6}\Z")
_OF_ONE_SIZE = cue(r"^ (?:large|big|small|medium|tiny|rotated|upright)")
_EVERYWHERE = cue(
    r"""\b(?:(row|column|quadrant|section)[ -]by[ -]\1|left[ -]to[ -]right|top[ -]to[ -]bottom|in a (?:row
    |column|cluster|group))\b"""
)
_PLACE_FIRST = cue(r"^(?:in|on|at|along|near) the [\w -]{1,25},|^(?:lower|higher) \w+,")
_HEADING = cue(rf"(?m)^((?:{_PLACE.pattern})[\w -]{{0,15}}):?\n++(?=[^\n.]{{0,15}}?\d+ )")
_NOT_ONE = cue(
    r"""\bnot (?:a|one) single\b|\bnone of (?:the \w+ \w+|them|which) (?:is|are)(?= (?:red|green|blue
    |yellow|black)\b)"""
)
_IN_PASSING = cue(r"\b(?:the|after|before|(?<!arrive )(?<!arrived )(?<!estimate it )at|on|by|for|from|in) \Z")
_EACH = cue(r"\b(?:rows|columns|groups|clusters|pairs) of \Z")
_FURTHER = cue(r"\b(?:another|additional|further|missed) \Z")
_OF_THINGS = cue(rf"^ (?:[\w-]+ ){{0,2}}{THING}|^个(?:图形|形状|物体)")
_OF_SHAPES = cue(rf"^ (?:[\w-]+ ){{0,5}}{SHAPE}")
_REWORDINGS = (
    (cue(r"(?m)^\| ([^|\n]{1,40}) \| (\d{1,3}) \|$"), r"\1: \2"),
    (_EVERYWHERE, ""),
    (_HEADING, r"\1: "),
    (cue(r"\ball \w+ except\b"), "minus"),
    (_NOT_ONE, "so there are 0"),
    (cue(r"\b(?:a|one) single\b"), "1"),
    # "I don't see any stars" is a count, not a negation.
    (cue(r"(?:(?<=are)|(?<=is))(?:n't| not) any\b"), " no"),
    (cue(r"(?:n't| not) (?:see|find|contain) any\b"), " see no"),
)
_BREAKDOWN = cue(r"[:(—–]| - |\b(?:with|namely|comprising|consisting|made up)\b")


class Counts(Enum):
    THEM = auto()
    OTHERS = auto()
    SHAPE = auto()
    """The right shape, with no colour: "12 circles". Short for the right ones, or all the circles."""
    EVERYTHING = auto()
    """No shape: "30 objects", "15 blue shapes"."""
    SUBSET = auto()
    """The part of an earlier count that fits: "7 of them are blue"."""
    UNSAID = auto()


def _what_is_counted(mention: Mention, asked: str) -> Counts:
    """Compare a number's noun phrase with the question's, such as "red squares"."""
    predicate = _PREDICATE.match(mention.trail)
    phrase = predicate or _PHRASE_AFTER.match(mention.trail) or _PHRASE_BEFORE.search(mention.lead)
    if phrase is None:
        return Counts.UNSAID
    pairs = [
        (said, wanted) for said, wanted in zip(_traits(phrase[0]), _traits(asked), strict=True) if wanted
    ]
    if "non-" in phrase[0].lower() or any(said and not said & wanted for said, wanted in pairs):
        return Counts.OTHERS
    if pairs and all(said for said, _ in pairs):
        return Counts.THEM
    if predicate:
        return Counts.SUBSET
    if _traits(phrase[0])[1]:
        return Counts.SHAPE
    return Counts.EVERYTHING if _ALL_THINGS.search(phrase[0] + mention.after) else Counts.UNSAID


def _counts_something_else(mention: Mention, asked: str | None) -> bool:
    """Whether shapes are the subject, and the number is of another thing: "stars around 1 big gap"."""
    about_shapes = _ANY_SHAPE.search(f"{asked} {mention.lead} {mention.trail}")
    return bool(
        about_shapes and _SOME_WORD.match(mention.trail) and not _OF_SHAPES_OR_COLORS.match(mention.trail)
    )


def _traits(phrase: str) -> tuple[set[str], set[str]]:
    """The colours and the shapes that a phrase names."""
    nouns = [noun.lower() for noun in _NOUN.findall(phrase)]
    return (
        {color for name in COLOR_NAME.finditer(phrase) for color in color_family(name)},
        {_SHAPE_OF[stem] for noun in nouns for stem in (noun, noun[:-1], noun[:-2]) if stem in _SHAPE_OF},
    )


class IntegerReader(Reader[int]):
    names = cue(f"{NUMERAL}|{_NONE}")
    joiner = cue(rf"{Reader.joiner.pattern}|[-–—]| [-–] | to |个?[到至]")

    def __init__(self, counted: str | None) -> None:
        self.counted = counted
        self.seen: set[Counts] = set()

    def prepare(self, prose: str) -> str:
        prose = _NOT_COUNTS.sub("", prose)
        numbers = [int(match[1]) for match in _LIST_NUMBER.finditer(prose)]
        if numbers[:2] == [1, 2] or (numbers == [1] and re.search(r"(?m)^1[.)] [A-Z]", prose)):
            listed = {*range(1, len(numbers) + 1)}
            prose = _LIST_NUMBER.sub(lambda match: "" if int(match[1]) in listed else match[0], prose)
        for phrase, plainer in _REWORDINGS:
            prose = phrase.sub(plainer, prose)
        return prose

    def claim(self, mention: Mention) -> Claim[int] | None:
        name, lead, trail = mention.match[0].lower(), mention.lead, mention.trail
        if _LABEL.search(lead) or _UNIT.search(trail):
            return None
        counts = _what_is_counted(mention, self.counted) if self.counted else Counts.UNSAID
        self.seen.add(counts)
        if counts == Counts.OTHERS:
            return None
        if _TAKEN_AWAY.search(trail) or _FURTHER.search(lead):
            return Claim(None, Weight.NAMED, doubtful=True)
        if name in ("one", "一") and (_PRONOUN_BEFORE.search(lead) or _PRONOUN_AFTER.search(trail)):
            return None
        if _EACH.search(lead) or trail.startswith((" each", " per ")):
            return Claim(None, Weight.NAMED)
        if _OPERAND_BEFORE.search(lead) or _OPERAND_AFTER.search(trail):
            return None if re.search("=|equals|is|makes", trail) else Claim(None, mention.weight)
        value = 0 if name in ("no", "none", "没有") else whole_number(name)
        if _BOUND_BEFORE.search(lead) or _BOUND_AFTER.search(trail):
            return Claim(None, max(mention.weight, Weight.STATED))
        if re.search(r"(?i)\b(?:otherwise|else)\b", f"{lead} {trail}"):
            return Claim(None, mention.weight)
        if mention.weight == Weight.CONCLUDED:
            return Claim(value, Weight.CONCLUDED)
        if DOUBT.search(lead):
            return Claim(value, Weight.NAMED)
        if counts == Counts.SUBSET and self.seen & {Counts.SHAPE, Counts.EVERYTHING}:
            return Claim(value, Weight.SUMMED_UP)
        if _SUBSET_OF_SHAPE.search(trail):
            return Claim(value, Weight.STATED)
        if counts == Counts.THEM and re.search(r"\balso (?:see )?\Z", lead):
            return Claim(None, Weight.NAMED, doubtful=True)
        if (
            _ASIDE_BEFORE.search(mention.before)
            or _ASIDE_AFTER.search(mention.after)
            or _UNFINISHED.search(lead)
        ):
            return None
        if trail.startswith(" more"):
            return Claim(None, Weight.NAMED, doubtful=True)
        if _counts_something_else(mention, self.counted) and not _is_total(mention):
            return Claim(None, Weight.NAMED)
        return self._weighed(mention, value, counts)

    def _weighed(self, mention: Mention, value: int | None, counts: Counts) -> Claim[int]:
        """A count that stands. It weighs less where it may be of only a part, or of more than was asked."""
        weight = _weight(mention)
        if place := _place(mention):
            return Claim(None if _DIVISION.search(place) else value, Weight.NAMED, partial=True)
        in_passing = counts != Counts.THEM and weight == Weight.NAMED and _IN_PASSING.search(mention.lead)
        any_color = counts == Counts.SHAPE and re.search(r"\bcolou?rs\b", mention.after)
        if counts == Counts.EVERYTHING or in_passing or any_color:
            return Claim(None, Weight.NAMED)
        partial = bool(_OF_ONE_SIZE.match(mention.trail))
        if counts == Counts.THEM:
            return Claim(value, max(weight, Weight.STATED), partial=partial)
        # After counts of several kinds of shape, a bare total may be of them all.
        if counts == Counts.SHAPE or (Counts.OTHERS in self.seen and _is_total(mention)):
            weight = min(weight, Weight.STATED)
        return Claim(value, weight, partial=partial)

    def sentence_claims(self, sentence: str) -> Iterator[Claim[int]]:
        claims = list(super().sentence_claims(sentence))
        if len(claims) < 2:
            yield from claims
            return
        first, *others = claims
        gaps = self.names.split(sentence)
        if _BREAKDOWN.search(gaps[1]) and not any(claim.doubtful for claim in others):
            mixed = _OF_THINGS.search(gaps[1]) and _OF_SHAPES.search(gaps[2])
            yield (
                Claim(None, first.weight)
                if mixed
                else replace(first, weight=max(first.weight, Weight.STATED))
            )
        elif first.weight == Weight.CONCLUDED and re.search(r"\b(?:because|since|as|not)\b|;", gaps[1]):
            yield from claims
        else:
            # "There are 4 on the left and 5 on the right" states the 5 as much as the 4.
            yield from (replace(claim, weight=max(claim.weight, first.weight)) for claim in claims)


def _place(mention: Mention) -> str:
    """The words that tie a count to one place in the image, if any do."""
    label = mention.lead.rpartition(":")[0][-25:] or "".join(_PLACE_FIRST.findall(mention.lead))
    words = f"{label} {mention.before}{mention.after}"
    return words if _PLACE.search(words) else ""


def _is_total(mention: Mention) -> bool:
    return bool(re.search(r"(?i)\b(?:total|altogether|in all)\b|共", mention.lead + mention.after))


def _weight(mention: Mention) -> Weight:
    if _RESULT.search(mention.lead):
        return Weight.DERIVED
    # A number of all the shapes is not the count of one kind of them.
    if _OF_THINGS.search(mention.trail) or re.match(r", ?\d", mention.trail):
        return Weight.NAMED
    if _TOTAL_BEFORE.search(mention.lead):
        return Weight.STATED if re.search(r"shapes|objects", mention.before) else Weight.SUMMED_UP
    if _STATED.search(mention.lead) or (not mention.lead and _OF_SHAPES.search(mention.trail)):
        return Weight.STATED
    return mention.weight
