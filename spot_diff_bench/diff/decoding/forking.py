"""Decoding a large pair on two cores. kornia-rs holds the GIL, so the second core takes a process.

For the command only: a library must not fork the program that calls it.
"""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from spot_diff_bench.diff.decoding.images import ImageFile, decode, open_source
from spot_diff_bench.diff.geometry import Pixels

_FORKED_FROM_PIXELS = 4_000_000


def open_pair(before: Path, after: Path) -> tuple[ImageFile | Pixels, ImageFile | Pixels]:
    """Decoded, where a second process repays its start."""
    old, new = open_source(before, "before"), open_source(after, "after")
    png = new.png if isinstance(new, ImageFile) else None
    if not (png and png.is_common and png.is_simple and png.size[0] * png.size[1] >= _FORKED_FROM_PIXELS):
        return old, new
    if old == new or sys.platform != "linux" or threading.active_count() > 1:
        return old, new

    import fcntl

    reading, writing = os.pipe()
    # With the usual 64 KiB, the two processes spend longer taking turns than copying.
    with suppress(OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
    if not (child := os.fork()):
        try:
            os.close(reading)
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(decode(new).data)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as source:
            first, second = decode(old), np.empty((*png.size[::-1], 4 if png.has_alpha else 3), np.uint8)
            whole = source.readinto(second.data) == second.nbytes
    finally:
        os.waitpid(child, 0)
    # If the child failed, decoding again here raises its error.
    return first, second if whole else decode(new)
