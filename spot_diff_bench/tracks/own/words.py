"""Imported cases that are answered by an option, by yes or no, by a number or by a few words."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from random import Random
from typing import Any

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.answers.declared.values import option_labels
from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.own.base import OwnTrack
from spot_diff_bench.tracks.values import Grade, Variant, Wording


def option_lines(options: Sequence[str]) -> str:
    labels = option_labels(len(options))
    return "\n".join(f"{label}. {text}" for label, text in zip(labels, options, strict=True))


class OwnChoice(OwnTrack):
    name = "own_choice"
    summary = "Your own questions with options."
    marker = "Choose the one option that fits best."
    kind = "choice"
    slot = "letter"

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        turns = len(case.attributes["options"]) if variant.circular else 1
        return [self._rotated(case, turn) for turn in range(turns)]

    def _rotated(self, case: Case, turn: int) -> Wording:
        options = case.attributes["options"]
        labels, shown = option_labels(len(options)), [*options[turn:], *options[:turn]]
        stored = dict(zip(labels, [*labels[turn:], *labels[:turn]], strict=True))
        return Wording(
            case.prompt.replace(option_lines(options), option_lines(shown)),
            lambda text: stored.get(parse_reply(self.kind, text, options=shown)),
            lambda truth: f"Answer: {labels[labels.index(truth) - turn]}",
        )

    def options(self, case: Case) -> Mapping[str, str]:
        options = case.attributes["options"]
        return dict(zip(option_labels(len(options)), options, strict=True))

    def chance(self, case: Case) -> float:
        return 1 / len(case.attributes["options"])

    def guess(self, prompt: str, rng: Random) -> str:
        labels = re.findall(r"(?m)^([A-Z]{1,3})\. ", prompt)
        return f"Answer: {rng.choice(labels or ['A'])}"


class OwnYesNo(OwnTrack):
    name = "own_yes_no"
    summary = "Your own yes-or-no questions."
    marker = "Decide between yes and no."
    kind = "yes_no"
    slot = "yes or no"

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
    slot = "number"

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
    slot = "your answer"

    def grade(self, case: Case, answer: Any) -> Grade:
        accepted = [case.truth, *case.attributes.get("also_right", ())]
        return Grade(float(folded(answer) in {folded(str(text)) for text in accepted}))


def folded(text: str) -> str:
    """Without what makes no difference to a short answer: case, spacing, end punctuation and an article."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    return re.sub(r"^(?:an?|the) ", "", words.rstrip(" .。!?,;:\"'").lstrip(" \"'")) or words
