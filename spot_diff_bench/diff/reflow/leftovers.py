"""The marks that changed on a page that was rearranged, each compared with where it should have been."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from spot_diff_bench.diff.explaining import NEAR, explain_pieces
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    connected,
    contains,
    differs,
    distance,
    frame_of,
    gaps,
    gathered,
    grown,
    intersection,
    padded,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.grouping import Pair, Piece, commonest_colour, sample, split
from spot_diff_bench.diff.reflow.marks import FAINT, Mark
from spot_diff_bench.diff.reflow.matching import STILL, Alignment, Shift, moved
from spot_diff_bench.diff.result import PixelBox, Region

_MOST_EXPLAINED = 150
_REACHES = 24, 160, 1200
_LINK = 2
_ROUNDING = 3
_LEAST_SIDE = 4
_LEAST_RULE = 64
_ONE_COLOUR = 0.6


def leftover_regions(
    found: Alignment,
    leftovers: Sequence[Sequence[Mark]],
    images: tuple[Pixels, Pixels],
    ignored: Mask | None,
    gap: int | None,
) -> Iterator[Region]:
    """`images` have all their bits, for a colour to be given exactly. The boxes are in the image after."""
    seeds: dict[tuple[int, int], dict[Mark, PixelBox]] = defaultdict(dict)
    for side, marks in enumerate(leftovers):
        for mark, shifts in zip(marks, found.nearest_shifts([m.box for m in marks], side), strict=True):
            dx, dy = map(round, _best_shift(found, mark.box, side, shifts))
            seeds[dx, dy][mark] = mark.box if side else shifted(mark.box, dx, dy)
    if sum(map(len, leftovers)) > _MOST_EXPLAINED:
        yield from _vague(found, (box for boxes in seeds.values() for box in boxes.values()), NEAR)
        return
    for (dx, dy), boxes in seeds.items():
        shared = intersection(frame_of(images[1]), shifted(frame_of(images[0]), dx, dy))
        if not area(shared):
            continue
        before, after = images[0][window(shifted(shared, -dx, -dy))], images[1][window(shared)]
        pair = Pair(before, after, np.zeros(after.shape[:2], np.bool_), found.noise)
        for box in gathered(boxes.values(), 2 * _LINK):
            if not _mark_change(pair, intersection(shifted(box, -shared[0], -shared[1]), pair.box)):
                yield from _vague(
                    found, (b for m, b in boxes.items() if m.is_content and contains(box, b)), NEAR
                )
        if ignored is not None:
            pair.changed[ignored[window(shared)]] = False
        pieces, _ = split(Piece.tight(pair.changed), 6 if gap is None else gap, _MOST_EXPLAINED)
        for region in explain_pieces(pair, pieces, gap):
            yield from _vetted(found, replace(region, box=shifted(region.box, *shared[:2])), boxes, dx, dy)


def _vetted(
    found: Alignment, region: Region, seeds: Mapping[Mark, PixelBox], dx: int, dy: int
) -> Iterator[Region]:
    """A shift is known only near the marks that showed it. Further off, only a proof shows that it holds."""
    facts = {**region.details, "shifted": dy} if dy else dict(region.details)
    whole = {mark: box for mark, box in seeds.items() if mark.is_content and max(gaps(box, region.box)) < 0}
    short, long = sorted(size_of(region.box))
    if _is_an_underline_gap(found, region, whole.values()):
        return
    if region.kind == "moved":
        if max(abs(facts["dx"]), abs(facts["dy"])) > 1:
            yield replace(region, details={"dx": facts["dx"] + dx, "dy": facts["dy"] + dy})
        elif found.exact:
            yield from _vague(found, [region.box], 0)
    elif region.kind == "resized":
        if max(abs(was - now) for was, now in zip(facts["from"], facts["to"], strict=True)) > 1:
            yield replace(region, details=facts)
    elif region.property and (whole or short >= _LEAST_SIDE or long >= _LEAST_RULE):
        yield replace(region, details=facts)
    elif not whole:
        # Slivers are the edges of boxes that were stretched.
        if short >= _REACHES[0] / 2 and region.kind != "content_changed":
            yield replace(region, details=facts)
        elif long <= _REACHES[0] and short >= (_LEAST_SIDE if region.kind == "content_changed" else 2):
            yield replace(region, kind="content_changed", details=facts)
    elif not contains(padded(union(whole.values()), _REACHES[0]), region.box):
        yield from _vague(found, whole.values(), 2 * _LINK)
    elif not region.is_vague and (dx or found.is_elsewhere(list(whole), int(region.kind == "appeared"))):
        yield replace(region, kind="content_changed", details=facts)
    else:
        yield replace(region, details=facts)


def _is_an_underline_gap(found: Alignment, region: Region, lines: Iterable[PixelBox]) -> bool:
    """An underline skips the tails of letters, and where it resumes depends on the line's exact height."""
    x1, y1, x2, y2 = region.box
    if y2 - y1 > 2 or region.changed_pixels > max(2, (x2 - x1) // 4) * (y2 - y1):
        return False
    row = found.images[1][y1, max(0, x1 - _REACHES[0]) : x2 + _REACHES[0], 1].astype(int)
    return any(
        np.convolve(np.abs(row - found.images[1][max(0, box[1]), x1, 1]) > FAINT, np.ones(8)).max() == 8
        for box in lines
    )


def _vague(found: Alignment, boxes: Iterable[PixelBox], reach: int) -> Iterator[Region]:
    for box in gathered(boxes, reach):
        if area(box := intersection(box, frame_of(found.images[1]))):
            yield Region(box, "content_changed", 0)


def _best_shift(found: Alignment, box: PixelBox, side: int, shifts: Sequence[Shift]) -> Shift:
    def misfit(shift: Shift) -> float:
        if not area(seen := found.in_view(box, shift, side)):
            return np.inf
        other = found.images[1 - side][window(moved(seen, shift, 1 - 2 * side))]
        # The nearest marks are trusted unless others fit far better.
        doubt = 1 if max(abs(a - b) for a, b in zip(shift, shifts[0], strict=True)) <= 1 else 2
        return doubt * cv2.norm(found.images[side][window(seen)], other, cv2.NORM_L1) / area(seen)

    return min((*shifts[:3], STILL), key=misfit)


def _mark_change(pair: Pair, seed: PixelBox) -> bool:
    """Mark the change that a seed is part of, such as a button from its corner. False if it runs on."""
    if not area(seed):
        return True
    change = distance(*pair.crops(seed))
    contrast = int(change.max())
    least = pair.noise + max(min(_ROUNDING, contrast // 3), contrast // 16)
    if not ((change > least) & ~pair.changed[window(seed)]).any():
        return True
    for reach in _REACHES:
        box = pair.around(seed, reach)
        crops = pair.crops(box)
        differing = differs(*crops, least)
        seeds = Piece(seed, change > least).placed_in(box)
        reached = differing & connected(grown(differing, _LINK), seeds)
        piece = Piece.tight(reached, *box[:2])
        if contains(box, intersection(padded(piece.box, 2 * _LINK + 1), pair.box)):
            break
        # A fill or a border is of one colour. Anything else that runs on is a part of the page out of line.
        if max(commonest_colour(crop[sample(reached)])[1] for crop in crops) < _ONE_COLOUR:
            return False
    pair.changed[window(piece.box)] |= piece.mask
    return True
