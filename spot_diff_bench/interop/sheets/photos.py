"""A user's image files: found, turned upright and stored as PNG, with their boxes moved along."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from spot_diff_bench.core.case import Box, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import Picture
from spot_diff_bench.datasets.images import MAX_PIXELS, stored_name
from spot_diff_bench.interop.sheets.values import quoted

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")
# For each EXIF orientation: whether x and y swap, and whether each is then mirrored.
_TURNS = {
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


@dataclass(frozen=True)
class Photo:
    path: Path
    raw_size: Size
    """Before EXIF rotation."""
    orientation: int

    @property
    def is_turned(self) -> bool:
        return self.orientation in _TURNS

    @property
    def size(self) -> Size:
        return self.raw_size[::-1] if self.is_turned and _TURNS[self.orientation][0] else self.raw_size

    def size_within(self, max_side: int | None) -> Size:
        scale = min(1, (max_side or max(self.size)) / max(self.size))
        return max(1, round(self.size[0] * scale)), max(1, round(self.size[1] * scale))

    def upright(self, box: Box) -> Box:
        """Where a box on the raw pixels lies after EXIF rotation."""
        swap, mirror_x, mirror_y = _TURNS.get(self.orientation, (False, False, False))
        x1, y1, x2, y2 = (box[1], box[0], box[3], box[2]) if swap else box
        if mirror_x:
            x1, x2 = self.size[0] - x2, self.size[0] - x1
        if mirror_y:
            y1, y2 = self.size[1] - y2, self.size[1] - y1
        return [x1, y1, x2, y2]


class Album:
    """The photos in a folder, by the names that a sheet gives them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.photos: dict[Path, Photo] = {}

    def find(self, name: str) -> Photo:
        if "://" in name[:12]:
            raise InputError(f"the image {quoted(name)} is a URL. Download it, and give its file.")
        path = self._path(name.replace("\\", "/"))
        if path not in self.photos:
            with _opened(path) as image:
                # Pillow turns a TIFF upright as it opens it.
                turn = 1 if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation, 1)
                self.photos[path] = Photo(path, image.size, turn)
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
        with _opened(photo.path) as raw:
            image = _plain_pixels(ImageOps.exif_transpose(raw))
    except InputError as error:
        return str(error)
    if folder is None:
        return Picture("")
    if (size := photo.size_within(max_side)) != image.size:
        image = image.resize(size, Image.Resampling.LANCZOS)
    picture = Picture.from_image(image)
    write_whole(path := folder / stored_name(picture), picture.png())
    return Picture(picture.digest, path, picture.checksum)


def _plain_pixels(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        import numpy as np

        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    # A photo's metadata may say where it was taken, and would go to the provider.
    image.info.clear()
    return image


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{path} is past the limit of {MAX_PIXELS:,} pixels.")
            # A phone's JPEG often holds a second picture, such as a depth map.
            if getattr(image, "is_animated", False) and image.format != "MPO":
                raise InputError(f"{path} holds several frames. Save the one to ask about.")
            if image.mode in ("I", "F"):
                raise InputError(f"{path} has 32 bits a pixel. Save it with 8 or 16.")
            yield image
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a PNG, JPEG, WebP, BMP, GIF or TIFF image.") from None
    except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be decoded ({error}).") from error
