"""The boxes that changed their size, which neither a limit nor overlooking shifts may hide.

A button that gets taller looks like two moves: one edge goes up, and the other down. So the size of each
plain area is measured in both images, wherever it is.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import cv2
import numpy as np

from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.geometry import (
    Pixels,
    area,
    differs,
    frame_of,
    intersection,
    padded,
    size_of,
    window,
)
from spot_diff_bench.diff.pixels import changed_mask, ignored_mask
from spot_diff_bench.diff.result import PixelBox, Region
from spot_diff_bench.diff.tolerance import Tolerance

_GRADIENT_STEP = 2
_SAME_COLOUR = 8
_LEAST_SIDE = 8
"""The strokes of text, and the holes in its letters, are narrower."""
_BORDER = 4
_ONE_PIXEL = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)]
_LEAST_FILL = 0.25
"""The bands of a shadow fill less of their box."""


@dataclass(frozen=True, slots=True)
class _Area:
    box: PixelBox
    colour: tuple[int, ...]
    is_a_thing: bool


def resized_boxes(before: Pixels, after: Pixels, tolerance: Tolerance) -> list[Region]:
    """The smallest first, since it is what made those around it grow."""
    old, new = (_plain_areas(image, tolerance, len(before) == len(after)) for image in (before, after))
    corners = {each.box[:2] for each in old}
    old, new = _without_twins(old, new, [(0, 0)])
    if not any(each.is_a_thing for each in new):
        return []
    changed = changed_mask(before, after, replace(tolerance, ignore_antialiasing=True))
    # What only the image after has is new.
    changed = np.pad(changed, [(0, after.shape[n] - changed.shape[n]) for n in (0, 1)], constant_values=True)
    # A box that is pushed by a fraction of a pixel may round to one more or less.
    first_change = int(changed.any(axis=1).argmax())
    stayed = [
        each
        for each in new
        if not tolerance.ignore_shifts or (each.box[:2] in corners and each.box[1] - _BORDER <= first_change)
    ]
    old, pushed = _without_twins(old, [each for each in new if each not in stayed], _ONE_PIXEL)
    new = stayed + pushed
    gone, regions = [each for each in old if each.is_a_thing], []
    for now in sorted((each for each in new if each.is_a_thing), key=lambda each: area(each.box)):
        # One with no partner came into view, or is reported as new.
        if partners := [each for each in gone if _alike(each.colour, now.colour)]:
            was = min(partners, key=lambda each: np.abs(np.subtract(each.box, now.box)).sum())
            gone.remove(was)
            sizes = size_of(was.box), size_of(now.box)
            count = area(was.box) + area(now.box) - 2 * int(np.min(sizes, axis=0).prod())
            regions.append(Region(now.box, "resized", count, {"from": list(sizes[0]), "to": list(sizes[1])}))
    # Smoothing alone changes the size of a plain area too.
    boxes = (intersection(padded(region.box, _BORDER), frame_of(after)) for region in regions)
    return [region for region, box in zip(regions, boxes, strict=True) if changed[window(box)].any()]


def _without_twins(
    old: list[_Area], new: list[_Area], steps: list[tuple[int, int]]
) -> tuple[list[_Area], list[_Area]]:
    """Twins have one colour, and sizes that differ by one of these steps."""
    by_size = defaultdict(list)
    for each in old:
        by_size[size_of(each.box)].append(each)
    left = []
    for now in new:
        width, height = size_of(now.box)
        fitting = (each for dx, dy in steps for each in by_size[width + dx, height + dy])
        if twin := next((each for each in fitting if _alike(each.colour, now.colour)), None):
            by_size[size_of(twin.box)].remove(twin)
        else:
            left.append(now)
    return [each for areas in by_size.values() for each in areas], left


def _plain_areas(image: Pixels, tolerance: Tolerance, fixed_height: bool) -> list[_Area]:
    pixels = for_analysis(image)
    height, width = pixels.shape[:2]
    wider, step = (
        cv2.copyMakeBorder(pixels, 0, 1, 0, 1, cv2.BORDER_REPLICATE),
        max(_GRADIENT_STEP, tolerance.noise),
    )
    plain = ~(differs(pixels, wider[1:, :-1], step) | differs(pixels, wider[:-1, 1:], step))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(plain.view(np.uint8), connectivity=4)
    large = np.flatnonzero(stats[1:, 2:4].min(axis=1) >= _LEAST_SIDE - 2) + 1
    ignored = ignored_mask((height, width), tolerance)
    areas: list[_Area] = []
    for label in sorted(large, key=lambda label: -stats[label, cv2.CC_STAT_AREA]):
        x, y, across, down, count = stats[label].tolist()
        # Its last row and column differ from the next, so they are not marked as plain.
        box = x, y, min(x + across + 1, width), min(y + down + 1, height)
        colour = tuple(pixels[y, x + int((labels[y, x : x + across] == label).argmax())].tolist())
        # The page's own background, and a sidebar, stretch with the space in them.
        page_colour = areas[0].colour if areas else colour
        at_the_border = 0 in box[:2] or box[2] == width or box[3] == height
        backdrop = at_the_border and (2 * down > height or _alike(colour, page_colour))
        cut_off = fixed_height and box[3] == height
        solid = min(size_of(box)) >= _LEAST_SIDE and count >= _LEAST_FILL * area(box)
        areas.append(_Area(box, colour, solid and not (backdrop or cut_off or ignored[window(box)].all())))
    return areas


def _alike(a: tuple[int, ...], b: tuple[int, ...]) -> bool:
    return all(abs(one - other) <= _SAME_COLOUR for one, other in zip(a, b, strict=True))
