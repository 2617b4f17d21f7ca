"""From pieces to things: the glyphs of a line, the slivers of a shape and the corners of a box join up."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from spot_diff_bench.diff.geometry import area, distance, gaps, intersection, padded, size_of, union, window
from spot_diff_bench.diff.grouping.patch import Pair, Thing
from spot_diff_bench.diff.grouping.pieces import Piece, joined

_WIDEST_SPACE = 24
_SHAPE_REACH = 48
_ALIGNMENT = 2
_LARGEST_SHAPE = 250_000


def group(pair: Pair, pieces: Sequence[Piece]) -> list[Piece]:
    @cache
    def shape_of(piece: Piece) -> Thing:
        return pair.patch(piece).thing(_SHAPE_REACH)

    def on_one_shape(a: Piece, b: Piece) -> bool:
        if max(gaps(a.box, b.box)) >= _SHAPE_REACH or max(area(a.box), area(b.box)) > _LARGEST_SHAPE:
            return False
        small, large = sorted((a, b), key=lambda piece: area(piece.box))
        if not (pair.patch(small).attached and pair.patch(large).attached):
            return False
        shape = shape_of(large)
        shared = intersection(shape.box, small.box)
        if not area(shared):
            return False
        ink = np.maximum(*(ink[window(shared, shape.box)] for ink in shape.inks))
        # A shape that runs on, such as a table's rules, holds many separate things.
        near = shape.whole or max(gaps(a.box, b.box)) <= _WIDEST_SPACE
        return near and bool(ink[small.mask[window(shared, small.box)]].any())

    words = joined(pieces, _on_one_line)
    lines = joined(words, _in_one_paragraph)
    frames = joined(lines, partial(_share_a_side, pair))
    return joined(frames, on_one_shape)


def _on_one_line(a: Piece, b: Piece) -> bool:
    across, down = gaps(a.box, b.box)
    if across > _WIDEST_SPACE or down >= 0:
        return False
    short, tall = sorted((size_of(a.box)[1], size_of(b.box)[1]))
    return -down >= 0.6 * short and tall <= 2 * short and across <= 0.9 * short


def _in_one_paragraph(a: Piece, b: Piece) -> bool:
    across, down = gaps(a.box, b.box)
    if not 0 <= down <= _WIDEST_SPACE or across >= 0:
        return False
    upper, lower = sorted((a.box, b.box), key=lambda box: box[1])
    line = min(size_of(upper)[1], size_of(lower)[1])
    aligned = min(abs(upper[0] - lower[0]), abs(upper[2] - lower[2])) <= 2 * line
    alike = max(size_of(upper)[1], size_of(lower)[1]) <= (6 if aligned else 1.6) * line
    return size_of(upper)[0] >= 8 * line and down <= line and alike


def _share_a_side(pair: Pair, a: Piece, b: Piece) -> bool:
    """Whether a straight edge runs from one piece to the other and no further, as on a button or a card."""
    for axis in (0, 1):
        low, high = 1 - axis, 3 - axis
        if abs(a.box[low] - b.box[low]) > _ALIGNMENT or abs(a.box[high] - b.box[high]) > _ALIGNMENT:
            continue
        if not all(area(piece.box) <= _LARGEST_SHAPE and pair.patch(piece).attached for piece in (a, b)):
            return False
        first, second = sorted((a.box, b.box), key=lambda box: box[axis])
        both = union((first, second))
        for level in (both[low], both[high]):
            line = (both[0], level, both[2], level) if axis == 0 else (level, both[1], level, both[3])
            strip = intersection(padded(line, 3), pair.box)
            start, end = first[axis + 2] - strip[axis], second[axis] - strip[axis]
            crops = [crop.swapaxes(0, axis) for crop in pair.crops(strip)]
            steps = np.maximum(*(distance(c.max(0)[None], c.min(0)[None])[0] for c in crops)).astype(int)
            ends = ((0, strip[axis] < both[axis]), (-1, strip[axis + 2] > both[axis + 2]))
            beyond = max((steps[index] for index, in_image in ends if in_image), default=0)
            if start < end and steps[start:end].min() > 2 * beyond:
                return True
    return False
