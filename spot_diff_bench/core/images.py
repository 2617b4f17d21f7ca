"""Images: a case's `Picture`, known by its decoded pixels, and the one reader and writer of PNG files.

kornia-rs decodes the usual 8-bit files and encodes photos, since it is quickest. Rarer ones go to Pillow, or
to OpenCV where all 16 bits of a colour count. Each is imported on first use.
"""

from __future__ import annotations

import hashlib
import io
import struct
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from spot_diff_bench.core.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL import Image

    Pixels: TypeAlias = NDArray[Any]

DIGEST_LENGTH = 24
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
JPEG_SIGNATURE = b"\xff\xd8\xff"
MAX_CASE_PIXELS = 50_000_000
_PNG_START = PNG_SIGNATURE + b"\0\0\0\rIHDR"
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_GREY, _RGB, _RGBA = 0, 2, 6
"""PNG's colour types."""
_FAST_MODES = {_GREY: "mono", _RGB: "rgb", _RGBA: "rgba"}
# An image is flat art when this share of its values equal their left neighbours.
_FLAT_SHARE = 0.75
_STRIP_ROWS = 32
_PHOTO_COMPRESSION = 2
"""Higher levels are slower, and make a photo no smaller."""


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
        """The stored bytes."""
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
    # A copy of the whole image takes longer than hashing it.
    width, height = image.size
    tops = range(0, height, _STRIP_ROWS)
    strips = (image.crop((0, top, width, min(top + _STRIP_ROWS, height))).tobytes() for top in tops)
    return _digest(image.size, strips)


def _digest(size: tuple[int, int], strips: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256(f"{size[0]}x{size[1]}:".encode())
    for strip in strips:
        digest.update(strip)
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
    elif image.mode == "RGB" and find_spec("kornia_rs"):
        import kornia_rs

        return bytes(kornia_rs.image.Image(pixels).encode("png", compress_level=_PHOTO_COMPRESSION))
    else:
        image.save(buffer, "PNG", compress_level=_PHOTO_COMPRESSION)
    return buffer.getvalue()


@dataclass(frozen=True, slots=True)
class Png:
    """A PNG file that is known to be whole, and is not yet decoded."""

    data: bytes
    """Only the chunks that hold pixels. A colour profile or a comment is no reason to refuse a file."""
    size: tuple[int, int]
    depth: int
    colour_type: int
    chunks: dict[bytes, memoryview]
    """The last chunk of each type."""

    @classmethod
    def read(cls, data: bytes) -> Png:
        """Raises ValueError for a truncated or damaged file, without decoding a pixel."""
        view, start = memoryview(data), len(PNG_SIGNATURE)
        chunks: dict[bytes, memoryview] = {}
        kept = [view[:start]]
        while b"IEND" not in chunks:
            end, kind = start + 8 + int.from_bytes(view[start : start + 4]), data[start + 4 : start + 8]
            if end + 4 > len(data):
                raise ValueError("it ends early")
            if zlib.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
                raise ValueError("a checksum is wrong")
            chunks[kind] = view[start + 8 : end]
            if kind in _PIXEL_CHUNKS:
                kept.append(view[start : end + 4])
            start = end + 4
        if len(chunks.get(b"IHDR", b"")) != 13 or b"IDAT" not in chunks:
            raise ValueError("it holds no picture")
        width, height, depth, colour_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
        bare = data if sum(map(len, kept)) == len(data) else b"".join(kept)
        return cls(bare, (width, height), depth, colour_type, chunks)

    @property
    def is_simple(self) -> bool:
        """Neither rotated by EXIF nor animated, so that its header tells all."""
        return b"eXIf" not in self.chunks and not self.is_animated

    @property
    def is_animated(self) -> bool:
        return int.from_bytes(self.chunks.get(b"acTL", b"")[:4]) > 1 or b"fdAT" in self.chunks

    @property
    def is_common(self) -> bool:
        """Of the kind that screenshots are, which kornia-rs decodes three times as fast as OpenCV."""
        return self.depth == 8 and self.colour_type in _FAST_MODES and b"tRNS" not in self.chunks

    def decode_quickly(self) -> Pixels | None:
        """None if the file is of a rarer kind or is damaged, or if kornia-rs is not installed."""
        if self.is_common:
            # It raises nothing narrower.
            with suppress(Exception):
                import kornia_rs
                import numpy as np

                mode = _FAST_MODES[self.colour_type]
                return np.asarray(kornia_rs.io.decode_image_png_u8(self.data, self.size[::-1], mode))
        return None

    def decode(self) -> Pixels:
        """The pixels as stored, with all their bits."""
        import numpy as np

        if (pixels := self.decode_quickly()) is not None:
            return pixels
        pixels = decode_with_opencv(self.data)
        if self.colour_type == _GREY and b"tRNS" in self.chunks:
            # The transparent level is given at the file's depth, and the pixels have been scaled up from it.
            full, levels = np.iinfo(pixels.dtype).max, (1 << self.depth) - 1
            clear = (int.from_bytes(self.chunks[b"tRNS"]) & levels) * (full // levels)
            grey = pixels if pixels.ndim == 2 else pixels[..., 0]
            return np.dstack((grey, (grey != clear) * pixels.dtype.type(full)))
        return pixels


def decode_with_opencv(data: bytes) -> Pixels:
    """Unlike Pillow, it keeps all 16 bits of a colour."""
    import cv2
    import numpy as np

    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("its pixels cannot be decoded")
    if pixels.ndim == 2:
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)


def png_size(png: bytes, where: str) -> tuple[int, int]:
    """From the header alone."""
    if len(png) < len(_PNG_START) + 8 or not png.startswith(_PNG_START):
        raise InputError(f"{where} is not a PNG file.")
    width, height = struct.unpack_from(">II", png, len(_PNG_START))
    if width * height > MAX_CASE_PIXELS:
        raise InputError(f"{where} is {width}×{height}, past the limit of {MAX_CASE_PIXELS:,} pixels.")
    return width, height


def media_type(file: bytes) -> str:
    """Of an image of a question."""
    return "image/jpeg" if file.startswith(JPEG_SIGNATURE) else "image/png"


def sent_size(file: bytes) -> tuple[int, int]:
    """Of an image of a question, from its header alone."""
    if not file.startswith(JPEG_SIGNATURE):
        return png_size(file, "An image")
    from PIL import Image

    return Image.open(io.BytesIO(file)).size


def inspect_png(png: bytes, where: str) -> tuple[str, tuple[int, int]]:
    """The `pixel_digest` and the size of a file that is whole."""
    size = png_size(png, where)
    if (pixels := _plain_rgb(png)) is not None:
        return _digest(size, [pixels.data]), size
    from PIL import Image

    try:
        # Decoding alone forgives a bad checksum or a lost end, which a provider may not.
        Image.open(io.BytesIO(png)).verify()
        return pixel_digest(Image.open(io.BytesIO(png))), size
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{where} is corrupt ({error}).") from error


def _plain_rgb(data: bytes) -> Pixels | None:
    """The pixels of a whole, still, 8-bit RGB file, as nearly every case's is. Pillow reads all others."""
    if not data.startswith(_PNG_START):
        return None
    with suppress(ValueError):
        png = Png.read(data)
        if png.colour_type == _RGB and not png.is_animated and png.size[0] * png.size[1] <= MAX_CASE_PIXELS:
            return png.decode_quickly()
    return None


def decode_png(data: bytes) -> Image.Image:
    """The bytes as an RGB image, on white."""
    from PIL import Image

    if (pixels := _plain_rgb(data)) is not None:
        return Image.fromarray(pixels)
    with Image.open(io.BytesIO(data)) as image:
        return on_white(image)


def on_white(image: Image.Image) -> Image.Image:
    """As RGB. Dropping the alpha channel would hide black text, since clear pixels are mostly black too."""
    from PIL import Image

    if not image.has_transparency_data:
        return image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")


def channel_gap(first: Image.Image, second: Image.Image) -> Image.Image:
    """For each pixel of two RGB images, the largest difference in any channel."""
    from PIL import ImageChops

    red, green, blue = ImageChops.difference(first, second).split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue)


class Turn(NamedTuple):
    """What brings a photo upright: x and y swap, and then each is mirrored."""

    swap: bool = False
    mirror_x: bool = False
    mirror_y: bool = False


def exif_turn(orientation: object) -> Turn:
    return Turn(orientation in (5, 6, 7, 8), orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8))
