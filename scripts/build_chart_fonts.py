"""Build the two weights of Inter that the pictures use, from the variable font that the pages bundle.

    python scripts/build_chart_fonts.py

matplotlib reads neither WOFF2 nor variable fonts. This needs the brotli package.
"""

import shutil

from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont

from spot_diff_bench.reports.chart.drawing import FONT_FILES, WEB_FONT


def main() -> None:
    for bold, path in FONT_FILES.items():
        font = instantiateVariableFont(
            TTFont(WEB_FONT, recalcTimestamp=False), {"wght": 600 if bold else 400}
        )
        font.flavor = None
        # A PDF tells its fonts apart by this name.
        font["name"].setName(path.stem, 6, 3, 1, 0x409)
        font.save(path)
        shutil.copyfile(WEB_FONT.parent / "licenses" / "inter.txt", path.with_name("LICENSE.txt"))


if __name__ == "__main__":
    main()
