"""Imported cases that are answered by an option, by yes or no, by a number or by a few words."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import Any

from spot_diff_bench.answers.declared.values import option_labels
from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.kit.choices import rotations
from spot_diff_bench.tracks.own.base import OwnTrack
from spot_diff_bench.tracks.prompts import Slot, Task, answer_line, read_task, three_wordings
from spot_diff_bench.tracks.values import Grade, Variant, Wording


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

    def grade(self, case: Case, answer: Any) -> Grade:
        # As floats, 0.4 - 0.3 is more than 0.1.
        said, truth, tolerance = (
            Decimal(str(float(value))) for value in (answer, case.truth, case.attributes.get("tolerance", 0))
        )
        return Grade(float(abs(said - truth) <= tolerance))


class OwnText(OwnTrack):
    name = "own_text"
    summary = "Your own questions that a few words answer."
    marker = "Give the answer in as few words as you can."
    kind = "phrase"
    prompt_templates = three_wordings(marker, "those words", standard=answer_line("your answer"))

    def grade(self, case: Case, answer: Any) -> Grade:
        accepted = [case.truth, *case.attributes.get("also_right", ())]
        return Grade(float(folded(answer) in {folded(str(text)) for text in accepted}))


def folded(text: str) -> str:
    """Without what makes no difference to a short answer: case, spacing, end punctuation and an article."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    return re.sub(r"^(?:an?|the) ", "", words.rstrip(" .。!?,;:\"'").lstrip(" \"'")) or words
