"""Many lines of text whose words stayed, while their letters took other shapes."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

import numpy as np

from spot_diff_bench.diff.geometry import area
from spot_diff_bench.diff.grouping.patch import Pair
from spot_diff_bench.diff.grouping.pieces import Piece
from spot_diff_bench.diff.properties.lettering import likeness_of_words, restyled
from spot_diff_bench.diff.properties.naming import lines_of

_LEAST_LINES = 4
_LARGEST_LINE = 100_000
_SAMPLE = 24
_SAME_LETTERS = 0.85


def in_another_font(pair: Pair, pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces that are text in another typeface. One line alone cannot show that, but several can."""
    if len(pieces) < _LEAST_LINES:
        return []
    read = {p: both for p in pieces if area(p.box) <= _LARGEST_LINE and (both := lines_of(pair.patch(p)))}
    lines = [(old, new) for old, new in read.values() if min(old.glyphs, new.glyphs) >= 4][:_SAMPLE]
    if len(lines) < _LEAST_LINES:
        return []
    # Other words make some lines longer and some shorter. Another font makes them all one or the other.
    widths = np.array([new.size[0] / old.size[0] for old, new in lines])
    usual = float(median(widths))
    if not 0.02 < abs(usual - 1) < 0.5 or np.mean(np.abs(widths / usual - 1) < 0.06) < 0.7:
        return []
    style, votes = Counter(restyled(*line) for line in lines).most_common(1)[0]
    alike = median([likeness_of_words(*line) for line in lines])
    # A narrower typeface passes for smaller text, but its letters fit less well.
    one_style = votes >= 0.8 * len(lines) and (
        style in ("font_weight", "letter_spacing") or (style == "font_size" and alike >= _SAME_LETTERS)
    )
    if one_style or alike < 0.5:
        return []
    return [piece for piece, (old, new) in read.items() if abs(new.size[0] / old.size[0] / usual - 1) < 0.15]
