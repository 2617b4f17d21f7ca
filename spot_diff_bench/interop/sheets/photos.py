"""A user's image files: found, turned upright and stored as PNG, with their boxes moved along."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from PIL import ExifTags

from spot_diff_bench.core.case import Box, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import MAX_CASE_PIXELS, Picture, Turn, exif_turn, pixel_digest
from spot_diff_bench.core.photos import MAX_PIXELS_TO_SHRINK, bits_in_use, open_photo, read_photo
from spot_diff_bench.core.sending import Sending, keep_jpeg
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
    bits: int | None
    """For a file of 16 bits, how many of them its values use."""

    @property
    def is_turned(self) -> bool:
        return any(self.turn)

    @property
    def size(self) -> Size:
        return self.raw_size[::-1] if self.turn.swap else self.raw_size

    def size_within(self, max_side: int | None) -> Size:
        return Sending(max_side).size_of(self.size)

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

    def __init__(self, folder: Path, max_side: int | None) -> None:
        self.folder, self.max_side = folder, max_side
        self.photos: dict[Path, Photo] = {}
        self.moved: set[Path] = set()
        """The files that were found by their name alone."""
        self._names: dict[Path, str] = {}

    def find(self, name: str) -> Photo:
        if "://" in name[:12]:
            raise InputError(f"the image {quoted(name)} is a URL. Download it, and give its file.")
        path = self._path(name := name.replace("\\", "/"))
        first = self._names.setdefault(path, name)
        if path in self.moved and _caseless(first) != _caseless(name):
            raise InputError(
                f"the images {quoted(first)} and {quoted(name)} would both be {path}. Mend their folders."
            )
        if path not in self.photos:
            self.photos[path] = self._photo(path)
        return self.photos[path]

    def _photo(self, path: Path) -> Photo:
        with open_photo(path, MAX_PIXELS_TO_SHRINK) as image:
            # Pillow turns a TIFF upright as it opens it.
            exif = None if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation)
            size = image.size
        photo = Photo(path, size, exif_turn(exif), bits_in_use(path))
        width, height = photo.size_within(self.max_side)
        if width * height > MAX_CASE_PIXELS:
            raise InputError(
                f"{path} would be stored at {width}×{height}, past the limit of {MAX_CASE_PIXELS:,} pixels. "
                "Shrink it, as with --max-side 4000."
            )
        return photo

    def _path(self, name: str) -> Path:
        # Unlike those of os.path, the checks of Path raise on a name that is too long.
        if os.path.isfile(self.folder / name):  # noqa: PTH113
            return self.folder / name
        if not (alike := self._nearby.get(_caseless(name.removeprefix("./")), [])):
            self.moved.update(alike := self._moved_from(name))
        if len(alike) > 1:
            raise InputError(
                f"the image {quoted(name)} may be {alike[0]} or {alike[1]}. Give its folder too."
            )
        if not alike:
            raise InputError(
                f"there is no image {quoted(name)} in {self.folder}. "
                "Mend the name, or name the folder that holds it with --images."
            )
        return alike[0]

    def _moved_from(self, name: str) -> list[Path]:
        """A labelling tool writes the path that a file had on its server."""
        # If its folder is here and lacks it, a file of that name elsewhere is another photo.
        if os.path.isdir((self.folder / name).parent):  # noqa: PTH112
            return []
        parts = _caseless(name).split("/")
        if in_like_folder := self._nearby.get("/".join(parts[-2:])):
            return in_like_folder
        # So is val/1.png, where the sheet says train/1.png.
        is_from_elsewhere = parts[0] in ("", "..") or parts[0].endswith(":")
        named = self._nearby.get(parts[-1], [])
        return [path for path in named if is_from_elsewhere or path.parent == self.folder]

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


def on_one_scale(photos: Sequence[Photo]) -> tuple[Photo, ...]:
    """The photos of one case. Brightened by different amounts, a pair would differ everywhere."""
    most = max((photo.bits or 0 for photo in photos), default=0)
    return tuple(replace(photo, bits=most) if photo.bits else photo for photo in photos)


def store_photo(folder: Path | None, max_side: int | None, photo: Photo) -> Picture | str:
    """The stored image, or why it cannot be read. Without a folder it is only decoded."""
    try:
        image = read_photo(photo.path, photo.size_within(max_side), photo.bits)
        if folder is None:
            return Picture(pixel_digest(image))
        picture = Picture.from_image(image)
    except InputError as error:
        return str(error)
    except MemoryError:
        return f"there is not enough memory to store {photo.path}. Shrink it, as with --max-side 1200."
    write_whole(path := folder / stored_name(picture), picture.png())
    if not photo.is_turned and image.size == photo.size:
        keep_jpeg(photo.path, path)
    return Picture(picture.digest, path, picture.checksum)


def frames_that_fit(boxes: Sequence[Box], photo: Photo, stated_size: Size | None) -> set[str]:
    """A stated upright size settles it. The raw one does not: Label Studio states it beside upright boxes."""
    sizes = {"upright": photo.size, "raw": photo.raw_size}
    if stated_size == photo.size != photo.raw_size:
        del sizes["raw"]

    def fitting(clip: bool) -> set[str]:
        return {frame for frame, size in sizes.items() if all(_is_inside(box, size, clip) for box in boxes)}

    return fitting(clip=False) or fitting(clip=bool(stated_size))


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
    if not fits or (frame and not all(_is_inside(box, (width, height), bool(stated_size)) for box in boxes)):
        raise InputError(f"its answer lies outside {photo.path.name}, which is {width}×{height} pixels.")
    edges = [edge for box in boxes for edge in box]
    if edges and max(edges) <= 1 and any(edge % 1 for edge in edges):
        raise InputError("its coordinates look like fractions of the image. Give them in pixels.")
    if photo.is_turned and boxes:
        if frame is None and len(fits) > 1:
            raise InputError(
                "its photo has an EXIF rotation, and its answer fits before and after it. Give --boxes-on "
                "upright if you marked the photo as viewers, Label Studio and CVAT show it, "
                "or --boxes-on raw if not."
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
