"""count: how many objects of one colour and shape are among the clutter?"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.colors import RGB, jitter, mix
from spot_diff_bench.tracks.drawing.shapes import regular_height, shape_mask
from spot_diff_bench.tracks.kit.ink import color_name, pixels_near
from spot_diff_bench.tracks.kit.placing import FreeSpace
from spot_diff_bench.tracks.kit.tallies import share
from spot_diff_bench.tracks.prompts import Slot, Task, answer_line, three_wordings
from spot_diff_bench.tracks.simple.forms import Dots
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw, Outcome, Trial, Variant, Wording

LEVELS = (4, 7, 12, 18, 23, 28, 33, 38)
SHAPES = {
    "circle": "circles",
    "square": "squares",
    "triangle": "triangles",
    "star": "stars",
    "cross": "crosses",
}
COLORS: dict[str, RGB] = {
    "red": (215, 35, 40),
    "green": (30, 150, 60),
    "blue": (35, 90, 220),
    "yellow": (238, 200, 10),
    "black": (25, 25, 28),
}
_GUESSES = range(3, 41)
_GAP = 5
CROWDED_ABOVE = 60
"""Beyond this level the objects shrink to fit, and the count's spread and the clutter grow with it."""
_CROWDED_GAP = 3
_CROWDED_SHARE = 0.36
"""Of the canvas, that the objects' boxes may fill. Random placing jams at about a half."""
_INK = 30
"""How far from the paper's colour a pixel must be. The ruled lines are nearer."""


class Count(Track):
    name = "count"
    summary = "Count one kind of object among clutter."
    marker = "Count only those with both that colour and that shape"
    prompt_templates = three_wordings(
        f"How many {{target}} are in the image? {marker}, whatever their size or rotation.",
        "the number",
        standard=answer_line("number"),
        plain=f"How many {{target}} are in the image? {marker}.",
    )
    prompt_slots = {"target": Slot(r"(?<=How many )\w+ \w+(?= are in the image)")}
    kind = "integer"
    axis = Axis(
        "count",
        "objects",
        LEVELS,
        (1, 600),
        "counts up to {level}",
        show="{:.0f}".format,
        step=1,
        singular_unit=" object",
        title="Most objects counted exactly",
        lead="counts {times} as many objects",
    )
    simple_form = Dots(name, axis)
    captions = {"within_one": "off by at most 1", "mean_error": "mean miscount, in objects"}

    def make(self, draw: Draw) -> Draft:
        rng = draw.rng()
        level, turn = draw.level_and_turn(LEVELS)
        crowded = level > CROWDED_ABOVE
        # A model that estimates well must not hit the count by luck.
        spread = round(level / 12) if crowded else 1 if level < 10 else 2
        count = round(level) + draw.deal(f"offset {level}", range(-spread, spread + 1), turn)
        # A count of none has no place on a logarithmic axis.
        count = count if draw.series is None else max(count, 1)
        shape, color = draw.deal("shape", list(SHAPES)), draw.deal("color", list(COLORS))
        other_shapes, other_colors = [s for s in SHAPES if s != shape], [c for c in COLORS if c != color]

        # Clutter shares the colour or the shape, in numbers and sizes that vary more than a level's counts.
        objects = [(shape, color)] * count
        objects += [(rng.choice(other_shapes), color) for _ in range(rng.randint(3, 22))]
        objects += [(shape, rng.choice(other_colors)) for _ in range(rng.randint(3, 14))]
        objects += [(rng.choice(other_shapes), rng.choice(other_colors)) for _ in range(rng.randint(4, 20))]
        for _ in range(rng.randint(0, round(level - CROWDED_ABOVE) // 4) if crowded else 0):
            objects.append(rng.choice(((rng.choice(other_shapes), color), (shape, rng.choice(other_colors)))))
        rng.shuffle(objects)
        typical, gap, sizes = rng.uniform(21, 42), _GAP, (0.8, 1.25)
        if crowded:
            room = math.sqrt(_CROWDED_SHARE * CANVAS[0] * CANVAS[1] / len(objects))
            typical, gap, sizes = min(typical, room - _CROWDED_GAP), _CROWDED_GAP, (0.92, 1.12)
        paper = jitter((240, 240, 238), 8, rng)
        image = Image.new("RGB", CANVAS, paper)
        for _ in range(10):
            x, y = rng.randrange(CANVAS[0]), rng.randrange(CANVAS[1])
            band = (x, 0, x + 2, CANVAS[1]) if rng.random() < 0.5 else (0, y, CANVAS[0], y + 2)
            image.paste(mix(paper, (0, 0, 0), 7), band)
        space = FreeSpace((gap, gap, *CANVAS), gap)
        for name, hue in objects:
            width = round(typical * rng.uniform(*sizes))
            # A square turned further would be a diamond.
            angle = rng.randint(-14, 14) if name in ("square", "cross") else rng.randrange(360)
            mask = shape_mask(name, width, regular_height(name, width), angle)
            image.paste(jitter(COLORS[hue], 10, rng), space.take(mask.size, rng), mask)

        prompt = self.prompt_for(Task(target=f"{color} {SHAPES[shape]}"))
        return Draft([image], prompt, count, level, {"shape": shape, "color": color, "objects": len(objects)})

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        task = self.task(case)
        return [self.wording_for(task, variant, partial(parse_reply, self.kind, counted=task.target or None))]

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        errors = [None if o.answer is None else abs(o.answer - o.case.truth) for o in outcomes]
        return {
            "within_one": share(error is not None and error <= 1 for error in errors),
            # Capped, so that one absurd number does not become the mean.
            "mean_error": share(min(error, 100) for error in errors if error is not None),
        }

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        if outcome.case.truth > 0:
            yield Trial(outcome.case.truth, outcome.grade.score == 1, 1 / len(_GUESSES))

    def chance(self, case: Case) -> float:
        return (case.truth in _GUESSES) / len(_GUESSES)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(_GUESSES)}"

    def cues(self, case: Case) -> Mapping[str, float]:
        image = case.images[0].open()
        areas = {name: pixels_near(image, color, 40) for name, color in COLORS.items()}
        return {
            "ink area": sum(areas.values()),
            "ink area of the target's colour": areas.get(case.attributes.get("color", ""), 0),
        }

    def oracle_reply(self, question: Question) -> str:
        """Cut the image into pieces of ink, then tell each piece's shape from its rotational symmetry."""
        import cv2

        color, _, plural = self.task_in(question.prompt).target.partition(" ")
        if not plural:
            return "I cannot tell what to count."
        pixels = np.asarray(decode_png(question.images[0]))
        paper = np.median(pixels[::8, ::8].reshape(-1, 3), axis=0).astype(np.int16)
        red, green, blue = cv2.split(np.abs(pixels - paper).astype(np.uint8))
        ink = np.maximum(np.maximum(red, green), blue)
        _, pieces, boxes, centres = cv2.connectedComponentsWithStats((ink > _INK).astype(np.uint8))
        count = 0
        for piece, ((left, top, width, height, area), (x, y)) in enumerate(zip(boxes, centres, strict=True)):
            if piece and area > 12 and color_name(pixels[round(y), round(x)]) == color:
                window = np.s_[top : top + height, left : left + width]
                count += plural.startswith(_shape(ink[window] * (pieces[window] == piece)))
        return f"Answer: {count}"


def _shape(ink: np.ndarray) -> str:
    """By the strength of its three-, four- and five-fold symmetry. Pale edges count in part."""
    rows, columns = np.nonzero(ink)
    weights, places = ink[rows, columns].astype(float), columns + 1j * rows
    places -= np.average(places, weights=weights)
    three, four, five = (
        abs(weights @ places**fold) / (weights @ np.abs(places) ** fold) for fold in (3, 4, 5)
    )
    if max(three, four, five) < 0.2:
        return "circle"
    if four > max(three, five):
        return "square" if four < 0.48 else "cross"
    return "triangle" if three > five else "star"


TRACK = Count()
