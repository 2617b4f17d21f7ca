import pytest
from playwright.sync_api import sync_playwright

from spot_diff_bench import generate, load_dataset
from spot_diff_bench.tracks.diffspot import find_chromium
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS


@pytest.fixture(scope="package")
def lite():
    return load_dataset()


@pytest.fixture(scope="package")
def own_dataset(tmp_path_factory):
    """Four cases that are in no split, in a folder whose name means something in a URL."""
    folder = tmp_path_factory.mktemp("data") / "my #1 set & 100%"
    generate(folder, tracks=["count"], n=4, seed=7, workers=1)
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=list(LAUNCH_FLAGS))


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs an error or asks for anything but a local file."""
    pages, problems = [], []

    def open_report(path, address="", **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "ERR_FILE_NOT_FOUND" in line.text or problems.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(("file:", "blob:")) or problems.append(sent.url))
        page.goto(path.as_uri() + address)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert problems == []
