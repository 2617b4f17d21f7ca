"""How `pixel_oracle` answers the simple forms, from the pixels alone."""

from collections.abc import Callable
from string import digits

import cv2
import numpy as np
from PIL import Image

from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.text import OVERSAMPLE, fine_advance, text_mask
from spot_diff_bench.tracks.oracle.measuring.reading import read_line
from spot_diff_bench.tracks.oracle.solvers.color import color_name
from spot_diff_bench.tracks.simple import forms
from spot_diff_bench.tracks.simple.kit import FONT, ink_of

_LENGTH = 4
# Sharpening undoes most of the grain's blur, which leaves the noise nearly independent from pixel to pixel.
_SHARPEN = np.array((0.25, -0.6, 1.0, -0.6, 0.25), np.float32)


def answer(form: Track, image: Image.Image) -> str:
    return str(_METHODS[type(form)](image))


def _small_digits(image: Image.Image) -> str | None:
    return read_line(image, digits, _LENGTH, (FONT,), forms.Digits.axis_changes["bounds"])


def _faint_digits(image: Image.Image) -> str:
    ink = np.asarray(ink_of(image).crop(forms.FIELD), np.float32)
    return _likeliest_digits(ink / ink.max(), np.ones(1, np.float32))


def _noisy_digits(image: Image.Image) -> str:
    greys = np.asarray(image.crop(forms.FIELD).getchannel("R"), np.float32)
    return _likeliest_digits((forms.NoisyDigits.ground - greys) / forms.NoisyDigits.contrast, _SHARPEN)


def _likeliest_digits(coverage: np.ndarray, kernel: np.ndarray) -> str:
    """The four digits, side by side at any place, that leave the least squared error after filtering."""

    def filtered(values: np.ndarray) -> np.ndarray:
        return cv2.sepFilter2D(values, -1, kernel, kernel, borderType=cv2.BORDER_CONSTANT)

    seen = filtered(coverage)
    advances = [round(fine_advance(digit, FONT, forms.DIGIT_SIZE) / OVERSAMPLE) for digit in digits]
    matches = []
    for digit in digits:
        glyph = filtered(np.asarray(text_mask(digit, FONT, forms.DIGIT_SIZE), np.float32) / 255)
        match = cv2.matchTemplate(seen, glyph, cv2.TM_CCORR) - np.square(glyph).sum() / 2
        matches.append(match[:, : seen.shape[1] - max(advances) - 1])

    # From the last digit to the first, the best score and number of a line that starts at each pixel.
    score, number = np.zeros_like(matches[0]), np.zeros(matches[0].shape, int)
    # An advance is not a whole number of pixels, so the next digit may lie one further either way.
    steps = [(digit, advance + slack) for digit, advance in enumerate(advances) for slack in (-1, 0, 1)]
    for place in range(_LENGTH):
        scores = np.array([matches[digit] + np.roll(score, -step, axis=1) for digit, step in steps])
        numbers = np.array([digit * 10**place + np.roll(number, -step, axis=1) for digit, step in steps])
        score, number = scores.max(axis=0), np.take_along_axis(numbers, scores.argmax(axis=0)[None], 0)[0]
    return str(number.flat[score.argmax()])


def _count(image: Image.Image) -> int:
    return cv2.connectedComponents(np.asarray(ink_of(image)))[0] - 1


def _pieces(image: Image.Image) -> list[tuple[str, float, float]]:
    """The colour, the area and the centre's row of each separate piece. Edge pixels count in part."""
    ink, pixels = np.asarray(ink_of(image)), np.asarray(image)
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(ink)
    pieces = []
    for label, ((left, top, width, height, _), (x, y)) in enumerate(
        zip(boxes[1:], centres[1:], strict=True), 1
    ):
        window, middle = np.s_[top : top + height, left : left + width], (round(y), round(x))
        rows = (ink[window] * (labels[window] == label)).sum(axis=1) / ink[middle]
        row = top + np.average(range(height), weights=rows)
        pieces.append((color_name(pixels[middle]), float(rows.sum()), float(row)))
    return pieces


def _biggest(image: Image.Image) -> str:
    return max(_pieces(image), key=lambda piece: piece[1])[0]


def _highest(image: Image.Image) -> str:
    return min(_pieces(image), key=lambda piece: piece[2])[0]


def _shape(image: Image.Image) -> str:
    """By its area, against its width."""
    ink = ink_of(image)
    coverage = np.asarray(ink.crop(ink.getbbox()), float)
    covered = coverage >= coverage.max() / 2
    area = covered.sum() / covered.any(axis=0).sum() ** 2
    if area > 0.6:
        return "square" if area > 0.89 else "circle"
    # A star has two feet, with nothing between them.
    return "triangle" if covered[-4, covered.shape[1] // 2] else "star"


_METHODS: dict[type[Track], Callable[[Image.Image], object]] = {
    forms.Digits: _small_digits,
    forms.FaintDigits: _faint_digits,
    forms.NoisyDigits: _noisy_digits,
    forms.ColoredDigits: _faint_digits,
    forms.Dots: _count,
    forms.Square: _biggest,
    forms.BigCircle: _biggest,
    forms.RaisedCircle: _highest,
    forms.FaintShape: _shape,
}
