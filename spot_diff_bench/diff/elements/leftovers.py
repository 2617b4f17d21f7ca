"""The changed pixels that the page does not explain, such as those of a canvas."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from spot_diff_bench.diff.elements.edits import Edit
from spot_diff_bench.diff.elements.painting import all_ink, footprint, growth, ink
from spot_diff_bench.diff.elements.shots import Shots, clear
from spot_diff_bench.diff.elements.tree import Node
from spot_diff_bench.diff.elements.wording import label
from spot_diff_bench.diff.geometry import (
    Mask,
    area,
    bounds,
    distance,
    frame_of,
    grown,
    intersection,
    shifted,
    window,
)
from spot_diff_bench.diff.result import PixelBox, Region

_MOST_PARTS = 20
_SPECK = 16
"""In CSS pixels. So much can differ in a picture that only moved, as at its rounded corners."""
_FAINT_AFTER_A_MOVE, _FAINT_BETWEEN_PIXELS = 12, 32
"""Of 255. What moved has another backdrop, and is smoothed anew if it landed between pixels."""


def redrawn_pictures(after: Node, edits: Sequence[Edit], shots: Shots) -> Iterator[Region]:
    """What changed within each canvas, image or field, apart from an edit's work and its own move."""
    nodes = [(node.twin, node) for node in after.walk() if node.paints and node.twin]
    pictures = [(was, now) for was, now in nodes if now.is_picture and was.seen and not now.is_resized]
    for was, now in sorted(pictures, key=lambda pair: math.prod(pair[1].size)):
        dx, dy = map(round, now.shift)
        # The edge of a picture that moved is shared with whatever is now beside it.
        box = intersection(now.pixels(margin=-any(now.shift)), shifted(was.pixels(), dx, dy))
        box = intersection(box, shifted(frame_of(shots.old), dx, dy))
        least = _FAINT_AFTER_A_MOVE if now.shift == (dx, dy) else _FAINT_BETWEEN_PIXELS
        # Text is drawn at whole CSS pixels.
        mask, box = shots.redrawn(box, now.exact_shift, least, math.ceil(now.scale) - 1)
        if not mask.any():
            continue
        holders = {now, *now.ancestors()}
        for edit in edits:
            if edit.now in holders and [change.name for change in edit.changes] == ["background-color"]:
                mask &= _beyond_the_backdrop(shots, box, dx, dy)
            elif edit.now in holders:
                clear(
                    mask,
                    box,
                    (each for change in edit.changes for each in footprint(edit.now, change, shots)),
                )
            else:
                clear(mask, box, all_ink(edit.now) if edit.kind != "disappeared" else ())
                clear(
                    mask,
                    box,
                    (shifted(each, dx, dy) for each in all_ink(edit.was) if edit.kind != "appeared"),
                )
        clear(mask, box, _passing(now, nodes))
        mask &= shots.left[window(box)]
        if (count := int(np.count_nonzero(mask))) > any(now.shift) * _SPECK * now.scale**2:
            shots.left[window(box)] &= ~mask
            box, name = shifted(bounds(mask), *box[:2]), label(now)
            yield Region(box, "content_changed", count, {"element": name}, wording=f"{name}: content changed")


def _passing(picture: Node, nodes: Sequence[tuple[Node, Node]]) -> Iterator[PixelBox]:
    """Where other things moved over the picture, or behind it."""
    holders, hidden = list(picture.ancestors()), set()
    for holder in (picture, *holders):
        if holder.style.get("background-color", "").startswith("rgb("):
            hidden = set(holder.ancestors())
            break
    for was, now in nodes:
        if now in hidden or (now.shift == picture.shift and now.keeps_its_shape):
            continue
        if now not in holders:
            yield from (*ink(now), *(shifted(box, *map(round, picture.shift)) for box in ink(was)))
        elif not any(picture.shift) or now.style.get("background-image", "none") != "none":
            yield from growth(was, now)


def _beyond_the_backdrop(shots: Shots, box: PixelBox, dx: int, dy: int) -> Mask:
    """What changed more than the picture's corners did, where a new fill behind it would show through."""
    gap = distance(shots.old[window(shifted(box, -dx, -dy))], shots.new[window(box)])
    return np.asarray(gap > int(gap[[0, 0, -1, -1], [0, -1, 0, -1]].max()) + 2)


def unexplained(shots: Shots, by_pixels: Sequence[Region]) -> Iterator[Region]:
    """All that is left. A region from the pixels alone stands if none of its pixels was taken."""
    for region in by_pixels:
        if not region.consequence and region.kind != "image_size":
            part = shots.left[window(region.box)]
            elsewhere = clear(part.copy(), region.box, region.places)
            if np.count_nonzero(part) - np.count_nonzero(elsewhere) == region.changed_pixels > 0:
                shots.take(region.places)
                yield region
    if not shots.left.any():
        return
    count, _, stats, _ = cv2.connectedComponentsWithStats(grown(shots.left, 8).view(np.uint8))
    boxes = [(x, y, x + width, y + height) for x, y, width, height, _ in stats[1:].tolist()]
    for box in sorted(boxes, key=area) if count <= _MOST_PARTS else [shots.frame]:
        pixels, around = shots.take([box])
        if around:
            yield Region(around, "content_changed", pixels)
