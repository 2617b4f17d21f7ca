"""The simple forms. docs/tracks/simple.md describes each."""

import math
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import shape_mask
from spot_diff_bench.tracks.drawing.text import draw_text, text_size
from spot_diff_bench.tracks.kit.placing import Floor
from spot_diff_bench.tracks.simple.kit import WHITE, Scene, SimpleForm, blank, near_middle
from spot_diff_bench.tracks.values import CANVAS, Outcome, Trial

FONT = "sans"
BLACK: RGB = (0, 0, 0)


class Digits(SimpleForm):
    summary = "Read a number of four digits."
    series = ("digits",)
    marker = "What number is written in the image? Reply with the number only."
    kind = "integer"
    answers = range(1000, 10000)
    axis_changes = {
        "levels": (64, 32, 20, 14, 10, 7, 5, 3),
        "bounds": (3, 64),
        "phrase": "reads digits down to {level}",
    }

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        return _number(truth, level, BLACK, WHITE, rng)


def _number(number: int, size: float, ink: RGB, ground: RGB, rng: Random) -> Scene:
    image, text = blank(ground), str(number)
    box = draw_text(image, near_middle(text_size(text, FONT, size), rng), text, FONT, size, ink)
    return image, {"box": box}


class Dots(SimpleForm):
    summary = "Count the circles in an image that holds nothing else."
    series = ("dots",)
    marker = "How many circles are in the image? Reply with the number only."
    kind = "integer"
    answers = range(1, 11)
    axis_changes = {
        "levels": (2, 5, 8, 12, 20, 40, 100, 300),
        "bounds": (1, 600),
        "phrase": "counts plain dots up to {level}",
    }

    def choose_truth(self, draw: Draw, level: float) -> int:
        # A model that estimates well must not hit a round count by luck.
        spread = max(1, round(level / 12))
        return draw.rng("truth").randint(max(1, round(level) - spread), round(level) + spread)

    def scene(self, truth: int, level: float, rng: Random) -> Scene:
        room = math.sqrt(0.3 * CANVAS[0] * CANVAS[1] / truth)
        width = round(min(120, room * 0.8) * rng.uniform(0.6, 1))
        image, dot, gap = blank(), shape_mask("circle", width, width), width // 4
        floor = Floor((gap, gap, *CANVAS), gap)
        for _ in range(truth):
            image.paste(BLACK, floor.take(dot.size, rng), dot)
        return image, {}

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        return [replace(trial, level=outcome.case.truth) for trial in super().trials(outcome)]
