"""Whether the lengths that a region states are the browser's. An axis is 0 for x and 1 for y."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from real_pages.truth import REACH, Box, Truth, near


def moved(truth: Truth, place: Box, dx: float, dy: float) -> bool:
    """Whether something there moved by so much. Of a thing that changed size, the nearby edge counts."""
    fits = truth.things_at(place) & truth.shift.any(axis=1)
    for axis, distance in enumerate((dx, dy)):
        start, end = truth.shift[:, axis], truth.shift[:, axis + 2]
        along = truth.same(start, distance) & truth.same(end, distance)
        for edge in (axis, axis + 2):
            along |= truth.same(truth.shift[:, edge], distance) & _edge_is_at(truth, edge, place)
        along |= truth.is_picture & truth.same((start + end) / 2, distance)
        if not axis:
            # The letters of a word that got wider each moved by another amount.
            along |= truth.is_word & ((start - distance) * (end - distance) < 0)
        fits &= along
    return bool(fits.any())


def _edge_is_at(truth: Truth, edge: int, place: Box) -> NDArray[np.bool_]:
    low, high = place[edge % 2] - REACH * truth.scale, place[edge % 2 + 2] + REACH * truth.scale
    return np.any(
        [(low <= boxes[:, edge]) & (boxes[:, edge] <= high) for boxes in (truth.was, truth.now)], axis=0
    )


def _edges(truth: Truth, place: Box, axis: int) -> NDArray[np.float64]:
    """Where each edge lay, before and after, of the things that are in line with the place."""
    line = np.array(place, float)
    line[axis::2] = -np.inf, np.inf
    things = truth.things_at(line, 4) & ~truth.gone & ~truth.come
    return np.unique([boxes[things, axis::2].ravel() for boxes in (truth.was, truth.now)], axis=1)


def pushed(truth: Truth, place: Box, axis: int, distance: float) -> bool:
    """What is below may be in any column, as a footer is. What is beside may be on either side."""
    if axis:
        was, now = truth.was[:, 1::2], truth.now[:, 1::2]
        shifts = (now - was)[np.maximum(was, now) >= place[1] - 4 * truth.scale]
    else:
        shifts = np.diff(_edges(truth, place, axis), axis=0)
    return bool(truth.same(shifts, distance).any())


def opened(truth: Truth, place: Box, axis: int, amount: float) -> bool:
    """Whether a gap grew by so much, among the edges in the place and the nearest on each side of it."""
    edges, reach = _edges(truth, place, axis), REACH * truth.scale
    least, most = edges.min(axis=0), edges.max(axis=0)
    start = most[most <= place[axis]].max(initial=-np.inf) - reach
    end = least[least >= place[axis + 2]].min(initial=np.inf) + reach
    edges = edges[:, (most >= start) & (least <= end)]
    was, now = edges[:, :, None] - edges[:, None]
    return bool((truth.same(now - was, amount) & (was + now > 0)).any())


def took_up(truth: Truth, place: Box, axis: int, amount: float) -> bool:
    """Whether what came there took up so much room or, for a negative amount, what went gave it up."""
    things, boxes = (truth.come, truth.now) if amount > 0 else (truth.gone, truth.was)
    boxes = boxes[things & truth.things_at(place) & ~truth.is_word]
    own_size = truth.same(boxes[:, axis + 2] - boxes[:, axis], abs(amount)).any()
    return bool(own_size) or opened(truth, place, axis, amount)


def words_in(truth: Truth, boxes: NDArray[np.float64], place: Box) -> NDArray[np.bool_]:
    return truth.is_word & near(np.tile((boxes[:, :2] + boxes[:, 2:]) / 2, 2), place, 0)


def is_empty(truth: Truth, place: Box) -> bool:
    """Whether no word came or went in it."""
    return not (words_in(truth, np.fmax(truth.was, truth.now), place) & (truth.come | truth.gone)).any()


def resized(truth: Truth, place: Box, old: Sequence[float], new: Sequence[float]) -> bool:
    """Whether an element, a word, or all of an edit's elements or words together, had those sizes."""
    here = truth.things_at(place)
    was, now, is_text = list(truth.was[here]), list(truth.now[here]), list(truth.is_word[here])
    for edit in truth.edits:
        if edit.before and edit.after and truth.is_at(edit, place):
            was.append(_around(edit.before)), now.append(_around(edit.after)), is_text.append(False)
            own = truth.is_word & near(truth.was, _around(edit.before), -2)
            for words in (own, own & here):
                if words.any():
                    was.append(_around(truth.was[words])), now.append(_around(truth.now[words]))
                    is_text.append(True)
    if not was:
        return False
    sizes = np.array([np.array(boxes)[:, 2:] - np.array(boxes)[:, :2] for boxes in (was, now)])
    claimed = np.array([old, new])[:, None]
    # Letters do not fill their boxes, least of all in height.
    line = np.nanmax((truth.now - truth.now[:, [1]])[truth.is_word & here & ~truth.gone, 3], initial=0)
    unfilled = np.outer(is_text, (0.3 * line, 0.65 * line))
    fits = ((claimed <= sizes + 2 * truth.scale) & (claimed >= sizes - 2 * truth.scale - unfilled)).all(
        axis=0
    )
    growth, stated = sizes[1] - sizes[0], claimed[1] - claimed[0]
    fits &= (growth * stated > 0) | (np.abs(stated) <= truth.scale) & (
        np.abs(growth) <= truth.scale + unfilled
    )
    # The claim may be of a strip of the thing, which is shorter in the direction that did not change.
    fits |= (stated == 0) & (np.abs(growth) < truth.scale) & (claimed[0] <= sizes[0])
    # Any run of letters grows in the same proportion as its words.
    with np.errstate(divide="ignore", invalid="ignore"):
        in_step = np.abs(growth * claimed[0] / sizes[0] - stated) <= 1.5 * truth.scale
    fits[np.array(is_text) & in_step.all(axis=1) & (min(old) >= 0.4 * line)] = True
    return bool((fits.all(axis=1) & growth.any(axis=1)).any())


def _around(boxes: Sequence[Box]) -> NDArray[np.float64]:
    return np.append(np.fmin.reduce(boxes)[:2], np.fmax.reduce(boxes)[2:])
