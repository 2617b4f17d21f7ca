"""Read the code on a form with a matched filter, which is the best that can be done against white noise."""

from functools import cache

import cv2
import numpy as np

from spot_diff_bench.case import Question
from spot_diff_bench.drawing.text import OVERSAMPLE, fine_advance, text_mask
from spot_diff_bench.pictures import decode_png
from spot_diff_bench.tracks.kit.forms import ALPHABET, FIELD, FONT, FONT_SIZE, LENGTH

_ADVANCE = fine_advance("A", FONT, FONT_SIZE) // OVERSAMPLE


def read_code(question: Question) -> str:
    grey = np.asarray(decode_png(question.images[0]).convert("L"), np.float32)
    _, _, (x, y), _ = cv2.minMaxLoc(cv2.boxFilter(grey, -1, FIELD, anchor=(0, 0), normalize=False))
    field = grey[y : y + FIELD[1], x : x + FIELD[0]]
    # The code never reaches the field's right half.
    ink = field[:, FIELD[0] // 2 :].mean() - field
    shared = np.array([cv2.matchTemplate(ink, glyph, cv2.TM_CCORR) for glyph in _glyphs()])
    energy = np.square(_glyphs()).sum(axis=(1, 2))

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
def _glyphs() -> np.ndarray:
    return np.array([text_mask(character, FONT, FONT_SIZE) for character in ALPHABET], np.float32) / 255
