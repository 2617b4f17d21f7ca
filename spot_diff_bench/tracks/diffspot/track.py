"""The track: its parts, joined."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Box, Case
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.diffspot import asking, marking
from spot_diff_bench.tracks.diffspot.operators import (
    FINE_LEVELS,
    FINE_TIERS,
    NO_DIFF,
    NO_DIFF_FINE,
    OPERATORS,
    TIERS,
)
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.kit.boxes import area, coords_in_prompt
from spot_diff_bench.tracks.values import Draft, Grade, Outcome, Sources, Variant, Verdict, Wording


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
    captions = marking.CAPTIONS

    def make(self, draw: Draw) -> Draft:
        from spot_diff_bench.tracks.diffspot.generator import make_pair

        return make_pair(draw)

    def survey(self, folder: Path) -> Sources:
        from spot_diff_bench.tracks.diffspot.generator import survey_pages

        return survey_pages(folder)

    def generation_notes(self, cases: Sequence[Case]) -> list[str]:
        from spot_diff_bench.tracks.diffspot.generator import generation_notes

        return generation_notes(cases)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        # An imported case may store a prompt of the open protocol.
        structured = asking.UNCHANGED in case.prompt
        if variant.protocol == "open":
            return [asking.open_wording(variant.prompt or (None if structured else case.prompt))]
        stored = variant.coords == coords_in_prompt(case.prompt) and structured
        fine = case.level in FINE_LEVELS
        prompt = case.prompt if stored else asking.structured_prompt(variant.coords, case.size, fine=fine)
        return [asking.structured_wording(prompt, variant.coords, case.size)]

    def grade(self, case: Case, answer: Any) -> Grade:
        return marking.grade_structured(case, answer)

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
        return marking.summarise(outcomes)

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


def _is_box(value: Any) -> bool:
    numbers = isinstance(value, list) and all(isinstance(edge, int | float) for edge in value)
    return numbers and len(value) == 4 and area(value) > 0
