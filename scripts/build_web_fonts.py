"""Build the fonts, icons and palette that the generated web pages bundle.

    python scripts/build_web_fonts.py

It needs npm, which fetches the sources, and the brotli package. Run it again after adding a Chinese
character or an icon to the pages. It changes their pixels only if a source has changed.
"""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from spot_diff_bench.tracks.diffspot.pages.content import TEXT_FOLDER
from spot_diff_bench.tracks.diffspot.pages.theme import (
    ASSET_FOLDER,
    CHINESE_SANS,
    CHINESE_SERIF,
    DISPLAY,
    FONT_FOLDER,
    SANS,
    SERIF,
)

LATIN_FACES = (*SANS, *SERIF, *DISPLAY)
CHINESE_FACES = (CHINESE_SANS, CHINESE_SERIF)
LATIN = {*range(0x20, 0x7F), *range(0xA0, 0x100), *map(ord, "€•–—‘’“”…")}
PACKAGES = (
    "lucide-static@1.94.0",
    "tailwindcss@3.4",
    *(f"@fontsource-variable/{face.name}@5.3" for face in (*LATIN_FACES, *CHINESE_FACES)),
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *PACKAGES], check=True
        )
        modules = Path(folder) / "node_modules"
        build_fonts(modules / "@fontsource-variable")
        ASSET_FOLDER.mkdir(exist_ok=True)
        build_icons(modules / "lucide-static")
        build_palette(modules / "tailwindcss")


def build_fonts(sources: Path) -> None:
    (FONT_FOLDER / "licenses").mkdir(parents=True, exist_ok=True)
    chinese = {ord(character) for character in read_all(TEXT_FOLDER, "*.yaml")} - LATIN - {ord("\n")}
    for face in (*LATIN_FACES, *CHINESE_FACES):
        files = sources / face.name / "files"
        if face in CHINESE_FACES:
            font = join_slices(sorted(files.glob(f"{face.name}-[0-9]*-wght-normal.woff2")), chinese)
        else:
            font = TTFont(files / f"{face.name}-latin-wght-normal.woff2", recalcTimestamp=False)
            # No ligatures: letter spacing turns them off, which would be a second change.
            keep_only(font, LATIN, features=["kern"])
        font.save(FONT_FOLDER / f"{face.name}.woff2")
        shutil.copyfile(sources / face.name / "LICENSE", FONT_FOLDER / "licenses" / f"{face.name}.txt")


def keep_only(font: TTFont, characters: set[int], features: list[str]) -> None:
    subsetter = subset.Subsetter(subset.Options(layout_features=features, hinting=False, name_IDs=["*"]))
    subsetter.populate(unicodes=characters)
    subsetter.subset(font)


def join_slices(paths: list[Path], characters: set[int]) -> TTFont:
    """One font from the slices of a Chinese font. fontTools cannot merge variable fonts."""
    slices = [TTFont(path, recalcTimestamp=False) for path in paths]
    joined = slices[0]
    for tag in ("HVAR", "VVAR", "vhea", "vmtx", "GSUB", "GPOS", "GDEF", "BASE"):
        if tag in joined:
            del joined[tag]
    joined.ensureDecompiled()
    variations, names = dict(joined["gvar"].variations), {}
    for font in slices:
        for code, source in font.getBestCmap().items():
            if code in characters and code not in names:
                name = names[code] = f"joined{code:04X}"
                if font["glyf"][source].isComposite():
                    raise SystemExit(f"{chr(code)} is a composite glyph, which cannot be copied alone.")
                joined["glyf"][name] = font["glyf"][source]
                joined["hmtx"][name] = font["hmtx"][source]
                variations[name] = font["gvar"].variations[source]
    joined["gvar"].variations = variations
    joined.setGlyphOrder(joined["glyf"].glyphOrder)
    joined["cmap"].tables = [table for table in joined["cmap"].tables if table.format == 4]
    for table in joined["cmap"].tables:
        table.cmap = names
    keep_only(joined, characters, features=[])
    return joined


def build_icons(package: Path) -> None:
    """Keep the icons that the templates name in quotes, or the domains in their lists of icons."""
    quoted = re.findall(r"""["']([a-z0-9-]+)["']""", read_all(TEXT_FOLDER.parent / "templates", "*.html"))
    listed = re.findall(r"[a-z0-9-]+", " ".join(re.findall(r"icons: (.*)", read_all(TEXT_FOLDER, "*.yaml"))))
    icons = {}
    for name in sorted({*quoted, *listed}):
        if (path := package / "icons" / f"{name}.svg").exists():
            shapes = re.findall(r"<(?!svg|/|!)[^>]+>", path.read_text(encoding="utf-8"))
            icons[name] = "".join(shapes).replace('"', "'")
    write_asset("icons", icons, package)


def build_palette(package: Path) -> None:
    program = "console.log(JSON.stringify(require('./colors')))"
    printed = subprocess.run(["node", "-e", program], cwd=package, check=True, capture_output=True).stdout
    hues = {
        name: steps
        for name, steps in json.loads(printed).items()
        if isinstance(steps, dict) and name.islower()
    }
    write_asset("palette", hues, package)


def write_asset(name: str, content: object, package: Path) -> None:
    (ASSET_FOLDER / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
    shutil.copyfile(package / "LICENSE", ASSET_FOLDER / f"{name}.LICENSE.txt")


def read_all(folder: Path, pattern: str) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.rglob(pattern)))


if __name__ == "__main__":
    main()
