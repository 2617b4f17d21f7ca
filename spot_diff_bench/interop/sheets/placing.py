"""From boxes on a user's photo to boxes on the image that is stored."""

from collections.abc import Iterable, Sequence

from spot_diff_bench.core.case import Box, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets.cells import Percent
from spot_diff_bench.interop.sheets.photos import Photo
from spot_diff_bench.interop.sheets.truths import Truth

FRAMES = ("upright", "raw")
"""Labelling tools show a photo after its EXIF rotation. Most programs read it without."""
POINT_TOLERANCE = Percent(3)
"""Of the image's longer side."""
# Labelling tools let a box run a little over the edge.
_SLACK = 2


def frames_that_fit(boxes: Sequence[Box], photo: Photo, stated_size: Size | None) -> set[str]:
    sizes = zip(FRAMES, (photo.size, photo.raw_size), strict=True)
    return {
        frame
        for frame, size in sizes
        if stated_size in (None, size) and all(_is_inside(box, size, clip=bool(stated_size)) for box in boxes)
    }


def shared_frame(fits: Iterable[set[str]]) -> str | None:
    """The one frame that the boxes of all rotated photos fit."""
    frames = set(FRAMES).intersection(*filter(None, fits))
    return frames.pop() if len(frames) == 1 else None


def placed(truth: Truth, photo: Photo, stated_size: Size | None, frame: str | None, size: Size) -> list[Box]:
    """The truth's boxes on the upright image, at `size`."""
    boxes, fits = truth.value, frames_that_fit(truth.value, photo, stated_size)
    width, height = photo.raw_size if frame == "raw" else photo.size
    if stated_size not in (None, photo.size, photo.raw_size):
        raise InputError(f"the file gives the size {stated_size}, and {photo.path.name} has {photo.size}.")
    if not fits or (photo.is_turned and frame and frame not in fits):
        raise InputError(f"its answer lies outside {photo.path.name}, which is {width}×{height} pixels.")
    edges = [edge for box in boxes for edge in box]
    if edges and max(edges) <= 1 and any(edge % 1 for edge in edges):
        raise InputError("its coordinates look like fractions of the image. Give them in pixels.")
    if photo.is_turned and boxes:
        if frame is None and len(fits) > 1:
            raise InputError(
                "its photo has an EXIF rotation, and its answer fits before and after it. Give --boxes-on "
                "upright if you marked the photo as viewers show it, or --boxes-on raw if not."
            )
        if (frame or fits.pop()) == "raw":
            boxes = list(map(photo.upright, boxes))
    if truth.kind == "point" and boxes[0][0] == boxes[0][2]:
        tolerance = POINT_TOLERANCE if truth.tolerance is None else truth.tolerance
        reach = max(photo.size) * tolerance / 100 if isinstance(tolerance, Percent) else tolerance
        x, y = boxes[0][:2]
        # The half pixel lets in a click at exactly the tolerance.
        boxes = [[x - reach - 0.5, y - reach - 0.5, x + reach + 0.5, y + reach + 0.5]]
    return [
        [
            _short(min(max(edge, 0), old) * new / old)
            for edge, old, new in zip(box, photo.size * 2, size * 2, strict=True)
        ]
        for box in boxes
    ]


def _is_inside(box: Box, size: Size, clip: bool) -> bool:
    """With `clip`, the size is known to be right, and a box need only reach into the image."""
    if clip:
        return box[2] > 0 and box[3] > 0 and box[0] < size[0] and box[1] < size[1]
    return min(box) >= -_SLACK and box[2] <= size[0] + _SLACK and box[3] <= size[1] + _SLACK


def _short(edge: float) -> float:
    edge = round(edge, 2)
    return int(edge) if edge == int(edge) else edge
