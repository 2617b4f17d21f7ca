"""The ground that objects lie on, seen from above: three surfaces in bands, with kerbs between them."""

from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from spot_diff_bench.tracks.vdiff.assets import FOLDER, SIDE, load
from spot_diff_bench.tracks.vdiff.objects import Color

_TINTS: dict[str, tuple[Color, ...]] = {
    "grass": ((104, 146, 78), (120, 152, 80), (92, 140, 88)),
    "gravel": ((186, 176, 158), (168, 168, 166), (196, 178, 144)),
    "brick": ((168, 116, 96), (176, 134, 104), (150, 112, 104)),
}
SURFACES = {"grass": "grass", "gravel": "gravel", "brick": "brick paving"}
"""Each texture, with the name that options give it."""

# A surface has few tones, which keeps the PNG files small.
_MID_TONE = 16
_TONES_PER_DEVIATION = {"grass": 1.6, "gravel": 1.6, "brick": 2.2}
_SHADE_PER_TONE = 0.07
_KERB_TONES = (4, 2, 1, 1, 1, 1, 0, -5)
_KERB = (204, 200, 192)
_KERB_STONE = 46


@dataclass(frozen=True)
class Surface:
    texture: str
    tint: Color
    contrast: float


@dataclass(frozen=True)
class Ground:
    surfaces: tuple[Surface, ...]
    kerbs: tuple[tuple[int, int], ...]
    """Where each kerb meets the two edges of the image."""
    turns: int
    """Quarter turns of the whole."""


def random_ground(rng: Random) -> Ground:
    surfaces = tuple(
        Surface(name, rng.choice(_TINTS[name]), rng.uniform(0.65, 1.35))
        for name in rng.sample(list(_TINTS), 3)
    )
    slant = rng.randint(-50, 50)
    middles = rng.randint(125, 165), rng.randint(280, 320)
    return Ground(surfaces, tuple((middle - slant, middle + slant) for middle in middles), rng.randrange(4))


@lru_cache(maxsize=2)
def draw_ground(ground: Ground) -> Image.Image:
    """Do not alter the image."""
    first, *others = (_draw_surface(surface) for surface in ground.surfaces)
    for surface, (top, bottom) in zip(others, ground.kerbs, strict=True):
        _lay_beyond(first, surface, top, bottom)
    return Image.fromarray(np.ascontiguousarray(np.rot90(first, ground.turns)))


def _draw_surface(surface: Surface) -> NDArray[np.uint8]:
    shades = 1 + (np.arange(2 * _MID_TONE + 1) - _MID_TONE) * _SHADE_PER_TONE * surface.contrast
    palette = np.rint(shades[:, None] * surface.tint).clip(0, 255).astype(np.uint8)
    return palette.take(_tones(surface.texture), axis=0)


@cache
def _tones(texture: str) -> NDArray[np.uint8]:
    image = load(FOLDER / "textures" / f"{texture}.png").resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    grey = np.asarray(image.filter(ImageFilter.GaussianBlur(0.7)), np.int64)
    offsets = grey - grey.sum() // grey.size
    deviation = np.sqrt((offsets * offsets).sum() / grey.size)
    tones = np.rint(offsets * _TONES_PER_DEVIATION[texture] / deviation)
    return np.asarray(tones.clip(-_MID_TONE, _MID_TONE) + _MID_TONE, np.uint8)


def _lay_beyond(pixels: NDArray[np.uint8], surface: NDArray[np.uint8], top: int, bottom: int) -> None:
    """Lay a kerb from (top, 0) to (bottom, SIDE), and the surface to its right."""
    rows, width = np.arange(SIDE)[:, None], len(_KERB_TONES)
    left, sixteenths = np.divmod(16 * top + 16 * (bottom - top) * rows // SIDE, 16)
    np.copyto(pixels, surface, where=(np.arange(SIDE) > left)[..., None])
    joints = 60 * (rows % _KERB_STONE == 0)
    stone = (9 * np.array(_KERB_TONES) - joints)[..., None] + _KERB
    # Each row is shifted by its fraction of a pixel, so the kerb has no steps.
    across = np.concatenate([pixels[rows, left], stone, surface[rows, left + width]], axis=1)
    share = sixteenths[..., None]
    pixels[rows, left + np.arange(width + 1)] = (across[:, 1:] * (16 - share) + across[:, :-1] * share) // 16
