"""screen: read a 12 px value on a screenshot, however large the screen."""

from collections.abc import Mapping
from itertools import product
from random import Random
from string import digits

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.drawing.text import covers, draw_text, text_mask
from spot_diff_bench.tracks.kit.panels import body_of, card_rects, draw_axes, draw_dashboard
from spot_diff_bench.tracks.kit.reading import read_line
from spot_diff_bench.tracks.prompts import BEST_GUESS, Slot, Task, answer_line, three_wordings
from spot_diff_bench.tracks.values import Axis, Draft, Draw

FONT, FONT_SIZE = "sans", 12
INK: RGB = (0, 0, 0)
VALUES = range(10_000, 100_000)
VALUE_INDENT = 128
"""How far a value starts to the right of its label."""
_ROWS, _ROW_HEIGHT = 4, 18
_LABELS = [
    " ".join(words)
    for words in product(
        ("Active", "Failed", "Queued", "Total", "Daily", "Pending", "Closed", "Remote"),
        ("jobs", "users", "orders", "sessions", "uploads", "requests", "devices", "payments"),
    )
]
_BARS: tuple[RGB, ...] = ((147, 187, 245), (140, 210, 180), (245, 195, 130), (195, 170, 240))
_DARK = 60


class Screen(Track):
    """The text and the number of values stay the same as the screen grows, so only its resolution matters."""

    name = "screen"
    summary = "Read the 12 px value beside a label, on a screen of up to 5K."
    marker = "What number stands to the right of the label"
    prompt_templates = three_wordings(
        f'The image is a screenshot of a dashboard. {marker} "{{target}}"? It has five digits.\n{BEST_GUESS}',
        "the number",
        standard=answer_line("number"),
    )
    prompt_slots = {"target": Slot(r'(?<=label ")[^"\n]{1,40}(?=")')}
    kind = "integer"
    axis: Axis = Axis(
        "screen width",
        "px",
        (896, 1280, 1600, 1920, 2560, 3200, 3840, 5120),
        (896, 5120),
        "reads 12 px text on a screen up to {level} wide",
        show="{:,.0f}".format,
        step=16,
        title="Widest screen on which 12 px text is read",
        lead="reads a screen {times} as wide",
    )

    def make(self, draw: Draw) -> Draft:
        width, rng = round(self.axis.level_for(draw)), draw.rng()
        size = width, width * 9 // 16
        image, cards = draw_dashboard(rng, size, labelled=False), card_rects(size)
        count = _ROWS * len(cards)
        rows = list(zip(rng.sample(_LABELS, count), rng.sample(VALUES, count), strict=True))
        boxes = []
        for place, card in enumerate(cards):
            left, top, right, bottom = body_of(card)
            for label, value in rows[place * _ROWS : (place + 1) * _ROWS]:
                draw_text(image, (left + 2, top), label, FONT, FONT_SIZE, INK)
                boxes.append(
                    draw_text(image, (left + 2 + VALUE_INDENT, top), str(value), FONT, FONT_SIZE, INK)
                )
                top += _ROW_HEIGHT
            _draw_bars(image, (left, top + 6, right, bottom), rng)
        label, value = rows[asked := rng.randrange(count)]
        return Draft([image], self.prompt_for(Task(target=label)), value, width, {"box": boxes[asked]})

    def chance(self, case: Case) -> float:
        return 1 / len(VALUES)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(VALUES)}"

    def cues(self, case: Case) -> Mapping[str, float]:
        return {"width": case.size[0]}

    def oracle_reply(self, question: Question) -> str:
        """Find the label by drawing it, and read the number to its right."""
        import cv2

        asked = self.task_in(question.prompt).target
        if not asked or not covers(FONT, asked):
            return "I cannot tell which label is meant."
        image, label = decode_png(question.images[0]), 255 - np.asarray(text_mask(asked, FONT, FONT_SIZE))
        grey, height = np.asarray(image.convert("L")), len(label)
        # Most of a large screen holds no text, and is not searched.
        rows = np.flatnonzero(np.convolve(grey.min(axis=1) < _DARK, np.ones(2 * height), "same"))
        if len(rows) < height:
            return "I see no text."
        _, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(grey[rows], label, cv2.TM_SQDIFF))
        value = image.crop(
            (x + VALUE_INDENT - 2, rows[y], x + VALUE_INDENT + 5 * FONT_SIZE, rows[y] + height)
        )
        number = read_line(value, digits, 5, [FONT], (FONT_SIZE, FONT_SIZE))
        return f"Answer: {number}" if number else "I cannot read the value."


def _draw_bars(image: Image.Image, area: Rect, rng: Random) -> None:
    draw_axes(image, area)
    left, top, right, bottom = area
    color, step = rng.choice(_BARS), (right - left - 8) // rng.randint(8, 20)
    for x in range(left + 8, right - step + 1, step):
        image.paste(color, (x, rng.randint(top, bottom - 8), x + step * 3 // 4, bottom - 3))


TRACK = Screen()
