"""Time what `capture_page` adds to a screenshot, on a page of 5,000 elements that are all in the picture.

python benchmarks/capture_speed.py [--rounds 9]
"""

import tempfile
import time
from pathlib import Path

import click
import numpy as np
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
        session, screenshot = page.context.new_cdp_session(page), page.screenshot
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        marks: list[np.ndarray] = []

        def mark() -> None:
            """The time, and the CPU time of the page's thread and of this process, in milliseconds."""
            metrics = {
                each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]
            }
            marks.append(1000 * np.array([time.perf_counter(), metrics["ThreadTime"] + time.process_time()]))

        def marked_screenshot(**options: bool) -> bytes:
            mark()
            image = screenshot(**options)
            mark()
            return image

        page.screenshot = marked_screenshot
        for _ in range(rounds):
            page.goto("about:blank")
            page.set_content(STYLE + "".join(map(CARD.format, range(500))))
            count = page.evaluate("document.querySelectorAll('body *').length")
            screenshot()
            mark()
            capture_page(page, path, full_page=True)
            mark()
        before, during, after = np.diff(np.reshape(marks, (rounds, 4, 2)), axis=1).swapaxes(0, 1)
        wall, cpu = np.median(before + after, axis=0)
        click.echo(
            f"{count:,} elements add {wall:.0f} ms (target 300), or {cpu:.0f} ms of CPU, to a screenshot "
            f"of {np.median(during[:, 0]):.0f} ms. The file has {sidecar_of(path).stat().st_size // 1000} kB."
        )


if __name__ == "__main__":
    main()
