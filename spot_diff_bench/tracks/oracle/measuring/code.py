"""Read the code on a form with a matched filter."""

from functools import cache

import cv2
import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.text import OVERSAMPLE, fine_advance, text_mask
from spot_diff_bench.tracks.kit.forms import ALPHABET, FIELD, FONT, FONT_SIZE, LENGTH

_ADVANCE = fine_advance("A", FONT, FONT_SIZE) // OVERSAMPLE


def read_code(question: Question, kernel: tuple[float, ...] = (1,)) -> str:
    """The field and the glyphs are first filtered with `kernel`, across and down."""
    grey = np.asarray(decode_png(question.images[0]).convert("L"), np.float32)
    _, _, (x, y), _ = cv2.minMaxLoc(cv2.boxFilter(grey, -1, FIELD, anchor=(0, 0), normalize=False))
    field = grey[y : y + FIELD[1], x : x + FIELD[0]]
    # The code never reaches the field's right half.
    ink, glyphs = _filtered(field[:, FIELD[0] // 2 :].mean() - field, kernel), _glyphs(kernel)
    shared = np.array([cv2.matchTemplate(ink, glyph, cv2.TM_CCORR) for glyph in glyphs])
    energy = np.square(glyphs).sum(axis=(1, 2))

    # The line starts where its characters' best matches add up to the most, whatever the contrast.
    best = (shared / np.sqrt(energy)[:, None, None]).max(axis=0)
    starts = best.shape[1] - (LENGTH - 1) * _ADVANCE
    totals = sum(best[:, place * _ADVANCE :][:, :starts] for place in range(LENGTH))
    top, left = np.unravel_index(np.argmax(totals), np.shape(totals))
    cells = shared[:, top, left::_ADVANCE][:, :LENGTH]
    first = (cells / np.sqrt(energy)[:, None]).argmax(axis=0)
    contrast = cells[first, range(LENGTH)].sum() / energy[first].sum()
    chosen = (cells - contrast / 2 * energy[:, None]).argmax(axis=0)
    return f"Answer: {''.join(ALPHABET[index] for index in chosen)}"


@cache
def _glyphs(kernel: tuple[float, ...]) -> np.ndarray:
    masks = (np.asarray(text_mask(character, FONT, FONT_SIZE), np.float32) for character in ALPHABET)
    return np.array([_filtered(mask / 255, kernel) for mask in masks])


def _filtered(ink: np.ndarray, kernel: tuple[float, ...]) -> np.ndarray:
    weights = np.array(kernel, np.float32)
    return cv2.sepFilter2D(ink, -1, weights, weights, borderType=cv2.BORDER_CONSTANT)
