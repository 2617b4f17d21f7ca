"""Cut the bundled fonts out of Debian's.

    apt-get install fonts-inter fonts-jetbrains-mono fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji
    python scripts/build_fonts.py

Run it after adding a character to a text track, then `spot_diff_bench verify`: another release of a font
may have other outlines, and so change the frozen pixels.
"""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont

from spot_diff_bench.drawing.fonts import font_path

SYSTEM = Path("/usr/share/fonts")
ASCII = "".join(map(chr, range(0x20, 0x7F)))
LATIN_SOURCES = {
    "sans": "opentype/inter/Inter-Regular.otf",
    "sans_bold": "opentype/inter/Inter-Bold.otf",
    "serif": "truetype/noto/NotoSerif-Regular.ttf",
    "mono": "truetype/jetbrains-mono/JetBrainsMono-Regular.ttf",
}
COPYRIGHT, LICENCE = 0, 13  # Entries of a font's name table.


def cut_outlines(name: str, source: TTFont, characters: str) -> None:
    """Write the characters as plain CFF outlines.

    FreeType hints a TrueType font even when it has no hints, and differently in each release. It leaves
    these alone.
    """
    glyph_of = {ord(character): source.getBestCmap()[ord(character)] for character in sorted(set(characters))}
    renamed = {".notdef": ".notdef"} | {f"u{code:04X}": glyph for code, glyph in glyph_of.items()}
    shapes, outlines = source.getGlyphSet(), {}
    for new, old in renamed.items():
        pen = T2CharStringPen(shapes[old].width, shapes)
        shapes[old].draw(pen)
        outlines[new] = pen.getCharString()

    family = f"SpotDiff-{name.replace('_', '-')}"
    ascent, descent = source["hhea"].ascent, source["hhea"].descent
    builder = FontBuilder(source["head"].unitsPerEm, isTTF=False)
    builder.updateHead(created=source["head"].created, modified=source["head"].modified)
    builder.setupGlyphOrder(list(renamed))
    builder.setupCharacterMap({code: f"u{code:04X}" for code in glyph_of})
    builder.setupCFF(family, {"FullName": family}, outlines, {})
    builder.setupHorizontalMetrics({new: source["hmtx"][old] for new, old in renamed.items()})
    builder.setupHorizontalHeader(ascent=ascent, descent=descent)
    builder.setupNameTable(
        {
            "familyName": family,
            "styleName": "Regular",
            "psName": family,
            "copyright": source["name"].getDebugName(COPYRIGHT),
            "licenseDescription": source["name"].getDebugName(LICENCE),
        }
    )
    builder.setupOS2(sTypoAscender=ascent, sTypoDescender=descent, usWinAscent=ascent, usWinDescent=-descent)
    builder.setupPost()
    builder.font.recalcTimestamp = False
    builder.save(font_path(name))


def main() -> None:
    for name, source in LATIN_SOURCES.items():
        cut_outlines(name, TTFont(SYSTEM / source), ASCII)


if __name__ == "__main__":
    main()
