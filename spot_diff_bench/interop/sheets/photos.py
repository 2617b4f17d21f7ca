"""A user's image files: found, turned upright and stored as PNG, with their boxes moved along."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PIL import ExifTags, Image

from spot_diff_bench.core.case import Box, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import Picture, Turn, exif_turn
from spot_diff_bench.core.photos import open_photo, read_photo
from spot_diff_bench.datasets.images import stored_name
from spot_diff_bench.interop.sheets.cells import Percent, quoted
from spot_diff_bench.interop.sheets.truths import Truth

FRAMES = ("upright", "raw")
"""Labelling tools show a photo after its EXIF rotation. Most programs read it without."""
POINT_TOLERANCE = Percent(3)
"""Of the image's longer side."""
# Labelling tools let a box run a little over the edge.
_EDGE_SLACK = 2


@dataclass(frozen=True)
class Photo:
    path: Path
    raw_size: Size
    """Before EXIF rotation."""
    turn: Turn

    @property
    def is_turned(self) -> bool:
        return any(self.turn)

    @property
    def size(self) -> Size:
        return self.raw_size[::-1] if self.turn.swap else self.raw_size

    def size_within(self, max_side: int | None) -> Size:
        scale = min(1, (max_side or max(self.size)) / max(self.size))
        return max(1, round(self.size[0] * scale)), max(1, round(self.size[1] * scale))

    def upright(self, box: Box) -> Box:
        """Where a box on the raw pixels lies after EXIF rotation."""
        swap, mirror_x, mirror_y = self.turn
        x1, y1, x2, y2 = (box[1], box[0], box[3], box[2]) if swap else box
        if mirror_x:
            x1, x2 = self.size[0] - x2, self.size[0] - x1
        if mirror_y:
            y1, y2 = self.size[1] - y2, self.size[1] - y1
        return [x1, y1, x2, y2]


class PhotoFolder:
    """The photos in a folder, by the names that a sheet gives them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.photos: dict[Path, Photo] = {}

    def find(self, name: str) -> Photo:
        if "://" in name[:12]:
            raise InputError(f"the image {quoted(name)} is a URL. Download it, and give its file.")
        path = self._path(name.replace("\\", "/"))
        if path not in self.photos:
            with open_photo(path) as image:
                # Pillow turns a TIFF upright as it opens it.
                exif = None if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation)
                self.photos[path] = Photo(path, image.size, exif_turn(exif))
        return self.photos[path]

    def _path(self, name: str) -> Path:
        if os.path.isfile(self.folder / name):  # noqa: PTH113  Path.is_file raises on a name that is too long.
            return self.folder / name
        alike = self._nearby.get(_caseless(name.removeprefix("./")), [])
        if len(alike) > 1:
            raise InputError(
                f"the image {quoted(name)} may be {alike[0]} or {alike[1]}. Give its folder too."
            )
        if not alike:
            raise InputError(
                f"there is no image {quoted(name)} in {self.folder}. Mend the name, or give --images DIR."
            )
        return alike[0]

    @cached_property
    def _nearby(self) -> dict[str, list[Path]]:
        """The files in the folder and in its subfolders, by name and by path."""
        found: dict[str, list[Path]] = {}
        for path in sorted([*self.folder.glob("*.*"), *self.folder.glob("*/*.*")]):
            for name in {path.name, path.relative_to(self.folder).as_posix()}:
                found.setdefault(_caseless(name), []).append(path)
        return found


def _caseless(name: str) -> str:
    """A file's name as Windows and macOS match it."""
    return unicodedata.normalize("NFC", name).casefold()


def store_photo(folder: Path | None, max_side: int | None, photo: Photo) -> Picture | str:
    """The stored image, or why it cannot be read. Without a folder it is only decoded."""
    try:
        image = read_photo(photo.path)
    except InputError as error:
        return str(error)
    if folder is None:
        return Picture("")
    if (size := photo.size_within(max_side)) != image.size:
        image = image.resize(size, Image.Resampling.LANCZOS)
    picture = Picture.from_image(image)
    write_whole(path := folder / stored_name(picture), picture.png())
    return Picture(picture.digest, path, picture.checksum)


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
            _rounded(min(max(edge, 0), old) * new / old)
            for edge, old, new in zip(box, photo.size * 2, size * 2, strict=True)
        ]
        for box in boxes
    ]


def _is_inside(box: Box, size: Size, clip: bool) -> bool:
    """With `clip`, the size is known to be right, and a box need only reach into the image."""
    if clip:
        return box[2] > 0 and box[3] > 0 and box[0] < size[0] and box[1] < size[1]
    return min(box) >= -_EDGE_SLACK and box[2] <= size[0] + _EDGE_SLACK and box[3] <= size[1] + _EDGE_SLACK


def _rounded(edge: float) -> float:
    edge = round(edge, 2)
    return int(edge) if edge == int(edge) else edge
