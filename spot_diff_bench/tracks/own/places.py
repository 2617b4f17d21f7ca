"""Imported cases that are answered by boxes or by a point."""

from collections.abc import Sequence
from random import Random
from typing import Any

from spot_diff_bench.core.case import Box, Case
from spot_diff_bench.tracks.change_spot import boxes_wording
from spot_diff_bench.tracks.change_spot.matching import f1, matched
from spot_diff_bench.tracks.kit.boxes import (
    iou,
)
from spot_diff_bench.tracks.own.base import OwnTrack
from spot_diff_bench.tracks.point import TRACK as POINT
from spot_diff_bench.tracks.point import point_wording, random_click
from spot_diff_bench.tracks.prompts import (
    BOX_SLOTS,
    POINT_SLOTS,
    answer_line,
    described_ending,
    three_wordings,
    with_notation,
)
from spot_diff_bench.tracks.values import Grade, Variant, Wording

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
