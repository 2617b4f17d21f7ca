"""color: name the colour of a patch, down to two pixels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from random import Random
from typing import Any

import numpy as np
from PIL import Image, ImageChops

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.colors import RGB, jitter, mix
from spot_diff_bench.tracks.drawing.shapes import shape_mask
from spot_diff_bench.tracks.kit.ink import color_name, pixels_near
from spot_diff_bench.tracks.kit.tallies import confusion, mean_by
from spot_diff_bench.tracks.prompts import Task, answer_line, three_wordings
from spot_diff_bench.tracks.simple.forms import Square
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw, Outcome, Trial

# Each name's colours lie between two good examples of it, well away from its neighbours.
COLORS: dict[str, tuple[RGB, RGB]] = {
    "black": ((4, 4, 4), (18, 18, 18)),
    "blue": ((20, 60, 215), (30, 100, 235)),
    "brown": ((105, 60, 25), (130, 78, 35)),
    "gray": ((112, 112, 112), (134, 134, 134)),
    "green": ((20, 140, 40), (45, 175, 55)),
    "orange": ((250, 125, 10), (253, 145, 20)),
    "pink": ((252, 135, 185), (253, 160, 200)),
    "purple": ((112, 30, 160), (138, 48, 190)),
    "red": ((205, 15, 20), (235, 28, 28)),
    "white": ((252, 252, 252), (255, 255, 255)),
    "yellow": ((250, 228, 15), (253, 240, 40)),
}
SIZES = {"pure": (64, 32, 16), "noisy": (64, 32, 16), "small": (8, 4, 2)}
LEVELS = (*SIZES["pure"], *SIZES["small"])
# As far from white as from gray, and the same for every colour, so that it says nothing.
BACKGROUND: RGB = (190, 190, 190)
RING_COLOR: RGB = (150, 150, 150)
RING_DIAMETERS = (150, 250)
SPECKLED_PERCENT = 20


class Color(Track):
    name = "color"
    summary = "Name a patch's colour."
    marker = "What colour is the small square inside the ring?"
    # It does not mention the background: told to ignore it, a small model names its colour every time.
    prompt_templates = three_wordings(
        f"{marker} It may be tiny, or speckled with noise.\nChoose from: {', '.join(COLORS)}.",
        "the colour",
        standard=answer_line("colour"),
    )
    kind = "color"
    axis = Axis(
        "patch size",
        "px",
        LEVELS,
        (1, 96),
        "names colours down to {level}",
        step=1,
        title="Smallest colour patch named",
        lead="names the colour of a patch {times} smaller",
    )
    simple_form = Square(name, axis)
    captions = {"by_condition": "accuracy by condition", "confusion": "true colour against the answer"}

    def make(self, draw: Draw) -> Draft:
        rng = draw.rng()
        # An eye chart draws colours freely: in balanced blocks, those left would depend on the level.
        name = draw.deal("color", list(COLORS)) if draw.series is None else rng.choice(list(COLORS))
        turn = draw.index // len(COLORS)
        if isinstance(draw.level, int | float):
            level = draw.level
            small = level < min(SIZES["pure"])
            conditions = ("pure", "noisy") if draw.series is None else ("pure",)
            condition = "small" if small else draw.deal(f"condition {name}", conditions, turn)
        else:
            condition = draw.deal(f"condition {name}", list(SIZES), turn)
            # A Latin square: sizes are even within 33 cases, and each colour meets each size within 99.
            block, step = divmod(turn // len(SIZES), 3)
            names = draw.shared_rng("sizes", condition, block).sample(list(COLORS), len(COLORS))
            level = SIZES[condition][(names.index(name) + step) % 3]

        color = mix(*COLORS[name], rng.randint(0, 100))
        color = color if len(set(color)) == 1 else jitter(color, 2, rng)
        side = round(level)
        patch = np.full((side, side, 3), color, np.uint8)
        if condition == "noisy":
            # Specks, since added noise would clip at white and black and so betray them in the file's size.
            noise = np.random.RandomState(rng.getrandbits(32))
            specks = noise.randint(0, 100, (side, side), np.uint8) < SPECKLED_PERCENT
            patch[specks] = noise.randint(0, 256, patch.shape, np.uint8)[specks]

        image = Image.new("RGB", CANVAS, BACKGROUND)
        radius = rng.randint(*RING_DIAMETERS) // 2
        diameter = 2 * radius
        x, y = (rng.randint(radius + 8, length - radius - 8) for length in CANVAS)
        hole = Image.new("L", (diameter, diameter))
        hole.paste(shape_mask("circle", diameter - 6, diameter - 6), (3, 3))
        ring = ImageChops.subtract(shape_mask("circle", diameter, diameter), hole)
        image.paste(RING_COLOR, (x - radius, y - radius), ring)
        image.paste(Image.fromarray(patch), (x - side // 2, y - side // 2))
        return Draft([image], self.prompt_for(Task()), name, level, {"condition": condition, "rgb": color})

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return {
            "by_condition": mean_by(outcomes, _condition),
            "confusion": confusion(outcomes, lambda outcome: outcome.answer in COLORS),
        }

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        # Noise is another difficulty than size.
        return () if _condition(outcome.case) == "noisy" else super().trials(outcome)

    def why_no_threshold(self, cases: Sequence[Case]) -> str | None:
        met = {(case.truth, case.level) for case in cases if _condition(case) != "noisy"}
        if met.issuperset(product(COLORS, {level for _, level in met})):
            return None
        return "not every colour meets every size"

    def chance(self, case: Case) -> float:
        return 1 / len(COLORS)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(list(COLORS))}"

    def options(self, case: Case) -> Mapping[str, str]:
        return {name: name for name in COLORS}

    def cues(self, case: Case) -> Mapping[str, float]:
        image = case.images[0].open()
        return {"ink area": image.width * image.height - pixels_near(image, BACKGROUND, 0)}

    def oracle_reply(self, question: Question) -> str:
        """Find the patch inside its ring, and name its median colour."""
        import cv2

        pixels = np.asarray(decode_png(question.images[0]))
        ink = cv2.bitwise_not(cv2.inRange(pixels, pixels[0, 0], pixels[0, 0]))
        x, y, width, height = cv2.boundingRect(ink)
        inner = np.s_[y + height // 4 : y + 3 * height // 4, x + width // 4 : x + 3 * width // 4]
        patch = pixels[inner][ink[inner] > 0]
        return f"Answer: {color_name(np.median(patch, axis=0))}" if len(patch) else "I see no patch."


def _condition(case: Case) -> str:
    return str(case.attributes.get("condition", "pure"))


TRACK = Color()
