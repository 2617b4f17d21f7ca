"""A few shapes that are drawn alike as SVG and as PNG, so that one layout gives both files."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, Literal, TypeAlias

from spot_diff_bench.core.images import encode_png
from spot_diff_bench.core.messages import visible

if TYPE_CHECKING:
    from PIL import Image, ImageDraw, ImageFont

_FONT = files("spot_diff_bench.tracks.diffspot.pages") / "fonts" / "inter.woff2"
# The PNG has twice the SVG's pixels, for a slide. Pillow's edges are hard, so it is drawn larger still.
_PNG_ZOOM, _DRAWN_ZOOM = 2, 4
Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Text:
    at: Point
    """On the baseline."""
    words: str
    size: int
    color: str
    bold: bool = False
    anchor: Literal["start", "middle", "end"] = "start"

    @property
    def width(self) -> float:
        return _font(self.size * _DRAWN_ZOOM, self.bold).getlength(visible(self.words)) / _DRAWN_ZOOM

    def svg(self) -> str:
        return (
            f'<text x="{self.at[0]:.1f}" y="{self.at[1]:.1f}" font-size="{self.size}" fill="{self.color}" '
            f'font-weight="{600 if self.bold else 400}" text-anchor="{self.anchor}">'
            f"{escape(visible(self.words))}</text>"
        )

    def paint(self, pen: ImageDraw.ImageDraw) -> None:
        anchor = {"start": "ls", "middle": "ms", "end": "rs"}[self.anchor]
        font = _font(self.size * _DRAWN_ZOOM, self.bold)
        pen.text(_zoomed(self.at), visible(self.words), self.color, font, anchor)


@dataclass(frozen=True)
class Polygon:
    corners: Sequence[Point]
    color: str

    def svg(self) -> str:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in self.corners)
        return f'<polygon points="{points}" fill="{self.color}"/>'

    def paint(self, pen: ImageDraw.ImageDraw) -> None:
        pen.polygon([_zoomed(corner) for corner in self.corners], self.color)


@dataclass(frozen=True)
class Dot:
    at: Point
    radius: float
    color: str

    def svg(self) -> str:
        return f'<circle cx="{self.at[0]:.1f}" cy="{self.at[1]:.1f}" r="{self.radius}" fill="{self.color}"/>'

    def paint(self, pen: ImageDraw.ImageDraw) -> None:
        pen.circle(_zoomed(self.at), self.radius * _DRAWN_ZOOM, self.color)


def rectangle(left: float, top: float, right: float, bottom: float, color: str) -> Polygon:
    return Polygon([(left, top), (right, top), (right, bottom), (left, bottom)], color)


@dataclass
class Canvas:
    width: int
    height: int
    description: str
    """What a screen reader says."""
    shapes: list[Text | Polygon | Dot] = field(default_factory=list)
    images: list[tuple[tuple[int, int], Image.Image]] = field(default_factory=list)
    """Each with its top left corner. They lie over the shapes."""

    def encoded(self, suffix: str) -> bytes:
        return self.png() if suffix.lower() == ".png" else self.svg().encode("utf-8", "replace")

    def svg(self) -> str:
        images = (
            f'<image x="{x}" y="{y}" width="{image.width}" height="{image.height}" '
            f'xlink:href="data:image/png;base64,{base64.b64encode(encode_png(image)).decode()}"/>'
            for (x, y), image in self.images
        )
        font = base64.b64encode(_FONT.read_bytes()).decode()
        lines = [
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" '
            f'width="{self.width}" height="{self.height}" viewBox="0 0 {self.width} {self.height}" '
            'font-family="Inter, Helvetica, Arial, sans-serif">',
            f"<desc>{escape(visible(self.description))}</desc>",
            "<!-- Typeface: Inter, by The Inter Project Authors, under the SIL Open Font License 1.1. -->",
            "<style>@font-face { font-family: Inter; font-weight: 100 900; "
            f"src: url(data:font/woff2;base64,{font}) }}</style>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            *(shape.svg() for shape in self.shapes),
            *images,
            "</svg>\n",
        ]
        return "\n".join(lines)

    def png(self) -> bytes:
        from PIL import Image, ImageDraw

        page = Image.new("RGB", (self.width * _DRAWN_ZOOM, self.height * _DRAWN_ZOOM), "white")
        pen = ImageDraw.Draw(page)
        for shape in self.shapes:
            shape.paint(pen)
        page = page.reduce(_DRAWN_ZOOM // _PNG_ZOOM)
        for (x, y), image in self.images:
            size = image.width * _PNG_ZOOM, image.height * _PNG_ZOOM
            page.paste(image.resize(size, Image.Resampling.NEAREST), (x * _PNG_ZOOM, y * _PNG_ZOOM))
        return encode_png(page)


def _zoomed(point: Point) -> Point:
    return point[0] * _DRAWN_ZOOM, point[1] * _DRAWN_ZOOM


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    from PIL import ImageFont

    font = ImageFont.truetype(io.BytesIO(_FONT.read_bytes()), size)
    font.set_variation_by_axes([600 if bold else 400])
    return font
