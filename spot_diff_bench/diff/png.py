"""PNG files: a check that one is whole, and decoders that are quicker or deeper than Pillow's."""

import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Pixels
from spot_diff_bench.pictures import PNG_SIGNATURE

_FAST_MODES = {0: "mono", 2: "rgb", 6: "rgba"}
_CHUNKS_FOR_PILLOW = {b"eXIf", b"acTL"}


@dataclass(frozen=True, slots=True)
class Png:
    data: bytes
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
        while b"IEND" not in chunks:
            end = start + 8 + int.from_bytes(view[start : start + 4])
            if end + 4 > len(data):
                raise ValueError("it ends early")
            if zlib.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
                raise ValueError("a checksum is wrong")
            chunks[data[start + 4 : start + 8]] = view[start + 8 : end]
            start = end + 4
        if len(chunks.get(b"IHDR", b"")) != 13 or b"IDAT" not in chunks:
            raise ValueError("it holds no picture")
        width, height, depth, colour_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
        return cls(data, (width, height), depth, colour_type, chunks)

    @property
    def is_simple(self) -> bool:
        """Neither rotated by EXIF nor animated, so that its header tells all."""
        return not _CHUNKS_FOR_PILLOW & self.chunks.keys()

    @property
    def is_common(self) -> bool:
        """Of the kind that screenshots are, which kornia-rs decodes five times as fast as Pillow."""
        return self.depth == 8 and self.colour_type in _FAST_MODES and b"tRNS" not in self.chunks

    def decode(self) -> Pixels | None:
        """The pixels as stored, or None where Pillow is the decoder to use."""
        if self.is_common:
            # It raises nothing narrower. OpenCV then decodes the file, or confirms that it is damaged.
            with suppress(Exception):
                import kornia_rs

                mode = _FAST_MODES[self.colour_type]
                return np.asarray(kornia_rs.io.decode_image_png_u8(self.data, self.size[::-1], mode))
            return self._decode_with_opencv()
        # Pillow keeps only the high byte of 16-bit colour.
        return self._decode_with_opencv() if self.depth == 16 else None

    def _decode_with_opencv(self) -> Pixels:
        pixels = cv2.imdecode(np.frombuffer(self.data, np.uint8), cv2.IMREAD_UNCHANGED)
        if pixels is None:
            raise ValueError("its pixels cannot be decoded")
        if pixels.ndim == 3:
            return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
        if b"tRNS" in self.chunks:
            opaque = pixels != int.from_bytes(self.chunks[b"tRNS"])
            return np.dstack((pixels, opaque * np.uint16(65535)))
        return pixels
