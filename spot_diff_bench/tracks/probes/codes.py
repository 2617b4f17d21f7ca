"""Codes in magenta frames, which are small or faint."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.answers.lists import read_codes
from spot_diff_bench.core.case import Box, Case, Question, Size
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.drawing.text import OVERSAMPLE, text_mask, text_size
from spot_diff_bench.tracks.kit.reading import read_placed_line
from spot_diff_bench.tracks.kit.transcription import ALPHABET, FONT, LENGTH
from spot_diff_bench.tracks.probes.form import Probe, ProbeForm
from spot_diff_bench.tracks.probes.places import (
    MAGENTA,
    calm_box,
    cells_of,
    crop,
    ground_of,
    grown,
    holds_magenta,
    magenta_pixels,
    size_of,
)
from spot_diff_bench.tracks.probes.series import PROBES
from spot_diff_bench.tracks.values import Variant, Wording

_ASPECT = 3
"""About a frame's width to its height."""
_LEAST_ROOM = 12
"""An image must hold its codes at this size, in pixels."""
_FULL_CONTRAST = 128
"""Black or white is at least this far from any ground."""
_FORM = f"A code has {LENGTH} characters, each one of {ALPHABET}, and may be"


class _Codes(ProbeForm):
    questions = (
        "What is the code in the magenta frame?",
        f"What are the codes in the {PROBES} magenta frames? List them in any order, with spaces between.",
    )

    @abstractmethod
    def size_and_contrast(self, level: float, image: Size) -> tuple[float, int | None]:
        """The contrast is None for black or white."""

    def why_unfit(self, pixels: np.ndarray) -> str | None:
        size = size_of(pixels)
        if _largest_size(cells_of(size, PROBES, _ASPECT)[0], size) < _LEAST_ROOM:
            return "it is too small"
        return "it holds magenta, the colour of our probes" if holds_magenta(pixels) else None

    def plant(
        self, pixels: np.ndarray, levels: Sequence[float], rng: Random
    ) -> tuple[list[np.ndarray], list[Probe]]:
        image, probes = size_of(pixels), []
        for level, cell in zip(levels, cells_of(image, len(levels), _ASPECT), strict=True):
            size, contrast = self.size_and_contrast(level, image)
            size, code = min(size, _largest_size(cell, image)), "".join(rng.choices(ALPHABET, k=LENGTH))
            # Detail behind a code can hide a character for good, and the more so the smaller the code.
            detail = int((contrast or _FULL_CONTRAST) * min(size / 100, 0.25))
            box = calm_box(pixels, grown(cell, -1, -1), _frame_size(size, image), detail, rng)
            _draw_code(crop(pixels, box), code, size, contrast, detail, _line_width(image))
            probes.append(Probe(contrast or size, box, code))
        return [pixels], probes

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        task = self.task(case)
        count = self.count_in(task)

        def read(reply: str) -> list[str] | None:
            if codes := read_codes(reply, count):
                return codes
            # A weak model's try at one code may look like no code at all.
            text = parse_reply("text", reply) if count == 1 else None
            return ["".join(text.split()).upper()] if text and ALPHABET not in text else None

        wording = self.wording_for(task, variant, read, lambda codes: f"Answer: {' '.join(codes)}")
        return [replace(wording, items=count)]

    def is_found(self, truth: Any, answer: Sequence[Any]) -> bool:
        return truth in answer

    def guess(self, prompt: str, rng: Random) -> str:
        codes = ("".join(rng.choices(ALPHABET, k=LENGTH)) for _ in range(self.count_in(self.task_in(prompt))))
        return f"Answer: {' '.join(codes)}"

    def flaw(self, case: Case) -> str | None:
        frames = list(_frames(np.asarray(case.images[0].open())))
        return None if len(frames) == len(case.truth) else f"it has {len(frames)} magenta frames"

    def oracle_reply(self, question: Question) -> str:
        """A frame's size tells the size and the place of its code, against which the glyphs are matched."""
        pixels = np.asarray(decode_png(question.images[0]))
        codes = []
        for inside, sizes in _frames(pixels):
            ink = (inside - ground_of(inside)).sum(axis=2).astype(np.float32)
            ink *= np.sign((ink**3).sum())
            readings = (read_placed_line(ink, _padding(size), ALPHABET, LENGTH, FONT, size) for size in sizes)
            codes.append(min(readings)[1])
        return f"Answer: {' '.join(codes)}"


class SmallCodes(_Codes):
    summary = "Read small codes on a real image."
    marker = f"{_FORM} very small"
    axis_changes = {
        "phrase": "on {series}, reads text down to {level}",
        "advice": "text of {level} or more is read",
    }

    def size_and_contrast(self, level: float, image: Size) -> tuple[float, int | None]:
        return level, None


class FaintCodes(_Codes):
    summary = "Read faint codes on a real image."
    marker = f"{_FORM} very faint"
    axis_changes = {
        "phrase": "on {series}, reads large text with a contrast of {level}",
        "advice": "large text with a contrast of {level} or more on a calm ground is read",
    }

    def size_and_contrast(self, level: float, image: Size) -> tuple[float, int | None]:
        # It grows with the image, so that it stays easy to read however much a provider shrinks it.
        return max(math.isqrt(image[0] * image[1]) // 36, 20), round(level)


def _line_width(image: Size) -> int:
    return max(max(image) // 500, 2)


def _padding(size: float) -> int:
    return 3 + int(size / 4)


def _frame_size(size: float, image: Size) -> Size:
    width, height = text_size(ALPHABET[:LENGTH], FONT, size)
    margin = 2 * (_padding(size) + _line_width(image))
    return width + margin, height + margin


def _largest_size(cell: Box, image: Size) -> int:
    """The largest whole size whose frame fits the cell and touches no other."""
    room = cell[2] - cell[0] - 2, cell[3] - cell[1] - 2
    sizes = range(int(min(room[0] / 5, room[1] / 1.5)), 0, -1)
    return next((size for size in sizes if np.less_equal(_frame_size(size, image), room).all()), 0)


def _draw_code(
    frame: np.ndarray, code: str, size: float, contrast: int | None, most_detail: int, line: int
) -> None:
    """The ground keeps its colour, and as much of its own detail as leaves the code readable."""
    inside = frame[line:-line, line:-line]
    ground = ground_of(inside)
    detail = inside - ground
    if (peak := int(np.abs(detail).max())) > most_detail:
        detail = np.sign(detail) * (np.abs(detail) * most_detail // peak)
    ink = ground + (contrast or 255) * (-1 if ground @ (3, 6, 1) >= 10 * 128 else 1)
    mask, pad = np.asarray(text_mask(code, FONT, size), np.int32), _padding(size)
    covered = np.pad(mask, pad)[..., None]
    drawn = ((ground + detail) * (255 - covered) + np.clip(ink, 0, 255) * covered + 127) // 255
    frame[:] = MAGENTA
    inside[:] = drawn


def _frames(pixels: np.ndarray) -> Iterator[tuple[np.ndarray, list[float]]]:
    """What is inside each magenta frame, with the sizes of text that have such a frame."""
    import cv2

    image = size_of(pixels)
    line = _line_width(image)
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(magenta_pixels(pixels))[2][1:].tolist():
        box: Rect = x, y, x + width, y + height
        eighths = range(max(int((width - 2 * line - 8) * OVERSAMPLE / 5.6), 1), width * OVERSAMPLE // 5)
        sizes = [each / OVERSAMPLE for each in eighths]
        if sizes := [size for size in sizes if _frame_size(size, image) == (width, height)]:
            yield crop(pixels, grown(box, -line, -line)), sizes
