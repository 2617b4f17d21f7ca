"""A count."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spot_diff_bench.answers.cues import DOUBT, cue
from spot_diff_bench.answers.numerals import NUMERAL, whole_number
from spot_diff_bench.answers.prose import Claim, Mention, Reader, Weight

_SHAPE = r"""(?:circle|square|triangle|star|diamond|dot|disc|disk|hexagon|pentagon|cross|ring|heart
    |rectangle|oval|ellipse|arrow|plus|crescent)(?:e?s)?\b"""
_THING = r"(?:shape|object|item|element|figure)s?\b"
_NONE = rf"""\b(?:no|(?:(?<=n't )|(?<=not ))(?:see |find |contain )?any)
    (?= (?!other|more|additional|further|overlap|hidden|partial)(?:[\w-]+ ){{0,2}}(?:{_SHAPE}|{_THING}))
    |\bnone\b(?! of| are| is| overlap)|没有(?=任何|.{{0,4}}[形圆星])"""
_LIST_NUMBER = re.compile(r"(?:^|(?<=[ :]))[-* ]{0,3}\(?(\d{1,3})[.)] (?=\S)", re.MULTILINE)
_NOT_COUNTS = cue(
    r"""[(\[] ?(?:[xy] ?[=≈:] ?)?~?\d{1,4}(?:, ?(?:[xy] ?[=≈:] ?)?~?\d{1,4}){1,3} ?[)\]]
    |\b\d{3,4} ?[x×] ?\d{3,4}"""
)
_LABEL = cue(
    r"""(?:\b(?:image|picture|photo|figure|row|column|col|step|group|cluster|quadrant|region|section|line
    |panel|pass|attempt|option|error|case|level|size|radius|[xy] ?[=≈:]|circle|square|triangle|star|shape
    |gpt-) ?|#|第|图片?|图像)\Z"""
)
_UNIT = cue(
    r"""^(?:st|nd|rd|th|d)\b|^ ?(?:%|°|px\b|x\d|× ?\d+ grid|o'clock)|^-(?:pointed|sided|point|by)\b
    |^[ -](?:different |distinct |main |separate )?(?:pixel|percent|degree|row|column|cluster|group|image
    |picture|time|side|corner|colou?r|type|kind|size|quadrant|region|section|pair|pass|half|halve|moment
    |second|step)s?\b|^个?(?:行|列|组|排|种|次|像素|张|共|些|下|起|样|般|定|致|边|角|部分|区域|分|眼|遍|侧
    |个个)"""
)
_PRONOUN_BEFORE = cue(
    r"\b(?:each|every|this|that|the|no|any|which|another|by|last|first)(?: \w+)? \Z|[逐每这那唯]\Z"
)
_PRONOUN_AFTER = cue(r"^[ -](?:by|at a|another|of\b|might|could|can|would)|^个?(?:一个|地)")
_ASIDE_BEFORE = cue(
    r"""\b(?:also|other|remaining|among|amongst|amid|out of|of the|of these|of which|besides|alongside
    |along with|apart from|aside from|including|running total|subtotal)\b[^\d]{0,30}\Z|另有\Z|还有\Z
    |其中.{0,4}\Z"""
)
_ASIDE_AFTER = cue(
    r"""^ (?:of (?:them|which|these|those|the)\b|(?:[\w-]+ ){0,3}
    (?:other|distractors?|decoys?|so far|too\b|as well|ignored|excluded)
    |(?:\w+ )?(?:are |is )?(?:partly |partially |slightly )?(?:overlap\w*|hidden|cut off|touch\w*)
    (?! \w+s\b))"""
)
_SUBSET_OF_SHAPE = cue(rf"^ (?:of (?:them|which|these|those|the \w+) )?(?:are|is) (?:[\w-]+ ){{0,2}}{_SHAPE}")
_BOUND_BEFORE = cue(
    r"""(?:\b(?:at least|at most|more than|fewer than|less than|over|under|up to|upwards of|between|minus
    |negative|half)|[<>≥≤]|至少|最多|超过|不到)有? ?\Z|(?<![\w)] )(?<![\w)])-\Z"""
)
_BOUND_AFTER = cue(
    r"^\+(?! ?\d)|^ (?:\w+ )?or (?:more|fewer|less)\b|^个?(?:以上|以下|多|几)|^ and a half|^e\d|^/\d"
)
_OPERAND_BEFORE = cue(r"(?:[+×*]|\d ?x|\d -|\bplus|\btimes) ?\Z")
_OPERAND_AFTER = cue(r"^(?: [a-z]+){0,2}(?: ?\([^()]{0,30}\))? ?(?:[+×*]|x ?\d|plus\b|times \w+|- ?\d+ ?=)")
_RESULT = cue(r"(?:=|\bequals|等于) ?\Z")
_TOTAL_BEFORE = cue(
    r"""(?:\b(?:total|count|number of [\w -]{1,50}?|sum|tally)(?: (?:of|number|count) [\w -]{0,50}?)?
    (?: is| of| comes to| to|:| =)|\btotal(?:s|ing|ling)?|\b(?:that|which|this) (?:makes|gives)(?: us)?
    |\bmaking|\bgiving|\b(?:in total|altogether|in all|overall|all together|so|therefore
    |thus),? (?:[a-z']+ ){0,4}|共有?|共计|总计|合计|总数[是为]?|数量[是为]?):? ?
    (?:about |exactly |approximately )?\Z"""
)
_TOTAL_AFTER = cue(r"^ (?:[a-z-]+ ){0,4}(?:in total|total|altogether|in all|overall)\b(?! of)")
_STATED = cue(
    r"""(?:\b(?:there(?:'s| are| is| appear to be| seem to be)
    |i (?:can )?(?:count|counted|see|find|found|get|got|spot)|got|contains?|shows?|has|holds?|make that
    |i meant?|wait|no|sorry|correction|actually)[,:]?|有|看到) ?
    (?:(?:actually|only|just|exactly|about|approximately|around|roughly|clearly|indeed) ){0,2}\Z"""
)
_PLACE = cue(
    r"""\b(?:top|bottom|left|right|upper|lower|middle|cent(?:er|re)|row|column|corner|quadrant|half
    |cluster|group)\b|[上下左右][方边面侧半]|[行列排]"""
)
_EACH = cue(r"\b(?:rows|columns|groups|clusters|pairs) of \Z")
_FURTHER = cue(r"\b(?:another|additional|further|plus|missed) \Z")
_OF_THINGS = cue(rf"^ (?:[\w-]+ ){{0,2}}{_THING}|^个(?:图形|形状|物体)")
_OF_SHAPES = cue(rf"^ (?:[\w-]+ ){{0,5}}{_SHAPE}")
_BREAKDOWN = cue(r"[:(—–]| - |\b(?:with|namely|comprising|consisting|made up)\b")


class _Integer(Reader[int]):
    names = cue(f"{NUMERAL}|{_NONE}")
    joiner = cue(rf"{Reader.joiner.pattern}|[-–—]| [-–] | to |个?[到至]")
    fields = ("count", "total", "total_count", "number", "result")

    def prepare(self, prose: str) -> str:
        prose = _NOT_COUNTS.sub("", prose)
        numbers = [int(match[1]) for match in _LIST_NUMBER.finditer(prose)]
        if numbers[:2] == [1, 2]:
            listed = {*range(1, len(numbers) + 1)}
            prose = _LIST_NUMBER.sub(lambda match: "" if int(match[1]) in listed else match[0], prose)
        # "I don't see any stars" is a count, not a negation.
        return re.sub(r"(?i)(?:n't| not) (?:see|find|contain) any\b", " see no", prose)

    def claim(self, mention: Mention) -> Claim[int] | None:
        name, lead, trail = mention.match[0].lower(), mention.lead, mention.trail
        concluded = mention.weight == Weight.CONCLUDED
        if _LABEL.search(lead) or _UNIT.search(trail):
            return None
        if name in ("one", "一") and (_PRONOUN_BEFORE.search(lead) or _PRONOUN_AFTER.search(trail)):
            return None
        if _EACH.search(lead) or trail.startswith((" each", " per ")):
            return Claim(None, Weight.NAMED)
        if _OPERAND_BEFORE.search(lead) or _OPERAND_AFTER.search(trail):
            return None if re.search("=|equals|is|makes", trail) else Claim(None, mention.weight)
        value = 0 if name in ("no", "none", "没有") else whole_number(name)
        if _BOUND_BEFORE.search(lead) or _BOUND_AFTER.search(trail):
            return Claim(None, max(mention.weight, Weight.STATED))
        if concluded and re.search(r"\b(?:otherwise|else)\b", trail):
            return Claim(None, Weight.CONCLUDED)
        if concluded:
            return Claim(value, Weight.CONCLUDED)
        if DOUBT.search(lead):
            return Claim(value, Weight.NAMED)
        if _SUBSET_OF_SHAPE.search(trail):
            return Claim(value, Weight.STATED)
        if _ASIDE_BEFORE.search(mention.before) or _ASIDE_AFTER.search(mention.after):
            return None
        if _FURTHER.search(lead) or trail.startswith(" more"):
            return Claim(None, Weight.NAMED, doubtful=True)
        return Claim(value, _weight(mention))

    def sentence_claims(self, sentence: str) -> Iterator[Claim[int]]:
        claims = list(super().sentence_claims(sentence))
        if len(claims) < 2:
            yield from claims
            return
        first, *others = claims
        gaps = self.names.split(sentence)
        if "=" in sentence or any(claim.weight > Weight.STATED for claim in others):
            yield from claims
        elif _BREAKDOWN.search(gaps[1]) and not any(claim.doubtful for claim in others):
            mixed = _OF_THINGS.search(gaps[1]) and _OF_SHAPES.search(gaps[2])
            yield (
                Claim(None, first.weight)
                if mixed
                else replace(first, weight=max(first.weight, Weight.STATED))
            )
        elif _OF_THINGS.search(gaps[1]) and first.weight < Weight.CONCLUDED:
            yield from (replace(first, weight=Weight.NAMED), *others)
        elif first.weight == Weight.CONCLUDED and re.search(r"\b(?:because|since|as|not)\b|;", gaps[1]):
            yield from claims
        elif first.weight == Weight.SUMMED_UP and first.value == sum(claim.value or 0 for claim in others):
            yield first
        else:
            # "There are 4 on the left and 5 on the right" states the 5 as much as the 4.
            yield from (replace(claim, weight=max(claim.weight, first.weight)) for claim in claims)

    def settle(self, claims: list[Claim[int]]) -> int | None:
        """The last of several totals, if it is the sum of the others."""
        *parts, total = [claim.value or 0 for claim in claims]
        return total if claims[0].weight > Weight.STATED and sum(parts) == total else None


def _weight(mention: Mention) -> Weight:
    if _RESULT.search(mention.lead):
        return Weight.CONCLUDED if re.match(r"answer: ", mention.lead) else Weight.DERIVED
    if _PLACE.search(mention.before + mention.after) or _PLACE.search(mention.lead.rpartition(":")[0][-25:]):
        return Weight.NAMED
    # A number of all the shapes is not the count of one kind of them.
    if _OF_THINGS.search(mention.trail) or re.match(r", ?\d", mention.trail):
        return Weight.NAMED
    if _TOTAL_BEFORE.search(mention.lead) or _TOTAL_AFTER.search(mention.trail):
        return Weight.STATED if re.search(r"shapes|objects", mention.before) else Weight.SUMMED_UP
    if _STATED.search(mention.lead) or (not mention.lead and _OF_SHAPES.search(mention.trail)):
        return Weight.STATED
    return Weight.NAMED if mention.lead.rstrip().endswith(":") else mention.weight


def read_integer(reply: str) -> int | None:
    return _Integer().read(reply)
