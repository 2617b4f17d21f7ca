"""The recipe in the docs, on real screenshots; and the HTML page, as Chromium lays it out."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from tests.diff.screens import chromium

BANNER = '<div style="height: 48px; background: gold">Your trial ends soon</div>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def shop(clock, banner=""):
    orders = "".join(f"<p>Order {n * 7919} holds {'item ' * (n % 5 + 1)}</p>" for n in range(20))
    header = f'<h1 style="margin: 0; height: 60px">Shop <small style="float: right">{clock}</small></h1>'
    return f'<body style="margin: 0; font-family: sans-serif">{header}{banner}{orders}'


@pytest.mark.docs(
    "docs/screenshots.md", "rm -rf", "shots --update", "delta_e: 2", "--junit", "--only", "test_home"
)
def test_the_recipe(browser, doc, cli):
    clear, first, config, check, accept, python = doc.blocks
    doc.save("screenshots.yml", config)
    example = doc.python(python)
    page = browser.new_page(viewport={"width": 800, "height": 600}, base_url="http://127.0.0.1")

    def visit(html, names=("home",)):
        doc.run(clear)
        page.unroute("**/*")
        page.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
        page.goto("/")
        for name in names:
            page.screenshot(path=f"shots/{name}.png", full_page=True)

    visit(shop("09:15"))
    doc.run(first)
    visit(shop("17:42"))
    doc.run(check)
    example["test_home"](page)

    visit(shop("23:08", BANNER))
    cause = "a 48 px row appeared at y=60"
    assert doc.run(check, exit_code=1)["diff"].startswith(f"home.png: {cause}")
    assert f"`home.png`: {cause}" in Path("report/summary.md").read_text("utf-8")
    assert ElementTree.parse("report/junit.xml").find(".//failure").get("message").startswith(cause)
    assert f'class="headline">{cause}' in Path("report/index.html").read_text("utf-8")
    assert Path("report/overlays/home.diff.png").is_file()
    with pytest.raises(AssertionError, match=cause):
        example["test_home"](page)
    assert cause in cli("diff", "test-results").stdout

    doc.run(accept)
    doc.run(check)

    visit(shop("09:15"), ("home", "cart"))
    doc.run(first)
    visit(shop("09:15"))
    assert doc.run(check, exit_code=1)["diff"].startswith("cart.png: removed")


@pytest.mark.parametrize("width", [1400, 390])
def test_the_page_can_be_read(browser, cli, tmp_path, width):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    new.mkdir()
    tall = Image.new("RGB", (1280, 6000), "white")
    tall.save(old / "line.png")
    tall.save(new / "tall.png")
    tall.paste("black", (0, 3000, 1280, 3001))
    tall.save(new / "line.png")
    cli("diff", old, new, "--out", tmp_path / "page.html")
    page = browser.new_page(viewport={"width": width, "height": 800})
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
