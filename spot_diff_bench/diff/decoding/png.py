"""PNG files: a check that one is whole, and decoders that are quicker and more exact than Pillow's."""

import struct
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
from zlib_ng.zlib_ng import crc32

from spot_diff_bench.core.images import PNG_SIGNATURE
from spot_diff_bench.diff.geometry import Pixels

_FAST_MODES = {0: "mono", 2: "rgb", 6: "rgba"}
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")


@dataclass(frozen=True, slots=True)
class Png:
    data: bytes
    """Only the chunks that hold pixels. A colour profile or a comment is no reason to refuse a file."""
    size: tuple[int, int]
    depth: int
    colour_type: int
    chunks: dict[bytes, memoryview]
    """The last chunk of each type."""

    @classmethod
    def read(cls, data: bytes) -> "Png":
        """Raises ValueError for a truncated or damaged file, without decoding a pixel."""
        view, start = memoryview(data), len(PNG_SIGNATURE)
        chunks: dict[bytes, memoryview] = {}
        kept = [view[:start]]
        while b"IEND" not in chunks:
            end, kind = start + 8 + int.from_bytes(view[start : start + 4]), data[start + 4 : start + 8]
            if end + 4 > len(data):
                raise ValueError("it ends early")
            if crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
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
        """Of the kind that screenshots are, which kornia-rs decodes five times as fast as Pillow."""
        return self.depth == 8 and self.colour_type in _FAST_MODES and b"tRNS" not in self.chunks

    @property
    def has_alpha(self) -> bool:
        return bool(self.colour_type & 4)

    def decode(self) -> Pixels:
        """The pixels as stored."""
        if self.is_common:
            # It raises nothing narrower. OpenCV then decodes the file, or confirms that it is damaged.
            with suppress(Exception):
                import kornia_rs

                mode = _FAST_MODES[self.colour_type]
                return np.asarray(kornia_rs.io.decode_image_png_u8(self.data, self.size[::-1], mode))
        pixels = decode_with_opencv(self.data)
        if self.colour_type == 0 and b"tRNS" in self.chunks:
            # The transparent level is given at the file's depth, and the pixels have been scaled up from it.
            full, levels = np.iinfo(pixels.dtype).max, (1 << self.depth) - 1
            clear = (int.from_bytes(self.chunks[b"tRNS"]) & levels) * (full // levels)
            grey = pixels if pixels.ndim == 2 else pixels[..., 0]
            return np.dstack((grey, (grey != clear) * pixels.dtype.type(full)))
        return pixels


def decode_with_opencv(data: bytes) -> Pixels:
    """Unlike Pillow, it keeps all 16 bits of a colour."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("its pixels cannot be decoded")
    if pixels.ndim == 2:
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
