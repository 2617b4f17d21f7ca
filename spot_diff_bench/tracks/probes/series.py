"""The name of a set of images, which is the series of its limits, and the packs that we ship."""

import hashlib
import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from spot_diff_bench.core.case import Size

PACKS = ("pages", "photos", "documents")
PACK_PREFIX = "pack:"
PROBES = 6
"""On one image, for a model that can follow several."""
FEW_IMAGES = 12
"""Fewer say nothing of other images, so their limit is about those images alone."""
_OWN = re.compile(r"images-([1-9]\d{0,7})x([1-9]\d{0,7})-[0-9a-f]{6}")
_USUAL_SIDE = 700
"""The root of an image's area, from which the easiest sizes on our own drawings suit it."""


def own_series(checksums: Sequence[str], sizes: Sequence[Size]) -> str:
    """It is the same for the same files, and tells nothing of them but their middle size."""
    width, height = middle_size(sizes)
    return f"images-{width}x{height}-{hashlib.sha256(''.join(checksums).encode()).hexdigest()[:6]}"


def is_private(series: str | None) -> bool:
    return isinstance(series, str) and _OWN.fullmatch(series) is not None


def is_image_set(series: str | None) -> bool:
    return series in PACKS or is_private(series)


def zoom_of(series: str) -> float:
    """The power of two by which a set's easiest probes grow, since providers shrink large images."""
    own = _OWN.fullmatch(series)
    side = math.sqrt(int(own[1]) * int(own[2])) if own else _USUAL_SIDE
    return 2.0 ** min(max(math.floor(math.log2(side / _USUAL_SIDE)), -1), 3)


def middle_size(sizes: Sequence[Size]) -> Size:
    return by_area(sizes)[len(sizes) // 2]


def by_area(sizes: Sequence[Size]) -> list[Size]:
    return sorted(sizes, key=lambda size: (size[0] * size[1], size))


def sampling_order(name: str) -> bytes:
    """A shuffle that is the same on every machine and for every seed, so that models get the same images."""
    return hashlib.sha256(name.encode("utf-8", "replace")).digest()


@cache
def pack_files(pack: str) -> tuple[Path, ...]:
    files = Path(__file__).with_name("packs").glob(f"{pack}/*.webp")
    return tuple(sorted(files, key=lambda path: sampling_order(path.name)))
