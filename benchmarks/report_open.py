"""How long a `lite` run takes to score with its report, and how long that report takes to open in Chromium.

    python benchmarks/report_open.py [RUN]

Without RUN it makes one with the blind baseline. Its many wrong answers fill the budget for images.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from measuring import measure
from playwright.sync_api import Browser, sync_playwright

from spot_diff_bench import report
from spot_diff_bench.reports.html.page import IMAGE_MEGABYTES
from spot_diff_bench.tracks.diffspot import find_chromium
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS

COMMAND = (sys.executable, "-m", "spot_diff_bench")


def seconds_to_open(browser: Browser, path: Path) -> tuple[float, float]:
    """In a fresh tab: until the scores are painted, and until the case browser has drawn its first case."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    start = perf_counter()
    page.goto(path.as_uri(), wait_until="commit")
    page.wait_for_selector("#viewer[data-case], #no-image:not([hidden])", state="attached")
    ready = perf_counter() - start
    painted = page.evaluate(
        """new Promise((done) => new PerformanceObserver((seen) => done(seen.getEntries().at(-1).startTime))
            .observe({ type: "paint", buffered: true }))"""
    )
    page.close()
    return painted / 1000, ready


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", nargs="?", type=Path, help="a run folder, which is copied and left alone")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch) / "run"
        if options.run:
            shutil.copytree(options.run, folder)
        else:
            measure([*COMMAND, "run", "--adapter", "blind", "--out", str(folder)])
        scoring = median(measure([*COMMAND, "score", str(folder)]).seconds for _ in range(options.repeats))
        print(f"score, with its report: {scoring:.2f} s (target 3 s)\n")
        print("| --images | file | cases with images inside | scores on screen | first case drawn |")
        print("|---|---|---|---|---|")
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=list(LAUNCH_FLAGS))
        for images in ("none", 2, IMAGE_MEGABYTES, "all"):
            written = report(folder, images=images)
            times = [seconds_to_open(browser, written.path) for _ in range(options.repeats)]
            painted, ready = (median(column) for column in zip(*times, strict=True))
            size = written.path.stat().st_size / 1e6
            print(f"| {images} | {size:.1f} MB | {written.embedded} | {painted:.2f} s | {ready:.2f} s |")


if __name__ == "__main__":
    main()
