"""Cut the bundled fonts out of Debian's.

    apt-get install fonts-inter fonts-jetbrains-mono fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji
    python scripts/build_fonts.py

Run it after adding a character to a text track, then `spot_diff_bench verify`: another release of a font
may have other outlines, and so change the frozen pixels.
"""

from pathlib import Path

from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont

from spot_diff_bench.tracks.drawing.text import EMOJI_FONT, font_path
from spot_diff_bench.tracks.text_confusable.lookalikes import FAMILIES, Family
from spot_diff_bench.tracks.text_read import VOCABULARY

SYSTEM = Path("/usr/share/fonts")
ASCII = "".join(map(chr, range(0x20, 0x7F)))
LATIN_SOURCES = {
    "sans": "opentype/inter/Inter-Regular.otf",
    "sans_bold": "opentype/inter/Inter-Bold.otf",
    "serif": "truetype/noto/NotoSerif-Regular.ttf",
    "mono": "truetype/jetbrains-mono/JetBrainsMono-Regular.ttf",
}
CJK_SOURCES = {
    "cjk_sans": "opentype/noto/NotoSansCJK-Regular.ttc",
    "cjk_serif": "opentype/noto/NotoSerifCJK-Regular.ttc",
    "cjk_serif_bold": "opentype/noto/NotoSerifCJK-Bold.ttc",
}
SIMPLIFIED_CHINESE = 2  # Its place in each collection.
EMOJI_SOURCE = "truetype/noto/NotoColorEmoji.ttf"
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


def cut_emoji(source: TTFont, characters: str) -> None:
    subsetter = subset.Subsetter(subset.Options(layout_features=[], name_IDs=["*"]))
    subsetter.populate(text=characters)
    subsetter.subset(source)
    source.save(font_path(EMOJI_FONT))


def characters_of(family: Family) -> str:
    return "".join([*family.neighbours, *(text for lookalikes in family.sets for text in lookalikes.names)])


def main() -> None:
    for name, source in LATIN_SOURCES.items():
        cut_outlines(name, TTFont(SYSTEM / source), ASCII)
    chinese = VOCABULARY + characters_of(FAMILIES["Chinese"])
    for name, source in CJK_SOURCES.items():
        cut_outlines(name, TTFont(SYSTEM / source, fontNumber=SIMPLIFIED_CHINESE), chinese)
    cut_emoji(TTFont(SYSTEM / EMOJI_SOURCE, recalcTimestamp=False), characters_of(FAMILIES["emoji"]))


if __name__ == "__main__":
    main()
