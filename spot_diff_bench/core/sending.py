"""The files that a model gets for a case's images: as stored, or under `--max-side` and `--jpeg-quality`."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spot_diff_bench.core.case import Size
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import JPEG_SIGNATURE, Picture, decode_png, encode_png, pixel_digest

# Inside a JPEG's compressed pixels, 0xFF is followed only by 0 or by a restart marker.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_END_OF_IMAGE, _START_OF_SCAN, _COMMENT = 0xD9, 0xDA, 0xFE
_APPLICATION_DATA = range(0xE0, 0xF0)
_ADOBE = b"\xff\xee\x00\x0eAdobe"
"""This segment says how the colours are coded, and nothing else."""
_PLAIN_JFIF = b"\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"


@dataclass(frozen=True)
class Sending:
    """How images are prepared as they are sent. It is false where they go as they are."""

    max_side: int | None = None
    jpeg_quality: int | None = None

    def __bool__(self) -> bool:
        return bool(self.max_side or self.jpeg_quality)

    def __str__(self) -> str:
        size = f"{self.max_side:,} px" if self.max_side else "the full size"
        return f"{size} at quality {self.jpeg_quality}" if self.jpeg_quality else size

    def size_of(self, size: Size, longest: int = 0) -> Size:
        """`longest` is the longest side of all the case's images, which are shrunk alike."""
        longest = max(longest, *size)
        scale = min(1, (self.max_side or longest) / longest)
        return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))

    def files(self, pictures: Sequence[Picture], *, as_jpeg: bool) -> tuple[bytes, ...]:
        """Without `as_jpeg` each is a PNG, which has the pixels that its JPEG would have."""
        from PIL import Image

        images = [picture.open() for picture in pictures] if self else []
        longest = max((max(image.size) for image in images), default=0)
        if not self.jpeg_quality and longest <= (self.max_side or 0):
            return tuple((as_jpeg and _own_jpeg(picture)) or picture.png() for picture in pictures)
        small = [
            image.resize(self.size_of(image.size, longest), Image.Resampling.LANCZOS) for image in images
        ]
        if not self.jpeg_quality:
            return tuple(map(encode_png, small))
        jpegs = []
        for image in small:
            image.info.clear()
            image.save(buffer := io.BytesIO(), "JPEG", quality=self.jpeg_quality)
            jpegs.append(buffer.getvalue())
        return tuple(jpeg if as_jpeg else encode_png(decode_png(jpeg)) for jpeg in jpegs)


def keep_jpeg(original: Path, png: Path) -> None:
    """If the user's file is a JPEG that providers take, store it beside its PNG, which is far larger."""
    from PIL import Image

    with suppress(ValueError):
        jpeg = without_metadata(original.read_bytes())
        if Image.open(io.BytesIO(jpeg)).mode != "CMYK":
            write_whole(png.with_suffix(".jpg"), jpeg)


def sent_bytes(picture: Picture) -> int:
    """The size of the file that an API gets for an image that is sent as it is. 0 if it is in no file."""
    path = jpeg_beside(picture) or picture.source
    return path.stat().st_size if isinstance(path, Path) and path.is_file() else 0


def jpeg_beside(picture: Picture) -> Path | None:
    source = picture.source
    return path if isinstance(source, Path) and (path := source.with_suffix(".jpg")).is_file() else None


def _own_jpeg(picture: Picture) -> bytes | None:
    """None unless it has the case's pixels: another file, or another decoder, would make another case."""
    if path := jpeg_beside(picture):
        with suppress(OSError, ValueError):
            jpeg = without_metadata(path.read_bytes())
            if pixel_digest(decode_png(jpeg)) == picture.digest:
                return jpeg
    return None


def without_metadata(jpeg: bytes) -> bytes:
    """The same compressed pixels, without EXIF, XMP, comments, thumbnails or whatever follows the image."""
    if not jpeg.startswith(JPEG_SIGNATURE):
        raise ValueError("it is not a JPEG")
    kept, place, in_scan = [jpeg[:2]], 2, False
    while marker := _MARKER.search(jpeg, place):
        start, kind = marker.start(), marker[0][1]
        if in_scan:
            kept.append(jpeg[place:start])
        if kind == _END_OF_IMAGE:
            return b"".join([*kept, marker[0]])
        place, in_scan = start + 2 + int.from_bytes(jpeg[start + 2 : start + 4]), kind == _START_OF_SCAN
        segment = jpeg[start:place]
        if segment.startswith(_ADOBE) or not (kind in _APPLICATION_DATA or kind == _COMMENT):
            kept.append(segment)
        elif segment[4:9] == b"JFIF\0":
            kept.append(_PLAIN_JFIF)
    raise ValueError("it ends early")
