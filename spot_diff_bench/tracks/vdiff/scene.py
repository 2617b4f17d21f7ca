"""A scene, seen from above: objects and labels scattered on the ground, none touching another.

The ground is three surfaces in bands, with kerbs between them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from spot_diff_bench.tracks.drawing.text import draw_text
from spot_diff_bench.tracks.vdiff import objects
from spot_diff_bench.tracks.vdiff.assets import FOLDER, SIDE, load
from spot_diff_bench.tracks.vdiff.objects import Color, Offset

PAPERS: dict[str, Color] = {
    "white label": (250, 250, 246),
    "yellow label": (255, 232, 112),
    "blue label": (156, 208, 255),
    "pink label": (255, 178, 208),
}
WORDS = (
    ("PACK", "RACK"), ("GATE", "DATE"), ("LINE", "LANE"), ("ROOM", "ROOF"), ("CART", "CARD"),
    ("PART", "PORT"), ("SHOP", "SHIP"), ("DECK", "DOCK"), ("SALE", "SAFE"), ("POST", "COST"),
)  # fmt: skip
"""Pairs that differ in one letter."""

_GAP_BETWEEN_ITEMS = 7
_PLACING_TRIES = 150
_SHADOW_MARGIN = 9
_SHADOW_OFFSET = (3, 4)
_SHADOW = (12, 10, 20)
_INK = (28, 28, 36)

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


@dataclass(frozen=True)
class Thing:
    name: str
    radius: float
    angle: float = 0.0
    paint: Color | None = None
    present: bool = True
    x: int = 0
    y: int = 0
    offset: Offset | None = None
    """From (x, y), for a thing that may change by less than a pixel."""

    def draw(self) -> Image.Image:
        return objects.draw_object(self.name, self.radius, self.angle, self.paint, self.offset)


@dataclass(frozen=True)
class Label:
    name: str
    word: str
    number: int
    em: int
    present: bool = True
    x: int = 0
    y: int = 0

    @property
    def radius(self) -> float:
        return 2.1 * self.em + 6

    def draw(self) -> Image.Image:
        return _draw_label(PAPERS[self.name], self.word, self.number, self.em)


Item: TypeAlias = Thing | Label


@dataclass(frozen=True)
class Scene:
    ground: Ground
    items: tuple[Item, ...]

    def item(self, name: str) -> Item:
        return next(item for item in self.items if item.name == name)

    def altered(self, subject: str, /, **fields: Any) -> "Scene":
        items = tuple(replace(item, **fields) if item.name == subject else item for item in self.items)
        return replace(self, items=items)

    def moved(self, subject: str, dx: float, dy: float) -> "Scene":
        item = self.item(subject)
        if isinstance(item, Thing) and item.offset is not None:
            return self.altered(subject, offset=(item.offset[0] + dx, item.offset[1] + dy))
        return self.altered(subject, x=item.x + round(dx), y=item.y + round(dy))

    def draw(self) -> Image.Image:
        image = _draw_ground(self.ground).copy()
        for item in self.items:
            if item.present:
                sprite = _with_shadow(item)
                image.paste(sprite, (item.x - sprite.width // 2, item.y - sprite.height // 2), sprite)
        return image


def random_thing(rng: Random, name: str) -> Thing:
    if name in objects.POINTED:
        return Thing(name, rng.uniform(36, 54), rng.uniform(0, 360))
    angle = rng.uniform(-30, 30)
    if name in objects.UPRIGHT:
        return Thing(name, rng.uniform(30, 46), angle)
    if name in objects.PAINTABLE:
        return Thing(name, rng.uniform(32, 46), angle, objects.mix(*random_hues(rng), rng.random()))
    return Thing(name, rng.uniform(13, 26), angle)


def random_hues(rng: Random) -> tuple[str, str]:
    """Two neighbours on the colour wheel."""
    names = list(objects.HUES)
    place = rng.randrange(len(names))
    return names[place - 1], names[place]


def random_label(rng: Random, name: str) -> Label:
    return Label(name, rng.choice(rng.choice(WORDS)), rng.randint(110, 989), rng.randint(10, 15))


def compose(rng: Random, subjects: Sequence[Item] = (), reach: float = 0) -> Scene:
    """Scatter the subjects, each with `reach` pixels of room to change in, and then other things."""
    taken = {subject.name for subject in subjects}
    small = [rng.choice(pair) for pair in objects.LOOKALIKES if taken.isdisjoint(pair)]
    others: list[Item] = []
    for names, count in (
        (objects.PAINTABLE, 2),
        (objects.POINTED, 4),
        (objects.UPRIGHT, 1),
        (PAPERS, 3),
        (small, 4),
    ):
        free = [name for name in names if name not in taken]
        for name in rng.sample(free, max(0, count - len(taken.intersection(names)))):
            others.append(random_label(rng, name) if name in PAPERS else random_thing(rng, name))

    circles: list[tuple[int, int, float]] = []
    items: list[Item] = []
    for item in (*subjects, *others):
        is_subject = item.name in taken
        radius = item.radius + reach * is_subject
        spot = _free_spot(rng, radius, circles)
        while spot is None and is_subject:
            spot = _free_spot(rng, radius, circles)
        if spot is not None:
            circles.append((*spot, radius))
            items.append(replace(item, x=spot[0], y=spot[1]))
    return Scene(_random_ground(rng), tuple(items))


def _free_spot(
    rng: Random, radius: float, circles: Sequence[tuple[int, int, float]]
) -> tuple[int, int] | None:
    margin = math.ceil(radius) + _GAP_BETWEEN_ITEMS
    for _ in range(_PLACING_TRIES):
        x, y = rng.randint(margin, SIDE - margin), rng.randint(margin, SIDE - margin)
        if all(
            math.sqrt((x - cx) ** 2 + (y - cy) ** 2) >= radius + other + _GAP_BETWEEN_ITEMS
            for cx, cy, other in circles
        ):
            return x, y
    return None


@lru_cache(maxsize=32)
def _with_shadow(item: Item) -> Image.Image:
    """The shadow also rims the lit side, so that an object shows on ground of its own colour."""
    sprite = ImageOps.expand(item.draw(), _SHADOW_MARGIN)
    alpha = sprite.getchannel("A")
    cast = Image.new("L", sprite.size)
    cast.paste(130, _SHADOW_OFFSET, alpha)
    cast.paste(210, (0, 0), alpha)
    shadow = Image.new("RGBA", sprite.size, _SHADOW)
    shadow.putalpha(cast.filter(ImageFilter.GaussianBlur(1.6)))
    return Image.alpha_composite(shadow, sprite)


def _draw_label(paper: Color, word: str, number: int, em: int) -> Image.Image:
    width, height, fine = 2 * round(1.6 * em + 4), 2 * round(1.3 * em + 3), 4
    outline = Image.new("L", (width * fine, height * fine))
    ImageDraw.Draw(outline).rounded_rectangle((0, 0, width * fine - 1, height * fine - 1), 4 * fine, 255)
    card = Image.new("RGB", (width, height), paper)
    draw_text(card, (width / 2 - 1.2 * em, height / 2 - 1.2 * em), word, "mono", em, _INK)
    draw_text(card, (width / 2 - 0.9 * em, height / 2 - 0.1 * em), str(number), "mono", em, _INK)
    card.putalpha(outline.reduce(fine))
    return card


def _random_ground(rng: Random) -> Ground:
    textures = rng.sample(list(TINTS), len(TINTS))
    surfaces = tuple(Surface(name, rng.choice(TINTS[name]), rng.uniform(0.7, 1.4)) for name in textures)
    slant = rng.randint(-50, 50)
    middles = rng.randint(125, 165), rng.randint(280, 320)
    return Ground(surfaces, tuple((middle - slant, middle + slant) for middle in middles), rng.randrange(4))


@lru_cache(maxsize=2)
def _draw_ground(ground: Ground) -> Image.Image:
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
    return ImageChops.multiply(Image.fromarray(pixels).rotate(90 * ground.turns), _vignette())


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
def _vignette() -> Image.Image:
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
