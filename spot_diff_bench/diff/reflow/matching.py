"""Cutting each image into marks, and finding where each one went: up, down or nowhere.

A mark is a patch in which the colour changes from one row to the next: a line of text, a rule, an icon, the
top or the bottom of a box. Whatever only stretches when a page grows (a card's sides, a sidebar, a gradient)
has no such change, and so makes no mark.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    distance,
    in_any_channel,
    shifted,
    window,
)
from spot_diff_bench.diff.result import PixelBox

CELL = 4
"""Columns are taken this many at a time. Only the rows have to be exact."""
_SMOOTH = 3
"""The largest step, of 255, between two rows of a gradient or a shadow."""
_GRADIENT_REACH = 24
_BAND_ROWS = 64
_BESIDE = np.ones((1, 3), np.uint8)

_GRADIENT_SLACK = 16
"""How far, of 255, the ground behind a mark may differ where it is a gradient."""
_LEAST_ANCHORS = 3
_LEAST_ANCHOR_AREA = 100
_MOST_TWINS = 100
_LARGEST_DOT = 16
_LEAST_CARD = 12
_LEAST_DOTS = 8
_MOST_UNDERLINE_SPECKS = 24
_MOST_LEFTOVERS = 1500
_ROW_WEIGHT = 8
"""A neighbour on the same line says more of how a mark moved than one above or below it."""
_OTHER_GROUND = 48
_OTHER_GROUND_DISTANCE = 200
"""A neighbour on a ground of another colour, as across a sidebar's edge, counts as this much further away."""


class Marks:
    def __init__(self, image: Pixels) -> None:
        self.image = image
        self.height, self.width = image.shape[:2]
        # The cells beside a mark belong to it too, which joins the words of a line.
        self.covered = cv2.dilate(_inked_cells(image), _BESIDE)
        _, self._labels, stats, _ = cv2.connectedComponentsWithStats(self.covered)
        x, y, width, height = stats[1:, :4].T
        right = np.minimum((x + width) * CELL, self.width)
        self.boxes: list[PixelBox] = list(map(tuple, np.stack((x * CELL, y, right, y + height), 1).tolist()))

    @cached_property
    def sampled(self) -> Pixels:
        """One column of each cell."""
        size = max(1, self.width // CELL)
        return cv2.resize(self.image[:, : size * CELL], (size, self.height), interpolation=cv2.INTER_NEAREST)

    def own_pixels(self, index: int) -> Mask:
        """Within its box, which may hold other marks too."""
        x1, y1, x2, y2 = self.boxes[index]
        cells = self._labels[y1:y2, x1 // CELL : -(-x2 // CELL)] == index + 1
        return np.asarray(cells.repeat(CELL, axis=1)[:, : x2 - x1])

    def grounds(self, boxes: Pixels) -> Pixels:
        """The colour just above each box."""
        return np.asarray(self.image[(boxes[1] - 1).clip(0, self.height - 1), boxes[0]], np.int16)

    def on_gradient(self, box: PixelBox) -> bool:
        """Whether the ground's colour drifts here, so that a thing looks a little different once it moves."""
        rows = slice(max(0, box[1] - _GRADIENT_REACH), box[3] + _GRADIENT_REACH)
        drifting = _cells_with_steps(self.image[rows, box[0] : box[2]], 0)
        covered = self.covered[rows, box[0] // CELL : -(-box[2] // CELL)]
        return bool(
            np.count_nonzero(drifting > cv2.dilate(covered, np.ones((7, 3)))) >= drifting.shape[1] / 2
        )

    def tight(self, box: PixelBox) -> PixelBox:
        """A box of marks, less any blank margin."""
        around = box[0], max(0, box[1] - 1), box[2], box[3] + 1
        crop = self.image[window(around)]
        if len(crop) < 3 or not (steps := distance(crop[1:], crop[:-1]) > _SMOOTH).any():
            return box
        x1, y1, x2, y2 = bounds(steps)
        return shifted((x1, y1 + 1, x2, max(y2, y1 + 2)), *around[:2])


def _inked_cells(image: Pixels) -> Pixels:
    """Both rows of each step, but not a blank row beside a busy one. That keeps close lines apart."""
    down = _cells_with_steps(image, _SMOOTH)[:-1]
    busy = cv2.dilate(_cells_with_steps(image, _SMOOTH, across=True), _BESIDE)
    inked = np.zeros(busy.shape, np.uint8)
    inked[:-1] = down & (busy[:-1] >= busy[1:])
    inked[1:] |= down & (busy[1:] >= busy[:-1])
    return inked


def _cells_with_steps(image: Pixels, above: int, *, across: bool = False) -> Pixels:
    """1 where a pixel of a cell differs from the one below it, or else from the one to its right."""
    height, width = image.shape[:2]
    steps = np.zeros((height, -(-width // CELL) * CELL), np.uint8)
    these, those = (image[:, :-1], image[:, 1:]) if across else (image[:-1], image[1:])
    # In bands, which stay in the processor's cache.
    for top in range(0, len(these) if these.size else 0, _BAND_ROWS):
        change = cv2.absdiff(these[top : top + _BAND_ROWS], those[top : top + _BAND_ROWS])
        cv2.threshold(change, above, 255, cv2.THRESH_BINARY, change)
        steps[top : top + len(change), : change.shape[1]] = in_any_channel(change)
    return np.asarray(steps.view(np.uint32) != 0).view(np.uint8)


class Match(NamedTuple):
    box: PixelBox
    """In the image before."""
    dy: int

    @property
    def after(self) -> PixelBox:
        return shifted(self.box, 0, self.dy)


@dataclass(frozen=True)
class Alignment:
    old: Marks
    new: Marks
    matches: list[Match]
    gone: list[PixelBox]
    """The marks that only the image before has."""
    come: list[PixelBox]


class Neighbours:
    """The matches, as they lie in the image before (side 0) or after (side 1)."""

    def __init__(self, matches: Sequence[Match], marks: Marks, side: int) -> None:
        self._boxes = np.array([match.box for match in matches], np.int32).T.copy()
        self.shifts = np.array([match.dy for match in matches])
        self._boxes[1::2] += side * self.shifts
        self._marks, self._grounds = marks, marks.grounds(self._boxes).T.copy()

    def distances(self, box: PixelBox) -> Pixels:
        x1, y1, x2, y2 = self._boxes
        across = np.maximum(0, np.maximum(x1 - box[2], box[0] - x2))
        down = np.maximum(0, np.maximum(y1 - box[3], box[1] - y2) + 2)
        ground = self._marks.image[min(max(box[1] - 1, 0), self._marks.height - 1), box[0], :, None]
        elsewhere = np.abs(self._grounds - ground).max(axis=0) > _OTHER_GROUND
        return np.asarray(across + _ROW_WEIGHT * down + np.int32(_OTHER_GROUND_DISTANCE) * elsewhere)

    def nearest_shifts(self, box: PixelBox, among: int = 6) -> list[int]:
        return list(dict.fromkeys(self.shifts[self.distances(box).argsort(kind="stable")[:among]].tolist()))


def align(before: Pixels, after: Pixels, noise: int) -> Alignment | None:
    """None unless the images are mostly the same marks. `noise` is the difference to overlook, of 255."""
    old, new = Marks(before), Marks(after)
    twins: dict[tuple[int, ...], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, marks in enumerate((old, new)):
        for index, (x1, y1, x2, y2) in enumerate(marks.boxes):
            twins[x1, x2, y2 - y1][side].append(index)

    matches: dict[int, Match] = {}
    taken: set[int] = set()
    dots: set[int] = set()

    def try_match(first: int, second: int) -> None:
        match = Match(old.boxes[first], new.boxes[second][1] - old.boxes[first][1])
        if first not in matches and second not in taken and _is_copy(old, new, first, match, noise):
            matches[first] = match
            taken.add(second)

    # A mark that is alone of its size in its columns can have gone to one place only. These anchor the rest.
    for firsts, seconds in twins.values():
        if len(firsts) == len(seconds) == 1 and can_anchor(old.boxes[firsts[0]]):
            try_match(firsts[0], seconds[0])
    if len(matches) < _LEAST_ANCHORS:
        return None
    # The top edge of a page stays, and the bottom edge moves by as much as the page grew.
    edges = (
        Match((0, 0, old.width, 0), 0),
        Match((0, old.height, old.width, old.height), new.height - old.height),
    )
    unsure = [twin for twin in twins.values() if twin[0] and twin[0][0] not in matches]
    for _ in range(2):
        anchors = Neighbours([*matches.values(), *edges], old, 0)
        for _, first, second in sorted(_candidates(old, new, unsure, anchors)):
            try_match(first, second)
        unsure = [
            ([i for i in firsts if i not in matches], [i for i in seconds if i not in taken])
            for firsts, seconds in unsure
        ]
        # What is centred on the page, or stands in a column of like cards, moves as no anchor does.
        for firsts, seconds in unsure:
            if len(firsts) == len(seconds) > 0 and (not firsts[1:] or can_anchor(old.boxes[firsts[0]])):
                for first, second in zip(firsts, seconds, strict=True):
                    try_match(first, second)
    # The dots of a dotted line are spread anew when it stretches.
    for (x1, x2, height), (firsts, seconds) in twins.items():
        if max(x2 - x1, height) <= _LARGEST_DOT and _is_dotted(old, firsts) and _is_dotted(new, seconds):
            dots.update(firsts)
            taken.update(seconds)

    gone = [box for index, box in enumerate(old.boxes) if index not in matches and index not in dots]
    come = [box for index, box in enumerate(new.boxes) if index not in taken]
    if min(len(gone), len(come)) > 2 * len(matches) or len(gone) + len(come) > _MOST_LEFTOVERS:
        return None
    kept = [match for index, match in matches.items() if index not in dots]
    return _with_redrawn(Alignment(old, new, kept, gone, come), noise)


def can_anchor(box: PixelBox) -> bool:
    return area(box) >= _LEAST_ANCHOR_AREA


def _is_dotted(marks: Marks, indices: Sequence[int]) -> bool:
    tops = [marks.boxes[index][1] for index in indices]
    return len(tops) >= _LEAST_DOTS and bool(median(np.diff(np.sort(tops))) <= _LARGEST_DOT)


def _candidates(
    old: Marks, new: Marks, twins: Sequence[tuple[list[int], list[int]]], anchors: Neighbours
) -> Iterator[tuple[int, int, int]]:
    """Pairs of marks, each with its distance from the nearest anchor that moved as it would have."""
    # Text is drawn on whole rows, so a move of 20.5 px takes some lines 20 px and others 21.
    alike = {
        dy + slip: abs(anchors.shifts - dy - slip) <= 1
        for dy in {*anchors.shifts.tolist()}
        for slip in (-1, 0, 1)
    }
    for firsts, seconds in twins:
        by_row = {new.boxes[second][1]: second for second in seconds}
        for first in firsts[:_MOST_TWINS] if by_row else ():
            box = old.boxes[first]
            if shifts := [dy for dy in alike if box[1] + dy in by_row]:
                distances = anchors.distances(box)
                yield from ((int(distances[alike[dy]].min()), first, by_row[box[1] + dy]) for dy in shifts)


def _is_copy(old: Marks, new: Marks, index: int, match: Match, noise: int) -> bool:
    was, now = old.image[window(match.box)], new.image[window(match.after)]
    if cv2.norm(was, now, cv2.NORM_INF) <= noise:
        return True
    miss = cv2.norm(was, now, cv2.NORM_INF, old.own_pixels(index).view(np.uint8))
    return miss <= noise or (miss <= noise + _GRADIENT_SLACK and old.on_gradient(match.box))


def _with_redrawn(found: Alignment, noise: int) -> Alignment:
    """Also match the marks that were drawn a little differently in their new place, or left the image."""
    matches = _in_order(found, noise)
    left: tuple[list[PixelBox], list[PixelBox]] = ([], [])
    for side, (here, there, boxes) in enumerate(
        ((found.old, found.new, found.gone), (found.new, found.old, found.come))
    ):
        neighbours = Neighbours(matches, here, side)
        others = [found.come, found.gone][side]
        for box in boxes:
            for dy in neighbours.nearest_shifts(box):
                place = shifted(box, 0, -dy if side else dy)
                if place[3] > there.height or place[1] < 0:
                    # Only an image of fixed height has an edge that things can be pushed over.
                    if here.height == there.height and is_redrawn(here, there, box, place, noise):
                        break
                elif any(_overlap(place, other) for other in others) and is_redrawn(
                    here, there, box, place, noise
                ):
                    matches += [] if side else [Match(box, dy)]
                    break
            else:
                left[side].append(box)
    return Alignment(found.old, found.new, matches, *left)


def _in_order(found: Alignment, noise: int) -> list[Match]:
    """On a page of like cards, a mark may have matched its twin on another. Give it its own card's shift."""
    votes = Counter(match.dy for match in found.matches)
    neighbours = Neighbours(found.matches, found.old, 0)

    def mended(match: Match) -> Match:
        if votes[match.dy] > len(found.matches) / 5:
            return match
        for dy in neighbours.nearest_shifts(match.box, 24):
            other = Match(match.box, dy)
            likelier = abs(dy - match.dy) > _LEAST_CARD and votes[dy] > votes[match.dy]
            inside = other.after[1] >= 2 and other.after[3] <= found.new.height - 2
            if likelier and inside and is_redrawn(found.old, found.new, other.box, other.after, noise):
                return other
        return match

    return [mended(match) for match in found.matches]


def _overlap(a: PixelBox, b: PixelBox) -> bool:
    return a[1] <= b[3] and b[1] <= a[3] and a[0] < b[2] and b[0] < a[2]


def is_redrawn(here: Marks, there: Marks, box: PixelBox, place: PixelBox, noise: int) -> bool:
    """Whether each pixel has a colour that the other image has within a row of it, or a blend of those."""
    dy = place[1] - box[1]
    top, bottom = max(box[1] - 2, 0, -dy), min(box[3] + 2, here.height, there.height - dy)
    if bottom - top < 3:
        return True
    crops = here.image[top:bottom, box[0] : box[2]], there.image[top + dy : bottom + dy, box[0] : box[2]]
    slack = noise + (_GRADIENT_SLACK if here.on_gradient(box) else 2)
    beyond = beyond_neighbours(*crops)
    misses = beyond > slack
    if 0 < np.count_nonzero(misses) <= _MOST_UNDERLINE_SPECKS:
        # An underline skips the tails of letters, and the ends of its gaps may shift a little.
        underlined = (_underlined_rows(crops[0]) | _underlined_rows(crops[1]))[1:-1, None]
        misses &= ~underlined | (cv2.erode(misses.view(np.uint8), np.ones((1, 4)), borderValue=(0,)) > 0)
    if not misses.any():
        return True
    # Spread over two rows, a thin stroke is paler. Then each column still has to hold the same ink.
    contrast = int(distance(crops[0][1:], crops[0][:-1]).max())
    inks = [cv2.reduce(crop, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S) for crop in crops]
    spare = noise * len(crops[0]) + 0.25 * contrast
    drift = (inks[0] - inks[1]).mean(axis=1, keepdims=True) if slack > noise + 2 else 0
    return bool(beyond.max() <= slack + contrast / 2 and np.abs(inks[0] - inks[1] - drift).max() <= spare)


def beyond_neighbours(a: Pixels, b: Pixels) -> Pixels:
    """How far each pixel is outside the range of the other crop's near it, but for the first and last row."""
    kernel = np.ones((3, 1), np.uint8)
    lower = cv2.max(cv2.subtract(cv2.erode(a, kernel), b), cv2.subtract(cv2.erode(b, kernel), a))
    higher = cv2.max(cv2.subtract(b, cv2.dilate(a, kernel)), cv2.subtract(a, cv2.dilate(b, kernel)))
    return distance(cv2.max(lower, higher), np.zeros_like(a))[1:-1]


def _underlined_rows(crop: Pixels) -> Mask:
    """The rows with a run of one colour, as long as a letter is wide, that neither end of the crop has."""
    inked = (distance(crop, np.repeat(crop[:1], len(crop), axis=0)) > 0).view(np.uint8)
    inked &= distance(crop, np.repeat(crop[-1:], len(crop), axis=0)) > 0
    inked[:, 1:] &= (crop[:, 1:] == crop[:, :-1]).all(axis=2)
    return np.asarray(cv2.erode(inked, np.ones((1, 6), np.uint8), borderValue=(0,)).any(axis=1))
