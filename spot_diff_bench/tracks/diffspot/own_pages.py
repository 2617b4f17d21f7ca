"""Sorting a user's HTML files into those that can be used and those that cannot."""

import time
from collections import Counter
from pathlib import Path
from random import Random

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.tracks.diffspot.browser import PageFailed, shared_browser
from spot_diff_bench.tracks.diffspot.grounding import pixel_change
from spot_diff_bench.tracks.diffspot.operators import OPERATORS, TIERS
from spot_diff_bench.tracks.diffspot.search import find_change
from spot_diff_bench.tracks.diffspot.serving import MAX_FILE_BYTES
from spot_diff_bench.tracks.values import Sources

_SUFFIXES = (".html", ".htm")
_WATCH_SECONDS = 1.1
"""Long enough for a clock to tick."""


def survey_pages(folder: Path) -> Sources:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds your .html files.")
    files = sorted(
        file for file in folder.rglob("*") if _is_page(file.relative_to(folder)) and file.is_file()
    )
    if not files:
        raise InputError(f"{folder} holds no .html files. Give the folder that holds your pages.")
    faults = {file: _fault_of(file, folder) for file in with_progress(files, "Checking pages")}
    usable = tuple(file for file, fault in faults.items() if fault is None)
    return Sources(usable, {file: f"it {fault}" for file, fault in faults.items() if fault})


def _is_page(name: Path) -> bool:
    tucked_away = any(part.startswith(".") or part in ("node_modules", "__MACOSX") for part in name.parts)
    return name.suffix.lower() in _SUFFIXES and not tucked_away


def _fault_of(file: Path, folder: Path) -> str | None:
    if not file.resolve().is_relative_to(folder.resolve()):
        return "links to a file outside the folder"
    if file.stat().st_size > MAX_FILE_BYTES:
        return f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB"
    with shared_browser() as browser:
        try:
            with browser.visiting(file, folder) as tab:
                first = tab.screenshot()
                time.sleep(_WATCH_SECONDS)
                if pixel_change(first, tab.screenshot()):
                    return "renders unstably: it keeps changing after it has loaded"
            with browser.visiting(file, folder) as tab:
                if pixel_change(first, tab.screenshot()):
                    return "renders unstably: it looks different each time it loads"
                for tier in TIERS:
                    if not any(find_change(tab, name, tier, Random(0), Counter()) for name in OPERATORS):
                        return "shows nothing that can be changed"
        except PageFailed as failure:
            return str(failure)
    return None
