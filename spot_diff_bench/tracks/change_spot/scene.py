"""A busy scene: its sprites, how each may change, and the four layouts that fill it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random
from typing import Literal

from spot_diff_bench.tracks.drawing.colors import RGB, jitter, mix
from spot_diff_bench.tracks.drawing.shapes import SHAPES, Rect, regular_height
from spot_diff_bench.tracks.drawing.sprites import Sprite, label_sprite, line_sprite, shape_sprite
from spot_diff_bench.tracks.values import CANVAS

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

WIDTH, HEIGHT = CANVAS
_WHOLE = (0, 0, WIDTH, HEIGHT)
_TITLES = (
    "Orders", "Traffic", "Latency", "Storage", "Revenue", "Sensors", "Uptime", "Returns", "Energy",
    "Tickets", "Rainfall", "Freight", "Signups", "Backlog", "Pressure", "Harvest", "Exports", "Network",
)  # fmt: skip
_ROWS = (
    "North", "South", "East", "West", "Queue", "Cache", "Load", "Flow", "Peak", "Mean", "Idle", "Stock",
    "Gate", "Dock", "Line", "Pump", "Valve", "Node", "Zone", "Batch",
)  # fmt: skip


@dataclass
class Scene:
    rng: Random
    level: float
    """The size of the changes to come. Many things are drawn at about it, so size does not betray them."""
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


def overlapping_shapes(scene: Scene) -> None:
    rng = scene.rng

    def spot(margin: int) -> tuple[int, int]:
        return rng.randint(margin, WIDTH - margin), rng.randint(margin, HEIGHT - margin)

    scene.paper = scene.card
    for _ in range(rng.randint(5, 8)):
        x, y = spot(0)
        scene.fill(
            (x - 190, y - 130, x + rng.randint(0, 220), y + rng.randint(0, 170)),
            mix(scene.card, scene.color(), 14),
        )
    sides = [scene.size(44, 124) for _ in range(rng.randint(22, 30))]
    sides += [scene.size(14, 43) for _ in range(rng.randint(36, 50))]
    for side in sorted(sides, reverse=True):
        scene.icon(*spot(side // 2 + 2), side, _WHOLE)
    for size in [scene.em(9, 14, 20, 32, 96) for _ in range(4)] + [
        rng.choice((10, 14, 20, 32)) for _ in range(10)
    ]:
        x, y = rng.randint(4, WIDTH - 3 * min(size, 40) - size), rng.randint(0, HEIGHT - 2 * size)
        scene.label(scene.digits(1 if size > 40 else 3), x, y, "mono", size, scene.ink, _WHOLE)
    for _ in range(rng.randint(45, 65)):
        scene.icon(*spot(10), scene.size(3, 13), _WHOLE)


def icon_grid(scene: Scene) -> None:
    rng = scene.rng
    for cell in _cells(*rng.choice(((6, 4), (5, 4), (6, 5))), gap=8):
        left, top, right, bottom = cell
        scene.fill(cell, scene.card)
        size = scene.em(9, 10)
        scene.label(scene.code(), left + 6, bottom - 16, "mono", size, scene.ink, cell)
        for place in range(rng.randint(1, 4)):
            scene.icon(right - 10 - 13 * place, bottom - 9, scene.size(3, 10), cell)
        area = (left + 2, top + 2, right - 2, bottom - 16)
        across = rng.choice((1, 1, 2, 2, 3, 4))
        for slot in _cells(across, across, gap=0, within=area):
            x, y = (
                (slot[0] + slot[2]) // 2 + rng.randint(-2, 2),
                (slot[1] + slot[3]) // 2 + rng.randint(-2, 2),
            )
            most = min(slot[2] - slot[0], slot[3] - slot[1]) - 6
            side = scene.size(most * 9 // 20, most)
            if across < 4 and rng.random() < 0.14:
                em = round((side - 1) / 0.76)
                scene.label(
                    scene.digits(1), x - em * 3 // 10, y - em * 2 // 3, "mono", em, scene.color(), cell
                )
            else:
                scene.icon(x, y, side, area)


def charts(scene: Scene) -> None:
    rng = scene.rng
    cells = list(_cells(*rng.choice(((2, 2), (3, 2), (2, 3))), gap=12))
    plots = [_bars, _bubbles, _lines, _bubbles, _bars, _lines][: len(cells)]
    rng.shuffle(plots)
    for cell, plot, title in zip(cells, plots, rng.sample(_TITLES, len(cells)), strict=True):
        left, top, right, bottom = cell
        scene.fill(cell, scene.card)
        scene.label(title, left + 12, top + 8, "sans_bold", 16, scene.ink, cell)
        for place in range(2):
            scene.icon(right - 66 - 66 * place, top + 18, scene.size(4, 12), cell)
            scene.label(scene.code(), right - 56 - 66 * place, top + 10, "mono", 11, scene.muted, cell)
        area = (left + 42, top + 42, right - 14, bottom - 26)
        size = scene.em(9, 10)
        step = rng.choice((5, 10, 20, 25, 40, 50))
        for tick in range(5):
            y = area[3] - (area[3] - area[1]) * tick // 4
            scene.fill((area[0], y, area[2], y + 1), scene.rule if tick else scene.muted)
            scene.label(f"{tick * step:>3}", left + 14, y - 7, "mono", size, scene.muted, cell)
        for slot in _cells(6, 1, gap=0, within=area):
            scene.label(
                scene.digits(2), (slot[0] + slot[2]) // 2 - 6, area[3] + 5, "mono", size, scene.muted, cell
            )
        plot(scene, area)


def labelled_panels(scene: Scene) -> None:
    rng = scene.rng
    cells = list(_cells(*rng.choice(((3, 2), (2, 2), (3, 3))), gap=12))
    for cell, title in zip(cells, rng.sample(_TITLES, len(cells)), strict=True):
        left, top, right, bottom = cell
        scene.fill(cell, scene.card)
        scene.fill((left, top, right, top + 30), mix(scene.card, scene.color(), 24))
        scene.label(title, left + 12, top + 6, "sans_bold", 14, scene.ink, cell)
        for place in range(3):
            scene.icon(right - 16 - 18 * place, top + 15, scene.size(4, 12), cell)
        side = scene.size(36, 100)
        head = (left + 4, top + 32, right - 4, top + 44 + max(side, 60))
        scene.icon(left + 66, (head[1] + head[3]) // 2, side, head)
        em = scene.em(22, 32, 44)
        scene.label(
            scene.digits(3), left + 136, (head[1] + head[3]) // 2 - em * 2 // 3, "mono", em, scene.ink, head
        )
        size = scene.em(9, 11, 14)
        for y, name in zip(
            range(head[3] + 2, bottom - 22, size + 12), rng.sample(_ROWS, len(_ROWS)), strict=False
        ):
            row, middle = (left + 4, y, right - 4, y + size + 12), y + size // 2 + 6
            scene.fill((left + 10, y, right - 10, y + 1), scene.rule)
            scene.icon(left + 22, middle, scene.size(3, 16), row)
            scene.label(name, left + 38, y + 4, "sans", size, scene.muted, row)
            scene.label(scene.digits(4), right - 54, y + 4, "mono", size, scene.ink, row)
            track = (left + 96, middle - 5, right - 68, middle + 5)
            length = scene.size(8, track[2] - track[0])
            scene.add(shape_sprite("square", *track[:2], length, 10, scene.color()), "lying bar", track)


def _bars(scene: Scene, area: Rect) -> None:
    for slot in _cells(scene.rng.choice((6, 9, 12)), 1, gap=0, within=area):
        width, height = (slot[2] - slot[0]) * 2 // 3, scene.size(14, slot[3] - slot[1] - 4)
        x = (slot[0] + slot[2] - width) // 2
        scene.add(
            shape_sprite("square", x, slot[3] - height, width, height, scene.color()), "upright bar", slot
        )


def _bubbles(scene: Scene, area: Rect) -> None:
    rng = scene.rng
    shapes = rng.sample(SHAPES, 2)
    sides = [scene.size(30, 100) for _ in range(3)] + [scene.size(10, 29) for _ in range(8)]
    for side in sorted(sides + [scene.size(3, 9) for _ in range(22)], reverse=True):
        x, y = (rng.randint(area[i] + side // 2, area[i + 2] - side // 2 - 1) for i in (0, 1))
        scene.icon(x, y, side, area, rng.choice(["circle", *shapes]) if side > 9 else "")


def _lines(scene: Scene, area: Rect) -> None:
    rng = scene.rng
    for band, color in zip(_cells(1, 3, gap=0, within=area), rng.sample(scene.palette, 3), strict=True):
        slots = _cells(9, 1, gap=0, within=band)
        points = [((slot[0] + slot[2]) // 2, rng.randint(band[1] + 4, band[3] - 6)) for slot in slots]
        scene.sprites += [line_sprite(a, b, 1, mix(scene.card, color, 60)) for a, b in pairwise(points)]
        for x, y in points:
            scene.icon(x, y, scene.size(4, 17), area, color=color)


def _cells(across: int, down: int, gap: int, within: Rect = _WHOLE) -> Iterator[Rect]:
    left, top, right, bottom = within
    width, height = right - left - gap, bottom - top - gap
    for row in range(down):
        for column in range(across):
            yield (
                left + gap + width * column // across,
                top + gap + height * row // down,
                left + width * (column + 1) // across,
                top + height * (row + 1) // down,
            )


LAYOUTS: dict[str, Callable[[Scene], None]] = {
    "shapes": overlapping_shapes,
    "icons": icon_grid,
    "charts": charts,
    "panels": labelled_panels,
}
