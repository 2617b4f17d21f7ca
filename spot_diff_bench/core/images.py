"""A case's image: known by its decoded pixels, and read only when it is needed."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from spot_diff_bench.core.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

DIGEST_LENGTH = 24
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# An image is flat art when this share of its values equal their left neighbours.
_FLAT_SHARE = 0.75


@dataclass(frozen=True, slots=True)
class Picture:
    digest: str
    """`pixel_digest` of the image."""
    source: Path | bytes | Callable[[], bytes] | None = field(default=None, compare=False, repr=False)
    """Where the PNG is. None for a case read from a run folder, which holds no images."""
    checksum: str | None = field(default=None, compare=False, repr=False)
    """`byte_checksum` of the PNG as it was written. While it matches, a check need not decode."""

    @classmethod
    def from_image(cls, image: Image.Image) -> Picture:
        png = encode_png(image)
        return cls(pixel_digest(image), png, byte_checksum(png))

    def png(self) -> bytes:
        """The stored bytes, exactly as a model gets them."""
        if self.source is None:
            raise InputError("This case was read from a run folder, which holds no images. Load its dataset.")
        if isinstance(self.source, Path):
            try:
                return self.source.read_bytes()
            except OSError as error:
                raise InputError(f"Cannot read {self.source}: {error.strerror}.") from error
        return self.source if isinstance(self.source, bytes) else self.source()

    def open(self) -> Image.Image:
        return decode_png(self.png())


def pixel_digest(image: Image.Image) -> str:
    """A hash of the size and the pixels. PNG bytes differ between zlib builds; this does not."""
    if image.has_transparency_data and image.convert("RGBA").getchannel("A").getextrema() != (255, 255):
        image = image.convert("RGBA")
    elif image.mode != "RGB":
        image = image.convert("RGB")
    digest = hashlib.sha256(f"{image.width}x{image.height}:".encode())
    digest.update(image.tobytes())
    return digest.hexdigest()[:DIGEST_LENGTH]


def byte_checksum(png: bytes) -> str:
    return hashlib.sha256(png).hexdigest()[:DIGEST_LENGTH]


def encode_png(image: Image.Image) -> bytes:
    """Flat art gets no row filters, which Pillow cannot turn off. Photos are too large without them.

    Filters favour some directions, so a file's size would tell a rising line from a falling one.
    """
    import numpy as np
    import png

    buffer, pixels = io.BytesIO(), np.asarray(image)
    sample = pixels[::16]
    if image.mode == "RGB" and (sample[:, 1:] == sample[:, :-1]).sum() > _FLAT_SHARE * sample.size:
        rows = (row.tobytes() for row in pixels)
        png.Writer(*image.size, greyscale=False, compression=6).write_packed(buffer, rows)
    else:
        image.save(buffer, "PNG", compress_level=4)
    return buffer.getvalue()


def decode_png(data: bytes) -> Image.Image:
    """The bytes as an RGB image."""
    from PIL import Image

    with Image.open(io.BytesIO(data)) as image:
        return image.convert("RGB")


def channel_gap(first: Image.Image, second: Image.Image) -> Image.Image:
    """For each pixel of two RGB images, the largest difference in any channel."""
    from PIL import ImageChops

    red, green, blue = ImageChops.difference(first, second).split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue)
