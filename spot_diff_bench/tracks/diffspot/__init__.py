"""DiffSpot: one CSS property of one element changes on a web page, or nothing does."""

from spot_diff_bench.tracks.diffspot.chromium import find_chromium
from spot_diff_bench.tracks.diffspot.track import DiffSpot

__all__ = ["TRACK", "find_chromium"]

TRACK = DiffSpot()
