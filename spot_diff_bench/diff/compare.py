"""The comparison of one pair."""

from collections.abc import Sequence

import numpy as np

from spot_diff_bench.diff.geometry import Pixels
from spot_diff_bench.diff.loading import ImageFile, Source, decode_both, open_source
from spot_diff_bench.diff.mask import changed_mask, shared_area
from spot_diff_bench.diff.patch import Pair
from spot_diff_bench.diff.regions import find_regions
from spot_diff_bench.diff.result import Difference, Region
from spot_diff_bench.diff.tolerance import Tolerance


def diff_images(
    before: Source,
    after: Source,
    *,
    threshold: float = 0.0,
    ignore_antialiasing: bool = False,
    ignore: Sequence[Sequence[float]] = (),
    gap: int | None = None,
) -> Difference:
    """Compare two images, and explain each region that changed.

    Each image is a path, a file's bytes, a case's image, a PIL image, or a uint8 or uint16 RGB array.

    Args:
        threshold: Overlook colour differences up to this, from 0 (exact) to 1, on pixelmatch's scale.
        ignore_antialiasing: Overlook pixels that only smooth an edge.
        ignore: Boxes to overlook, each [x1, y1, x2, y2].
        gap: Group changes that are within this many pixels of each other, instead of by what they belong to.

    Raises:
        InputError: An image cannot be read, or an option is out of range.
    """
    return compare(before, after, Tolerance(threshold, ignore_antialiasing, tuple(ignore), gap))


def compare(before: Source, after: Source, tolerance: Tolerance) -> Difference:
    first, second = open_source(before, "before"), open_source(after, "after")
    if isinstance(first, ImageFile) and isinstance(second, ImageFile) and first.data == second.data:
        size = first.png.size if first.png and first.png.is_simple else _size(first.decode())
        return Difference(size, size, tolerance=tolerance)

    old, new = decode_both(first, second)
    changed = changed_mask(old, new, tolerance)
    count = int(np.count_nonzero(changed))
    regions = [] if old.shape == new.shape else [_size_change(_size(old), _size(new))]
    total = count + sum(region.changed_pixels for region in regions)
    if regions and count > 0.01 * changed.size and _is_scaled(_size(old), _size(new)):
        # Nothing lines up, so more regions would say nothing.
        regions = [Region(regions[0].box, "image_size", total, regions[0].details)]
    elif count:
        pair = Pair(*shared_area(old, new), changed, round(255 * tolerance.threshold))
        regions += find_regions(pair, count, tolerance.gap)
    return Difference(_size(old), _size(new), total, tuple(regions), tolerance)


def _size(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def _size_change(old: tuple[int, int], new: tuple[int, int]) -> Region:
    """The pixels that only one image has, when both start at the top left."""
    (narrow, wide), (short, tall) = sorted((old[0], new[0])), sorted((old[1], new[1]))
    box = (narrow if short == tall else 0, short if narrow == wide else 0, wide, tall)
    count = old[0] * old[1] + new[0] * new[1] - 2 * narrow * short
    return Region(box, "image_size", count, {"from": list(old), "to": list(new)})


def _is_scaled(old: tuple[int, int], new: tuple[int, int]) -> bool:
    return old[0] != new[0] and old[1] != new[1] and abs(old[0] * new[1] / (old[1] * new[0]) - 1) < 0.01
