"""The tracks of users' own cases, one for each kind of answer. `import-cases` makes their cases."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from random import Random
from typing import Any

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.answers.declared.values import option_labels
from spot_diff_bench.answers.numbers import spelling_of
from spot_diff_bench.core.case import Box, Case, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.change_spot import boxes_wording
from spot_diff_bench.tracks.kit.boxes import f1, iou, matched
from spot_diff_bench.tracks.kit.choices import rotations
from spot_diff_bench.tracks.kit.tallies import scores_by
from spot_diff_bench.tracks.point import TRACK as POINT
from spot_diff_bench.tracks.point import point_wording, random_click
from spot_diff_bench.tracks.prompts import (
    BOX_SLOTS,
    POINT_SLOTS,
    Slot,
    Task,
    answer_line,
    described_ending,
    read_task,
    three_wordings,
    with_notation,
)
from spot_diff_bench.tracks.values import (
    Axis,
    Draft,
    Draw,
    Grade,
    Outcome,
    Trial,
    Variant,
    Wording,
    WordingName,
)

ONE_LEVEL = "all"
"""The level of every case of a sheet that gives none."""
NO_LEVEL = "no level"
"""The level of an empty cell, in a sheet that gives some."""
_DIFFICULTIES = ("very easy", "easy", "low", "normal", "medium", "moderate", "hard", "high", "very hard")


class OwnTrack(Track):
    """Its templates hold what follows the user's question, which is never reworded."""

    reproducible = False
    named_levels = (*_DIFFICULTIES, *map(str.capitalize, _DIFFICULTIES), NO_LEVEL, ONE_LEVEL)
    captions = {"by_group": "Score by group"}

    def prompt(self, question: str, size: Size) -> str:
        return f"{question}\n{self.prompt_for(Task(size=size))}"

    def prompt_for(self, task: Task, wording: WordingName = "standard") -> str:
        question, ours = task.split_at(self.marker)
        if not ours.pieces:
            return super().prompt_for(task, wording)
        return super().prompt_for(question) + super().prompt_for(ours, wording)

    def for_case(self, case: Case) -> Track:
        axis = None
        if (stored := case.attributes.get("axis")) is not None:
            try:
                axis = _axis(str(stored["name"]), float(stored["origin"]), bool(stored["higher_is_easier"]))
            except (KeyError, TypeError, ValueError):
                raise InputError("its axis needs a name, an origin and higher_is_easier.") from None
        return _fitted(self, axis, len(case.images))

    def make(self, draw: Draw) -> Draft:
        raise InputError(f"{self.name} makes no cases. Bring yours with `spot_diff_bench import-cases`.")

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return scores_by(outcomes, ["group"]) if any("group" in o.case.attributes for o in outcomes) else {}

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        return [] if isinstance(outcome.case.level, str) else super().trials(outcome)

    def cluster(self, case: Case) -> str:
        return case.images[0].digest


@cache
def _axis(name: str, origin: float, higher_is_easier: bool) -> Axis:
    """Nothing is drawn on this axis, so its two levels only say which way is easier."""
    low, high = origin + 1, origin + 2
    literal = name.replace("{", "{{").replace("}", "}}")
    return Axis(
        name,
        "",
        (high, low) if higher_is_easier else (low, high),
        (low, high),
        f"answers {'down' if higher_is_easier else 'up'} to {literal} {{level}}",
        origin=origin,
        show=lambda level: f"{level:.4g}" if abs(level) < 10_000 else f"{level:.0f}",
        title=f"Limit of {name}",
        lead=f"reaches a {literal} {{times}} {'smaller' if higher_is_easier else 'greater'}",
    )


@cache
def _fitted(track: OwnTrack, axis: Axis | None, image_count: int) -> OwnTrack:
    fitted = copy(track)
    fitted.axis, fitted.image_count = axis, image_count
    return fitted


def option_lines(options: Sequence[str]) -> str:
    labels = option_labels(len(options))
    return "\n".join(f"{label}. {text}" for label, text in zip(labels, options, strict=True))


def _read_options(task: Task, lines: str) -> Task:
    return replace(task, options=dict(line.split(". ", 1) for line in lines.split("\n")))


def _write_options(task: Task) -> str:
    return option_lines(list(task.options.values()))


class OwnChoice(OwnTrack):
    name = "own_choice"
    summary = "Your own questions with options."
    marker = "Choose the one option that fits best."
    kind = "choice"
    prompt_templates = three_wordings(marker, "its letter", standard=answer_line("letter"))
    prompt_slots = {
        "options": Slot(r"^A\. .*(?:\n[A-Z]{1,3}\. .*)+", _read_options, _write_options, varies=True)
    }

    def task(self, case: Case) -> Task:
        # An option may run over several lines, and the question may hold a lettered list of its own.
        options = self.options(case)
        exact = Slot(re.escape(option_lines(list(options.values()))), lambda task, _: task)
        return replace(read_task(case.prompt, {"options": exact}), options=options, size=case.size)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        return rotations(self, self.task(case), variant)

    def options(self, case: Case) -> Mapping[str, str]:
        options = case.attributes["options"]
        return dict(zip(option_labels(len(options)), options, strict=True))

    def chance(self, case: Case) -> float:
        return 1 / len(case.attributes["options"])

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(list(self.task_in(prompt).options) or ['A'])}"


class OwnYesNo(OwnTrack):
    name = "own_yes_no"
    summary = "Your own yes-or-no questions."
    marker = "Decide between yes and no."
    kind = "yes_no"
    prompt_templates = three_wordings(marker, "that word", standard=answer_line("yes or no"))

    def options(self, case: Case) -> Mapping[str, str]:
        return {"yes": "yes", "no": "no"}

    def chance(self, case: Case) -> float:
        return 0.5

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(('yes', 'no'))}"


class OwnNumber(OwnTrack):
    name = "own_number"
    summary = "Your own questions that a number answers."
    marker = "Give one number, in digits."
    kind = "number"
    prompt_templates = three_wordings(marker, "the number", standard=answer_line("number"))

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        read = partial(parse_reply, self.kind, decimal_marks=case.attributes.get("decimal_marks"))
        return [self.wording_for(self.task(case), variant, read)]

    def grade(self, case: Case, answer: Any) -> Grade:
        # As floats, 0.4 - 0.3 is more than 0.1.
        said, truth, tolerance = (
            Decimal(str(float(value))) for value in (answer, case.truth, case.attributes.get("tolerance", 0))
        )
        return Grade(float(abs(said - truth) <= tolerance))


class OwnDate(OwnTrack):
    name = "own_date"
    summary = "Your own questions that a date answers."
    marker = "Give one date, in the form YYYY-MM-DD."
    kind = "date"
    prompt_templates = three_wordings(marker, "the date", standard=answer_line("your answer"))


class OwnText(OwnTrack):
    name = "own_text"
    summary = "Your own questions that a few words answer."
    marker = "Give the answer in as few words as you can."
    kind = "phrase"
    prompt_templates = three_wordings(marker, "those words", standard=answer_line("your answer"))

    def grade(self, case: Case, answer: Any) -> Grade:
        accepted = [case.truth, *case.attributes.get("also_right", ())]
        said, *right = (folded(str(text)).replace(", ", ",") for text in (answer, *accepted))
        return Grade(float(said in right))


def folded(text: str) -> str:
    """Without what makes no difference to a short answer: case, spacing, end punctuation and an article."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    return re.sub(r"^(?:an?|the) ", "", words.rstrip(" .。!?,;:\"'").lstrip(" \"'")) or words


def same_answer(first: str, second: str) -> bool:
    """Whether two short answers agree. "$64.50" and "64.5" do, and the codes "007" and "7" do not."""
    one, other = spelling_of(first), spelling_of(second)
    if not (one and other) or any(re.match(r"0\d", each.digits) for each in (one, other)):
        return folded(first) == folded(second)
    units = {folded(each.unit) for each in (one, other) if each.unit}
    return len(units) < 2 and set(one.readings.values()) == set(other.readings.values())


LEAST_IOU = 0.5


class OwnBoxes(OwnTrack):
    name = "own_boxes"
    summary = "Your own questions that boxes answer."
    marker = "Give one tight box for each, or an empty list if there is none."
    kind = "boxes"
    prompt_templates = {
        "standard": f"{marker} {{box_form}}\n{answer_line('JSON list of boxes')}",
        "described": f"{marker} {{box_in_words}}\n{described_ending('a JSON list of the boxes')}",
        "plain": f"{marker} {{box_in_words}}\nReply with the list of boxes only.",
    }
    prompt_slots = BOX_SLOTS
    primary_metric = "f1_iou50"

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        return [boxes_wording(self, case, variant)]

    def grade(self, case: Case, answer: Any) -> Grade:
        return Grade(f1(matched(case.truth, answer, lambda a, b: iou(a, b) >= LEAST_IOU), len(answer)))

    def boxes(self, value: Any) -> Sequence[Box]:
        return value or []

    def chance(self, case: Case) -> float:
        return float(not case.truth)

    def guess(self, prompt: str, rng: Random) -> str:
        return "Answer: []"


class OwnPoint(OwnTrack):
    """As on the track `point`, the truth is the target's box, and a click counts if it falls inside."""

    name = "own_point"
    summary = "Your own questions that a click answers."
    marker = "Give a single point on it."
    kind = "point"
    prompt_templates = with_notation(
        three_wordings(f"{marker} {{notation}}", "the point", standard=answer_line("your point")), POINT_SLOTS
    )
    prompt_slots = POINT_SLOTS

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        return [point_wording(self, case, variant)]

    def grade(self, case: Case, answer: Any) -> Grade:
        return POINT.grade(case, answer)

    def boxes(self, value: Any) -> Sequence[Box]:
        return POINT.boxes(value)

    def chance(self, case: Case) -> float:
        return POINT.chance(case)

    def guess(self, prompt: str, rng: Random) -> str:
        return random_click(self.task_in(prompt), rng)


OWN_CHOICE = OwnChoice()
OWN_YES_NO = OwnYesNo()
OWN_NUMBER = OwnNumber()
OWN_DATE = OwnDate()
OWN_TEXT = OwnText()
OWN_BOXES = OwnBoxes()
OWN_POINT = OwnPoint()
