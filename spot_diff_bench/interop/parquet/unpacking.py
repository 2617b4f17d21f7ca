"""Images out of parquet rows and into the cache, where a run can read them in any order."""

from contextlib import suppress
from typing import Any

from spot_diff_bench.core.case import Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import DIGEST_LENGTH, Picture, byte_checksum
from spot_diff_bench.datasets.images import inspect_png, png_size
from spot_diff_bench.datasets.splits import cache_folder


def unpack_image(cell: Any, where: str) -> tuple[Picture, Size]:
    """Files are named by their bytes, so each image is decoded once and no copy can go stale."""
    png = cell.get("bytes") if isinstance(cell, dict) else cell
    if not isinstance(png, bytes):
        # Following `path` would let a stranger's file send any file of this machine to a provider.
        raise InputError(f"{where} holds no image bytes. Save the data set with its images embedded.")
    checksum = byte_checksum(png)
    file = cache_folder() / "unpacked" / checksum[:2] / f"{checksum}.png"
    digest_file = file.with_suffix(".pixels")
    with suppress(OSError, UnicodeError):
        digest = digest_file.read_text("ascii")
        if len(digest) == DIGEST_LENGTH and file.read_bytes() == png:
            return Picture(digest, file, checksum), png_size(png, where)
    digest, size = inspect_png(png, where)
    write_whole(file, png)
    write_whole(digest_file, digest)
    return Picture(digest, file, checksum), size
