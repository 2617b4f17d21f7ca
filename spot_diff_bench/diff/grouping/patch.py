"""A piece in its surroundings: both images there, the background, and what stands out from it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from spot_diff_bench.diff.decoding.images import to_8_bits
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    connected,
    distance,
    grown,
    intersection,
    padded,
    size_of,
    window,
)
from spot_diff_bench.diff.grouping.pieces import Piece
from spot_diff_bench.diff.result import PixelBox

_MARGIN = 2
_SAMPLES = 1500
_LARGEST_PATCH = 400_000
_PLACE_VALUES = np.array([1, 1 << 16, 1 << 32, 1 << 48], np.uint64)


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

    def patches(self, piece: Piece) -> Iterator[Patch]:
        """Its patch or, if it is large, one for each band of it. That bounds the memory in use."""
        if area(piece.box) <= _LARGEST_PATCH:
            yield self.patch(piece)
            return
        step = max(1, _LARGEST_PATCH // piece.mask.shape[1])
        for top in range(0, len(piece.mask), step):
            if (band := piece.mask[top : top + step]).any():
                yield Patch(self, Piece.tight(band, piece.box[0], piece.box[1] + top))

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

    box: PixelBox
    inks: tuple[Pixels, Pixels]
    """Before and after, within the box; zero outside the thing."""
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
    def empty(self) -> tuple[bool, bool]:
        """Whether there is only background in the piece's place, before and after."""
        old, new = (bool((ink[self.mask] <= self.background.tolerance).mean() >= 0.98) for ink in self.inks)
        return old, new

    @cached_property
    def attached(self) -> bool:
        """Whether it is part of something larger that did not change."""
        return bool((self.inks[0][self.rim] > self.background.tolerance).any())

    @cached_property
    def edges(self) -> tuple[Pixels, Pixels]:
        return edges(self.before), edges(self.after)

    def thing(self, reach: int, paint: tuple[Pixels, Pixels] | None = None) -> Thing:
        """What the piece is part of, up to `reach` pixels away.

        That is all that stands out, or with `paint` (its colour, and the one behind it) all of that colour.
        """
        box = self.pair.around(self.piece.box, reach)
        own = self.piece.placed_in(box)
        if paint is None:
            backdrop = self.background.over(box)
            old, new = (distance(crop, backdrop) for crop in self.pair.crops(box))
            # Faint shadows and halos would tie it to its neighbours.
            solid = np.maximum(old, new) > max(self.background.tolerance, self.contrast // 8)
            reached = connected(solid | own, own)
        else:
            full = int(np.abs(paint[0].astype(int) - paint[1]).max())
            colour = flat(paint[0], box)
            old, new = (full - np.minimum(distance(crop, colour), full) for crop in self.pair.crops(box))
            reached = connected((np.maximum(old, new) > full * 4 // 5) | own, own)
        found = Piece.tight(reached, *box[:2])
        sides = zip(found.box, box, self.pair.box, strict=True)
        whole = not any(edge == limit != border for edge, limit, border in sides)
        inside = window(found.box, box)
        spans_image = area(found.box) == area(self.pair.box)
        return Thing(
            found.box, (old[inside] * found.mask, new[inside] * found.mask), whole and not spans_image
        )


def flat(colour: Pixels, box: PixelBox) -> Pixels:
    width, height = size_of(box)
    return np.tile(colour, (height, width)).reshape(height, width, -1)


def for_analysis(pixels: Pixels) -> Pixels:
    """8 bits, and alpha premultiplied, so that an edge is a linear blend of its two sides."""
    pixels = to_8_bits(pixels)
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA) if pixels.shape[2] == 4 else pixels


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
