"""The bundled fonts. No system font is ever used, so every machine draws the same pixels."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from spot_diff_bench.core.errors import InputError

FONT_FOLDER = Path(__file__).with_name("font_files")

LATIN_FONTS = ("sans", "sans_bold", "serif", "mono")
"""Each holds all of printable ASCII."""
CJK_FONTS = ("cjk_sans", "cjk_serif", "cjk_serif_bold")
"""Each holds only the characters that the text tracks use."""
EMOJI_FONT = "emoji"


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
    tables = _tables(font)
    em = tables["head"].unitsPerEm
    advances = {chr(code): tables["hmtx"][glyph][0] / em for code, glyph in tables.getBestCmap().items()}
    return Metrics(tables["hhea"].ascent / em, -tables["hhea"].descent / em, advances)


@cache
def emoji_bitmaps() -> tuple[int, Mapping[str, bytes]]:
    """The em height in pixels at which the emoji were painted, and each one's PNG.

    They are read from the font's tables because Pillow's versions blend colour glyphs differently.
    """
    tables = _tables(EMOJI_FONT)
    strike = tables["CBDT"].strikeData[0]
    pngs = {chr(code): strike[glyph].imageData for code, glyph in tables.getBestCmap().items()}
    return tables["CBLC"].strikes[0].bitmapSizeTable.ppemY, pngs


def _tables(font: str) -> Any:
    from fontTools.ttLib import TTFont

    return TTFont(io.BytesIO(font_path(font).read_bytes()))
