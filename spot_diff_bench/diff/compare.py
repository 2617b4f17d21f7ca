"""The comparison of one pair."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spot_diff_bench.diff.decoding import ImageFile, Source, decode_both, open_source
from spot_diff_bench.diff.elements import with_page_causes
from spot_diff_bench.diff.explaining import local_regions, merge_repeats, whole_image_regions
from spot_diff_bench.diff.geometry import Pixels, area, bounds, frame_of, intersection, size_of
from spot_diff_bench.diff.grouping import Pair
from spot_diff_bench.diff.limits import objection
from spot_diff_bench.diff.pixels import changed_mask, ignored_mask, shared_area
from spot_diff_bench.diff.reflow import reflow_regions
from spot_diff_bench.diff.resizing import resized_boxes
from spot_diff_bench.diff.result import Difference, Region
from spot_diff_bench.diff.tolerance import Tolerance

_TALLEST_LINE = 64


def diff_images(
    before: Source,
    after: Source,
    *,
    threshold: float = 0.0,
    ignore_antialiasing: bool = False,
    ignore: Sequence[Sequence[float]] = (),
    gap: int | None = None,
    delta_e: float = 0.0,
    ignore_shifts: bool = False,
    max_pixels: int | None = None,
    max_ratio: float | None = None,
) -> Difference:
    """Compare two images, and explain each region that changed.

    Each image is a path, a file's bytes, a case's image, a PIL image, or a uint8 or uint16 RGB array.

    Args:
        threshold: Overlook colour differences up to this, from 0 (exact) to 1, on pixelmatch's scale.
        ignore_antialiasing: Overlook pixels that only smooth an edge.
        ignore: Boxes to overlook, each [x1, y1, x2, y2].
        gap: Group changes that are within this many pixels of each other, instead of by what they belong to.
        delta_e: Overlook colour differences up to this distance in Oklab, where 2 can just be seen.
        ignore_shifts: Overlook what only moved, and the space that moved it.
        max_pixels: `passed` allows this many changed pixels, unless text changed or a box was resized.
        max_ratio: `passed` allows this share of the pixels to change, from 0 to 1.

    Raises:
        InputError: An image cannot be read, or an option is out of range.
    """
    limits = delta_e, ignore_shifts, max_pixels, max_ratio
    return compare(before, after, Tolerance(threshold, ignore_antialiasing, tuple(ignore), gap, *limits))


def compare(before: Source, after: Source, tolerance: Tolerance) -> Difference:
    first, second = open_source(before, "before"), open_source(after, "after")
    if isinstance(first, ImageFile) and isinstance(second, ImageFile) and first.data == second.data:
        size = first.png.size if first.png and first.png.is_simple else _size(first.decode())
        return Difference(size, size, tolerance=tolerance)

    old, new = decode_both(first, second)
    regions = _regions(old, new, tolerance)

    def difference(regions: Sequence[Region]) -> Difference:
        total = sum(region.changed_pixels for region in regions)
        return Difference(_size(old), _size(new), total, tuple(regions), tolerance)

    if tolerance.ignore_shifts and regions:
        regions = [
            _counted_alone(region, old, new) for region in regions if not _only_moved(region, tolerance)
        ]
        if difference(regions).passed:
            regions += resized_boxes(old, new, tolerance)
    found = difference(regions)
    if regions and found.passed:
        found = replace(found, objection=objection(old, new, regions, tolerance))
    return with_page_causes(found, (first, second), old, new)


def _regions(old: Pixels, new: Pixels, tolerance: Tolerance) -> list[Region]:
    changed = changed_mask(old, new, tolerance)
    count = int(np.count_nonzero(changed))
    resized = _size_change(_size(old), _size(new), tolerance)
    if count > 0.01 * changed.size:
        # Nothing lines up in a scaled or turned copy, so it gets no local regions.
        turned = _how_turned(old, new) if count > 0.1 * changed.size or resized else {}
        if resized and (turned or _is_scaled(_size(old), _size(new))):
            size = resized[0]
            return [
                replace(size, changed_pixels=size.changed_pixels + count, details={**size.details, **turned})
            ]
        if turned:
            return [Region(bounds(changed), "content_changed", count, turned)]
    pair = Pair(*shared_area(old, new), changed, tolerance.noise)
    if count and not resized and (whole := whole_image_regions(pair, count, tolerance.gap)):
        return [whole[0], *_in_order(whole[1:])]
    if (count or resized) and (reflow := reflow_regions(old, new, changed, tolerance)):
        if old.shape[1] == new.shape[1] and any(r.kind == "moved" or r.is_a_step for r in reflow):
            return [*_in_order(reflow), *(replace(size, consequence=True) for size in resized)]
        return resized + _in_order(reflow)
    if not count:
        return resized
    if resized and (whole := whole_image_regions(pair, count, tolerance.gap)):
        return [*resized, whole[0], *_in_order(whole[1:])]
    regions = local_regions(pair, tolerance.gap)
    return resized + _in_order(merge_repeats(regions) if tolerance.gap is None else regions)


def _in_order(regions: Sequence[Region]) -> list[Region]:
    """The leading cause is one that pushed the rest, or else the largest. The others are in reading order."""
    if all(region.consequence for region in regions):
        regions = [replace(region, consequence=False) for region in regions]
    causes = (region for region in regions if not region.consequence and "parts" not in region.details)
    lead = max(causes, key=lambda region: (region.pushes, region.changed_pixels), default=None)
    return sorted(
        regions, key=lambda r: (r is not lead, r.consequence, "parts" in r.details, r.box[1], r.box[0])
    )


def _only_moved(region: Region, tolerance: Tolerance) -> bool:
    """One line that was redrawn between pixels may have an l for an I, so that needs the other option too."""
    one_line = region.kind == "moved" and not region.consequence and size_of(region.box)[1] < _TALLEST_LINE
    redrawn = one_line and (region.details["dx"] % 1 or region.details["dy"] % 1)
    return region.is_displacement and (tolerance.ignore_antialiasing or not redrawn)


def _counted_alone(region: Region, old: Pixels, new: Pixels) -> Region:
    """Once shifts are overlooked, nothing else counts a new row, or a change past the shorter image's end."""
    if region.kind == "image_size":
        return region
    if region.is_a_step:
        return replace(region, changed_pixels=area(region.box))
    shared = intersection(frame_of(old), frame_of(new))
    beyond = sum(area(place) - area(intersection(place, shared)) for place in region.places)
    return replace(region, changed_pixels=region.changed_pixels + beyond)


def _size(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def _size_change(old: tuple[int, int], new: tuple[int, int], tolerance: Tolerance) -> list[Region]:
    """The pixels that only one image has, when both start at the top left, unless all are ignored."""
    (narrow, wide), (short, tall) = sorted((old[0], new[0])), sorted((old[1], new[1]))
    box = (narrow if short == tall else 0, short if narrow == wide else 0, wide, tall)
    count = old[0] * old[1] + new[0] * new[1] - 2 * narrow * short
    for width, height in (old, new) if count and tolerance.ignore else ():
        ignored = ignored_mask((height, width), tolerance)
        count -= int(np.count_nonzero(ignored) - np.count_nonzero(ignored[:short, :narrow]))
    return [Region(box, "image_size", count, {"from": list(old), "to": list(new)})] if count else []


def _how_turned(old: Pixels, new: Pixels) -> dict[str, str]:
    turns = {
        "rotated 90° clockwise": np.rot90(old, -1),
        "rotated 90° anticlockwise": np.rot90(old),
        "mirrored left to right": old[:, ::-1],
        "mirrored top to bottom": old[::-1],
        "rotated 180°": old[::-1, ::-1],
    }
    # A sample first, since nearly every pair fails on it.
    fits = [
        words
        for words, image in turns.items()
        if image.shape == new.shape and all(np.array_equal(image[::n, ::n], new[::n, ::n]) for n in (16, 1))
    ]
    # A plain shape that moved across the middle is a mirror image too, in more ways than one.
    return {"turned": fits[0]} if len(fits) == 1 else {}


def _is_scaled(old: tuple[int, int], new: tuple[int, int]) -> bool:
    return old[0] != new[0] and old[1] != new[1] and abs(old[0] * new[1] / (old[1] * new[0]) - 1) < 0.01
