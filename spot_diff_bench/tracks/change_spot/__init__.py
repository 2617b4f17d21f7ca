"""change_spot: box each change between two busy scenes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Box, Case, Question
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.kit.boxes import (
    box_reply,
    centre,
    f1,
    holds_centre,
    iou,
    longer_side,
    matched,
)
from spot_diff_bench.tracks.kit.tallies import mean_by, share
from spot_diff_bench.tracks.prompts import BOX_SLOTS, Piece, Task, answer_line, described_ending
from spot_diff_bench.tracks.values import Axis, Draft, Draw, Grade, Outcome, Trial, Variant, Wording

LEVELS = (96, 64, 40, 24, 16, 10, 6, 4)
IDENTICAL = "identical"
TIERS = {"easy": 50, "medium": 20, "hard": 8, "micro": 0}
"""The least level of each tier."""
# Of every 16 pairs at one level: the number of changes.
_CHANGE_COUNTS = (0,) * 2 + (1,) * 5 + (2,) * 5 + (3,) * 4
FOUND_RADIUS = 16
_QUESTION = (
    "The two images show the same scene. They may be identical, or differ in up to three separate "
    "places: something added, removed, moved, resized, recoloured or reshaped, or one character altered. "
    "A change can be as small as a few pixels.\n"
    "Give one box for each change: the tightest box around the pixels that differ between the images. "
    "For something that moved, give one box that covers both its old and its new place.\n"
)
_EMPTY = "The list is empty if the images are identical."


class ChangeSpot(Track):
    name = "change_spot"
    summary = "Box each change between two busy scenes."
    marker = "the tightest box around the pixels that differ"
    prompt_templates = {
        "standard": f"{_QUESTION}{{box_form}}\n{answer_line('JSON list of boxes')}\n{_EMPTY}",
        "described": f"{_QUESTION}{{box_in_words}}\n{described_ending('a JSON list of the boxes')} {_EMPTY}",
        "plain": "The two images may be the same, or differ in up to three places. "
        f"A change can be very small. For each change, give {marker}. "
        "If a thing moved, one box covers its old and its new place.\n"
        "{box_in_words}\nReply with the boxes only, or with the word none if nothing changed.",
    }
    prompt_slots = BOX_SLOTS
    kind = "boxes"
    primary_metric = "f1_iou50"
    image_count = 2
    axis = Axis(
        "change size",
        "px",
        LEVELS,
        (4, 100),
        "finds changes down to {level}",
        step=1,
        title="Smallest change found",
        lead="finds a change {times} smaller",
    )
    named_levels = (IDENTICAL,)
    captions = {
        "f1_iou50": "F1 at IoU 0.5",
        "f1_iou25": "F1 at IoU 0.25",
        "centre_hit": "centre-hit",
        "found": "found",
        "false_alarm_rate": "false-alarm rate",
        "found_precision": "boxes near a change",
        "by_tier": "F1 by tier",
        "found_by_kind": "found, by kind of change",
    }

    def make(self, draw: Draw) -> Draft:
        from spot_diff_bench.tracks.change_spot.changes import KINDS, changed_scene, paint_pair
        from spot_diff_bench.tracks.change_spot.scene import LAYOUTS

        level, turn = draw.level_and_turn(LEVELS)
        counts = _CHANGE_COUNTS if draw.series is None else tuple(filter(None, _CHANGE_COUNTS))
        count = 0 if draw.level == IDENTICAL else draw.deal(f"changes {level}", counts, turn)
        layout = draw.deal(f"layout {level}", list(LAYOUTS), turn)
        kind = draw.deal(f"kind {level}", KINDS, turn)
        # An identical pair is one image of a changed pair, so that one image alone cannot tell them apart.
        scene, changes = changed_scene(draw.rng(), layout, level, count or 2, kind)
        before, after = paint_pair(scene, changes)
        prompt = self.prompt_for(Task())
        if not count:
            unchanged = {"scene": layout, "tier": IDENTICAL, "changes": []}
            return Draft([before, before], prompt, [], IDENTICAL, unchanged)
        tier = next(name for name, least in TIERS.items() if level >= least)
        attributes = {"scene": layout, "tier": tier, "changes": [change.record() for change in changes]}
        return Draft([before, after], prompt, [change.box for change in changes], level, attributes)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        wording = boxes_wording(self, case, variant)
        return [replace(wording, no_difference=wording.write([]))]

    def grade(self, case: Case, answer: Any) -> Grade:
        truth = case.truth
        details = {
            "f1_iou25": f1(matched(truth, answer, lambda a, b: iou(a, b) >= 0.25), len(answer)),
            "centre_hit": matched(truth, answer, holds_centre),
            "found": matched(truth, answer, is_found),
        }
        return Grade(f1(matched(truth, answer, lambda a, b: iou(a, b) >= 0.5), len(answer)), details)

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        found = [hit for outcome in outcomes for hit in _hits(outcome, "found")]
        boxes = sum(len(outcome.answer or []) for outcome in outcomes)
        by_kind: dict[str, list[bool]] = {}
        for outcome in outcomes:
            for change, hit in zip(
                outcome.case.attributes.get("changes", []), _hits(outcome, "found"), strict=False
            ):
                by_kind.setdefault(change["kind"], []).append(hit)
        by_tier = mean_by(outcomes, lambda case: str(case.attributes.get("tier")))
        return {
            "f1_iou50": share(outcome.grade.score for outcome in outcomes),
            "f1_iou25": share(outcome.grade.details.get("f1_iou25", 0.0) for outcome in outcomes),
            "centre_hit": share(hit for outcome in outcomes for hit in _hits(outcome, "centre_hit")),
            "found": share(found),
            "false_alarm_rate": share(bool(outcome.answer) for outcome in outcomes if not outcome.case.truth),
            "found_precision": sum(found) / boxes if boxes else None,
            "by_tier": {tier: by_tier[tier] for tier in (*TIERS, IDENTICAL) if tier in by_tier},
            "found_by_kind": {kind: share(by_kind[kind]) for kind in sorted(by_kind)},
        }

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        width, height = outcome.case.size
        for box, found in zip(outcome.case.truth, _hits(outcome, "found"), strict=True):
            # Boxes thrown at random find a change this often, so spraying them buys no threshold.
            luck = len(outcome.answer or []) * math.pi * found_radius(box) ** 2 / (width * height)
            yield Trial(longer_side(box), found, round(min(luck, 0.99), 2))

    def boxes(self, value: Any) -> Sequence[Box]:
        return value or []

    def chance(self, case: Case) -> float:
        return float(not case.truth)

    def cues(self, case: Case) -> Mapping[str, float]:
        pixels = case.images[0].open().convert("L").histogram()
        return {
            "brightness of one image": sum(value * count for value, count in enumerate(pixels)) / sum(pixels)
        }

    def flaw(self, case: Case) -> str | None:
        from spot_diff_bench.tracks.change_spot.changes import channel_difference, is_plain

        before, after = (image.open() for image in case.images)
        if before.size != after.size:
            return "the images differ in size"
        difference = channel_difference(before, after)
        for box in case.truth:
            x1, y1, x2, y2 = map(round, box)
            if not is_plain(difference[y1:y2, x1:x2]):
                return f"the change at {box} is too faint to see"
            difference[y1:y2, x1:x2] = 0
        return "pixels changed outside the true boxes" if difference.any() else None

    def oracle_reply(self, question: Question) -> str:
        """The boxes that `diff` finds."""
        from spot_diff_bench.diff import diff_images

        difference = diff_images(*question.images[:2])
        places = (place for region in difference.regions for place in region.places)
        return box_reply(places, self.task_in(question.prompt).coords, difference.before_size)


def boxes_wording(track: Track, case: Case, variant: Variant) -> Wording:
    task = replace(track.task(case), coords=variant.coords)
    if variant.coords != "pixel" and not any(map(task.has_slot, BOX_SLOTS)):
        # A user's prompt that states no convention would be answered in pixels.
        task = replace(task, pieces=(*task.pieces, Piece("\n"), Piece("", "box_form")))
    frame: dict[str, Any] = {"coords": task.coords, "size": task.size}
    return track.wording_for(
        task, variant, partial(parse_reply, "boxes", **frame), partial(box_reply, **frame)
    )


def found_radius(true: Box) -> float:
    return max(FOUND_RADIUS, longer_side(true) / 2)


def is_found(true: Box, predicted: Box) -> bool:
    return math.dist(centre(true), centre(predicted)) <= found_radius(true)


def _hits(outcome: Outcome, criterion: str) -> list[bool]:
    hits: list[bool] = outcome.grade.details.get(criterion, [False] * len(outcome.case.truth))
    return hits


TRACK = ChangeSpot()
