"""The ground that objects lie on, seen from above: three surfaces in bands, with kerbs between them."""

from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter

from spot_diff_bench.tracks.vdiff.assets import FOLDER, SIDE, load
from spot_diff_bench.tracks.vdiff.objects import Color

SURFACES = {"grass": "grass", "gravel": "gravel", "brick": "brick paving"}
"""Each texture, with the name that options give it."""
# Muted, so that objects stand out.
TINTS: dict[str, tuple[Color, ...]] = {
    "grass": ((104, 138, 82), (118, 142, 84), (94, 132, 92)),
    "gravel": ((184, 174, 156), (166, 164, 160), (192, 176, 146)),
    "brick": ((172, 128, 110), (178, 144, 118), (156, 124, 116)),
}

# A surface has few tones, which keeps the PNG files small.
_TONES = 64
_TONES_PER_DEVIATION = {"grass": 2.2, "gravel": 2.2, "brick": 4.0}
_LEVELS_PER_TONE = {"grass": 6.5, "gravel": 8.0, "brick": 4.2}
_KERB = (204, 200, 192)
_KERB_PROFILE = (36, 18, 9, 9, 9, 9, 0, -70)
_KERBSTONE_LENGTH = 46


@dataclass(frozen=True)
class Surface:
    texture: str
    tint: Color
    contrast: float


@dataclass(frozen=True)
class Ground:
    surfaces: tuple[Surface, ...]
    kerbs: tuple[tuple[int, int], ...]
    """Where each kerb meets the top and the bottom of the image."""
    turns: int
    """Quarter turns of the whole."""


def random_ground(rng: Random) -> Ground:
    textures = rng.sample(list(TINTS), len(TINTS))
    surfaces = tuple(Surface(name, rng.choice(TINTS[name]), rng.uniform(0.7, 1.4)) for name in textures)
    slant = rng.randint(-50, 50)
    middles = rng.randint(125, 165), rng.randint(280, 320)
    return Ground(surfaces, tuple((middle - slant, middle + slant) for middle in middles), rng.randrange(4))


@lru_cache(maxsize=2)
def draw_ground(ground: Ground) -> Image.Image:
    """Do not alter the image."""
    columns = np.arange(SIDE, dtype=np.int32)
    # In sixteenths of a pixel, for each row.
    kerbs = [16 * top + 16 * (bottom - top) * columns[:, None] // SIDE for top, bottom in ground.kerbs]
    indices = _tones(ground.surfaces[0].texture)
    for place, (surface, kerb) in enumerate(zip(ground.surfaces[1:], kerbs, strict=True), 1):
        indices = np.where(columns > kerb // 16, _tones(surface.texture) + place * _TONES, indices)
    paletted = Image.fromarray(indices)
    paletted.putpalette(b"".join(_palette(surface) for surface in ground.surfaces))
    pixels = np.array(paletted.convert("RGB"))
    for kerb in kerbs:
        _lay_kerb(pixels, kerb)
    return ImageChops.multiply(Image.fromarray(pixels).rotate(90 * ground.turns), _light())


def _palette(surface: Surface) -> bytes:
    offsets = (np.arange(_TONES) - _TONES // 2) * _LEVELS_PER_TONE[surface.texture] * surface.contrast
    return bytes(np.rint(offsets[:, None] + surface.tint).clip(0, 255).astype(np.uint8).tobytes())


@cache
def _tones(texture: str) -> NDArray[np.uint8]:
    image = load(FOLDER / "textures" / f"{texture}.png").resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    grey = np.asarray(image.filter(ImageFilter.GaussianBlur(0.5)), np.int64)
    offsets = grey - grey.sum() // grey.size
    deviation = np.sqrt((offsets * offsets).sum() / grey.size)
    tones = np.rint(offsets * _TONES_PER_DEVIATION[texture] / deviation) + _TONES // 2
    return np.asarray(tones.clip(0, _TONES - 1), np.uint8)


@cache
def _light() -> Image.Image:
    """Full in the middle, and falling off towards the corners."""
    squares = (np.arange(SIDE) - SIDE // 2) ** 2
    falloff = 64 * (squares + squares[:, None]) // (2 * squares[0])
    return Image.fromarray((255 - falloff // 4 * 4).astype(np.uint8)).convert("RGB")


def _lay_kerb(pixels: NDArray[np.uint8], kerb: NDArray[np.int32]) -> None:
    rows, width = np.arange(SIDE)[:, None], len(_KERB_PROFILE)
    left, sixteenths = np.divmod(kerb, 16)
    joints = 60 * (rows % _KERBSTONE_LENGTH == 0)
    stone = (np.array(_KERB_PROFILE) - joints)[..., None] + _KERB
    # Each row is shifted by its fraction of a pixel, so the kerb has no steps.
    across = np.concatenate([pixels[rows, left], stone, pixels[rows, left + width]], axis=1)
    share = sixteenths[..., None]
    pixels[rows, left + np.arange(width + 1)] = (across[:, 1:] * (16 - share) + across[:, :-1] * share) // 16
