"""Where each mark went: up, down, sideways or nowhere.

A mark that both images have once shows how its part of the page moved. Marks that repeat, such as bullets and
corners, follow the nearest of those. Every match is checked pixel by pixel.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import TypeAlias

import cv2
import numpy as np

from spot_diff_bench.diff.explaining.proof import Prediction
from spot_diff_bench.diff.explaining.shapes import moved_by, redrawn
from spot_diff_bench.diff.geometry import (
    Pixels,
    area,
    distance,
    frame_of,
    intersection,
    padded,
    shifted,
    size_of,
    window,
)
from spot_diff_bench.diff.grouping import flat
from spot_diff_bench.diff.reflow.marks import FAINT, Mark, find_marks
from spot_diff_bench.diff.result import PixelBox

Shift: TypeAlias = tuple[float, float]
Twins: TypeAlias = tuple[list[Mark], list[Mark]]
"""The marks that have the same pixels, in the image before and in the image after."""

STILL: Shift = 0, 0
_SLACK = 3
_MOST_MARKS = 200_000
_ROW_WEIGHT = 8
"""A neighbour on the same line says more of how a mark moved than one above or below it."""
_MOST_ANCHORS = 1000
_MOST_SHIFTS = 8
_MOST_FAILURES = 24
_MOST_LEFTOVERS = 600
_FIRM = 3
_OWN_WAY = 8
_MOST_SIDEWAYS = 24
_MOST_SEARCHED, _LARGEST_SEARCHED, _START = 80, 200, 64
_ALIKE = 0.9
_LEAST_TELLING = 24
_ROUNDINGS = (0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)
_STRIPE_REACH = 120


@dataclass(frozen=True, eq=False)
class Match:
    mark: Mark
    """In the image before."""
    shift: Shift
    is_whole: bool

    @property
    def is_the_end(self) -> bool:
        """Whether it stands for the page's bottom edge, which has no pixels."""
        return not self.mark.crop.size

    @cached_property
    def boxes(self) -> tuple[PixelBox, PixelBox]:
        return self.mark.box, moved(self.mark.box, self.shift)


def moved(box: PixelBox, shift: Shift, way: int = 1) -> PixelBox:
    return shifted(box, way * round(shift[0]), way * round(shift[1]))


@dataclass
class Alignment:
    images: tuple[Pixels, Pixels]
    areas: Sequence[PixelBox]
    """The parts of the images that were cut into marks."""
    noise: int
    exact: bool = False
    """Whether a line of text must keep its very pixels."""
    matches: list[Match] = field(default_factory=list)
    leftovers: tuple[list[Mark], list[Mark]] = field(default_factory=lambda: ([], []))
    """The marks that only the image before has, and those that only the image after has."""

    def nearest_shifts(self, boxes: Sequence[PixelBox], side: int) -> list[list[Shift]]:
        """For each box in one image, the shifts of the whole marks around it, the nearest first."""
        anchors = [match for match in self.matches if match.is_whole]
        anchors = sorted(anchors[:: len(anchors) // _MOST_ANCHORS + 1], key=lambda match: match.shift)
        if not anchors or not boxes:
            return [[STILL] for _ in boxes]
        starts = [n for n, match in enumerate(anchors) if not n or match.shift != anchors[n - 1].shift]
        x1, y1, x2, y2 = np.array([match.boxes[side] for match in anchors], np.int32).T
        a1, b1, a2, b2 = np.array(boxes, np.int32).T[..., None]
        across, down = np.maximum(x1 - a2, a1 - x2).clip(0), (np.maximum(y1 - b2, b1 - y2) + 2).clip(0)
        distances = np.minimum.reduceat(across + _ROW_WEIGHT * down, starts, axis=1)
        orders = distances.argsort(axis=1, kind="stable")[:, :_MOST_SHIFTS].tolist()
        return [list(dict.fromkeys((*(anchors[starts[n]].shift for n in order), STILL))) for order in orders]

    def in_view(self, box: PixelBox, shift: Shift, side: int) -> PixelBox:
        """The part of a box in one image that the other image has room for."""
        way = 1 - 2 * side
        return intersection(box, moved(frame_of(self.images[1 - side]), shift, -way))

    def leaves_the_view(self, box: PixelBox, shift: Shift, side: int) -> bool:
        """Whether it crosses the end of a screen, below which the page runs on, or slightly its side."""
        x1, _, x2, y2 = moved(box, shift, 1 - 2 * side)
        height, width = self.images[1 - side].shape[:2]
        aside = (x1 < 0 or x2 > width) and abs(shift[0]) <= _MOST_SIDEWAYS
        return aside or (y2 > height and len(self.images[side]) == height)

    def may_be_redrawn(self, mark: Mark) -> bool:
        return not (self.exact and mark.is_a_line)

    def is_elsewhere(self, marks: Sequence[Mark], side: int) -> bool:
        """Whether one begins with something that the other image has left over, as a wrapped line does."""
        corners = not any(mark.is_whole for mark in marks)
        left = [mark for mark in self.leftovers[1 - side] if not (corners and mark.is_whole)]
        others = [_soft(self.images[1 - side], mark.box, 3) for mark in left[:_MOST_SEARCHED]]
        for mark in sorted(marks, key=lambda mark: -area(mark.box))[:_FIRM]:
            start = cv2.GaussianBlur(mark.crop[:_START, : min(_START, 3 * len(mark.crop)), 1], (3, 3), 0)
            roomy = (other for other in others if all(np.greater_equal(other.shape, start.shape)))
            if any(cv2.matchTemplate(o, start, cv2.TM_CCOEFF_NORMED).max() > _ALIKE for o in roomy):
                return True
        return False

    def crops(self, old: PixelBox, new: PixelBox) -> tuple[Pixels, Pixels, int]:
        """A box of each image, and the slack to compare them with. The first is put on the second's ground.

        That is done only for stripes and gradients, which stay in place when what is on them moves. Their
        colours are found nearby in the image before, and a new colour is not.
        """
        before, after = self.images
        was, now = before[window(old)], after[window(new)]
        step = now[0, 0].astype(int) - was[0, 0]
        reach, size = _STRIPE_REACH + abs(new[1] - old[1]), int(np.abs(step).max())
        if 0 < size <= FAINT:
            column = before[max(0, old[1] - reach) : old[1] + reach, old[0]].astype(int)
            if np.abs(column - now[0, 0]).max(axis=1).min() <= 2:
                ink = distance(was, flat(was[0, 0], old))[..., None]
                was = (was + step * (1 - ink / max(1, ink.max())) + 0.5).clip(0, 255).astype(np.uint8)
                return was, now, self.noise + _SLACK + size
        return was, now, self.noise + _SLACK


def _soft(image: Pixels, box: PixelBox, margin: int) -> Pixels:
    crop = image[window(intersection(padded(box, margin), frame_of(image)))]
    return cv2.GaussianBlur(crop[:_LARGEST_SEARCHED, :, 1], (3, 3), 0)


def align(
    images: tuple[Pixels, Pixels], areas: Sequence[PixelBox], noise: int, strict: bool
) -> Alignment | None:
    """None if nothing moved. Unless `strict`, an l for an I may be taken for smoothing."""
    found = Alignment(images, areas, noise)
    old, new = (find_marks(image, areas, noise) for image in images)
    if len(old) + len(new) > _MOST_MARKS:
        return None
    twins: dict[tuple[int, bytes], Twins] = defaultdict(lambda: ([], []))
    for side, marks in enumerate((old, new)):
        for mark in marks:
            twins[len(mark.crop), mark.crop.tobytes()][side].append(mark)
    partners: dict[Mark, Mark] = {}
    repeats = [both for both in twins.values() if all(both)]
    _match_unique(found, repeats, partners)
    orphans = [[m for both in twins.values() if not both[1 - side] for m in both[side]] for side in (0, 1)]
    found.exact = strict and not _was_redrawn(orphans)
    _match_redrawn(found, orphans, partners)
    _drop_lookalikes(found, partners)
    _match_repeats(found, repeats, partners)
    # Of two cards that are alike, one is unique once the other has been found.
    repeats = [both for both in repeats if not all(mark in partners for mark in both[0])]
    if _match_unique(found, repeats, partners):
        _drop_lookalikes(found, partners)
        _match_repeats(found, repeats, partners)
    if len(images[0]) == len(images[1]) and all(match.shift == STILL for match in found.matches):
        return None
    taken = {*partners, *partners.values()}
    found.leftovers = [m for m in old if m not in taken], [m for m in new if m not in taken]
    _match_in_place(found)
    _unmatch_broken_lines(found, partners)
    return found


def _offset(old: Mark, new: Mark) -> tuple[int, int]:
    return new.box[0] - old.box[0], new.box[1] - old.box[1]


def _match_unique(found: Alignment, twins: Sequence[Twins], partners: dict[Mark, Mark]) -> bool:
    """Marks with one copy that is still free, or with as many as they are and all the same way off."""
    taken, count = {*partners, *partners.values()}, len(partners)
    for both in twins:
        olds, news = ([mark for mark in marks if mark not in taken] for marks in both) if taken else both
        if len(olds) == len(news) and len(set(map(_offset, olds, news))) == 1 and olds[0].is_whole:
            # The same cell in every row of a table is in the same places, whichever rows moved.
            if len(olds) > 1 and olds[0].box == news[0].box:
                continue
            found.matches += [Match(mark, _offset(olds[0], news[0]), True) for mark in olds]
            partners.update(zip(olds, news, strict=True))
    return len(partners) > count


def _was_redrawn(orphans: Sequence[Sequence[Mark]]) -> bool:
    """A move by a part of a pixel leaves no exact copies, but many lines of the sizes that went."""
    sizes = [{size_of(mark.box) for mark in marks if mark.is_a_line} for marks in orphans]
    return len(sizes[0] & sizes[1]) >= _FIRM


def _match_redrawn(found: Alignment, orphans: Sequence[Sequence[Mark]], partners: dict[Mark, Mark]) -> None:
    """Marks that have no exact copy: they moved by a part of a pixel, or onto another stripe."""
    olds, news = ([mark for mark in marks if mark.is_whole] for marks in orphans)
    if not olds or not news:
        return
    boxes, free = np.array([mark.box for mark in news]), np.ones(len(news), np.bool_)
    known = {
        STILL,
        *(shift for shift, _ in Counter(m.shift for m in found.matches).most_common(_MOST_SHIFTS)),
    }
    failures = 0
    for mark in sorted(olds, key=lambda mark: -area(mark.box)):
        steps = boxes - mark.box
        alike = np.flatnonzero(free & (np.abs(steps[:, 2:] - steps[:, :2]) <= (2, 1)).all(axis=1))
        surprise = np.abs(steps[alike, None, :2] - np.array(list(known))).max(axis=2).min(axis=1, initial=1e9)
        fits = []
        for n in surprise.argsort(kind="stable")[:_FIRM].tolist():
            if surprise[n] > 1.5 and size_of(mark.box)[0] < _LEAST_TELLING:
                break
            if (shift := _shift_to(found, mark, news[alike[n]])) is not None:
                fits.append((int(alike[n]), shift))
                if surprise[n] <= 1.5:
                    break
        failures = 0 if fits else failures + bool(len(alike))
        if len(fits) == 1:
            ((index, shift),) = fits
            free[index], partners[mark] = False, news[index]
            found.matches.append(Match(mark, shift, True))
            known.add((round(shift[0]), round(shift[1])))
        if failures > _MOST_FAILURES:
            return


def _shift_to(found: Alignment, old: Mark, new: Mark) -> Shift | None:
    was, now, slack = found.crops(old.box, new.box)
    if Prediction(was, now, slack).holds():
        return _offset(old, new)
    if not found.may_be_redrawn(old):
        return None
    for claim in redrawn(was, now, slack - 2, _offset(old, new)):
        if claim.kind == "moved" and claim.holds():
            dx, dy = claim.details["dx"], claim.details["dy"]
            return dx if abs(dx) >= 0.2 else 0, dy if abs(dy) >= 0.2 else 0
    return _offset(old, new) if Prediction(was, now, slack, redrawn=True).holds() else None


def _drop_lookalikes(found: Alignment, partners: dict[Mark, Mark]) -> None:
    """A mark did not go its own way if going with its neighbours explains it as well.

    It may have been pushed out of view, while a new row has the same word. Or it repeats, and each copy is
    drawn a little differently.
    """
    whole = [match for match in found.matches if match.is_whole]
    counts = Counter((round(match.shift[0]), round(match.shift[1])) for match in whole)
    support = {(x, y): sum(counts[x + a, y + b] for a, b in _ROUNDINGS) for x, y in counts}
    firm = max(_FIRM, max(support.values(), default=0) / 4)
    lone = [m for m in whole if m.shift != STILL and support[round(m.shift[0]), round(m.shift[1])] < firm]
    if not lone or len(lone) > _MOST_LEFTOVERS:
        return
    doubted = set(lone)
    found.matches = [match for match in found.matches if match not in doubted]
    nearest = [found.nearest_shifts([match.boxes[side] for match in lone], side) for side in (0, 1)]
    for n, match in enumerate(lone):
        rivals = ((side, nearest[side][n][0]) for side in (0, 1))
        alone = support[round(match.shift[0]), round(match.shift[1])] < _FIRM
        if any(_is_a_rival(found, match, shift, side, alone) for side, shift in rivals):
            del partners[match.mark]
        else:
            found.matches.append(match)


def _is_a_rival(found: Alignment, match: Match, shift: Shift, side: int, alone: bool) -> bool:
    if max(abs(a - b) for a, b in zip(shift, match.shift, strict=True)) <= _OWN_WAY:
        return False
    box = match.boxes[side]
    if found.in_view(box, shift, side) != box:
        return alone and found.leaves_the_view(box, shift, side)
    here, way = found.images[side][window(box)], 1 - 2 * side
    around = intersection(padded(moved(box, shift, way), 1), frame_of(found.images[1 - side]))
    fits = cv2.matchTemplate(found.images[1 - side][window(around)], here, cv2.TM_CCOEFF_NORMED)
    return bool(fits.max() > _ALIKE)


def _match_repeats(found: Alignment, twins: Sequence[Twins], partners: dict[Mark, Mark]) -> None:
    taken = set(partners.values())
    waiting = []
    for olds, news in twins:
        places = {mark.box[:2]: mark for mark in news if mark not in taken}
        waiting += [(mark, places) for mark in olds if mark not in partners and places]
    nearest = found.nearest_shifts([mark.box for mark, _ in waiting], 0)
    growth = 0, len(found.images[1]) - len(found.images[0])
    # All marks try their nearest shift before any tries its second, which may be another mark's first.
    for first_round in (True, False):
        for (mark, places), shifts in zip(waiting, nearest, strict=True):
            if mark in partners:
                continue
            if found.leaves_the_view(mark.box, shifts[0], 0):
                continue
            # On another stripe it is no exact copy, though the same cell of another row may be.
            if not first_round and mark.is_whole and _is_at(found, mark, shifts[0], 0):
                continue
            for dx, dy in _near(shifts[:1] if first_round else [*shifts, growth], mark.is_whole):
                if twin := places.pop((mark.box[0] + dx, mark.box[1] + dy), None):
                    partners[mark] = twin
                    found.matches.append(Match(mark, (dx, dy), mark.is_whole))
                    break


def _near(shifts: Sequence[Shift], whole: bool) -> Iterator[tuple[int, int]]:
    """Each may round either way. A corner may follow one thing across, and another down."""
    mixed = () if whole else product((dx for dx, _ in shifts), (dy for _, dy in shifts))
    for (dx, dy), (across, down) in product((*shifts, *mixed), _ROUNDINGS):
        if (dx or not across) and (dy or not down):
            yield round(dx) + across, round(dy) + down


def _match_in_place(found: Alignment) -> None:
    """Marks that are where they should be, but are cut differently there, or by the image's edge."""
    if sum(map(len, found.leftovers)) > _MOST_LEFTOVERS:
        return
    left: tuple[list[Mark], list[Mark]] = [], []
    moves = Counter(match.shift for match in found.matches if match.is_whole and match.shift != STILL)
    main = next((shift for shift, count in moves.most_common(1) if count >= _FIRM), STILL)
    for side, marks in enumerate(found.leftovers):
        others = np.array([mark.box for mark in found.leftovers[1 - side]]).reshape(-1, 4)
        for mark, shifts in zip(marks, found.nearest_shifts([m.box for m in marks], side), strict=True):
            # Where little moved, what changed in place is explained as it is.
            for shift in (shift for shift in shifts[:_FIRM] if shift != STILL or main != STILL):
                x1, y1, x2, y2 = moved(mark.box, shift, 1 - 2 * side)
                seen = area(found.in_view(mark.box, shift, side)) / area(mark.box)
                # Otherwise a copy of a row would pass for the row.
                vacant = ((others[:, :2] < (x2, y2)) & (others[:, 2:] > (x1, y1))).all(axis=1).any()
                # Beside a column that stayed, the nearest marks may not be the ones that it went with.
                leaves = shift in (shifts[0], main) and found.leaves_the_view(mark.box, shift, side)
                if (leaves or (vacant and seen > 0.5)) and _is_at(found, mark, shift, side):
                    found.matches += [] if side else [Match(mark, shift, False)]
                    break
            else:
                left[side].append(mark)
    found.leftovers = left


def _is_at(found: Alignment, mark: Mark, shift: Shift, side: int) -> bool:
    box = found.in_view(intersection(padded(mark.box, 1), frame_of(found.images[side])), shift, side)
    if not area(box):
        return True
    old, new = (moved(box, shift, -1), box) if side else (box, moved(box, shift))
    (was, now, slack), fraction = found.crops(old, new), np.subtract(shift, np.round(shift))
    copies = (was, moved_by(was, fraction, size_of(box))) if fraction.any() else (was,)
    return any(Prediction(copy, now, slack, redrawn=found.may_be_redrawn(mark)).holds() for copy in copies)


def _unmatch_broken_lines(found: Alignment, partners: dict[Mark, Mark]) -> None:
    """Where a line of text changed or wrapped anew, a word that slid along it is no statement of its own."""
    slid = [match for match in found.matches if match.shift[0] and match.is_whole and match.mark in partners]
    if not slid or len(slid) > _MOST_ANCHORS:
        return
    shifts = np.array([match.shift for match in slid])
    apart = np.abs(shifts[:, None] - shifts).max(axis=2) > 1.5
    broken = np.zeros(len(slid), np.bool_)
    links = np.zeros_like(apart)
    for side in (0, 1):
        boxes = [match.boxes[side] for match in slid]
        links |= _on_one_line(boxes, boxes)
        broken |= _on_one_line(boxes, [m.box for m in found.leftovers[side] if m.is_whole]).any(axis=1)
    broken |= (links & apart).any(axis=1)
    while (more := links[broken].any(axis=0) & ~broken).any():
        broken |= more
    for match in (slid[n] for n in np.flatnonzero(broken)):
        found.matches.remove(match)
        found.leftovers[0].append(match.mark)
        found.leftovers[1].append(partners[match.mark])


def _on_one_line(these: Sequence[PixelBox], those: Sequence[PixelBox]) -> Pixels:
    """For each two boxes, whether they are as near as two words."""
    a1, b1, a2, b2 = np.array(these).T[..., None]
    x1, y1, x2, y2 = np.array(those).reshape(-1, 4).T
    short, tall = np.minimum(b2 - b1, y2 - y1), np.maximum(b2 - b1, y2 - y1)
    level = (np.minimum(b2, y2) - np.maximum(b1, y1) > short / 2) & (tall < 3 * short)
    return np.asarray(level & (np.maximum(x1 - a2, a1 - x2) < 0.8 * tall))
