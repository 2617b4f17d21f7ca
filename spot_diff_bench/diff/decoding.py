"""From files, bytes, PIL images and arrays to upright RGB or RGBA arrays of 8 or 16 bits."""

from __future__ import annotations

import io
import os
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import cv2
import numpy as np

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import PNG_SIGNATURE, Picture, Png, decode_with_opencv, exif_turn
from spot_diff_bench.core.messages import visible
from spot_diff_bench.diff.geometry import Pixels

if TYPE_CHECKING:
    from PIL import Image


Source: TypeAlias = "str | os.PathLike[str] | bytes | Picture | Image.Image | Pixels"

MAX_PIXELS = 150_000_000
MAX_FILE_BYTES = 2**31 - 1
SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff"})

# The start of a file, and the name of Pillow's plugin for it.
_FORMATS = {
    PNG_SIGNATURE: "Png",
    b"\xff\xd8\xff": "Jpeg",
    b"RIFF": "WebP",
    b"GIF8": "Gif",
    b"BM": "Bmp",
    **dict.fromkeys((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), "Tiff"),
}
_EXIF_ORIENTATION = 0x0112
_TIFF_DEPTHS = 0x0102
_THREADED_FROM_BYTES = 50_000


@dataclass(frozen=True, slots=True)
class ImageFile:
    """A file that has been read and checked, but not decoded."""

    name: str = field(compare=False)
    data: bytes
    png: Png | None
    path: Path | None = field(default=None, compare=False)

    @property
    def is_worth_a_thread(self) -> bool:
        # kornia-rs holds the GIL. The other decoders release it.
        return len(self.data) >= _THREADED_FROM_BYTES and not (self.png and self.png.is_common)

    def decode(self) -> Pixels:
        try:
            return self._decode_png(self.png) if self.png else self._decode_with_pillow()
        except InputError:
            raise
        except Exception as error:  # Pillow's plugins raise many types on a damaged file.
            raise _damaged(self.name, error) from error

    def _decode_png(self, png: Png) -> Pixels:
        if png.is_animated:
            raise _animated(self.name)
        if png.is_simple:
            return _with_colour(png.decode())
        from PIL import Image

        exif = Image.Exif()
        exif.load(bytes(png.chunks[b"eXIf"]))
        return _from_array(_upright(png.decode(), exif.get(_EXIF_ORIENTATION)), self.name)

    def _decode_with_pillow(self) -> Pixels:
        # Not Image.open: its own pixel limit is lower than ours, and is global state.
        plugin = _format_of(self.data, self.name)
        opener = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
        with opener(io.BytesIO(self.data)) as image:
            if getattr(image, "is_animated", False):
                raise _animated(self.name)
            if plugin == "Tiff" and image.mode in ("RGB", "RGBA") and 16 in image.tag_v2[_TIFF_DEPTHS]:
                _check_size(image.size, self.name)
                return decode_with_opencv(self.data)
            return _from_pillow(image, self.name)


def open_source(source: Source, role: str) -> ImageFile | Pixels:
    """A file is checked and not yet decoded. `role` names the image in errors, as in "before"."""
    name, path = f"The {role} image", None
    if isinstance(source, Picture):
        source = source.png()
    if isinstance(source, np.ndarray):
        return _from_array(source, name)
    if isinstance(source, str | os.PathLike):
        name, path = visible(os.fspath(source)), Path(source)
        data = _read(path, name)
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        from PIL import Image

        if not isinstance(source, Image.Image):
            given = type(source).__name__
            raise InputError(f"{name} is a {given}. Give a path, a file's bytes, a PIL image or an array.")
        try:
            return _from_pillow(source, name)
        except OSError as error:
            raise _damaged(name, error) from error
    if _format_of(data, name) != "Png":
        return ImageFile(name, data, None, path)
    try:
        png = Png.read(data)
    except ValueError as error:
        raise _damaged(name, error) from error
    _check_size(png.size, name)
    return ImageFile(name, data, png, path)


def decode(image: ImageFile | Pixels) -> Pixels:
    return image.decode() if isinstance(image, ImageFile) else image


def decode_both(before: ImageFile | Pixels, after: ImageFile | Pixels) -> tuple[Pixels, Pixels]:
    """Both images, with the same channels and depth."""
    if isinstance(after, ImageFile) and after.is_worth_a_thread:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            pending = pool.submit(after.decode)
            old, new = decode(before), pending.result()
    else:
        old, new = decode(before), decode(after)
    return _widened(old, new), _widened(new, old)


def load_image(source: Source) -> Image.Image:
    """An image to look at, in the coordinates of its regions: upright, 8-bit RGB, on a chequerboard."""
    return viewable(decode(open_source(source, "given")))


def viewable(pixels: Pixels) -> Image.Image:
    from PIL import Image

    image = Image.fromarray(to_8_bits(pixels))
    if image.mode == "RGB":
        return image
    # A plain backdrop would hide whatever has its colour.
    rows, columns = ((np.arange(side) // 8 % 2).astype(np.uint8) for side in image.size[::-1])
    backdrop = Image.fromarray((rows[:, None] ^ columns) * np.uint8(40) + np.uint8(190)).convert("RGB")
    backdrop.paste(image, mask=image)
    return backdrop


def for_analysis(pixels: Pixels) -> Pixels:
    """8 bits, and alpha premultiplied, so that an edge is a linear blend of its two sides."""
    pixels = to_8_bits(pixels)
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA) if pixels.shape[2] == 4 else pixels


def to_8_bits(pixels: Pixels) -> Pixels:
    return pixels if pixels.dtype == np.uint8 else cv2.convertScaleAbs(pixels, alpha=1 / 257)


def _read(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size > MAX_FILE_BYTES:
                raise InputError(f"{name} is larger than the limit of 2 GiB. Crop or split the image.")
            head = stream.read(len(PNG_SIGNATURE))
            _format_of(head, name)
            return head + stream.read()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error


def _format_of(data: bytes, name: str) -> str:
    for start, plugin in _FORMATS.items():
        if data.startswith(start):
            return plugin
    if not data:
        raise InputError(f"{name} is empty. Save the image again.")
    if data.startswith(b"version "):
        raise InputError(f"{name} looks like a Git LFS pointer, not an image. Run: git lfs pull")
    raise InputError(f"{name} is not a PNG, JPEG, WebP, GIF, BMP or TIFF image. Convert it to PNG.")


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is truncated or damaged ({error}). Save or copy it again.")


def _animated(name: str) -> InputError:
    return InputError(f"{name} is animated, or has several pages. Save the one to compare as a still image.")


def _check_size(size: tuple[int, int], name: str) -> None:
    if not size[0] or not size[1]:
        raise InputError(f"{name} has no pixels ({size[0]}x{size[1]}).")
    if size[0] * size[1] > MAX_PIXELS:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise InputError(f"{name} is {size[0]}x{size[1]}, past the limit of {limit}. Crop or split it.")


def _from_pillow(image: Image.Image, name: str) -> Pixels:
    _check_size(image.size, name)
    if image.mode.startswith("I") or image.mode == "F":
        pixels = np.asarray(image)
        if image.mode != "F" and pixels.min() >= 0 and pixels.max() <= 65535:
            pixels = pixels.astype(np.uint16)
    else:
        mode = "RGBA" if image.has_transparency_data else "RGB"
        pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return _from_array(_upright(pixels, image.getexif().get(_EXIF_ORIENTATION)), name)


def _upright(pixels: Pixels, orientation: object) -> Pixels:
    turn = exif_turn(orientation)
    if turn.swap:
        pixels = pixels.swapaxes(0, 1)
    if turn.mirror_x:
        pixels = pixels[:, ::-1]
    return pixels[::-1] if turn.mirror_y else pixels


def _from_array(array: Pixels, name: str) -> Pixels:
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise InputError(f"{name} has the shape {array.shape}. Give rows, columns and 1 to 4 channels.")
    _check_size((array.shape[1], array.shape[0]), name)
    if array.dtype == np.bool_:
        array = array.astype(np.uint8) * np.uint8(255)
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise InputError(f"{name} holds {array.dtype} values, whose range is unknown. Give uint8 or uint16.")
    return _with_colour(np.ascontiguousarray(array, array.dtype.newbyteorder("=")))


def _with_colour(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2 or pixels.shape[2] == 1:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    return np.ascontiguousarray(pixels[..., [0, 0, 0, 1]]) if pixels.shape[2] == 2 else pixels


def _widened(pixels: Pixels, like: Pixels) -> Pixels:
    if pixels.shape[2] < like.shape[2]:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    return np.multiply(pixels, 257, dtype=np.uint16) if pixels.itemsize < like.itemsize else pixels
