"""Photographs for the low-level categories: the bundled ones, or a user's."""

from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageOps

from spot_diff_bench.tracks.vdiff.assets import FOLDER, SIDE

BUNDLED = tuple(FOLDER / "photos" / f"{name}.png" for name in ("astronaut", "chelsea", "coffee", "rocket"))


def load_photo(path: Path) -> Image.Image:
    return ImageOps.fit(Image.open(path).convert("RGB"), (SIDE, SIDE), Image.Resampling.LANCZOS)
