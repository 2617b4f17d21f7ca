"""From changed pixels to the groups of them that belong together.

`split` gathers pixels into `Piece`s by nearness alone. A `Patch` is a piece in its surroundings: both images
there, the background, and what stands out from it. `group` then joins the glyphs of a line, the slivers of a
shape and the corners of a box.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import combinations

import cv2
import numpy as np

from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    connected,
    distance,
    gaps,
    grown,
    intersection,
    padded,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.result import PixelBox

_MARGIN = 2
_SAMPLES = 1500
_PLACE_VALUES = np.array([1, 1 << 16, 1 << 32, 1 << 48], np.uint64)

_WIDEST_SPACE = 24
_SHAPE_REACH = 48
_ALIGNMENT = 2
_LARGEST_SHAPE = 250_000


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    box: PixelBox
    mask: Mask
    """Its own pixels, within the box."""

    @classmethod
    def tight(cls, mask: Mask, x: int = 0, y: int = 0) -> Piece:
        """The pixels of a mask whose corner is at x, y."""
        box = bounds(mask)
        return cls(shifted(box, x, y), mask[window(box)])

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    def placed_in(self, box: PixelBox) -> Mask:
        """Its pixels in a larger box."""
        mask = np.zeros((box[3] - box[1], box[2] - box[0]), np.bool_)
        mask[window(self.box, box)] = self.mask
        return mask


def merged(pieces: Sequence[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    box = union(piece.box for piece in pieces)
    mask = pieces[0].placed_in(box)
    for piece in pieces[1:]:
        mask[window(piece.box, box)] |= piece.mask
    return Piece(box, mask)


def split(whole: Piece, gap: int, limit: int) -> tuple[list[Piece], int]:
    """The `limit` largest groups of pixels that lie within `gap` of each other, and the number of groups."""
    largest: list[tuple[int, int, Piece]] = []
    total = 0
    # Grown only down and to the right, so that a group's box is its label's box less the gap.
    kernel = np.ones((gap + 1, gap + 1), np.uint8)
    for strip in _strips(whole, gap):
        room = cv2.copyMakeBorder(strip.mask.view(np.uint8), 0, gap, 0, gap, cv2.BORDER_CONSTANT)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(
            cv2.dilate(room, kernel, anchor=(gap, gap))
        )
        for label in (np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:limit] + 1).tolist():
            x, y, width, height, size = stats[label].tolist()
            if len(largest) == limit and size <= largest[0][0]:
                break
            box = (x, y, x + width - gap, y + height - gap)
            own = strip.mask if count == 2 else (labels[window(box)] == label) & strip.mask[window(box)]
            entry = (size, -total - label, Piece(shifted(box, *strip.box[:2]), own))
            (heapq.heappush if len(largest) < limit else heapq.heapreplace)(largest, entry)
        total += count - 1
    return [piece for _, _, piece in sorted(largest, reverse=True)], total


def joined(pieces: Sequence[Piece], belong: Callable[[Piece, Piece], bool]) -> list[Piece]:
    """Merge each chain of pieces that belong together. The largest comes first."""
    groups = {piece: [piece] for piece in pieces}
    for a, b in combinations(pieces, 2):
        if groups[a] is not groups[b] and belong(a, b):
            group = groups[a] + groups[b]
            groups.update(dict.fromkeys(group, group))
    chains = (merged(group) for piece, group in groups.items() if group[0] is piece)
    return sorted(chains, key=lambda piece: -area(piece.box))


def _strips(whole: Piece, gap: int) -> Iterator[Piece]:
    """Runs of changed rows. Labelling only these keeps a large image with few changes quick."""
    rows = np.flatnonzero(whole.mask.any(axis=1))
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > gap + 1) + 1) if len(rows) else ():
        top = int(run[0])
        yield Piece.tight(whole.mask[top : int(run[-1]) + 1], whole.box[0], whole.box[1] + top)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two images of one shape, and where they differ."""

    before: Pixels
    after: Pixels
    changed: Mask
    noise: int = 0
    """The difference, of 255, that the user's threshold lets through."""
    _patches: dict[Piece, Patch] = field(default_factory=dict)

    @property
    def box(self) -> PixelBox:
        return 0, 0, self.before.shape[1], self.before.shape[0]

    def around(self, box: PixelBox, margin: int) -> PixelBox:
        return intersection(padded(box, margin), self.box)

    def crop(self, side: int, box: PixelBox) -> Pixels:
        """Side 0 is before, and 1 is after."""
        return for_analysis((self.before, self.after)[side][window(box)])

    def crops(self, box: PixelBox) -> tuple[Pixels, Pixels]:
        return self.crop(0, box), self.crop(1, box)

    def patch(self, piece: Piece) -> Patch:
        if piece not in self._patches:
            self._patches[piece] = Patch(self, piece)
        return self._patches[piece]

    def drop_patches(self) -> None:
        """They point back here, so until this is called both images outlive their last use."""
        self._patches.clear()


@dataclass(frozen=True, slots=True)
class Background:
    """A flat colour, or a linear gradient."""

    plane: Pixels
    """Rows: the colour at the origin, its change with x, its change with y."""
    tolerance: int
    plain: bool
    """Whether it accounts for nearly all that surrounds the piece."""

    def at(self, x: int, y: int) -> Pixels:
        return self.over((x, y, x + 1, y + 1)).ravel()

    def over(self, box: PixelBox) -> Pixels:
        width, height = size_of(box)
        row = self.plane[0] + np.arange(box[0], box[2])[:, None] * self.plane[1] + 0.5
        if not self.plane[2].any():
            return np.repeat(row.clip(0, 255).astype(np.uint8)[None], height, axis=0)
        column = np.arange(box[1], box[3])[:, None, None] * self.plane[2]
        colours = row.astype(np.float32).reshape(1, width, -1) + column.astype(np.float32)
        return np.asarray(colours.clip(0, 255), np.uint8)


@dataclass(frozen=True, slots=True)
class Thing:
    """All that stands out from the background and is connected to a piece, changed or not."""

    piece: Piece
    whole: bool
    """False if it runs on past the box."""


class Patch:
    def __init__(self, pair: Pair, piece: Piece) -> None:
        self.pair, self.piece = pair, piece
        self.box = pair.around(piece.box, _MARGIN)
        self.before, self.after = pair.crops(self.box)
        self.mask = piece.placed_in(self.box)

    @cached_property
    def change(self) -> Pixels:
        return np.asarray(distance(self.before, self.after) * self.mask)

    @cached_property
    def contrast(self) -> int:
        return int(self.change.max())

    @property
    def slack(self) -> int:
        """The difference that a claim may leave. It is always less than the change itself."""
        return self.pair.noise + min(3, self.contrast // 3)

    @cached_property
    def strongest(self) -> tuple[Pixels, Pixels]:
        """The rows and columns of a sample of the pixels that changed most."""
        return sample(self.change >= math.ceil(0.85 * self.contrast))

    @cached_property
    def rim(self) -> Mask:
        """The unchanged pixels that touch changed ones."""
        return grown(self.mask) & ~self.pair.changed[window(self.box)]

    @cached_property
    def frame(self) -> Mask:
        frame = np.ones_like(self.mask)
        frame[1:-1, 1:-1] = False
        return frame

    @cached_property
    def background(self) -> Background:
        # At the image's border the frame may be all changed. Then the image before has to serve.
        unchanged = self.frame & ~self.pair.changed[window(self.box)]
        rows, columns = sample(unchanged if unchanged.any() else self.frame)
        colours = self.before[rows, columns]
        commonest, share = commonest_colour(colours)
        plane = np.zeros((3, colours.shape[1]))
        plane[0] = commonest
        places = np.stack((np.ones(len(rows)), columns + self.box[0], rows + self.box[1]), axis=1)
        misses = np.abs(colours - plane[0]).max(axis=1)
        tolerance = min(2, self.contrast // 3)
        if share < 0.5:
            for _ in range(3):
                near = misses <= np.sort(misses)[int(0.7 * len(misses))]
                plane = np.linalg.lstsq(places[near], colours[near].astype(np.float64), rcond=None)[0]
                misses = np.abs(colours - places @ plane).max(axis=1)
            tolerance = math.ceil(2 + 3 * np.sort(misses)[len(misses) // 2])
        plain = tolerance <= 5 + self.pair.noise and (misses <= tolerance + self.pair.noise).mean() >= 0.8
        return Background(plane, tolerance + self.pair.noise, bool(plain))

    @cached_property
    def backdrop(self) -> Pixels:
        return self.background.over(self.box)

    @cached_property
    def inks(self) -> tuple[Pixels, Pixels]:
        """How far each pixel is from the background, before and after."""
        return distance(self.before, self.backdrop), distance(self.after, self.backdrop)

    @cached_property
    def attached(self) -> bool:
        """Whether it is part of something larger that did not change."""
        return bool((self.inks[0][self.rim] > self.background.tolerance).any())

    def thing(self, reach: int) -> Thing:
        """All that stands out and that the piece is part of, up to `reach` pixels away."""
        box = self.pair.around(self.piece.box, reach)
        own, backdrop = self.piece.placed_in(box), self.background.over(box)
        ink = np.maximum(*(distance(crop, backdrop) for crop in self.pair.crops(box)))
        # Faint shadows and halos would tie it to its neighbours.
        solid = ink > max(self.background.tolerance, self.contrast // 8)
        found = Piece.tight(connected(solid | own, own), *box[:2])
        sides = zip(found.box, box, self.pair.box, strict=True)
        runs_on = any(edge == limit != border for edge, limit, border in sides)
        return Thing(found, not runs_on and area(found.box) != area(self.pair.box))


def flat(colour: Pixels, box: PixelBox) -> Pixels:
    width, height = size_of(box)
    return np.repeat(np.tile(colour, width).reshape(1, width, -1), height, axis=0)


def sample(mask: Mask) -> tuple[Pixels, Pixels]:
    """The rows and columns of a thousand or two of a mask's pixels, evenly spread."""
    places = np.flatnonzero(mask)
    return np.divmod(places[:: len(places) // _SAMPLES | 1], mask.shape[1])


def commonest_colour(colours: Pixels) -> tuple[Pixels, float]:
    """The commonest row, and its share."""
    packed = colours.astype(np.uint64) @ _PLACE_VALUES[: colours.shape[1]]
    ordered = np.sort(packed)
    starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1], [True])))
    runs = starts[1:] - starts[:-1]
    longest = runs.argmax()
    return colours[(packed == ordered[starts[longest]]).argmax()], float(runs[longest] / len(colours))


def edges(pixels: Pixels) -> Pixels:
    """Each pixel's range of values among its neighbours, in the channel where that is largest."""
    kernel = np.ones((3, 3), np.uint8)
    return distance(cv2.dilate(pixels, kernel), cv2.erode(pixels, kernel))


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
        shared = intersection(shape.piece.box, small.box)
        if not area(shared):
            return False
        touches = shape.piece.mask[window(shared, shape.piece.box)] & small.mask[window(shared, small.box)]
        # A shape that runs on, such as a table's rules, holds many separate things.
        near = shape.whole or max(gaps(a.box, b.box)) <= _WIDEST_SPACE
        return near and bool(touches.any())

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
