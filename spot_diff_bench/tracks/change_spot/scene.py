"""A scene under construction: its sprites, and how each may change."""

from dataclasses import dataclass, field
from random import Random
from typing import Literal

from spot_diff_bench.tracks.drawing.colors import RGB, jitter, mix
from spot_diff_bench.tracks.drawing.shapes import SHAPES, Rect, regular_height
from spot_diff_bench.tracks.drawing.sprites import Sprite, label_sprite, shape_sprite

Role = Literal["figure", "label", "upright bar", "lying bar"]

# Below this size, only these outlines can still be told apart.
_TINY, _TINY_ICONS = 9, ("circle", "square", "triangle", "diamond", "cross")

_HUES: tuple[RGB, ...] = (
    (220, 55, 60),
    (240, 135, 35),
    (225, 185, 30),
    (110, 175, 50),
    (25, 150, 105),
    (25, 170, 200),
    (50, 105, 220),
    (135, 85, 215),
    (225, 85, 170),
    (150, 105, 70),
)
# Paper, card and ink.
_THEMES: tuple[tuple[RGB, RGB, RGB], ...] = (
    ((226, 231, 238), (252, 253, 255), (34, 42, 56)),
    ((236, 227, 211), (253, 249, 240), (62, 48, 36)),
    ((216, 231, 224), (246, 252, 248), (26, 56, 46)),
    ((230, 223, 240), (251, 248, 255), (50, 36, 72)),
    ((14, 18, 28), (32, 39, 54), (224, 230, 240)),
    ((24, 22, 21), (46, 42, 39), (238, 230, 218)),
)
_LEFT_OUT = 0.1


@dataclass
class Scene:
    rng: Random
    level: float
    """The size of the changes to come. Many things are drawn near it, so size singles out no target."""
    paper: RGB
    card: RGB
    ink: RGB
    palette: list[RGB]
    sprites: list[Sprite] = field(default_factory=list)
    roles: dict[int, Role] = field(default_factory=dict)
    """The sprites that may change, by their place in `sprites`."""
    rooms: dict[int, Rect] = field(default_factory=dict)
    """Where each of them must stay."""

    @classmethod
    def blank(cls, rng: Random, level: float) -> "Scene":
        paper, card, ink = rng.choice(_THEMES)
        return cls(rng, level, paper, card, ink, [jitter(hue, 14, rng) for hue in rng.sample(_HUES, 7)])

    @property
    def rule(self) -> RGB:
        return mix(self.card, self.ink, 14)

    @property
    def muted(self) -> RGB:
        return mix(self.card, self.ink, 68)

    def color(self) -> RGB:
        return self.rng.choice(self.palette)

    def size(self, least: int, most: int) -> int:
        """A size in this range, small ones more often, and often one that a change can use."""
        fitting = round(self.level * self.rng.choice((1, 1, 0.7)))
        if least <= fitting <= most and self.rng.random() < 0.4:
            return fitting
        return least + int((most - least + 1) * self.rng.random() * self.rng.random())

    def em(self, *usual: int) -> int:
        """One of these text sizes, or often one near them at which a digit's box suits a change."""
        fitting = round((self.level - 1) / 0.76)
        if 0.7 * min(usual) <= fitting <= 1.4 * max(usual) and self.rng.random() < 0.5:
            return fitting
        return self.rng.choice(usual)

    def fill(self, rect: Rect, color: RGB) -> None:
        self.sprites.append(shape_sprite("square", *rect[:2], rect[2] - rect[0], rect[3] - rect[1], color))

    def add(self, sprite: Sprite, role: Role, room: Rect) -> None:
        # Gaps are common, so that a gap in one image does not point at an added or removed thing.
        if self.rng.random() >= _LEFT_OUT:
            self.roles[len(self.sprites)], self.rooms[len(self.sprites)] = role, room
            self.sprites.append(sprite)

    def icon(self, x: int, y: int, side: int, room: Rect, shape: str = "", color: RGB | None = None) -> None:
        """An icon centred on (x, y)."""
        sprite = icon_sprite(shape or self.rng.choice(icons_for(side)), x, y, side, color or self.color())
        self.add(sprite, "figure", room)

    def label(self, text: str, x: int, y: int, font: str, size: int, color: RGB, room: Rect) -> None:
        self.add(label_sprite(text, x, y, font, size, color), "label", room)

    def digits(self, count: int) -> str:
        return str(self.rng.randrange(10 ** (count - 1), 10**count))

    def code(self) -> str:
        return "".join(self.rng.choices("ABCDEFHKLMNPRTUVXZ", k=2)) + "-" + self.digits(2)


def icons_for(side: int) -> tuple[str, ...]:
    return _TINY_ICONS if side < _TINY else SHAPES


def icon_sprite(shape: str, x: int, y: int, side: int, color: RGB) -> Sprite:
    """An unstretched shape whose longer side is `side`, centred on (x, y)."""
    tallness = regular_height(shape, 1)
    width, height = (round(side / tallness), side) if tallness > 1 else (side, round(side * tallness))
    return shape_sprite(shape, x - width // 2, y - height // 2, width, height, color)
