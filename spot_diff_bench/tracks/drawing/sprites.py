"""A flat picture as a stack of sprites, so that any part of it can be drawn again with one sprite changed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from PIL import Image

from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Point, Rect, line_mask, shape_mask
from spot_diff_bench.tracks.drawing.text import text_mask


@dataclass(frozen=True)
class Shape:
    name: str
    width: int
    height: int


@dataclass(frozen=True)
class Label:
    text: str
    font: str
    size: int


@dataclass(frozen=True)
class Sprite:
    x: int
    y: int
    color: RGB
    form: Shape | Label | None
    mask: Image.Image | None = field(compare=False, repr=False)
    """None for a plain rectangle."""

    @property
    def rect(self) -> Rect:
        if self.mask is not None:
            return self.x, self.y, self.x + self.mask.width, self.y + self.mask.height
        assert isinstance(self.form, Shape)
        return self.x, self.y, self.x + self.form.width, self.y + self.form.height


def shape_sprite(name: str, x: int, y: int, width: int, height: int, color: RGB) -> Sprite:
    mask = None if name == "square" else shape_mask(name, width, height)
    return Sprite(x, y, color, Shape(name, width, height), mask)


def label_sprite(text: str, x: int, y: int, font: str, size: int, color: RGB) -> Sprite:
    return Sprite(x, y, color, Label(text, font, size), _label_mask(text, font, size))


def line_sprite(start: Point, end: Point, thickness: int, color: RGB) -> Sprite:
    mask, (x, y) = line_mask(start, end, thickness)
    return Sprite(x, y, color, None, mask)


def paint(sprites: Iterable[Sprite], background: RGB, window: Rect) -> Image.Image:
    """The part of the picture that lies in `window`. Later sprites cover earlier ones."""
    left, top, right, bottom = window
    image = Image.new("RGB", (right - left, bottom - top), background)
    for sprite in sprites:
        x1, y1, x2, y2 = sprite.rect
        if x1 < right and x2 > left and y1 < bottom and y2 > top:
            image.paste(sprite.color, (x1 - left, y1 - top, x2 - left, y2 - top), sprite.mask)
    return image


_label_mask = lru_cache(maxsize=2048)(text_mask)
