"""A user's image file, as the pixels that a viewer shows."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageOps, UnidentifiedImageError

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import MAX_CASE_PIXELS, decode_with_opencv

if TYPE_CHECKING:
    from spot_diff_bench.core.case import Size
    from spot_diff_bench.core.images import Pixels

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")
MAX_PIXELS_TO_SHRINK = 175_000_000
"""Pillow opens little more."""
_SENSOR_BITS = (8, 10, 12, 14, 16)


def read_photo(path: Path, size: Size | None = None, bits: int | None = None) -> Image.Image:
    """Upright, as RGB or RGBA with 8 bits, and with no metadata.

    `size` is the upright size to shrink it to. `bits` takes the place of `bits_in_use`.
    """
    try:
        return _read(path, size, bits, sparing=False)
    except InputError as error:
        if not isinstance(error.__cause__, MemoryError):
            raise
    return _read(path, size, bits, sparing=True)


def _read(path: Path, size: Size | None, bits: int | None, *, sparing: bool) -> Image.Image:
    with open_photo(path, MAX_PIXELS_TO_SHRINK if size else MAX_CASE_PIXELS) as image:
        # A JPEG can be decoded at a fraction of its size. That gives slightly other pixels, and so another
        # digest, so it is kept for photos that could not be read whole.
        if size and (sparing or image.width * image.height > MAX_CASE_PIXELS):
            shrunk = max(size) / max(image.size)
            image.draft(None, (round(2 * shrunk * image.width) or 1, round(2 * shrunk * image.height) or 1))
        plain = _in_8_bits(image, path, bits) if _has_16_bits(image) else image
        ImageOps.exif_transpose(plain, in_place=True)
        if plain.mode != (mode := "RGBA" if plain.has_transparency_data else "RGB"):
            plain = plain.convert(mode)
        if size:
            plain = plain.resize(size, Image.Resampling.LANCZOS)
    # A photo's metadata may say where it was taken, and would go to the provider.
    plain.info.clear()
    return plain


def bits_in_use(path: Path) -> int | None:
    """For a file of 16 bits, the depth of its values. Cameras and scanners store 10 or 12 bits in one."""
    with open_photo(path, MAX_PIXELS_TO_SHRINK) as image:
        return _depth(_all_bits(image, path)) if _has_16_bits(image) else None


def _has_16_bits(image: Image.Image) -> bool:
    """Pillow calls a colour file RGB at any depth. Only its plan for decoding tells, until it has decoded."""
    plan = str(getattr(image, "tile", ""))
    return image.mode.startswith("I;16") or (image.format in ("PNG", "TIFF") and ";16" in plan)


def _all_bits(image: Image.Image, path: Path) -> Pixels:
    """The colours, without any alpha."""
    import numpy as np

    if image.mode.startswith("I;16"):
        return np.asarray(image)
    return decode_with_opencv(path.read_bytes())[..., :3]


def _depth(pixels: Pixels) -> int:
    brightest = int(pixels.max())
    return next(bits for bits in _SENSOR_BITS if brightest < 1 << bits)


def _in_8_bits(image: Image.Image, path: Path, bits: int | None) -> Image.Image:
    pixels = _all_bits(image, path)
    bits = bits or _depth(pixels)
    if bits == 16 and pixels.ndim == 3:
        return image
    plain = Image.fromarray((pixels >> (bits - 8)).astype("uint8"))
    if image.mode == "RGBA":
        plain.putalpha(image.getchannel("A"))
    # Both libraries turn a TIFF upright as they decode it, and neither turns a PNG.
    if image.format == "PNG":
        plain.info["exif"] = image.getexif().tobytes()
    return plain


@contextmanager
def open_photo(path: Path, max_pixels: int = MAX_CASE_PIXELS) -> Iterator[Image.Image]:
    """Whatever goes wrong in decoding it inside the block is raised as an `InputError`."""
    too_large = InputError(f"{path} is past the limit of {max_pixels:,} pixels. Save a smaller copy.")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=FORMATS) as image,
        ):
            if image.width * image.height > max_pixels:
                raise too_large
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
    except Image.DecompressionBombError:
        raise too_large from None
    except MemoryError as error:
        raise InputError(f"there is not enough memory to decode {path}. Save a smaller copy.") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{path} cannot be decoded ({error}).") from error
