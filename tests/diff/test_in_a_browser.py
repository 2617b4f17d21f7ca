"""The recipe in the docs, on real screenshots; and the HTML page, as Chromium lays it out."""

import io
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markupsafe import escape
from PIL import Image

from spot_diff_bench import capture_page, diff_images
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS, find_chromium
from tests.diff.screens import chromium, feed

BANNER = '<div style="height: 48px; background: gold">Your trial ends soon</div>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def shop(clock, banner=""):
    orders = "".join(f"<p>Order {n * 7919} holds {'item ' * (n % 5 + 1)}</p>" for n in range(20))
    header = f'<h1 style="margin: 0; height: 60px">Shop <small style="float: right">{clock}</small></h1>'
    return f'<body style="margin: 0; font-family: sans-serif">{header}{banner}{orders}'


@pytest.mark.docs("docs/screenshots.md", "import capture_page", "rm -rf", "shots --update", "delta_e: 2")
@pytest.mark.docs("docs/screenshots.md", "--junit", "--only", "test_home")
def test_the_recipe(browser, doc, cli):
    capture, clear, first, config, check, accept, python = doc.blocks
    doc.save("screenshots.yml", config)
    example = doc.python(python)
    page = browser.new_page(viewport={"width": 800, "height": 600}, base_url="http://127.0.0.1")

    def visit(html, others=()):
        doc.run(clear)
        page.unroute("**/*")
        page.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
        page.goto("/")
        doc.python(capture, page=page)
        for name in others:
            page.screenshot(path=f"shots/{name}.png", full_page=True)

    visit(shop("09:15"))
    doc.run(first)
    visit(shop("17:42"))
    doc.run(check)
    example["test_home"](page)

    visit(shop("23:08", BANNER))
    cause = 'div "Your trial ends soon" appeared'
    assert doc.run(check, exit_code=1)["diff"].startswith(f"home.png: {cause}")
    assert f"`home.png`: `{cause}" in Path("report/summary.md").read_text("utf-8")
    assert ElementTree.parse("report/junit.xml").find(".//failure").get("message").startswith(cause)
    assert f'class="headline">{escape(cause)}' in Path("report/index.html").read_text("utf-8")
    assert Path("report/overlays/home.diff.png").is_file()
    with pytest.raises(AssertionError, match=cause):
        example["test_home"](page)
    assert "23:08" in cli("diff", "test-results").stdout
    configured = cli("diff", "test-results", "--config", "screenshots.yml").stdout
    assert cause in configured and "23:08" not in configured

    doc.run(accept)
    doc.run(check)

    visit(shop("09:15"), ["cart"])
    doc.run(first)
    visit(shop("09:15"))
    assert doc.run(check, exit_code=1)["diff"].startswith("cart.png: removed")


# Playwright for Python ships Node and the JavaScript library, but not the test runner.
RUNNER = """
exports.test = async (name, body) => {
  const { library, executablePath, args, html } = JSON.parse(process.argv[2]);
  const browser = await require(library).chromium.launch({ executablePath, args });
  const page = await browser.newPage({ baseURL: "http://127.0.0.1", viewport: { width: 400, height: 200 } });
  await page.route("**/*", (route) => route.fulfill({ body: html, contentType: "text/html" }));
  await body({ page }, { project: { name: "desktop" } });
  await browser.close();
};
"""


@pytest.mark.docs("docs/screenshots.md", "capture-script", "import { test }")
def test_playwright_for_javascript_writes_what_python_reads(browser, doc):
    import playwright

    write, example = doc.blocks
    doc.run(write)
    doc.save("tests/home.mjs", example)
    Path("node_modules/@playwright/test").mkdir(parents=True)
    Path("node_modules/@playwright/test/index.js").write_text(RUNNER, "utf-8")
    driver = Path(playwright.__file__).with_name("driver")
    given = {"library": str(driver / "package"), "executablePath": str(find_chromium()), "args": LAUNCH_FLAGS}
    node = shutil.which("node", path=driver)
    subprocess.run([node, "tests/home.mjs", json.dumps({**given, "html": shop("09:15")})], check=True)

    page = browser.new_page(viewport={"width": 400, "height": 200})
    page.set_content(shop("09:16"))
    capture_page(page, "new.png", full_page=True)
    assert diff_images("shots/desktop/home.png", "new.png").headline() == '"09:15" → "09:16"'


@pytest.mark.parametrize(("width", "scale"), [(1400, 1), (390, 2)])
def test_the_page_can_be_read(browser, cli, tmp_path, width, scale):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    new.mkdir()
    tall = Image.new("RGB", (1280, 6000), "white")
    tall.save(old / "line.png")
    tall.save(new / "tall.png")
    tall.paste("black", (0, 3000, 1280, 3001))
    tall.save(new / "line.png")
    cli("diff", old, new, "--out", tmp_path / "page.html")
    page = browser.new_page(viewport={"width": width, "height": 800}, device_scale_factor=scale)
    page.goto((tmp_path / "page.html").as_uri())

    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.get_by_alt_text("tall.png").bounding_box()["width"] > 0.75 * width
    assert page.locator(".close-ups figcaption").all_inner_texts() == ["Before, in part", "After, in part"]
    crops = (Image.open(io.BytesIO(crop.screenshot())).convert("L") for crop in page.locator(".crop").all())
    assert [np.asarray(crop)[4:-4, 4:-4].min() < 140 for crop in crops] == [False, True]
    for label in page.locator("label").all():
        assert label.bounding_box()["height"] < 30
        assert label.locator("input").count() == 1

    page.get_by_label("Before", exact=True).and_(page.locator("input")).check()
    page.locator("#f1 .viewer").evaluate("viewer => viewer.scrollTop = 500")
    place = page.locator("#f1 .before .picture").bounding_box()
    page.locator(".pick-after").check()
    assert page.locator("#f1 .before").is_hidden()
    assert page.locator("#f1 .after .picture").bounding_box() == place


def test_a_phone_shows_all_of_a_wide_close_up_and_what_was_ignored(browser, cli, tmp_path):
    image = Image.new("RGB", (800, 200), "white")
    image.save(tmp_path / "a.png")
    image.paste("red", (100, 100, 600, 140))
    image.paste("blue", (600, 100, 660, 140))
    image.save(tmp_path / "b.png")
    options = "--ignore", "600,0,800,60", "--gap", "9", "--out", tmp_path / "page.html"
    cli("diff", tmp_path / "a.png", tmp_path / "b.png", *options)
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((tmp_path / "page.html").as_uri())

    def colours(name):
        shot = Image.open(io.BytesIO(page.locator(name).last.screenshot())).convert("RGB")
        return {colour for count, colour in shot.getcolors(10_000) if count > 200}

    assert colours(".crop") >= {(255, 0, 0), (0, 0, 255)}
    assert any(max(colour) < 230 and min(colour) > 180 for colour in colours(".after .ignored"))
    assert page.get_by_text("in a grey box is ignored").is_visible()


def as_drawn(page, picture):
    """Without the boxes, and at a whole pixel."""
    page.add_style_tag(
        content=".box, .number { display: none } .picture { position: fixed; inset: 0; z-index: 9 }"
    )
    return np.asarray(Image.open(io.BytesIO(page.locator(picture).screenshot())).convert("RGB"))


@pytest.mark.parametrize(("rows", "height"), [(9, 516), (7, 444)])
def test_the_page_shows_both_images_exactly_and_holds_what_they_share_once(
    browser, cli, tmp_path, rows, height
):
    lines = [f"Order {n * 7919} holds {'item ' * (n % 5 + 1)}" for n in range(8)]
    noise = Image.fromarray(np.random.RandomState(0).randint(0, 256, (100, 380, 3), np.uint8))
    before, after = feed(lines), Image.new("RGB", (400, height), "white")
    after.paste(
        feed([*lines[:2], "A new line", "And another", *lines[3:]] if rows == 9 else lines[:2] + lines[3:])
    )
    for image, count, name in ((before, 8, "a.png"), (after, rows, "b.png")):
        image.paste(noise, (10, 20 + 36 * count))
        image.save(tmp_path / name)
    cli("diff", tmp_path / "a.png", tmp_path / "b.png", "--out", tmp_path / "page.html")
    # Base64 adds a third, so with both whole this would be 2.7.
    assert (tmp_path / "page.html").stat().st_size < 1.7 * (tmp_path / "a.png").stat().st_size
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    for role, image in (("before", before), ("after", after)):
        page.locator(f".pick-{role}").evaluate("radio => radio.click()")
        assert np.array_equal(as_drawn(page, f".{role} .picture")[: image.height], image)


def test_the_page_has_a_filter_and_a_slider(browser, cli, tmp_path):
    for name, colour in (("old/home", "red"), ("new/home", "blue"), ("new/cart", "red"), ("old/Help", "red")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (400, 300), colour).save(tmp_path / f"{name}.png")
    cli("diff", tmp_path / "old", tmp_path / "new", "--out", tmp_path / "page.html")
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())

    for words, status, names in (("HELP", "", ["Help"]), ("", "added", ["cart"]), ("ho png", "", ["home"])):
        page.get_by_label("Filter").fill(words)
        page.get_by_label("Status").select_option(status)
        assert page.locator("nav a:visible").all_inner_texts() == [f"{name}.png" for name in names]
        assert page.locator("section:visible").count() == 1

    page.get_by_label("Slider").check()
    for share in (25, 80):
        page.get_by_role("slider").fill(str(share))
        row = np.asarray(Image.open(io.BytesIO(page.locator(".before .picture").screenshot())))[150]
        assert (row[:, 0] > row[:, 2]).mean() == pytest.approx(share / 100, abs=0.02)
