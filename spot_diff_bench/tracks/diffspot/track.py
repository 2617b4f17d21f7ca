"""The track: its parts, joined."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Box, Case, Question
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.diffspot import asking, grading
from spot_diff_bench.tracks.diffspot.operators import (
    FINE_LEVELS,
    FINE_TIERS,
    NO_DIFF,
    NO_DIFF_FINE,
    OPERATORS,
    TIERS,
)
from spot_diff_bench.tracks.kit.boxes import area
from spot_diff_bench.tracks.prompts import Task, write_prompt
from spot_diff_bench.tracks.values import (
    Draft,
    Draw,
    Grade,
    Outcome,
    Sources,
    Variant,
    Verdict,
    Wording,
    WordingName,
)


class DiffSpot(Track):
    """Making cases needs numpy and a browser, so those modules are imported where they are used."""

    name = "diffspot"
    summary = "Name and locate the one CSS property that changed on a web page, if any did."
    marker = asking.MARKER
    kind = "ui_change"
    primary_metric = "overall"
    image_count = 2
    named_levels = (*TIERS, *FINE_TIERS, NO_DIFF, NO_DIFF_FINE)
    reproducible = False
    source_kind = "html"
    captions = grading.CAPTIONS

    def make(self, draw: Draw) -> Draft:
        from spot_diff_bench.tracks.diffspot.generator import make_pair

        return make_pair(draw)

    def survey(self, folder: Path) -> Sources:
        from spot_diff_bench.tracks.diffspot.generator import survey_pages

        return survey_pages(folder)

    def generation_notes(self, cases: Sequence[Case]) -> list[str]:
        from spot_diff_bench.tracks.diffspot.generator import generation_notes

        return generation_notes(cases)

    def task_in(self, prompt: str) -> Task:
        return asking.task_in(prompt)

    def prompt_for(self, task: Task, wording: WordingName = "standard") -> str:
        return write_prompt(task, wording, asking.templates(task.fine), asking.SLOTS)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        task, coords = self.task(case), variant.coords
        # An imported case may store a prompt of the open protocol.
        if variant.protocol == "open":
            return [asking.open_wording(variant.prompt or (None if task.options else case.prompt))]
        if not task.options or task.coords != coords:
            task = Task(size=case.size, coords=coords, fine=case.level in FINE_LEVELS)
        read = partial(parse_reply, self.kind, size=case.size, coords=coords, properties=tuple(OPERATORS))
        write = partial(asking.structured_reply, coords=coords, size=case.size)
        return [self.wording_for(task, variant, read, write, asking.UNCHANGED)]

    def grade(self, case: Case, answer: Any) -> Grade:
        return grading.grade_structured(case, answer)

    def judge_record(self, case: Case) -> Mapping[str, Any]:
        if case.truth is None:
            return {"description": asking.UNCHANGED_IN_WORDS, "mutations": []}
        facts = {name: value for name, value in case.truth.items() if name != "operator" and value}
        return {
            "description": case.attributes.get("description") or asking.reply_in_words(case.truth),
            "mutations": case.attributes.get("mutations") or [{"type": case.truth["operator"], **facts}],
        }

    def grade_verdict(self, case: Case, verdict: Verdict) -> Grade:
        right = not verdict.invented if case.truth is None else verdict.found
        return Grade(float(right), {"judged": True})

    def check(self, case: Case) -> str | None:
        truth = case.truth
        if truth is None:
            changed = case.level in (*TIERS, *FINE_TIERS)
            return f"its level is {case.level}, but its truth is null" if changed else None
        if case.level in (NO_DIFF, NO_DIFF_FINE):
            return f"its level is {case.level}, so its truth must be null"
        if not isinstance(truth, dict) or str(truth.get("operator")) not in OPERATORS:
            return f"its truth must be null, or give one of these as 'operator': {', '.join(OPERATORS)}"
        if truth.get("box") is not None and not _is_box(truth["box"]):
            return "its 'box' must be null or [x1, y1, x2, y2], with x1 < x2 and y1 < y2"
        if not all(isinstance(truth.get(key), str | None) for key in ("text", "new_text")):
            return "its 'text' and 'new_text' must be null or strings"
        others = case.attributes.get("other_text", [])
        if not isinstance(others, list) or not all(isinstance(line, str) for line in others):
            return "its attribute 'other_text' must be a list of strings"
        return super().check(case)

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return grading.summarise(outcomes)

    def cluster(self, case: Case) -> str:
        return str(case.attributes.get("page", case.id))

    def boxes(self, value: Any) -> Sequence[Box]:
        return [value["box"]] if isinstance(value, Mapping) and value.get("box") else []

    def chance(self, case: Case) -> float:
        """The best reply without looking is "nothing changed"."""
        return float(case.truth is None)

    def cues(self, case: Case) -> Mapping[str, float]:
        from spot_diff_bench.tracks.diffspot.grounding import first_image_cues

        return first_image_cues(case)

    def must_be_visible(self, case: Case) -> bool:
        return case.level not in FINE_TIERS

    def flaw(self, case: Case) -> str | None:
        from spot_diff_bench.tracks.diffspot.grounding import flaw_in

        return flaw_in(case)

    def oracle_reply(self, question: Question) -> str:
        from spot_diff_bench.tracks.diffspot.oracle import answer

        return answer(question, self.task_in(question.prompt))


def _is_box(value: Any) -> bool:
    numbers = isinstance(value, list) and all(isinstance(edge, int | float) for edge in value)
    return numbers and len(value) == 4 and area(value) > 0
