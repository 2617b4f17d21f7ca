"""Changed pixels, gathered by nearness alone."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, area, bounds, shifted, union, window
from spot_diff_bench.diff.result import PixelBox


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    box: PixelBox
    mask: Mask
    """Its own pixels, within the box."""

    @classmethod
    def tight(cls, mask: Mask, x: int = 0, y: int = 0) -> "Piece":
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
