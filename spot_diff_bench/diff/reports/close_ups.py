"""The part of each image to show for a cause, at a size at which it can be read."""

from dataclasses import dataclass

import numpy as np

from spot_diff_bench.diff.geometry import Pixels, area, intersection, size_of, window
from spot_diff_bench.diff.reports.marking import Cause
from spot_diff_bench.diff.result import PixelBox

_NARROWEST, _WIDEST = 300, 640
"""In CSS pixels. A phone shows only about the first 300 of a wider one."""
_LOWEST, _TALLEST = 96, 240
_LARGEST_ZOOM = 5
_MARGIN = 12


@dataclass(frozen=True, slots=True)
class CloseUp:
    before: tuple[int, int]
    """The top left corner in that image."""
    after: tuple[int, int]
    size: tuple[int, int]
    zoom: int
    partial: bool


def close_up(cause: Cause, old: Pixels, new: Pixels) -> CloseUp:
    """Of its first place. A large one is cut, never shrunk: a thin line or small text would vanish."""
    was, now = cause.before[0], cause.after[0]
    image, box = (old, was) if area(was) > area(now) else (new, now)
    needed = [side + 2 * _MARGIN for side in size_of(box)]
    zoom = max(1, min(_LARGEST_ZOOM, _NARROWEST // needed[0], _TALLEST // needed[1]))
    width = min(max(needed[0], _NARROWEST // zoom), _WIDEST, max(old.shape[1], new.shape[1]))
    height = min(max(needed[1], _LOWEST // zoom), _TALLEST, max(len(old), len(new)))
    too_wide, too_tall = (side > room for side, room in zip(size_of(box), (width, height), strict=True))
    if too_wide:
        left = min(box[0] + _first_detail(image, box), box[2] + 2 * _MARGIN - width) - _MARGIN
    else:
        left = (box[0] + box[2] - width) // 2
    above = _MARGIN if too_tall else (height - size_of(box)[1]) // 2
    size = width, height
    corners = _within(old, left, was[1] - above, size), _within(new, left, now[1] - above, size)
    return CloseUp(*corners, size, zoom, too_wide or too_tall)


def _within(image: Pixels, left: int, top: int, size: tuple[int, int]) -> tuple[int, int]:
    return max(0, min(left, image.shape[1] - size[0])), max(0, min(top, len(image) - size[1]))


def _first_detail(image: Pixels, box: PixelBox) -> int:
    """How far into a wide box its content starts, such as a banner's centred text."""
    top = intersection(box, (0, 0, image.shape[1], min(len(image), box[1] + _TALLEST)))
    # The margin skips the box's own border and corners.
    part = image[window(top)][:, _MARGIN:-_MARGIN] if area(top) else image[:0, :0]
    edges = np.abs(np.diff(part.astype(np.int32), axis=1)) > np.iinfo(image.dtype).max // 8
    columns = np.flatnonzero(edges.any(axis=(0, 2)))
    return int(columns[0]) if len(columns) else 0
