"""vdiff: two images and four statements, of which one is true."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.kit.choices import rotations
from spot_diff_bench.tracks.kit.tallies import mean_by, share
from spot_diff_bench.tracks.values import Draft, Draw, Outcome, Sources, Variant, Wording
from spot_diff_bench.tracks.vdiff.plan import (
    ALL_STRENGTHS,
    FINE_IDENTICAL,
    FINE_STRENGTHS,
    IDENTICAL,
    LOW_LEVEL,
    SEMANTIC,
)
from spot_diff_bench.tracks.vdiff.wording import (
    LETTERS,
    MARKER,
    NO_DIFFERENCE,
    SLOTS,
    TEMPLATES,
    no_difference_letter,
)

_GROUPS = {"semantic": SEMANTIC, "low_level": LOW_LEVEL, IDENTICAL: (IDENTICAL,)}


class VDiff(Track):
    name = "vdiff"
    summary = "Pick the one true statement about two images: a change, one of two near misses, or none."
    marker = MARKER
    prompt_templates = TEMPLATES
    prompt_slots = SLOTS
    kind = "choice"
    image_count = 2
    named_levels = (*ALL_STRENGTHS, FINE_IDENTICAL, IDENTICAL)
    source_kind = "images"
    captions = {
        "by_category": "Accuracy by category",
        "by_group": "Accuracy on semantic and low-level changes",
        "errors": "Wrong answers by kind",
    }

    def make(self, draw: Draw) -> Draft:
        from spot_diff_bench.tracks.vdiff.pairs import make_pair

        return make_pair(draw)

    def survey(self, folder: Path) -> Sources:
        from spot_diff_bench.tracks.vdiff.photos import survey_photos

        return survey_photos(folder)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        task = self.task(case)
        same = no_difference_letter(task)
        return [replace(each, no_difference=each.write(same)) for each in rotations(self, task, variant)]

    def check(self, case: Case) -> str | None:
        options = self.options(case)
        if list(options) != list(LETTERS) or list(options.values()).count(NO_DIFFERENCE) != 1:
            return f"its prompt must have four lines 'A. ...' to 'D. ...', one of them '{NO_DIFFERENCE}'"
        if case.truth not in list(LETTERS):
            return "its truth must be A, B, C or D"
        return None

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        by_category = mean_by(outcomes, _category)
        errors = [_error(outcome) for outcome in outcomes]
        return {
            "by_category": dict.fromkeys((*SEMANTIC, *LOW_LEVEL, IDENTICAL)) | by_category,
            "by_group": {
                group: share(
                    outcome.grade.score for outcome in outcomes if _category(outcome.case) in members
                )
                for group, members in _GROUPS.items()
            },
            "errors": {
                kind: errors.count(kind) for kind in ("missed_change", "competing_change", "false_alarm")
            },
        }

    def cluster(self, case: Case) -> str:
        return str(case.attributes.get("picture", case.id))

    def chance(self, case: Case) -> float:
        return 1 / len(LETTERS)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(LETTERS)}"

    def options(self, case: Case) -> Mapping[str, str]:
        return self.task(case).options

    def cues(self, case: Case) -> Mapping[str, float]:
        from spot_diff_bench.tracks.vdiff.measures import one_image_cues

        return one_image_cues(case, self.options(case).values())

    def must_be_visible(self, case: Case) -> bool:
        return case.level not in FINE_STRENGTHS

    def flaw(self, case: Case) -> str | None:
        from spot_diff_bench.tracks.vdiff.measures import is_visible

        before, after = case.images
        if self.options(case)[case.truth] == NO_DIFFERENCE:
            return None if before == after else "its images differ, though its answer is that they do not"
        if not self.must_be_visible(case):
            return "its images are identical, though its answer names a change" if before == after else None
        return None if is_visible(before.open(), after.open()) else "its change is too faint to see"

    def oracle_reply(self, question: Question) -> str:
        from spot_diff_bench.tracks.vdiff.oracle import answer

        return answer(question, self.task_in(question.prompt))


def _category(case: Case) -> str:
    return str(case.attributes.get("category", "other"))


def _error(outcome: Outcome) -> str | None:
    """None for a right answer, and for a reply with no answer: those are counted apart."""
    case = outcome.case
    if outcome.answer in (None, case.truth):
        return None
    options = TRACK.options(case)
    if options[case.truth] == NO_DIFFERENCE:
        return "false_alarm"
    return "missed_change" if options[outcome.answer] == NO_DIFFERENCE else "competing_change"


TRACK = VDiff()
