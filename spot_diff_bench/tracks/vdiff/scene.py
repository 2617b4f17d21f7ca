"""A scene: objects and labels scattered on the ground, none touching another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from typing import Any, TypeAlias

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from spot_diff_bench.tracks.drawing.text import draw_text
from spot_diff_bench.tracks.vdiff import objects
from spot_diff_bench.tracks.vdiff.assets import SIDE
from spot_diff_bench.tracks.vdiff.ground import Ground, draw_ground, random_ground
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

_GAP = 7
_TRIES = 150
_SHADOW_MARGIN = 9
_SHADOW_OFFSET = (3, 4)
_SHADOW = (12, 10, 20)
_INK = (28, 28, 36)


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
        image = draw_ground(self.ground).copy()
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
    return Scene(random_ground(rng), tuple(items))


def _free_spot(
    rng: Random, radius: float, circles: Sequence[tuple[int, int, float]]
) -> tuple[int, int] | None:
    margin = math.ceil(radius) + _GAP
    for _ in range(_TRIES):
        x, y = rng.randint(margin, SIDE - margin), rng.randint(margin, SIDE - margin)
        if all(
            math.sqrt((x - cx) ** 2 + (y - cy) ** 2) >= radius + other + _GAP for cx, cy, other in circles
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
