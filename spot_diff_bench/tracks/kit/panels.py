"""A dashboard of twelve lettered panels, and the tracks that are answered by a letter.

A letter measures sight apart from a model's habits with coordinates.
"""

from collections.abc import Callable, Mapping, Sequence
from random import Random

import numpy as np
from PIL import Image

from spot_diff_bench.answers import LABELS
from spot_diff_bench.core.case import Box, Case, Size
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Rect, bar, fill_polygon
from spot_diff_bench.tracks.drawing.text import draw_text, text_mask
from spot_diff_bench.tracks.prompts import BEST_GUESS, Templates, answer_line, three_wordings
from spot_diff_bench.tracks.values import CANVAS, Axis, Draw

BADGE = 22
_BADGE_COLOR = (30, 41, 59)


class LabelTrack(Track):
    kind = "label"
    axis: Axis

    def level_and_label(self, draw: Draw) -> tuple[float, str]:
        return self.axis.level_for(draw), draw.deal("label", LABELS)

    def check(self, case: Case) -> str | None:
        return None if case.truth in list(LABELS) else f"its truth must be one of the letters {LABELS}"

    def chance(self, case: Case) -> float:
        return 1 / len(LABELS)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(LABELS)}"

    def options(self, case: Case) -> Mapping[str, str]:
        return {label: label for label in LABELS}

    def marks(self, value: str) -> Sequence[Box]:
        return [card_rects()[LABELS.index(value)]]


def label_wordings(question: str) -> Templates:
    return three_wordings(f"{question}\n{BEST_GUESS}", "the letter", standard=answer_line("letter"))


def draw_badge(image: Image.Image, x: int, y: int, label: str) -> None:
    image.paste(_BADGE_COLOR, (x, y, x + BADGE, y + BADGE))
    mask = text_mask(label, "sans_bold", 16)
    image.paste((255, 255, 255), (x + (BADGE - mask.width) // 2, y + (BADGE - mask.height) // 2), mask)


def odd_and_other(boxes: Mapping[str, Box], label: str) -> dict[str, Box]:
    """Attributes that place the odd item, and one to hold it against."""
    return {"box": boxes[label], "other_box": boxes[LABELS[LABELS.index(label) - 1]]}


def extremes(name: str, values: Sequence[float]) -> dict[str, float]:
    """Cues for `audit`: which label has the most of something, and which the least."""
    places = range(len(values))
    return {
        f"most {name}": max(places, key=values.__getitem__),
        f"least {name}": min(places, key=values.__getitem__),
    }


PAGE: RGB = (236, 239, 244)
CARD: RGB = (255, 255, 255)
BORDER: RGB = (208, 213, 222)
FAINT: RGB = (232, 234, 239)
CAPTION: RGB = (85, 95, 112)
TITLES = (
    *("Orders", "Traffic", "Stock", "Routes", "Sensors", "Uptime", "Returns", "Signups", "Depots", "Alerts"),
    *("Budget", "Fleet", "Tickets", "Reviews", "Energy", "Storage", "Visits", "Shifts", "Claims", "Leads"),
)
SCENE = "a dashboard of twelve panels, each with a letter in its corner"
_COLUMNS, _ROWS, _GAP, _PADDING = 4, 3, 8, 6


def card_rects(size: Size = CANVAS) -> list[Rect]:
    width, height = ((side - _GAP) // count for side, count in zip(size, (_COLUMNS, _ROWS), strict=True))
    corners = (
        (_GAP + column * width, _GAP + row * height) for row in range(_ROWS) for column in range(_COLUMNS)
    )
    return [(x, y, x + width - _GAP, y + height - _GAP) for x, y in corners]


def body_of(card: Rect) -> Rect:
    """The part of a card below its heading."""
    return card[0] + _PADDING, card[1] + BADGE + 2 * _PADDING, card[2] - _PADDING, card[3] - _PADDING


BODIES: Mapping[str, Rect] = dict(zip(LABELS, map(body_of, card_rects()), strict=True))


def draw_dashboard(rng: Random, size: Size = CANVAS, *, labelled: bool = True) -> Image.Image:
    """The page, with twelve cards that have a heading and nothing else."""
    image = Image.new("RGB", size, PAGE)
    for label, card, title in zip(LABELS, card_rects(size), rng.sample(TITLES, len(LABELS)), strict=True):
        draw_frame(image, card, BORDER, CARD)
        x, y = card[0] + _PADDING, card[1] + _PADDING
        if labelled:
            draw_badge(image, x, y, label)
        draw_text(image, (x + (BADGE + _PADDING if labelled else 2), y + 3), title, "sans", 13, CAPTION)
    return image


def draw_frame(image: Image.Image, rect: Rect, border: RGB, fill: RGB) -> None:
    image.paste(border, rect)
    image.paste(fill, inset(rect, 1))


def inset(rect: Rect, by: int) -> Rect:
    return rect[0] + by, rect[1] + by, rect[2] - by, rect[3] - by


def draw_axes(image: Image.Image, body: Rect) -> None:
    left, top, right, bottom = body
    image.paste(BORDER, (left + 2, top, left + 3, bottom - 2))
    image.paste(BORDER, (left + 2, bottom - 3, right, bottom - 2))
    for x in range(left + 2, right, 32):
        image.paste(BORDER, (x, bottom - 2, x + 1, bottom))
    for y in range(bottom - 3, top, -32):
        image.paste(BORDER, (left, y, left + 2, y + 1))


def draw_backdrop(image: Image.Image, body: Rect, rng: Random) -> None:
    """A pale chart grid, street map, floor plan or schedule."""
    part = image.crop(body)
    rng.choice(_BACKDROPS)(part, rng)
    image.paste(part, body[:2])


def panel_cues(image: Image.Image, which: str = "") -> dict[str, float]:
    """Whether the answer's panel stands out in one image, by its ink or by its extremes of lightness."""
    greys = [np.asarray(image.crop(body).convert("L")) for body in BODIES.values()]
    return {
        **extremes(f"ink{which}", [int((255 - grey).sum()) for grey in greys]),
        **extremes(f"dark a mark{which}", [-int(grey.min()) for grey in greys]),
        **extremes(f"blended pixels{which}", [len(np.unique(grey)) for grey in greys]),
    }


def _chart(part: Image.Image, rng: Random) -> None:
    step = rng.randint(28, 44)
    for x in range(2 + step, part.width, step):
        part.paste(FAINT, (x, 0, x + 1, part.height - 3))
    for y in range(part.height - 3 - step, 0, -step):
        part.paste(FAINT, (3, y, part.width, y + 1))
    draw_axes(part, (0, 0, *part.size))


def _street_map(part: Image.Image, rng: Random) -> None:
    part.paste((240, 241, 236), (0, 0, *part.size))
    angle = rng.randint(5, 85)
    for street in range(4):
        centre = rng.randrange(part.width), rng.randrange(part.height)
        fill_polygon(part, bar(centre, 260, rng.randint(3, 7), angle + 90 * street), CARD)


def _floor_plan(part: Image.Image, rng: Random) -> None:
    x = rng.randint(part.width // 3, 2 * part.width // 3)
    for left, right in ((0, x + 1), (x, part.width)):
        y = rng.randint(part.height // 3, 2 * part.height // 3)
        for top, bottom in ((0, y + 1), (y, part.height)):
            draw_frame(part, (left, top, right, bottom), BORDER, rng.choice((CARD, (246, 247, 250))))


def _schedule(part: Image.Image, rng: Random) -> None:
    step = rng.randint(22, 34)
    for y in range(0, part.height, 2 * step):
        part.paste((244, 246, 249), (0, y, part.width, y + step))


_BACKDROPS: tuple[Callable[[Image.Image, Random], None], ...] = (_chart, _street_map, _floor_plan, _schedule)
