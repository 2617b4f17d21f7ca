"""A transcription, exactly as written: no case folding and no Unicode normalisation."""

import re

from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.declared.values import TEXT_FIELDS
from spot_diff_bench.answers.loose_json import json_values
from spot_diff_bench.answers.markup import unwrap
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.prose.weighing import Mention
from spot_diff_bench.answers.words import cue

_MAX_ANSWER = 500
_MAX_PROSE = 6000
_SLOT_WORDS = "the text"
"""Of the prompt's "Answer: <the text>". A small model quotes them as its reading."""
_QUOTED = re.compile(
    r"""\*\*[^*\n]{1,200}\*\*|`[^`\n]{1,200}`|"[^"\n]{1,200}"|“[^“”\n]{1,200}”|「[^「」\n]{1,200}」|‘[^‘’\n]{1,200}’"""
    r"""|(?<!\w)'[^'\n]{1,200}'(?!\w)"""
)
_FENCE = re.compile(r"```\w{0,20}\n([^`]*+)```")
_READS = cue(
    r"""(?:\b(?:read (?:it|this) as
    |reads?|says?|spells?|transcription|transcribed as|(?:looks like|i see)(?= \w*\d\w*\W*$)
    |(?:text|line|string|code|word|phrase|characters|image)(?: (?:in|on|of) (?:the|this) \w+| shown
    | displayed| written| i see| here)*(?: (?:is|are|shows|contains|appears to be)|(?=:))|answer is
    |guess(?: is|(?=:))|i see the (?:characters|text|string))(?: as follows| the text)?|(?:文字|文本|内容
    |字符|答案|结果)(?:[是为]|(?=[:：]))|写着|写的是)[:：]?\s*"""
)
_READS_BEFORE = cue(rf"{_READS.pattern}\Z")
_NO_READING = cue(
    r"""\b(?:sorry|unreadable|illegible|unknown|unclear|unsure|blurry|blurred|not (?:sure|legible|readable
    |visible|clear)|no (?:\w+ )?text|too (?:small|faint|tiny))\b|^(?:sure|certainly|of course)!|^\W*(?:n/a
    |none|null|nothing|blank|empty)\W*$|抱歉|模糊|没有文字|随机的|^(?:an? )?random (?:code|string
    |sequence)|^\d+ (?:\w+ )?(?:characters|letters|digits|px|pixels)\b|\w\?\w|\w(?:\.\.\.|…)\W*$"""
)
_SENTENCE = cue(
    r"""\b(?:(?:the|this|an?) (?:\w+ )?(?:image|picture|text|line|string|code|word|characters?|answer)
    |it (?:is|looks|appears|seems)|it's|there(?: is| are|'s)|here(?: is|'s)|let me
    |i (?:am|can|see|think|will|do|would|need|don't)|i'm|please)\b|图[中片像]|[:：]$"""
)
_HEDGE = cue(
    r"""\S (?:or|and/or) \S|^\w+ / \w+$|[(,] ?(?:or|maybe|possibly|perhaps) |^
    (?:either|maybe|possibly|perhaps|not) |\W或者?是?"""
)
_REMARK = re.compile(r" (?:\(|[-–—] )(?=[^()]*[a-zà-ǜ]{3})[^()]*\)?\.?$| [✅✓✔]\ufe0f?$|（[^（）]*）$")
_COMMENTED_CODE = re.compile(
    r"(?:(?i:probably|likely) )?(?P<code>(?=\w*(?:\d|[a-z][A-Z]|[\u4e00-\u9fff]))\w{3,40})"
    r"(?:(?:, (?:with|though|although|but)|\. (?:The|It|This|I)) (?!.*\b(?:or|wrong|actually|wait)\b).*)?"
)
_ASIDE = re.compile(r"[,.] |[:：<{]|^(?i:probably|likely) ")
_NOT_THE_WHOLE = cue(
    r"""\b(?:start|begin|end)\w* with
    |\b(?:first|second|third|last|font|only (?:make out|see|read)|(?:code|string|text) like)\b"""
)
_READING_END = re.compile(
    r"(?<=\.) |。|, (?=[a-z])"
    r"| (?:in|on|written) (?=an? |the |black|white|bold|gr[ae]y|dark|light|small)"
)
_PLEASANTRY = cue(r"\s*(?:let me know|(?:i )?hope|is there anything|feel free)[\w ,']*[.!?]?")
_SPELLED_OUT = re.compile(r"(?:\w(?:, |\n)){2}")
_ORDINARY_WORDS = re.compile(r"(?:in )?(?:English|Chinese|Latin)\b|[a-z]+(?:[ ,-]+[a-z]+|$)")


def read_text(reply: str, declared: Declared | None) -> str | None:
    if declared is None:
        return _undeclared(reply.strip())
    rest = reply[declared.end :][:_MAX_PROSE]
    if correction := cues.CORRECTION.search(rest):
        revised = _in_prose(rest[correction.start() :])
        if revised or cues.RETRACTION.search(rest) or cues.reopens(rest):
            return revised
    value = declared.value
    if reply.count("**", reply.rfind("\n", 0, declared.start) + 1, declared.start) % 2 == 1:
        value = value.replace("**", "", 1)
    commented = _COMMENTED_CODE.fullmatch(value)
    return _undeclared(commented["code"] if commented else value)


def is_about_a_text(line: str) -> bool:
    """Whether a line may say something about a text, such as that it is illegible, and not be that text."""
    marks = (_SENTENCE, _READS, _HEDGE, _NO_READING, _REMARK, _ASIDE, cues.REFUSAL)
    return (
        len(line) > _MAX_ANSWER
        or any(mark.search(line) for mark in marks)
        or bool(_QUOTED.search(unwrap(line)))
    )


def _undeclared(reply: str) -> str | None:
    if "{" in reply[:_MAX_PROSE] and (fields := _json_fields(reply[:_MAX_PROSE])) is not None:
        return fields.pop() or None if len(fields) == 1 else None
    if fenced := {block.strip() for block in _FENCE.findall(reply)}:
        return _bare(fenced.pop()) if len(fenced) == 1 else None
    introduced = _SENTENCE.search(reply) or re.match(r"\W*\w+\W*[:：]\W", reply)
    if len(reply) <= _MAX_ANSWER and "\n" not in reply and not introduced and not _QUOTED.search(reply):
        return _in_prose(reply) or (None if _READS.match(reply) else _bare(reply))
    prose, _, last_line = reply[-_MAX_PROSE:].rpartition("\n")
    if (
        prose.rstrip().endswith((".", ":"))
        and re.fullmatch(r"[*`]*\w+[*`]*", last_line)
        and not cues.REFUSAL.search(prose)
    ):
        return _bare(last_line)
    first_line, _, closing = reply[:_MAX_PROSE].partition("\n")
    if _PLEASANTRY.fullmatch(closing) and re.fullmatch(r"[*`]*\w+[*`]*", first_line):
        return _bare(first_line)
    return _in_prose(reply[-_MAX_PROSE:])


def _json_fields(reply: str) -> set[str] | None:
    found = [
        value
        for record in json_values(reply)
        if isinstance(record, dict)
        for key, value in record.items()
        if key.lower() in TEXT_FIELDS
    ]
    if not found and not reply.startswith("{"):
        return None
    return {str(value) if isinstance(value, str | int) else "" for value in found}


def _bare(line: str) -> str | None:
    if len(line) > _MAX_ANSWER or "\n" in line or re.fullmatch(r"<[^<>]*>", line):
        return None
    if _HEDGE.search(line) or _NO_READING.search(line) or cues.REFUSAL.search(line):
        return None
    text = unwrap(_REMARK.sub("", line))
    return text if text.strip(" .…?*_`\"'") else None


def _in_prose(prose: str) -> str | None:
    corrections = list(cues.CORRECTION.finditer(prose))
    if corrections and (revised := _readings(prose[corrections[-1].end() :])):
        readings = revised
    elif cues.RETRACTION.search(prose):
        return None
    else:
        readings = _readings(prose)
    refusals = list(cues.REFUSAL.finditer(prose))
    if refusals and not cues.CONTRAST.search(prose, refusals[-1].end()):
        return None
    return readings.pop() if len(readings) == 1 and readings != {_SLOT_WORDS} else None


def _readings(prose: str) -> set[str | None]:
    """The strings that prose offers as what the image says."""
    introduced: set[str | None] = set()
    quoted: set[str | None] = set()
    for mention in map(Mention.around, _QUOTED.finditer(prose)):
        text = unwrap(mention.match[0]).rstrip(",")
        lead = mention.lead.replace("*", "")
        if (
            text.endswith((":", "："))
            or mention.rejected
            or mention.trail.startswith("?")
            or _NO_READING.fullmatch(text)
        ):
            continue
        about_a_glyph = len(text) <= 2 and introduced
        if _READS_BEFORE.search(lead) or (cues.DOUBT.search(lead) and not about_a_glyph):
            introduced.add(text)
        elif not _NOT_THE_WHOLE.search(mention.before):
            quoted.add(text)
        if re.match(r",? \(?or\b|，?(?:或|还是)", mention.trail) and not about_a_glyph:
            introduced.add(None)
    readings = introduced or _unquoted_readings(prose) or quoted
    return {None if text and text.endswith(("...", "…")) else text for text in readings}


def _unquoted_readings(prose: str) -> set[str | None]:
    readings: set[str | None] = set()
    prose = prose.replace("**", "")
    for reads in _READS.finditer(prose):
        rest = prose[reads.end() : reads.end() + _MAX_ANSWER].partition("\n")[0]
        if _SPELLED_OUT.match(prose, reads.end()):
            continue
        said = _READING_END.split(rest)[0]
        firm = re.search(r"(?i)reads|says|[:：]", reads[0]) and not _SENTENCE.search(said)
        plausible = (
            said and not _QUOTED.search(said) and (firm or not _ORDINARY_WORDS.match(said.rstrip(".")))
        )
        if plausible and not Mention.around(reads).rejected and not _READS.search(said):
            readings.add(_bare(said))
    return readings
