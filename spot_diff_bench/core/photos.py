"""A user's image file, as the pixels that a viewer shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import MAX_CASE_PIXELS

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")


def read_photo(path: Path) -> Image.Image:
    """Upright, as RGB or RGBA with 8 bits, and with no metadata."""
    with open_photo(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I;16"):
            import numpy as np

            plain = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGB")
        else:
            plain = image.convert("RGBA" if image.has_transparency_data else "RGB")
    # A photo's metadata may say where it was taken, and would go to the provider.
    plain.info.clear()
    return plain


@contextmanager
def open_photo(path: Path) -> Iterator[Image.Image]:
    """Whatever goes wrong in decoding it inside the block is raised as an `InputError`."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_CASE_PIXELS:
                raise InputError(f"{path} is past the limit of {MAX_CASE_PIXELS:,} pixels.")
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
