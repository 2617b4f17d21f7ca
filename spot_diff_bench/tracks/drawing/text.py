"""The bundled fonts, and one line of text as pixels that are the same on every machine.

No system font is ever used. Glyphs are drawn unhinted at eight times their size, set side by side without
kerning, and reduced. A size is the em height in pixels, and is rounded to an eighth of a pixel.
"""

from __future__ import annotations

import io
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from spot_diff_bench.core.errors import InputError

FONT_FOLDER = Path(__file__).with_name("font_files")

LATIN_FONTS = ("sans", "sans_bold", "serif", "mono")
"""Each holds all of printable ASCII."""
CJK_FONTS = ("cjk_sans", "cjk_serif", "cjk_serif_bold")
"""Each holds only the characters that the text tracks use."""
EMOJI_FONT = "emoji"

OVERSAMPLE = 8
_CACHED_SIZE = 128
"""Larger glyphs are not kept. One for a large photo takes ten megabytes."""

# A FreeType face may be used by one thread at a time.
_FREETYPE = threading.Lock()


@dataclass(frozen=True)
class Metrics:
    """A font's measures, in ems."""

    ascent: float
    descent: float
    advances: Mapping[str, float]
    """Of every character that the font has."""


def covers(font: str, text: str) -> bool:
    """Whether the font has a glyph for every character of the text."""
    return set(text) <= metrics(font).advances.keys()


def font_path(font: str) -> Path:
    known = (*LATIN_FONTS, *CJK_FONTS, EMOJI_FONT)
    if font not in known:
        raise InputError(f"There is no bundled font '{font}'. The fonts are: {', '.join(known)}.")
    return FONT_FOLDER / f"{font}.{'ttf' if font == EMOJI_FONT else 'otf'}"


@cache
def metrics(font: str) -> Metrics:
    tables = _font_tables(font)
    em = tables["head"].unitsPerEm
    advances = {chr(code): tables["hmtx"][glyph][0] / em for code, glyph in tables.getBestCmap().items()}
    return Metrics(tables["hhea"].ascent / em, -tables["hhea"].descent / em, advances)


@cache
def _emoji_bitmaps() -> tuple[int, Mapping[str, bytes]]:
    """The em height in pixels at which the emoji were painted, and each one's PNG.

    They are read from the font's tables because Pillow's versions blend colour glyphs differently.
    """
    tables = _font_tables(EMOJI_FONT)
    strike = tables["CBDT"].strikeData[0]
    pngs = {chr(code): strike[glyph].imageData for code, glyph in tables.getBestCmap().items()}
    return tables["CBLC"].strikes[0].bitmapSizeTable.ppemY, pngs


def _font_tables(font: str) -> Any:
    from fontTools.ttLib import TTFont

    return TTFont(io.BytesIO(font_path(font).read_bytes()))


def text_size(text: str, font: str, size: float) -> tuple[int, int]:
    """The line box: as wide as the advances, as high as the ascent and the descent."""
    _require_glyphs(font, text)
    width = sum(fine_advance(character, font, size) for character in text)
    return max(1, _whole_pixels(width)), baseline(font, size) + _pixels(metrics(font).descent, size)


def baseline(font: str, size: float) -> int:
    """How far the baseline lies below the top of the line box."""
    return _pixels(metrics(font).ascent, size)


def fine_advance(character: str, font: str, size: float) -> int:
    """How far a character moves the pen, in eighths of a pixel."""
    return round(metrics(font).advances[character] * _fine_em(size))


def text_mask(text: str, font: str, size: float) -> Image.Image:
    """The line box as an "L" image of ink coverage."""
    width, height = text_size(text, font, size)
    fine = Image.new("L", (width * OVERSAMPLE, height * OVERSAMPLE))
    pen, base = 0, baseline(font, size) * OVERSAMPLE
    for character in text:
        glyph, (left, top) = fine_glyph(character, font, size)
        fine.paste(255, (pen + left, base + top), glyph)
        pen += fine_advance(character, font, size)
    return fine.reduce(OVERSAMPLE)


def draw_text(
    image: Image.Image,
    xy: tuple[float, float],
    text: str,
    font: str,
    size: float,
    fill: int | str | tuple[int, ...],
) -> tuple[int, int, int, int]:
    """Draw a line with the top left of its line box at the pixel nearest `xy`, and return that box."""
    mask = text_mask(text, font, size)
    x, y = round(xy[0]), round(xy[1])
    box = (x, y, x + mask.width, y + mask.height)
    image.paste(fill, box, mask)
    return box


def fine_glyph(character: str, font: str, size: float) -> tuple[Image.Image, tuple[int, int]]:
    """A glyph's coverage at eight times its size, and its offset from the pen. Do not alter the image."""
    return (_cached_glyph if size <= _CACHED_SIZE else _glyph)(character, font, size)


def _glyph(character: str, font: str, size: float) -> tuple[Image.Image, tuple[int, int]]:
    if font == EMOJI_FONT:
        raise InputError("Emoji are in colour and have no mask. Use emoji_image.")
    with _FREETYPE:
        face = _face(font, _fine_em(size))
        left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
        glyph = Image.new("L", (max(1, right - left), max(1, bottom - top)))
        ImageDraw.Draw(glyph).text((-left, -top), character, 255, face, anchor="ls")
    return glyph, (left, top)


_cached_glyph = lru_cache(maxsize=2048)(_glyph)


def emoji_image(emoji: str, size: float, background: tuple[int, int, int]) -> Image.Image:
    """One colour emoji on a plain background. Like any emoji font's, it is a little larger than the em."""
    _require_glyphs(EMOJI_FONT, emoji)
    painted_em, pngs = _emoji_bitmaps()
    with Image.open(io.BytesIO(pngs[emoji])) as stored:
        painted = stored.convert("RGBA")
    flat = Image.new("RGB", painted.size, background)
    flat.paste(painted, mask=painted)
    width, height = (round(side * _fine_em(size) / painted_em) for side in painted.size)
    fine = Image.new(
        "RGB", (_whole_pixels(width) * OVERSAMPLE, _whole_pixels(height) * OVERSAMPLE), background
    )
    fine.paste(flat.resize((width, height), Image.Resampling.BILINEAR))
    return fine.reduce(OVERSAMPLE)


@lru_cache(maxsize=64)
def _face(font: str, em: int) -> ImageFont.FreeTypeFont:
    # From memory: given a path that it cannot open, Pillow looks among the system's fonts.
    return ImageFont.truetype(
        io.BytesIO(font_path(font).read_bytes()), em, layout_engine=ImageFont.Layout.BASIC
    )


def _require_glyphs(font: str, text: str) -> None:
    if not covers(font, text):
        missing = "".join(dict.fromkeys(character for character in text if not covers(font, character)))
        raise InputError(f"The bundled font '{font}' has no glyph for {missing!r}. Use another font or text.")


def _fine_em(size: float) -> int:
    return max(1, round(size * OVERSAMPLE))


def _pixels(ems: float, size: float) -> int:
    return _whole_pixels(round(ems * _fine_em(size)))


def _whole_pixels(fine: int) -> int:
    return -(-fine // OVERSAMPLE)
