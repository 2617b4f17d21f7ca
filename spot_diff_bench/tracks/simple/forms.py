"""The simple forms. docs/tracks/simple.md describes each."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from random import Random

import numpy as np
from PIL import Image

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.drawing.colors import jitter
from spot_diff_bench.tracks.drawing.noise import grain
from spot_diff_bench.tracks.drawing.shapes import regular_height, shape_mask
from spot_diff_bench.tracks.kit.placing import Floor
from spot_diff_bench.tracks.simple.kit import (
    COLORS,
    NUMBERS,
    WHITE,
    Scene,
    SimpleForm,
    blank,
    draw_circle,
    grey,
    near_middle,
    number_scene,
)
from spot_diff_bench.tracks.values import CANVAS, Outcome, Trial, Variant, Wording

DIGIT_SIZE = 48
"""In pixels, where the axis is not their size."""
FIELD = (320, 248, 576, 424)
"""Digits of that size always lie inside this box."""
SHAPE_AREAS = {"circle": 0.785, "square": 1.0, "triangle": 0.433, "star": 0.374}
"""At a width of 1."""


class Number(SimpleForm):
    series = ("digits",)
    kind = "integer"
    answers = NUMBERS


class Digits(Number):
    summary = "Read four digits."
    marker = "What number is written in the image? Reply with the number only."
    axis_changes = {
        "levels": (64, 32, 20, 14, 10, 7, 5, 3),
        "bounds": (3, 64),
        "phrase": "reads digits down to {level}",
    }

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        return number_scene(truth, level, grey(0), WHITE, rng)


class FaintDigits(Number):
    summary = "Read four faint digits."
    marker = "What number is written in the gray image? Reply with the number only."
    axis_changes = {"phrase": "reads digits with a contrast of {level}"}

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        ground = rng.randint(150, 200)
        return number_scene(truth, DIGIT_SIZE, grey(ground - round(level)), grey(ground), rng)


class NoisyDigits(Number):
    summary = "Read four digits under noise."
    marker = "What number is written in the noisy image? Reply with the number only."
    axis_changes = {
        "levels": (0.05, 0.2, 0.4, 0.7, 1, 1.5, 2, 3),
        "bounds": (0.05, 3),
        "phrase": "reads digits under noise of {level}",
    }
    ground, contrast = 144, 32

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        ink = grey(self.ground - self.contrast)
        image, attributes = number_scene(truth, DIGIT_SIZE, ink, grey(self.ground), rng)
        greys = np.asarray(image.crop(FIELD).getchannel("R"))
        noisy = np.rint(greys + grain(greys.shape, level * self.contrast, rng))
        image.paste(Image.fromarray(np.clip(noisy, 0, 255).astype(np.uint8)), FIELD)
        return image, attributes


class ColoredDigits(Number):
    summary = "Read four digits that differ from their ground in one colour channel."
    marker = "What number is written in the colored image? Reply with the number only."
    axis_changes = {"phrase": "reads digits whose colour differs from their ground by {level}"}

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        red, green, blue = ground = jitter(grey(175), 45, rng)
        step = round(level)
        ink = rng.choice([(red - step, green, blue), (red, green - step, blue), (red, green, blue - step)])
        return number_scene(truth, DIGIT_SIZE, ink, ground, rng)


class Dots(SimpleForm):
    summary = "Count the circles in an image that holds nothing else."
    series = ("dots",)
    marker = "How many circles are in the image? Reply with the number only."
    kind = "integer"
    answers = range(1, 11)
    axis_changes = {"levels": (2, 5, 8, 12, 20, 40, 100, 300), "phrase": "counts plain dots up to {level}"}

    def choose_truth(self, level: float, rng: Random) -> int:
        # A model that estimates well must not hit a round count by luck.
        spread = max(1, round(level / 12))
        return rng.randint(max(1, round(level) - spread), round(level) + spread)

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        # Random placing jams once the dots and their gaps fill about half of the canvas.
        widest = math.sqrt(0.2 * CANVAS[0] * CANVAS[1] / truth)
        width = round(min(120, widest) * rng.uniform(0.6, 1))
        image, dot, gap = blank(), shape_mask("circle", width, width), width // 4 + 1
        floor, color = Floor((gap, gap, *CANVAS), gap), COLORS[rng.choice(("red", "green", "blue"))]
        for _ in range(truth):
            image.paste(color, floor.take(dot.size, rng), dot)
        return image, {}

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        return [replace(trial, level=outcome.case.truth) for trial in super().trials(outcome)]


class Color(SimpleForm):
    kind = "color"
    answers = tuple(COLORS)


class Square(Color):
    summary = "Name the colour of the only square."
    series = ("square",)
    marker = "What color is the small square? Reply with one word."
    axis_changes = {
        "levels": (96, 48, 24, 12, 6, 4, 2, 1),
        "phrase": "names the colour of a lone square down to {level}",
    }

    def scene(self, truth: str, level: float, rng: Random) -> Scene:
        image, side = blank(grey(rng.randint(180, 200))), round(level)
        x, y = near_middle((side, side), rng)
        box = (x, y, x + side, y + side)
        image.paste(jitter(COLORS[truth], 8, rng), box)
        return image, {"box": box}


class BigCircle(Color):
    summary = "Name the colour of the largest circle."
    series = ("circles",)
    marker = "What color is the biggest circle? Reply with one word."
    axis_changes = {
        "levels": (6, 3, 1.8, 1.3, 1.1, 1.02, 1.003, 1.0003),
        "bounds": (1.0001, 6),
        "phrase": "picks the circle that is {level} wider",
    }

    def scene(self, truth: str, level: float, rng: Random) -> Scene:
        image, largest, boxes = blank(), rng.uniform(230, 270), {}
        cells = product((150, 448, 746), (170, 502))
        for color, (x, y) in zip(rng.sample(self.answers, len(self.answers)), cells, strict=True):
            centre = x + rng.uniform(-8, 8), y + rng.uniform(-24, 24)
            boxes[color] = draw_circle(image, centre, largest if color == truth else largest / level, color)
        return image, {"box": boxes.pop(truth), "other_box": boxes.popitem()[1]}


class RaisedCircle(Color):
    summary = "Name the colour of the circle that is shifted up out of its row."
    series = ("row",)
    marker = "What color is the highest circle? Reply with one word."
    axis_changes = {
        "levels": (440, 200, 80, 30, 10, 3, 0.5, 0.1),
        "bounds": (0.05, 440),
        "phrase": "sees a circle {level} out of its row, in one image",
    }

    def scene(self, truth: str, level: float, rng: Random) -> Scene:
        image, row, boxes = blank(), rng.uniform(530, 590), []
        colors = rng.sample(self.answers, len(self.answers))
        for place, color in enumerate(colors):
            centre = 98 + 140 * place + rng.uniform(-4, 4), row - level if color == truth else row
            boxes.append(draw_circle(image, centre, 116, color))
        # The shift shows only against a neighbour, so the box holds one.
        first = max(0, colors.index(truth) - 1)
        lefts, tops, rights, bottoms = zip(*boxes[first : first + 2], strict=True)
        return image, {"box": (min(lefts), min(tops), max(rights), max(bottoms))}


class FaintShape(SimpleForm):
    summary = "Name a shape that is barely lighter than its ground."
    series = ("shape",)
    marker = "What shape is in the image? Reply with one word."
    answers = tuple(SHAPE_AREAS)
    axis_changes = {"phrase": "names a shape {level} lighter than its ground, in one image"}

    def scene(self, truth: str, level: float, rng: Random) -> Scene:
        red, green, blue = ground = jitter(grey(100), 50, rng)
        # All shapes have the same range of areas. Small models take a much smaller triangle for a circle.
        width, step = rng.uniform(150, 220) / math.sqrt(SHAPE_AREAS[truth]), round(level)
        image, mask = blank(ground), shape_mask(truth, width, regular_height(truth, width))
        x, y = near_middle(mask.size, rng)
        image.paste((red + step, green + step, blue + step), (x, y), mask)
        return image, {"box": (x, y, x + mask.width, y + mask.height)}

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        return [Wording(case.prompt, partial(parse_reply, self.kind, options=self.answers), str)]
