"""relative_size: is the left shape or the right one larger?"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.colors import RGB, jitter
from spot_diff_bench.tracks.drawing.shapes import (
    fill_polygon,
    outline,
    placed,
    regular_height,
    shape_mask,
)
from spot_diff_bench.tracks.kit.tallies import share
from spot_diff_bench.tracks.prompts import Task, answer_line, three_wordings
from spot_diff_bench.tracks.simple.forms import BigCircle
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw, Outcome

LEVELS = (1.8, 1.4, 1.22, 1.12, 1.06, 1.035, 1.02, 1.01)
SIDES = ("left", "right")
SHAPES = ("circle", "square", "triangle", "diamond", "pentagon", "hexagon")
_COLORS: tuple[RGB, ...] = (
    (205, 55, 55),
    (35, 130, 80),
    (45, 95, 200),
    (125, 70, 185),
    (200, 110, 25),
    (50, 55, 65),
)
# The range of the two widths' geometric mean.
_LEAST, _MOST = 48, 260
_MISALIGNMENT = 24
_LEAST_FROM_MIDDLE = 130
WHOLE_PIXEL_RATIO = 1.005
"""From here up the widths differ by a pixel or more. Below it, the shapes are drawn by exact coverage."""


class RelativeSize(Track):
    name = "relative_size"
    summary = "Say whether the left or the right shape is larger."
    marker = "two copies of one shape, one on the left and one on the right"
    prompt_templates = three_wordings(
        f"The image shows {marker}. "
        "They are never the same size, though the difference may be very small. Which one is larger?",
        "the side that it is on",
        standard=answer_line("left or right"),
    ) | {
        "plain": f"The image shows {marker}. They are never the same size. "
        "Which is larger, the left or the right?\nReply with one word only."
    }
    kind = "side"
    axis = Axis(
        "size ratio",
        "ratio",
        LEVELS,
        (1.00005, 2),
        "tells sizes apart from {level}",
        origin=1,
        show=lambda ratio: f"{(ratio - 1) * 100:.2g}" if ratio < 1.1 else f"{(ratio - 1) * 100:.0f}",
        shown_unit="%",
        title="Smallest size difference seen",
        lead="sees a size difference {times} smaller",
    )
    simple_form = BigCircle(name, axis)
    captions = {"said_left": 'answers that say "left"'}
    # A very large shape is more often the larger one. Over these ratios and sizes, that is worth 0.55.
    cue_floors = {"the left shape's size": 0.55, "the right shape's size": 0.55}

    def make(self, draw: Draw) -> Draft:
        rng = draw.rng()
        ratio, turn = draw.level_and_turn(LEVELS)
        exact = ratio < WHOLE_PIXEL_RATIO
        larger = draw.deal("side" if exact else f"side {ratio}", SIDES, turn)
        shape = draw.deal(f"shape {ratio}", SHAPES, turn)
        mean = _log_uniform(max(_LEAST, 1 / (max(ratio, WHOLE_PIXEL_RATIO) - 1)), _MOST, rng)
        small = mean if exact else round(4 * mean / math.sqrt(ratio)) / 4
        large = small * ratio if exact else round(4 * small * ratio) / 4
        widths = [large, small] if larger == "left" else [small, large]
        masks = [shape_mask(shape, width, regular_height(shape, width)) for width in widths]

        # Both centres keep the larger shape's margin, so that position says nothing about size.
        reach_x, reach_y = (max(mask.size[axis] for mask in masks) // 2 + 10 for axis in (0, 1))
        offset = abs(masks[0].height - masks[1].height) // 2 + _MISALIGNMENT
        rows = [0, 0]
        while abs(rows[0] - rows[1]) < offset:
            rows = [rng.randint(reach_y, CANVAS[1] - reach_y) for _ in SIDES]
        image = Image.new("RGB", CANVAS, jitter((240, 240, 238), 9, rng))
        color, half = jitter(rng.choice(_COLORS), 12, rng), CANVAS[0] // 2
        for direction, y, width, mask in zip((-1, 1), rows, widths, masks, strict=True):
            x = half + direction * rng.randint(max(reach_x, _LEAST_FROM_MIDDLE), half - reach_x)
            if exact:
                # Each at its own fraction of a pixel, so that their edges cannot be matched by eye.
                fill_polygon(
                    image, placed(outline(shape, width), (x + rng.random(), y + rng.random())), color
                )
            else:
                image.paste(color, (x - mask.width // 2, y - mask.height // 2), mask)
        return Draft([image], self.prompt_for(Task()), larger, ratio, {"shape": shape, "widths": widths})

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return {"said_left": share(outcome.answer == "left" for outcome in outcomes if outcome.answer)}

    def chance(self, case: Case) -> float:
        return 1 / len(SIDES)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(SIDES)}"

    def options(self, case: Case) -> Mapping[str, str]:
        return {side: side for side in SIDES}

    def cues(self, case: Case) -> Mapping[str, float]:
        pixels = np.asarray(case.images[0].open().convert("L"))
        halves = np.array_split(pixels != pixels[0, 0], 2, axis=1)
        left, right = (np.argwhere(half) for half in halves)
        if not len(left) or not len(right):
            return {}
        return {
            "the left shape's size": len(left),
            "the right shape's size": len(right),
            "ink area": len(left) + len(right),
            "which shape is higher": float(left[:, 0].mean() - right[:, 0].mean()),
        }

    def oracle_reply(self, question: Question) -> str:
        """Weigh the ink on each side. Soft edges count in part, which resolves a fraction of a pixel."""
        grey = np.asarray(decode_png(question.images[0]).convert("L"), np.int16)
        left, right = (half.sum() for half in np.array_split(np.abs(grey - grey[0, 0]), 2, axis=1))
        return f"Answer: {'left' if left > right else 'right'}"


def _log_uniform(least: float, most: float, rng: Random) -> float:
    """By halving with square roots, which every platform rounds alike; `exp` is not so sure."""
    for _ in range(12):
        middle = math.sqrt(least * most)
        least, most = (least, middle) if rng.random() < 0.5 else (middle, most)
    return least


TRACK = RelativeSize()
