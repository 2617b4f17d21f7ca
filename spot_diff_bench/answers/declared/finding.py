"""Where a reply declares its answer: an `Answer:` line, \\boxed{}, an <answer> tag or a JSON field."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spot_diff_bench.answers.loose_json import structures

_MARKER = re.compile(
    r"""(?<![a-z"'_<-])answer[*_]{0,3}[ ]?(?:\(final\))?[:：=]
    | ^[#*_ ]{0,8}(?:final[ ])?answer[*_ ]{0,4}(?:$|[-–—][ ])
    | 答案?[*_]{0,3}[ ]?[:：] | (?:réponse|respuesta|antwort|回答)[ ]?[:：]
    | (?P<tag><(?:final_)?answer>|<\|begin_of_box\|>)
    | (?P<boxed>\\(?:boxed|fbox)[ ]?\{)
    | ["'](?P<field>(?:final[_ ])?answer)["'][ ]?:""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_TAG_END = re.compile(r"</(?:final_)?answer>|<\|end_of_box\|>", re.IGNORECASE)
_BRACED = re.compile(r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*(?=\})")
_FIELD_VALUE = re.compile(r"""\s*(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\[[^\]]*\]|[^,}\n]*)""")
_LINE = re.compile(r"(?:[*_]{1,3}(?=\s))?(?:\s|```\w*\n|\$\$|\\\[(?=\s))*+([^\n]*)")
_SLOT = r"""<(?!box>)(?=[^<>\n]{0,60}?\b(?:number|integer|count|letter|option|colou?r|text|candidate
    |side|answer|value|list|name|or|your)\b)[a-z][^<>\n]{2,60}>"""
_FILLED_SLOT = re.compile(rf"{_SLOT}[ ]?(?!or\b)(?=[\w\[{{])", re.IGNORECASE | re.VERBOSE)
_CLOSING_TAG = re.compile(r"</[\w ]{1,60}>$")
_ABOUT_THE_SLOT = re.compile(r"(?:is|was|means|stands|should|would)\b")
_PLACEHOLDER = re.compile(
    rf"""[\s*`"'$]*+(?:{_SLOT}
    | [\[{{(](?:your[ ]|the[ ])?(?:answer|number|letter|colou?r|text|count|side)(?:[ ]here)?[\]}})]
    | \[++[ ]?[xy]1,[ ]?[xy]1 | \{{[^{{}}\n]*(?:\[[xy]1,|"<name>") | (?:\.\.\.|…|_{{3,}}+)[\s*`"']*+$)""",
    re.IGNORECASE | re.VERBOSE,
)
_ANGLED = re.compile(r"<([^<>]+)>\.?")
_INSTRUCTION = re.compile(
    r"""(?:\b(?:such[ ]as|for[ ]example|example|e\.g\.|like|format(?:ted)?(?:[ ]is|[ ]as)?|the[ ]form
      | (?:end|finish|reply|respond|answer)[ ](?:\w+[ ]){0,3}with(?:[ ](?:a|the|one)[ ](?:\w+[ ])?line)?
      | last[ ]line(?:[ ]is|[ ]reads)?) | 例如 | 格式为?
    | \bif[ ](?!i[ ](?:had|have|must))(?:[^.\n]{0,80})(?:,|write|say|reply|use|give)
    )[\s:：,`"'*]{0,6}\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_EXAMPLE = re.compile(r"example|such as|e\.g\.|例如|\bwith\b|\b(?:write|say|reply|use|give)\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"""(?:\bor|或者?|/)[\s:,`"'*$]{0,6}\Z""", re.IGNORECASE)
_NEW_TURN = re.compile(r"\n(?:question|user|human|q)[ ]?\d{0,2}:", re.IGNORECASE)
_MAX_VALUE = 2000
_MAX_MARKERS = 200


@dataclass(frozen=True)
class Declared:
    value: str
    """What is declared, with its markup."""
    start: int
    """Where the value starts in the reply."""
    end: int
    contested: bool = False
    """It is one of several, joined by "or"."""


def last_declared(text: str, fields: Sequence[str] = ()) -> tuple[str, Declared | None]:
    """The reply with its echoes of the prompt's answer format blanked out, and its last declaration.

    `fields` are the JSON keys that declare an answer, besides "answer".
    """
    if fields:
        text = re.sub(rf"""(?i)["'](?:{"|".join(fields)})["'] ?:""", '"answer":', text)
    # A small model may copy the prompt's <placeholder> before its answer. A single word may be a real tag.
    if (
        (slot := _FILLED_SLOT.match(text))
        and " " in slot[0].strip()
        and not _ABOUT_THE_SLOT.match(text, slot.end())
    ):
        text = _CLOSING_TAG.sub("", text[slot.end() :])
    if (first := _MARKER.search(text)) and (turn := _NEW_TURN.search(text, first.end())):
        # A small model runs on, and answers questions of its own making.
        echoed = _PLACEHOLDER.match(text[first.end() : first.end() + 200])
        text = text if echoed else text[: turn.start()]
    last, echoing, end = None, False, 0
    for marker, declared in _declarations(text):
        lead = text[max(0, marker.start() - 120) : marker.start()]
        # Two JSON records in a row may be two guesses, so the second does not simply replace the first.
        paired = end > 0 and declared.value.startswith("{") and not text[end : marker.start()].strip()
        alternative = bool(_ALTERNATIVE.search(lead)) or (
            paired and (not last or last.value != declared.value)
        )
        if filled := _FILLED_SLOT.match(declared.value):
            value = _CLOSING_TAG.sub("", declared.value[filled.end() :])
            declared = Declared(value, declared.start + filled.end(), declared.end)
        placeholder, end = _PLACEHOLDER.match(declared.value), declared.end
        instruction = _INSTRUCTION.search(lead)
        # A filled-in line of its own that ends the reply is the answer, whatever words lead up to it.
        closing = lead.rstrip(" *").endswith("\n") and not text[declared.end : declared.end + 20].strip()
        if instruction and closing and not _EXAMPLE.search(lead[-40:]):
            instruction = None
        echoing = bool(placeholder or instruction) or (alternative and echoing)
        if echoing:
            text = text[: marker.start()] + " " * (declared.end - marker.start()) + text[declared.end :]
        elif declared.value.strip(" *_`"):
            value = angled[1] if (angled := _ANGLED.fullmatch(declared.value)) else declared.value
            last = Declared(value, declared.start, declared.end, alternative and last is not None)
    return text, last


def _outside_records(text: str, markers: Iterable[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Leave out the markers that a declared record only quotes, as in {"text": "Answer: 42"}."""
    end = 0
    for marker in markers:
        key = marker["field"] and marker[0][0] == '"' and text[marker.start() - 1] != "\\"
        if marker.start() >= end or key:
            yield marker
            rest = text[marker.end() : marker.end() + _MAX_VALUE]
            if (
                re.match(r"[\s*`]{0,20}(?:json\s{1,20})?\{", rest)
                and (record := next(structures(rest))).value
            ):
                end = marker.end() + record.end


def _declarations(text: str) -> Iterator[tuple[re.Match[str], Declared]]:
    markers = list(_outside_records(text, deque(_MARKER.finditer(text), _MAX_MARKERS)))
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        start = marker.end()
        limit = min(len(text), start + _MAX_VALUE)
        if marker["tag"]:
            closing = _TAG_END.search(text, start, limit)
            span = (start, closing.start() if closing else limit)
        elif marker["boxed"] or marker["field"]:
            found = (_BRACED if marker["boxed"] else _FIELD_VALUE).match(text, start, limit)
            span = found.span() if found else (start, start)
        else:
            if following and not following["boxed"]:
                limit = min(limit, following.start())
            closing = _TAG_END.search(text, start, limit)
            span = _line(text, start, closing.start() if closing else limit)
        yield marker, Declared(text[span[0] : span[1]].strip(), *span)


def _line(text: str, start: int, limit: int) -> tuple[int, int]:
    """The span of the first line that is not blank. JSON that opens it may run on over more lines."""
    line = _LINE.match(text, start, limit)
    start, end = line.span(1) if line else (start, start)
    if text.startswith(("[", "{"), start) and (first := next(structures(text[start:limit]), None)):
        end = end if first.value is None else max(end, start + first.end)
    return start, end
