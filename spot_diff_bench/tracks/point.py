"""point: click the square of the named colour."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Box, Case, Coords, Size
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.kit.boxes import area, centre, coords_in_prompt, point_instruction, to_convention
from spot_diff_bench.tracks.kit.panels import BODIES, draw_backdrop, draw_dashboard
from spot_diff_bench.tracks.kit.placing import Floor
from spot_diff_bench.tracks.kit.tallies import share
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Grade, Outcome, Variant, Wording

COLORS: dict[str, RGB] = {
    "red": (225, 20, 25),
    "green": (10, 160, 40),
    "blue": (20, 70, 235),
    "orange": (255, 140, 0),
    "magenta": (230, 0, 210),
}
_INSTRUCTION = re.compile(r"The image is \d+ pixels wide .*? at the top left\.")


class Point(Track):
    """The truth is the square's box. A click counts if it falls inside."""

    name = "point"
    summary = "Click the square of the named colour."
    marker = "Give one point inside it"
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
    captions = {"mean_miss": "mean distance from its centre, in px"}

    def make(self, draw: Draw) -> Draft:
        side, rng = round(self.axis.level_for(draw)), draw.rng()
        asked = draw.deal("color", list(COLORS))
        image, boxes = draw_dashboard(rng, labelled=False), {}
        for body in BODIES.values():
            draw_backdrop(image, body, rng)
        for name, body in zip(COLORS, rng.sample(list(BODIES.values()), len(COLORS)), strict=True):
            x, y = Floor(body, 0).take((side, side), rng)
            boxes[name] = (x, y, x + side, y + side)
            image.paste(COLORS[name], boxes[name])
        prompt = (
            "The image shows a dashboard with five coloured squares, which may be as small as one pixel. "
            f"Click the {asked} square. {self.marker}. {point_instruction('pixel', CANVAS)}\n"
            "If you are not sure, give your best guess.\nEnd with a line of the form\nAnswer: <your point>"
        )
        return Draft([image], prompt, boxes[asked], side, {"color": asked})

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        prompt, found = _INSTRUCTION.subn(point_instruction(variant.coords, case.size), case.prompt)
        # A user's own prompt cannot be worded anew, so it is read as it asks.
        coords = variant.coords if found else coords_in_prompt(prompt)
        read = partial(parse_reply, self.kind, size=case.size, coords=coords)
        return [Wording(prompt, read, partial(click_on, coords=coords, size=case.size))]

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
        x, y = (rng.randrange(side) for side in CANVAS)
        return click_on((x, y, x + 1, y + 1), coords_in_prompt(prompt), CANVAS)

    def cues(self, case: Case) -> Mapping[str, float]:
        return {"size": area(case.truth)}


def click_on(box: Box, coords: Coords, size: Size) -> str:
    """The reply that clicks a box's centre."""
    return f"Answer: {json.dumps(to_convention(centre(box) * 2, coords, size)[:2])}"


TRACK = Point()
