"""Time what `capture_page` adds to a screenshot, on a page of 5,000 elements that are all in the picture.

python benchmarks/capture_speed.py [--rounds 9]
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import click
from playwright.sync_api import sync_playwright

from spot_diff_bench import capture_page
from spot_diff_bench.diff.elements.sidecar import sidecar_of
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS, find_chromium

STYLE = """<style>
body { display: grid; grid-template-columns: repeat(8, 1fr); gap: 4px; font: 11px sans-serif }
.card { border: 1px solid #ccc; border-radius: 4px; padding: 4px; background: #fafafa }
.card div { display: flex; justify-content: space-between } h3, p, ul { margin: 0 }
</style>"""
CARD = """<div class="card"><h3>Order {0}</h3><p>Ships from <a href="#">depot {0}</a></p>
<ul><li>Two boxes</li><li>One crate</li></ul><div><span>${0}.50</span><button>Pay</button></div></div>"""


@click.command(help=__doc__)
@click.option("--rounds", default=9)
def main(rounds: int) -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=LAUNCH_FLAGS)
        page, path = browser.new_page(), Path(folder, "page.png")
        screenshot, in_screenshot, added = page.screenshot, [], []

        def timed_screenshot(**options: bool) -> bytes:
            start = time.perf_counter()
            image = screenshot(**options)
            in_screenshot.append(time.perf_counter() - start)
            return image

        page.screenshot = timed_screenshot
        for _ in range(rounds):
            page.goto("about:blank")
            page.set_content(STYLE + "".join(map(CARD.format, range(500))))
            count = page.evaluate("document.body.offsetHeight && document.querySelectorAll('body *').length")
            start = time.perf_counter()
            capture_page(page, path, full_page=True)
            added.append(1000 * (time.perf_counter() - start - in_screenshot[-1]))
        click.echo(
            f"{count:,} elements: {median(added):.0f} ms added (median; least {min(added):.0f}; target 300) "
            f"to a screenshot of {1000 * median(in_screenshot):.0f} ms, "
            f"in a file of {sidecar_of(path).stat().st_size / 1000:.0f} kB"
        )


if __name__ == "__main__":
    main()
