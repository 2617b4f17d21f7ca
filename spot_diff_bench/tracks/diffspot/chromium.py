"""Where Chromium is, and the switches that keep it quiet, offline and repeatable."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from spot_diff_bench.core.errors import InputError, require_extra

SETTING = "SPOT_DIFF_BENCH_CHROMIUM"
# The headless shell takes about a third less CPU time than the whole browser.
_COMMANDS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)

LAUNCH_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
"""With these, Chromium makes no calls of its own."""


def find_chromium() -> Path:
    """The browser named by the setting, else one on PATH, else Playwright's own."""
    if setting := os.environ.get(SETTING):
        if found := shutil.which(str(Path(setting).expanduser())):
            return Path(found).absolute()
        raise InputError(f"{SETTING} is '{setting}', which is not a program. Give the path of Chromium.")
    for command in _COMMANDS:
        if found := shutil.which(command):
            return Path(found).absolute()
    # On a thread, since Playwright's blocking API refuses to start inside an event loop.
    with ThreadPoolExecutor(1) as thread:
        own = thread.submit(_playwrights_own).result()
    if own.is_file():
        return own
    raise InputError(
        "Making diffspot cases needs Chromium, and none was found. Install it with "
        f"'python -m playwright install chromium' or 'apt install chromium', or set {SETTING} to its path."
    )


def _playwrights_own() -> Path:
    with require_extra("playwright.sync_api", "web").sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path)
