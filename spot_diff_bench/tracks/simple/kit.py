"""What the simple forms share: one plain question, a one-word answer, and a series of their own."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import channel_gap, decode_png
from spot_diff_bench.tracks.base import Track, read_bare
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Point, Rect, fill_polygon, outline, placed
from spot_diff_bench.tracks.drawing.text import text_mask
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw, Outcome, Trial, Variant, Wording

WHITE: RGB = (255, 255, 255)
COLORS: dict[str, RGB] = {
    "red": (225, 25, 25),
    "green": (30, 160, 50),
    "blue": (25, 80, 225),
    "yellow": (245, 215, 10),
    "purple": (130, 40, 180),
    "black": (15, 15, 15),
}
FONT = "sans"
DIGIT_SIZE, PITCH = 48, 31
"""Where the axis is not the size of the digits: their size, and how far apart they stand, in pixels."""
FIELD = (320, 248, 576, 424)
"""Digits of that size always lie inside this box."""
# Every circle has the corners of one this wide, so that its area follows from its width alone.
_CIRCLE_WIDTH = 300

Scene = tuple[Image.Image, dict[str, Any]]
"""An image, and the attributes of its case."""


class SimpleForm(Track):
    """It takes its track's name and axis. `marker` is the whole prompt, in every wording."""

    axis: Axis
    axis_changes: Mapping[str, Any]
    """The fields in which its axis differs from the track's."""
    answers: Sequence[Any]
    """What a guess is chosen from."""

    def __init__(self, name: str, axis: Axis) -> None:
        self.name, self.axis = name, replace(axis, **self.axis_changes)

    @abstractmethod
    def scene(self, truth: Any, level: float, rng: Random) -> Scene:
        """The picture that has this answer at this level."""

    @abstractmethod
    def solve(self, image: Image.Image) -> object:
        """The oracle's answer."""

    def read(self, reply: str) -> Any:
        return parse_reply(self.kind, reply)

    def choose_truth(self, level: float, rng: Random) -> Any:
        # Drawn freely: in balanced blocks, the answers left would depend on the levels chosen so far.
        return rng.choice(self.answers)

    def make(self, draw: Draw) -> Draft:
        level = self.axis.level_for(draw)
        truth = self.choose_truth(level, draw.rng("truth"))
        image, attributes = self.scene(truth, level, draw.rng())
        return Draft([image], self.marker, truth, level, {"series": self.series[0], **attributes})

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        return [Wording(case.prompt, partial(read_bare, self.read), str, bare=True)]

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        return [replace(trial, series=self.series[0]) for trial in super().trials(outcome)]

    def chance(self, case: Case) -> float:
        return (case.truth in self.answers) / len(self.answers)

    def guess(self, prompt: str, rng: Random) -> str:
        return str(rng.choice(self.answers))

    def oracle_reply(self, question: Question) -> str:
        return str(self.solve(decode_png(question.images[0])))

    def cues(self, case: Case) -> Mapping[str, float]:
        ink = ink_of(case.images[0].open())
        left, top, _, _ = ink.getbbox() or (0, 0, 0, 0)
        return {"ink area": int(np.count_nonzero(np.asarray(ink))), "left": left, "top": top}

    def flaw(self, case: Case) -> str | None:
        box = ink_of(case.images[0].open()).getbbox()
        if box is None:
            return "the image is blank"
        touches = min(box[0], box[1], CANVAS[0] - box[2], CANVAS[1] - box[3]) == 0
        return "the drawing touches the edge of the image" if touches else None


def ink_of(image: Image.Image) -> Image.Image:
    """How far each pixel is from the ground, which is the colour of the top left corner."""
    return channel_gap(image, image.crop((0, 0, 1, 1)).resize(image.size))


def blank(ground: RGB = WHITE) -> Image.Image:
    return Image.new("RGB", CANVAS, ground)


def grey(value: int) -> RGB:
    return value, value, value


def mask_scene(mask: Image.Image, ink: RGB, ground: RGB, rng: Random) -> Scene:
    """One thing near the middle: never hard to find, and seldom in the same place."""
    image = blank(ground)
    x, y = ((room - side) // 2 + rng.randint(-48, 48) for room, side in zip(CANVAS, mask.size, strict=True))
    image.paste(ink, (x, y), mask)
    return image, {"box": (x, y, x + mask.width, y + mask.height)}


def digit_mask(digit: str) -> Image.Image:
    glyph = text_mask(digit, FONT, DIGIT_SIZE)
    left = (glyph.width - PITCH) // 2
    return glyph.crop((left, 0, left + PITCH, glyph.height))


def number_mask(number: int) -> Image.Image:
    """At a fixed pitch, so that the oracle can match each digit exactly under noise."""
    return Image.fromarray(np.hstack([np.asarray(digit_mask(digit)) for digit in str(number)]))


def draw_circle(image: Image.Image, centre: Point, width: float, color: str) -> Rect:
    """At any fraction of a pixel, in place and in width."""
    scale = width / _CIRCLE_WIDTH
    corners = [(x * scale, y * scale) for x, y in outline("circle", _CIRCLE_WIDTH)]
    return fill_polygon(image, placed(corners, centre), COLORS[color])
