"""Photographs for the low-level categories: the bundled ones, or a user's."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.diff import load_image
from spot_diff_bench.tracks.values import Sources
from spot_diff_bench.tracks.vdiff.assets import FOLDER, SIDE
from spot_diff_bench.tracks.vdiff.low_level import coarsened
from spot_diff_bench.tracks.vdiff.measures import OPPOSITE, PLACES, is_visible

BUNDLED = tuple(FOLDER / "photos" / f"{name}.png" for name in ("astronaut", "chelsea", "coffee", "rocket"))
MIN_SIDE = SIDE // 2

_MID_TONES = range(48, 250)
_MIN_SHARE_OF_MID_TONES = 0.2


def load_photo(path: Path) -> Image.Image:
    """The square in the middle of an upright photo, at the track's size. Do not alter the image."""
    return _load_bundled(path) if path in BUNDLED else _load(path)


def survey_photos(folder: Path) -> Sources:
    """The folder's files, at any depth, without hidden ones."""
    paths = [
        path
        for path in sorted(folder.rglob("*"), key=Path.as_posix)
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    reasons = {path: _why_unusable(path) for path in with_progress(paths, "Reading photos")}
    return Sources(
        usable=tuple(path for path in paths if reasons[path] is None),
        skipped={path: reason for path, reason in reasons.items() if reason is not None},
    )


def _load(path: Path) -> Image.Image:
    photo = load_image(path)
    if min(photo.size) < MIN_SIDE:
        raise InputError(f"{path} is {photo.width}x{photo.height}. Each side must be at least {MIN_SIDE} px.")
    return ImageOps.fit(photo, (SIDE, SIDE), Image.Resampling.LANCZOS)


_load_bundled = lru_cache(maxsize=len(BUNDLED))(_load)


def _why_unusable(path: Path) -> str | None:
    """Any half may be the one that changes, so each must be able to show the faintest change."""
    try:
        photo = _load(path)
    except InputError as error:
        return str(error).replace(str(path), "it")
    brightest = np.asarray(photo).max(axis=2)
    fine, coarse = (np.asarray(coarsened(photo, factor)) for factor in (1.6, 2.6))
    for half in OPPOSITE:
        part = PLACES[half]
        if np.isin(brightest[part], _MID_TONES).mean() < _MIN_SHARE_OF_MID_TONES:
            return f"its {half} half is nearly all black or white, which would hide a change of light."
        if not is_visible(Image.fromarray(fine[part]), Image.fromarray(coarse[part])):
            return f"its {half} half has too little detail for a change of resolution or texture to show."
    return None
