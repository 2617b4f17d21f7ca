"""Reading the label that changed."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.tracks.drawing.text import text_mask
from spot_diff_bench.tracks.oracle.solvers.vdiff.pair import Pair
from spot_diff_bench.tracks.vdiff.scene import PAPERS
from spot_diff_bench.tracks.vdiff.semantic import TEXT_SIZES

_MARGIN = 3


def paper(pair: Pair) -> str:
    """The label whose colour surrounds the change."""
    around = _around(pair.before, pair)
    return max(PAPERS, key=lambda name: int((around == PAPERS[name]).all(axis=2).sum()))


def is_on_lower_line(pair: Pair) -> bool:
    _, top, _, bottom = pair.box
    colour = np.array(PAPERS[paper(pair)], np.uint8)
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(cv2.inRange(pair.before, colour, colour))
    card = max(np.unique(_around(pieces, pair)), key=lambda piece: piece and boxes[piece, cv2.CC_STAT_AREA])
    return bool(top + bottom > 2 * boxes[card, cv2.CC_STAT_TOP] + boxes[card, cv2.CC_STAT_HEIGHT])


def number_change(pair: Pair) -> int:
    """How much the first digit that differs grew."""
    left, top, _, bottom = pair.box
    pad = max(TEXT_SIZES)
    darkening = pair.before[..., 1].astype(np.float32) - pair.after[..., 1]
    band = np.pad(darkening, pad)[top : bottom + 2 * pad]
    matches = {}
    for em in TEXT_SIZES:
        for (old, new), template in _digit_changes(em).items():
            # Only places where the digit holds the first changed column.
            width = template.shape[1]
            near = band[:, pad + left - width + 1 : pad + left + width]
            matches[em, old, new] = float(cv2.matchTemplate(near, template, cv2.TM_CCORR_NORMED).max())
    _, old, new = max(matches, key=matches.__getitem__)
    return new - old


@cache
def _digit_changes(em: int) -> dict[tuple[int, int], NDArray[np.float32]]:
    """The ink gained when a digit goes one up or down, as the first to differ does."""
    inks = [np.asarray(text_mask(str(digit), "mono", em), np.float32) for digit in range(10)]
    return {
        (old, new): inks[new] - inks[old] for old in range(10) for new in range(10) if abs(new - old) == 1
    }


def _around(image: NDArray[Any], pair: Pair) -> NDArray[Any]:
    left, top, right, bottom = pair.box
    return image[max(0, top - _MARGIN) : bottom + _MARGIN, max(0, left - _MARGIN) : right + _MARGIN]
