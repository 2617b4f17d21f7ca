"""The simple forms. docs/tracks.md describes each."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from random import Random
from string import digits
from typing import Any

import numpy as np
from PIL import Image

from spot_diff_bench.answers.words import SHADES
from spot_diff_bench.tracks.drawing.colors import jitter
from spot_diff_bench.tracks.drawing.noise import UNBLUR, grain
from spot_diff_bench.tracks.drawing.shapes import shape_mask
from spot_diff_bench.tracks.drawing.text import text_mask
from spot_diff_bench.tracks.kit.placing import FreeSpace
from spot_diff_bench.tracks.kit.reading import read_line
from spot_diff_bench.tracks.simple.kit import (
    COLORS,
    FIELD,
    FONT,
    WHITE,
    Scene,
    SimpleForm,
    blank,
    draw_circle,
    grey,
    mask_scene,
    number_mask,
)
from spot_diff_bench.tracks.simple.oracle import pieces_of, read_digits, read_faint_digits
from spot_diff_bench.tracks.values import CANVAS, Outcome, Trial


class _Number(SimpleForm):
    series = ("digits",)
    kind = "integer"
    # No digit comes twice, since a small model that sees "4415" well may still write "415".
    answers = tuple(number for number in range(1000, 10000) if len(set(str(number))) == 4)

    def solve(self, image: Image.Image) -> str | None:
        return read_faint_digits(image)


class Digits(_Number):
    summary = "Read four digits."
    marker = "What number is written in the image? Reply with the number only."
    axis_changes = {"levels": (64, 32, 20, 14, 10, 7, 5, 3), "phrase": "reads digits down to {level}"}

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        return mask_scene(text_mask(str(truth), FONT, level), grey(0), WHITE, rng)

    def solve(self, image: Image.Image) -> str | None:
        return read_line(image, digits, 4, (FONT,), self.axis.bounds)


class FaintDigits(_Number):
    summary = "Read four faint digits."
    marker = "What number is written in the gray image? Reply with the number only."
    axis_changes = {"phrase": "reads digits with a contrast of {level}"}

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        ground = rng.randint(150, 200)
        return mask_scene(number_mask(truth), grey(ground - round(level)), grey(ground), rng)


class NoisyDigits(_Number):
    summary = "Read four digits under noise."
    marker = "What number is written in the noisy image? Reply with the number only."
    axis_changes = {
        "levels": (0.05, 0.15, 0.3, 0.5, 0.7, 1, 1.4, 2),
        "bounds": (0.05, 2),
        "phrase": "reads digits under noise of {level}",
    }
    # Ground and ink lie either side of mid-grey, so that little of the noise is clipped.
    ground, contrast = 144, 32

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        ink = grey(self.ground - self.contrast)
        image, attributes = mask_scene(number_mask(truth), ink, grey(self.ground), rng)
        greys = np.asarray(image.crop(FIELD).getchannel("R"))
        noisy = np.rint(greys + grain(greys.shape, level * self.contrast, rng))
        image.paste(Image.fromarray(np.clip(noisy, 0, 255).astype(np.uint8)), FIELD)
        return image, attributes

    def solve(self, image: Image.Image) -> str:
        greys = np.asarray(image.crop(FIELD).getchannel("R"), float)
        return read_digits((self.ground - greys) / self.contrast, UNBLUR)


class ColoredDigits(_Number):
    summary = "Read four digits that differ from their ground in one colour channel."
    marker = "What number is written in the colored image? Reply with the number only."
    axis_changes = {"phrase": "reads digits whose colour differs from their ground by {level}"}

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        red, green, blue = ground = jitter(grey(175), 45, rng)
        step = round(level)
        ink = rng.choice([(red - step, green, blue), (red, green - step, blue), (red, green, blue - step)])
        return mask_scene(number_mask(truth), ink, ground, rng)


class Dots(SimpleForm):
    summary = "Count the circles in an image that holds nothing else."
    series = ("dots",)
    marker = "How many circles are in the image? Reply with the number only."
    kind = "integer"
    answers = range(1, 11)
    axis_changes = {
        "levels": (2, 5, 8, 12, 20, 40, 100, 300),
        "phrase": "counts up to {level} with no clutter",
    }
    # With no clutter, a crude measure tells the level, which is worth this much over `levels`.
    cue_floors = dict.fromkeys(("file size", "ink area", "left", "top"), 0.22)

    def choose_truth(self, level: float, rng: Random) -> int:
        # A model that estimates well must not hit a round count by luck.
        spread = max(1, round(level / 12))
        return rng.randint(max(1, round(level) - spread), round(level) + spread)

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        # Random placing jams once the dots and their gaps fill about half of the canvas.
        widest = math.sqrt(0.2 * CANVAS[0] * CANVAS[1] / truth)
        width = round(min(120, widest) * rng.uniform(0.6, 1))
        image, dot, gap = blank(), shape_mask("circle", width, width), width // 4 + 1
        space, color = FreeSpace((gap, gap, *CANVAS), gap), COLORS[rng.choice(("red", "green", "blue"))]
        for _ in range(truth):
            image.paste(color, space.take(dot.size, rng), dot)
        return image, {}

    def solve(self, image: Image.Image) -> int:
        return len(pieces_of(image))

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        return [replace(trial, level=outcome.case.truth) for trial in super().trials(outcome)]


class _Color(SimpleForm):
    kind = "color"
    answers = tuple(COLORS)

    def solve(self, image: Image.Image) -> str:
        return max(pieces_of(image), key=lambda piece: piece.area).color

    def read(self, reply: str) -> Any:
        # The question lists no colours, so "violet" is as good as "purple".
        name = super().read(reply)
        families = [color for color in COLORS if name in SHADES[color].split()]
        return families[0] if len(families) == 1 else name


class Square(_Color):
    summary = "Name the colour of the only square."
    series = ("square",)
    marker = "What color is the small square? Reply with one word."
    axis_changes = {
        "levels": (96, 48, 24, 12, 6, 4, 2, 1),
        "phrase": "names the colour of a lone square down to {level}",
    }

    def scene(self, truth: str, level: float, rng: Random) -> Scene:
        square = Image.new("L", (round(level), round(level)), 255)
        # A colour with equal channels packs into a smaller file, which would give it away.
        return mask_scene(square, jitter(COLORS[truth], 8, rng), grey(rng.randint(180, 200)), rng)


class BigCircle(_Color):
    summary = "Name the colour of the largest circle."
    series = ("circles",)
    marker = "What color is the biggest circle? Reply with one word."
    axis_changes = {
        "levels": (6, 3, 1.8, 1.3, 1.1, 1.02, 1.003, 1.0003),
        "bounds": (1.0001, 6),
        "phrase": "picks out a circle that is {level} wider",
    }

    def scene(self, truth: str, level: float, rng: Random) -> Scene:
        image, largest, boxes = blank(), rng.uniform(230, 270), {}
        cells = product((150, 448, 746), (170, 502))
        for color, (x, y) in zip(rng.sample(self.answers, len(self.answers)), cells, strict=True):
            centre = x + rng.uniform(-8, 8), y + rng.uniform(-24, 24)
            boxes[color] = draw_circle(image, centre, largest if color == truth else largest / level, color)
        return image, {"box": boxes.pop(truth), "other_box": boxes.popitem()[1]}


class RaisedCircle(_Color):
    summary = "Name the colour of the circle that is shifted up out of its row."
    series = ("row",)
    marker = "What color is the highest circle? Reply with one word."
    axis_changes = {
        "levels": (440, 200, 80, 30, 10, 3, 0.5, 0.1),
        "bounds": (0.05, 440),
        "phrase": "sees a shift of {level} out of a row, in one image",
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

    def solve(self, image: Image.Image) -> str:
        return min(pieces_of(image), key=lambda piece: piece.row).color
