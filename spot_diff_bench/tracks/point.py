"""point: click the square of the named colour."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Box, Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.kit.boxes import area, centre, click_on
from spot_diff_bench.tracks.kit.panels import BODIES, draw_backdrop, draw_dashboard
from spot_diff_bench.tracks.kit.placing import FreeSpace
from spot_diff_bench.tracks.kit.tallies import share
from spot_diff_bench.tracks.probes.targets import Targets
from spot_diff_bench.tracks.prompts import (
    BEST_GUESS,
    POINT_SLOTS,
    Slot,
    Task,
    answer_line,
    three_wordings,
    with_notation,
)
from spot_diff_bench.tracks.values import Axis, Draft, Draw, Grade, Outcome, Variant, Wording

COLORS: dict[str, RGB] = {
    "red": (225, 20, 25),
    "green": (10, 160, 40),
    "blue": (20, 70, 235),
    "orange": (255, 140, 0),
    "magenta": (230, 0, 210),
}


class Point(Track):
    """The truth is the square's box. A click counts if it falls inside."""

    name = "point"
    summary = "Click the square of the named colour."
    marker = "Give one point inside it"
    prompt_templates = with_notation(
        three_wordings(
            "The image shows a dashboard with five coloured squares, which may be as small as one pixel. "
            f"Click the {{target}} square. {marker}. {{notation}}\n{BEST_GUESS}",
            "the point",
            standard=answer_line("your point"),
        ),
        POINT_SLOTS,
    )
    prompt_slots = {"target": Slot(rf"(?<=Click the )(?:{'|'.join(COLORS)})(?= )"), **POINT_SLOTS}
    kind = "point"
    axis: Axis = Axis(
        "target size",
        "px",
        (96, 48, 24, 12, 6, 3, 2, 1),
        (1, 96),
        "clicks a target of {level}",
        step=1,
        title="Smallest target clicked",
        lead="clicks a target {times} smaller",
    )
    probe_form = Targets(name, axis)
    captions = {"mean_miss": "mean distance from its centre, in px"}

    def make(self, draw: Draw) -> Draft:
        side, rng = round(self.axis.level_for(draw)), draw.rng()
        asked = draw.deal("color", list(COLORS))
        image, boxes = draw_dashboard(rng, labelled=False), {}
        for body in BODIES.values():
            draw_backdrop(image, body, rng)
        for name, body in zip(COLORS, rng.sample(list(BODIES.values()), len(COLORS)), strict=True):
            x, y = FreeSpace(body, 0).take((side, side), rng)
            boxes[name] = (x, y, x + side, y + side)
            image.paste(COLORS[name], boxes[name])
        return Draft([image], self.prompt_for(Task(target=asked)), boxes[asked], side, {"color": asked})

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        return [point_wording(self, case, variant)]

    def grade(self, case: Case, answer: Any) -> Grade:
        (x, y), (left, top, right, bottom) = answer, case.truth
        middle = centre(case.truth)
        miss = ((x - middle[0]) ** 2 + (y - middle[1]) ** 2) ** 0.5
        return Grade(float(left <= x < right and top <= y < bottom), {"miss": miss})

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return {"mean_miss": share(o.grade.details["miss"] for o in outcomes if o.answer is not None)}

    def boxes(self, value: Any) -> Sequence[Box]:
        if len(value) == 4:
            return [value]
        x, y = map(int, value)
        return [(x, y, x + 1, y + 1)]

    def chance(self, case: Case) -> float:
        return area(case.truth) / (case.size[0] * case.size[1])

    def guess(self, prompt: str, rng: Random) -> str:
        return random_click(self.task_in(prompt), rng)

    def cues(self, case: Case) -> Mapping[str, float]:
        return {"size": area(case.truth)}

    def oracle_reply(self, question: Question) -> str:
        """The box around the pixels of the named colour."""
        import cv2

        task = self.task_in(question.prompt)
        if not task.target:
            return "I cannot tell what to click."
        image, color = decode_png(question.images[0]), np.array(COLORS[task.target])
        x, y, width, height = cv2.boundingRect(cv2.inRange(np.asarray(image), color, color))
        return click_on((x, y, x + width, y + height), task.coords, image.size)


def random_click(task: Task, rng: Random) -> str:
    x, y = map(rng.randrange, task.size)
    return click_on((x, y, x + 1, y + 1), task.coords, task.size)


def point_wording(track: Track, case: Case, variant: Variant) -> Wording:
    task = track.task(case)
    # A user's prompt that lacks our sentence cannot be given another convention, so it is read as it asks.
    if any(map(task.has_slot, POINT_SLOTS)):
        task = replace(task, coords=variant.coords)
    frame: dict[str, Any] = {"coords": task.coords, "size": task.size}
    return track.wording_for(
        task, variant, partial(parse_reply, "point", **frame), partial(click_on, **frame)
    )


TRACK = Point()
