"""How `pixel_oracle` answers the simple forms, from the pixels alone."""

from dataclasses import dataclass
from string import digits

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.kit.ink import color_name
from spot_diff_bench.tracks.simple.kit import FIELD, PITCH, digit_mask, ink_of


def read_digits(coverage: np.ndarray, kernel: tuple[float, ...] = (1,)) -> str:
    """The four digits, at any place, that leave the least squared error once all is filtered by `kernel`."""
    import cv2

    def filtered(values: np.ndarray) -> np.ndarray:
        weights = np.array(kernel, np.float32)
        return cv2.sepFilter2D(
            values.astype(np.float32), -1, weights, weights, borderType=cv2.BORDER_CONSTANT
        )

    seen, glyphs = filtered(coverage), [filtered(np.asarray(digit_mask(digit)) / 255) for digit in digits]
    matches = np.array([cv2.matchTemplate(seen, g, cv2.TM_CCORR) - np.square(g).sum() / 2 for g in glyphs])
    best = matches.max(axis=0)
    starts = best.shape[1] - 3 * PITCH
    totals = sum(best[:, place * PITCH :][:, :starts] for place in range(4))
    top, left = np.unravel_index(np.argmax(totals), np.shape(totals))
    return "".join(map(str, matches[:, top, left::PITCH][:, :4].argmax(axis=0)))


def read_faint_digits(image: Image.Image) -> str:
    ink = np.asarray(ink_of(image).crop(FIELD))
    return read_digits(ink / max(1, ink.max()))


@dataclass(frozen=True)
class Piece:
    color: str
    area: float
    row: float
    """Of its centre."""


def pieces_of(image: Image.Image) -> list[Piece]:
    """Each separate piece of ink. A pixel on its edge counts in part."""
    import cv2

    ink, pixels = np.asarray(ink_of(image)), np.asarray(image)
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(ink)
    pieces = []
    for label in range(1, len(boxes)):
        (left, top, width, height, _), (x, y) = boxes[label], centres[label]
        window, middle = np.s_[top : top + height, left : left + width], (round(y), round(x))
        rows = (ink[window] * (labels[window] == label)).sum(axis=1) / ink[middle]
        pieces.append(
            Piece(color_name(pixels[middle]), rows.sum(), top + np.average(range(height), weights=rows))
        )
    return pieces
