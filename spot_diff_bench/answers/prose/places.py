"""Where a reply says that something is: which of its boxes, points or records of a change are its answer."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.declared.places import Boxes, Frame, boxes_in, bracketed, numbers_in, only_point
from spot_diff_bench.answers.declared.records import change_in, field_named, records_in
from spot_diff_bench.answers.loose_json import Structure, structures
from spot_diff_bench.answers.markup import unwrap
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.prose.sameness import says_no_change
from spot_diff_bench.answers.words import cue

_UNCHANGED = cue(
    r"\b(?:unchanged|identical|the same|matches|no (?:change|difference)|(?:not|n't) (?:change|differ))"
)
_CHANGED = cue(r"\b(?:changed|moved|differs|added|removed|but)\b")
_NOT_A_FINDING = cue(
    r"""\b(?:not|rather than|instead of|e\.g\.|such as|(?:could|would|might) look like),? (?:at |in )?\Z
    |\bfor example\b|\b(?:image|canvas|picture)s? (?:spans?|covers?|bounds|size|dimensions)\b[\w :]{0,12}\Z"""
)
_BOXES_GO_ON = cue(
    rf"""(?!in fact)(?:{cues.CORRECTION.pattern})|{cues.RETRACTION.pattern}|{cues.REFUSAL.pattern}
    |(?<=\])\W{{0,8}}?(?:(?:or|and)\b|\[)|\bx, ?y, ?w"""
)
_LOOKING = cue(
    r"""\b(?:(?:let me|let's|i'll|i will|i need to) (?:zoom|look|check|inspect|examine|crop)|whether
    |is there)\b"""
)
_NOT_ONE_BOX_A_CHANGE = cue(
    r"""\b(?:old|original) ?(?:position|place|location|box)?: ?\[|\b(?:objects|shapes) in (?:image 1
    |the first image):|\bcandidates?:|\bfalse alarm"""
)
_XYWH_FORMAT = cue(r"\bx, ?y, ?w(?:idth)?, ?h(?:eight)?\b")
_FINAL_LIST = cue(r"\b(?:final|so|therefore|result|in summary|answer)\b|最终")
_MAX_STRUCTURES = 5000
_MAX_COMPARED = 10

_MAX_POINT_PROSE = 6000

_FIELD_LINE = re.compile(
    r"(?:^|(?<=[,;] ))[-*•\d. ]{0,6}(?P<key>[A-Za-z][\w ]{2,20}?)\**[:：=]\**[ ]*", re.MULTILINE
)
_DENIED_RECORD = cue(r"(?:\bnot|(?:\bcannot|n't) \w+) \Z")
_MAX_RECORD_CHARS = 50_000


def read_boxes(reply: str, declared: Declared | None, frame: Frame) -> Boxes | None:
    if declared is None:
        return _boxes_in_text(reply, frame)
    rest = reply[declared.start :]
    # What follows the declared list is comment, unless it takes the list back.
    text = bracketed(rest)
    first = next(structures(text), None)
    if first and not re.search(r"\w", re.sub(r"```\w*|<[^<>]{1,20}>", "", text[: first.start])):
        if _is_list_of_boxes(first) and not _BOXES_GO_ON.search(text, first.end):
            text = text[: first.end]
    elif says_no_change(declared.value):
        return []
    return _boxes_in_text(text, frame)


def _is_list_of_boxes(structure: Structure) -> bool:
    return isinstance(structure.value, list) and all(isinstance(item, list) for item in structure.value)


def _boxes_in_text(text: str, frame: Frame) -> Boxes | None:
    text = bracketed(text)
    found: Boxes | None = None
    spoiled = in_list = False
    end = 0
    for count, structure in enumerate(structures(text)):
        if count > _MAX_STRUCTURES:
            return None
        boxes = boxes_in(structure.value, frame)
        if boxes is None and not _is_a_malformed_box(text, structure):
            continue
        if boxes == [] and text[structure.start : structure.end + 1] == "[ ] ":
            continue
        gap = text[end : structure.start]
        if boxes is not None and _dismissed(text, structure, empty=not boxes):
            continue
        whole_list = (
            boxes is not None and not numbers_in(structure.value, 4) and isinstance(structure.value, list)
        )
        starts_line = not gap.rpartition("\n")[2].strip(" `*$") and "\n" in gap
        if cues.CORRECTION.search(gap) or (
            whole_list and (_FINAL_LIST.search(gap) or (starts_line and not in_list))
        ):
            found, spoiled = None, False
        elif found is not None and re.fullmatch(
            r"(?i)\W*(?:or|to|→|->)(?: maybe| possibly| perhaps)?\W*", gap
        ):
            spoiled = True
        if (
            boxes is None
            or (found is not None and bool(found) != bool(boxes))
            or (
                whole_list
                and in_list
                and found
                and boxes != found
                and re.search(r"\w", gap)
                and len(boxes) > 1
            )
        ):
            spoiled = True
        else:
            known = {tuple(box) for box in found or ()}
            found = (found or []) + [box for box in boxes if tuple(box) not in known]
        end, in_list = structure.end, whole_list
    if spoiled or (found and _XYWH_FORMAT.search(text)) or cues.RETRACTION.search(text, end):
        return None
    if found is None:
        return [] if says_no_change(text) else None
    if found and cues.CORRECTION.search(text, end) and says_no_change(text[end:]):
        return []
    if cues.reopens(text[end:]) and (found or not says_no_change(text[end:])):
        return None
    if (
        found
        and not in_list
        and (says_no_change(text) or _NOT_ONE_BOX_A_CHANGE.search(text) or _gives_a_box_twice(found, text))
    ):
        return None
    return None if not found and cues.REFUSAL.search(text) and not says_no_change(text) else found


def _gives_a_box_twice(boxes: Boxes, text: str) -> bool:
    """Whether a sentence gives one place twice: a rough box and then a tight one, or one for each image."""
    nested = any(
        outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]
        for outer, inner in permutations(boxes[-_MAX_COMPARED:], 2)
    )
    return nested and bool(re.search(r"\][^\[\n]{0,80}?[a-z]{4}[^\[\n]{0,80}\[", text)) and '"' not in text


def _is_a_malformed_box(text: str, structure: Structure) -> bool:
    """Whether brackets that hold no boxes are a failed attempt at some, not a point or a remark."""
    source = text[structure.start : structure.end + 1]
    if (
        source[0] == "("
        or numbers_in(structure.value, 1)
        or numbers_in(structure.value, 2)
        or numbers_in(structure.value, 3)
    ):
        return False
    return bool(
        re.search(r"\d", source) and re.match(r"\[\s*[\[{(\d.-]|\{|\[(?i:nan|inf)", source)
    ) or source in ("[", "[[")


def _dismissed(text: str, structure: Structure, *, empty: bool) -> bool:
    """Whether the clause around a box only supposes it, or says that nothing changed there."""
    before = re.split(r"[.;\n\]]|\bbut\b", text[max(0, structure.start - 120) : structure.start])[-1]
    after = re.split(r"[.;,\n\[]|\bbut\b", text[structure.end : structure.end + 120])[0]
    if _NOT_A_FINDING.search(before) or (_LOOKING.search(before) and ":" not in before):
        return True
    if re.match(r"\W*(?:or nothing|if (?!i )|(?:same|no)\W*$)", after, re.IGNORECASE):
        return True
    if empty:
        return False
    clause = f"{before} {after}"
    return (
        bool(_UNCHANGED.search(clause))
        and not _CHANGED.search(_UNCHANGED.sub("", clause))
        and "except" not in before
    )


def read_point(reply: str, declared: Declared | None, frame: Frame) -> list[float] | None:
    """The declared point, or else the only one in the reply."""
    if declared is None:
        unsure = cues.REFUSAL.search(reply[-_MAX_POINT_PROSE:]) or cues.NEGATION.search(
            reply[-_MAX_POINT_PROSE:]
        )
        return None if unsure or len(reply) > _MAX_POINT_PROSE else only_point(reply, frame)
    rest = reply[declared.end :][:_MAX_POINT_PROSE]
    if cues.reopens(rest):
        return only_point(rest, frame)
    return None if cues.NEGATION.search(declared.value) else only_point(declared.value, frame)


def read_ui_change(
    reply: str, declared: Declared | None, frame: Frame, properties: Sequence[str]
) -> dict[str, Any] | None:
    text = reply[declared.start :] if declared else reply
    records = _json_records(text[-_MAX_RECORD_CHARS:] if not declared else text[:_MAX_RECORD_CHARS])
    if records is None:
        return None
    if not records and (record := _line_record(text[-_MAX_RECORD_CHARS:])) != {}:
        records = [record] if record else []
        if not records:
            return None
    if not records:
        same = says_no_change(declared.value if declared else text)
        return {"changed": False} if same else None
    answers = [change_in(record, frame, properties) for record in records]
    return answers[0] if all(answer == answers[0] for answer in answers) else None


def _json_records(text: str) -> list[dict[str, Any]] | None:
    """The records since the last correction. None if one is broken."""
    records: list[dict[str, Any]] = []
    broken = False
    end = 0
    for structure in structures(text):
        found = records_in(structure.value)
        cut = structure.value is None and re.search(
            r"changed|property", text[structure.start : structure.end]
        )
        lead = cues.SENTENCE_END.split(text[max(end, structure.start - 120) : structure.start])[-1]
        disowned = cues.SUPPOSITION.search(lead) or _DENIED_RECORD.search(lead)
        if (found or cut) and not disowned:
            if cues.CORRECTION.search(text[end : structure.start]):
                records, broken = [], False
            records, broken, end = records + found, broken or bool(cut), structure.end
    withdrawn = records and (cues.RETRACTION.search(text, end) or cues.reopens(text[end:]))
    return None if broken or withdrawn else records


def _line_record(text: str) -> dict[str, Any] | None:
    """The fields of a reply that gives one a line. None if it gives a field twice, with two values."""
    labels = [label for label in _FIELD_LINE.finditer(text) if field_named(label["key"])]
    record: dict[str, Any] = {}
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        line = text[label.end() : following.start() if following else None].partition("\n")[0]
        value = unwrap(line.rstrip(",; "))
        if record.setdefault(field_named(label["key"]), value) != value:
            return None
    return record if "changed" in record or "property" in record else {}
