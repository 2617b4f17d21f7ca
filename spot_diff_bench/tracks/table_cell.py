"""table_cell: one number in a spreadsheet changed. What did it become?"""

import math
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from string import ascii_uppercase, digits

import numpy as np
from PIL import Image, ImageChops

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.drawing.text import OVERSAMPLE, baseline, text_mask
from spot_diff_bench.tracks.kit.reading import read_line
from spot_diff_bench.tracks.prompts import BEST_GUESS, Task, answer_line, three_wordings
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw

FONT = "mono"
GRID: RGB = (214, 218, 225)
NUMBERS = range(100, 1000)
LARGEST_FONT = 28
_PAPER, _INK, _HEADING, _HEADING_INK = (255, 255, 255), (0, 0, 0), (238, 241, 246), (100, 110, 128)
_COLUMN_NAMES = [first + last for first in ("", *"ABCD") for last in ascii_uppercase]
# A cell's least width and height in ems, beside its grid line.
_CELL = (2.2, 1.1)


class TableCell(Track):
    name = "table_cell"
    summary = "Find the one changed number in a table, and say what it became."
    marker = "Exactly one number in the table has changed"
    prompt_templates = three_wordings(
        f"Both images show a spreadsheet of three-digit numbers. {marker}, in one digit. "
        f"What is that number in the second image?\n{BEST_GUESS}",
        "the number",
        standard=answer_line("number"),
    )
    kind = "integer"
    image_count = 2
    axis: Axis = Axis(
        "table size",
        "cells",
        (12, 50, 150, 400, 800, 1500, 2500, 4000),
        (12, 6000),
        "finds a changed digit among {level}",
        show="{:,.0f}".format,
        step=1,
        title="Largest table searched for a changed digit",
        lead="finds a changed digit among {times} as many cells",
    )

    def make(self, draw: Draw) -> Draft:
        count, rng = round(self.axis.level_for(draw)), draw.rng()
        numbers = rng.choices(NUMBERS, k=count)
        place, digit = rng.randrange(count), draw.deal("digit", range(3))
        old = str(numbers[place])
        others = [new for new in "0123456789"[digit == 0 :] if new != old[digit]]
        new = old[:digit] + rng.choice(others) + old[digit + 1 :]

        sheet = _Sheet(count)
        for cell, number in enumerate(numbers):
            sheet.write(cell, str(number))
        before = sheet.image.copy()
        box = sheet.write(place, new)
        attributes = {"was": int(old), "font_size": sheet.font_size, "box": box}
        return Draft([before, sheet.image], self.prompt_for(Task()), int(new), count, attributes)

    def chance(self, case: Case) -> float:
        return 1 / len(NUMBERS)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(NUMBERS)}"

    def cues(self, case: Case) -> Mapping[str, float]:
        return {"ink area in image 2": sum(case.images[1].open().convert("L").histogram()[:128])}

    def flaw(self, case: Case) -> str | None:
        changed = ImageChops.difference(*(image.open() for image in case.images)).getbbox()
        return None if changed else "its images are identical"

    def oracle_reply(self, question: Question) -> str:
        """Subtract the images, widen the difference to its cell, and read that."""
        before, after = map(decode_png, question.images[:2])
        changed = ImageChops.difference(before, after).getbbox()
        if changed is None:
            return "I see no change."
        x, y = (changed[0] + changed[2]) // 2, (changed[1] + changed[3]) // 2
        pixels = np.asarray(after)
        (left, right), (top, bottom) = _between_lines(pixels[y], x), _between_lines(pixels[:, x], y)
        number = read_line(after.crop((left, top, right, bottom)), digits, 3, [FONT], (3, LARGEST_FONT))
        return f"Answer: {number}" if number else "I cannot read the cell."


class _Sheet:
    """An empty spreadsheet with lettered columns and numbered rows, in the largest font that fits."""

    def __init__(self, count: int) -> None:
        self.font_size, self._columns = max(
            (_font_size(count, columns), columns) for columns in range(3, 120)
        )
        if self.font_size > LARGEST_FONT:
            self.font_size, self._columns = LARGEST_FONT, math.isqrt(count)
        rows = -(-count // self._columns)
        self._cell = _cell_size(self._columns, rows)
        self.image = Image.new("RGB", CANVAS, _HEADING)
        width, height = self._cell[0] * (self._columns + 1), self._cell[1] * (rows + 1)
        self._corner = (CANVAS[0] - width + 1) // 2, (CANVAS[1] - height + 1) // 2
        x, y = self._corner
        self.image.paste(GRID, (x - 1, y - 1, x + width, y + height))
        self._fill(0, 0, "", _HEADING, _HEADING_INK)
        for column, letters in enumerate(_COLUMN_NAMES[: self._columns], 1):
            self._fill(column, 0, letters, _HEADING, _HEADING_INK)
        for row in range(1, rows + 1):
            self._fill(0, row, str(row), _HEADING, _HEADING_INK)
        for cell in range(count, rows * self._columns):
            self.write(cell, "")

    def write(self, cell: int, text: str) -> Rect:
        row, column = divmod(cell, self._columns)
        return self._fill(column + 1, row + 1, text, _PAPER, _INK)

    def _fill(self, column: int, row: int, text: str, paper: RGB, ink: RGB) -> Rect:
        width, height = self._cell
        x, y = self._corner[0] + column * width, self._corner[1] + row * height
        box = (x, y, x + width - 1, y + height - 1)
        self.image.paste(paper, box)
        if text:
            mask = _mask(text, FONT, self.font_size)
            top = y + (height - 1 + math.ceil(0.73 * self.font_size)) // 2 - baseline(FONT, self.font_size)
            self.image.paste(ink, (x + (width - 1 - mask.width) // 2, top), mask)
        return box


def _cell_size(columns: int, rows: int) -> tuple[int, int]:
    """With its grid line. The headings take a row and a column."""
    return (CANVAS[0] - 1) // (columns + 1), (CANVAS[1] - 1) // (rows + 1)


def _font_size(count: int, columns: int) -> float:
    cell = _cell_size(columns, -(-count // columns))
    size = min((side - 1) / ems for side, ems in zip(cell, _CELL, strict=True))
    return math.floor(size * OVERSAMPLE) / OVERSAMPLE


_mask = lru_cache(maxsize=8192)(text_mask)


def _between_lines(pixels: np.ndarray, place: int) -> tuple[int, int]:
    lines = np.flatnonzero((pixels == GRID).all(axis=1))
    return int(lines[lines < place].max(initial=-1)) + 1, int(lines[lines > place].min(initial=len(pixels)))


TRACK = TableCell()
