"""Two dashboards full of shapes, which differ in one shape.

The scene is made without knowing which panel is the answer. The first shape of every panel has a second
state, drawn from the same distribution as its first, and room is kept for both. So neither image alone says
anything about the answer, however large the change.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import channel_gap, decode_png
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Point, Rect, fill_polygon, outline, placed
from spot_diff_bench.tracks.kit.panels import (
    BODIES,
    LabelTrack,
    draw_backdrop,
    draw_dashboard,
    inset,
    panel_cues,
)
from spot_diff_bench.tracks.kit.placing import FreeSpace

SHAPES_PER_PANEL = 8
_SHAPES = ("circle", "square", "diamond", "triangle", "pentagon", "hexagon")
_GAP = 4


@dataclass(frozen=True)
class State:
    color: RGB
    offset: Point = (0, 0)


States: TypeAlias = Callable[[Random], tuple[State, State]]
"""A shape's two states, in an order that must be as likely as its reverse."""


class PairTrack(LabelTrack):
    image_count = 2

    def cues(self, case: Case) -> Mapping[str, float]:
        first, second = (image.open() for image in case.images)
        return panel_cues(first, " in image 1") | panel_cues(second, " in image 2")

    def flaw(self, case: Case) -> str | None:
        from PIL import ImageChops

        changed = ImageChops.difference(*(image.open() for image in case.images)).getbbox()
        if changed is None:
            return "its images are identical"
        left, top, right, bottom = BODIES[case.truth]
        inside = left <= changed[0] and top <= changed[1] and changed[2] <= right and changed[3] <= bottom
        return None if inside else "pixels changed outside its panel"

    def oracle_reply(self, question: Question) -> str:
        """The panel in which two dashboards differ most."""
        gap = channel_gap(*map(decode_png, question.images[:2]))
        return f"Answer: {max(BODIES, key=lambda label: int(np.asarray(gap.crop(BODIES[label])).sum()))}"


def draw_pair(
    rng: Random, label: str, states: States, widths: tuple[float, float]
) -> tuple[list[Image.Image], Rect]:
    """Both images, and the box around the shape that differs."""
    image = draw_dashboard(rng)
    changing: list[tuple[list[Point], RGB]] = []
    for panel, body in BODIES.items():
        draw_backdrop(image, body, rng)
        space, shapes = FreeSpace(inset(body, _GAP), _GAP), rng.sample(_SHAPES, 2)
        for number in range(SHAPES_PER_PANEL):
            points = outline(rng.choice(shapes), rng.uniform(*widths))
            both = states(rng)[: 1 if number else 2]
            forms = [placed(points, state.offset) for state in both]
            spot = _spot_for([point for form in forms for point in form], space, rng)
            drawn = [(placed(form, spot), state.color) for form, state in zip(forms, both, strict=True)]
            if panel == label and not number:
                changing = drawn
            else:
                fill_polygon(image, *drawn[0])
    images = [image, image.copy()]
    a, b = (fill_polygon(each, *shape) for each, shape in zip(images, changing, strict=True))
    return images, (min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]))


def _spot_for(points: list[Point], space: FreeSpace, rng: Random) -> Point:
    """Where to move these points so that they touch nothing, at any fraction of a pixel."""
    xs, ys = zip(*points, strict=True)
    x, y = space.take((int(max(xs) - min(xs)) + 2, int(max(ys) - min(ys)) + 2), rng)
    return x - min(xs) + rng.random(), y - min(ys) + rng.random()
