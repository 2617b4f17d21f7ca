"""Imported cases that are answered by boxes or by a point."""

import json
import re
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Box, Case, Coords, Size
from spot_diff_bench.tracks.change_spot.matching import f1, matched
from spot_diff_bench.tracks.kit.boxes import (
    box_instruction,
    coords_in_prompt,
    iou,
    point_instruction,
    to_convention,
)
from spot_diff_bench.tracks.own.base import OwnTrack
from spot_diff_bench.tracks.point import TRACK as POINT
from spot_diff_bench.tracks.point import click_on
from spot_diff_bench.tracks.values import Grade, Variant, Wording

LEAST_IOU = 0.5


class OwnBoxes(OwnTrack):
    name = "own_boxes"
    summary = "Your own questions that boxes answer."
    marker = "Give one tight box for each, or an empty list if there is none."
    kind = "boxes"
    slot = "JSON list of boxes"
    primary_metric = "f1_iou50"

    def instruction(self, coords: Coords, size: Size) -> str:
        return box_instruction(coords, size)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        coords, size = variant.coords, case.size

        def write(boxes: Sequence[Box]) -> str:
            return f"Answer: {json.dumps([to_convention(box, coords, size) for box in boxes])}"

        prompt = case.prompt.replace(self.instruction("pixel", size), self.instruction(coords, size))
        return [Wording(prompt, partial(parse_reply, self.kind, size=size, coords=coords), write)]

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
    slot = "your point"

    def instruction(self, coords: Coords, size: Size) -> str:
        return point_instruction(coords, size)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        return POINT.wordings(case, variant)

    def grade(self, case: Case, answer: Any) -> Grade:
        return POINT.grade(case, answer)

    def boxes(self, value: Any) -> Sequence[Box]:
        return POINT.boxes(value)

    def chance(self, case: Case) -> float:
        return POINT.chance(case)

    def guess(self, prompt: str, rng: Random) -> str:
        size = _size_in_prompt(prompt)
        x, y = map(rng.randrange, size)
        return click_on((x, y, x + 1, y + 1), coords_in_prompt(prompt), size)


def _size_in_prompt(prompt: str) -> Size:
    *_, (width, height) = ("1", "1"), *re.findall(r"is (\d+) pixels wide and (\d+) pixels high", prompt)
    return int(width), int(height)
