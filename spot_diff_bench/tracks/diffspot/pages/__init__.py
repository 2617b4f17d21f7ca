"""Seeded, self-contained web pages that fill a 1280x768 screen.

A page has no scripts. Its only requests are for `fonts/<file>`, which the renderer serves from FONT_FOLDER.
"""

from spot_diff_bench.tracks.diffspot.pages.compose import Page, compose_page
from spot_diff_bench.tracks.diffspot.pages.content import DOMAINS
from spot_diff_bench.tracks.diffspot.pages.typefaces import FONT_FOLDER

__all__ = ["DOMAINS", "FONT_FOLDER", "Page", "compose_page"]
