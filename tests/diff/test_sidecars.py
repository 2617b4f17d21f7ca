"""The elements file beside a screenshot: in baselines, in evidence and in reports."""

import asyncio
import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from spot_diff_bench import InputError, assert_same_image, capture_page, diff_images, review_pairs
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS, find_chromium
from tests.diff.screens import chromium

MARKUP = "<img src=x> `@all` [[ATTACHMENT|/a]] ##[error] \x1b[2J"
CAUSE = '"Total 1" → "Total 2"'


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page(viewport={"width": 600, "height": 80})


def show(page, text):
    page.set_content("<p></p>")
    page.evaluate("text => document.querySelector('p').textContent = text", text)
    return page


@pytest.fixture(scope="module")
def shots(page, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shots")
    for name, text in {"one": "Total 1", "two": "Total 2", "markup": MARKUP}.items():
        capture_page(show(page, text), folder / name / "home.png")
    return folder


@pytest.fixture(autouse=True)
def _among_the_shots(shots, tmp_path, monkeypatch):
    shutil.copytree(shots, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: shutil.copy("one/home.png.elements", path), "belongs to another image"),
        (lambda path: path.write_bytes(path.read_bytes()[:200]), "cannot be read"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace(b'"parent":0', b'"parent":99')),
            "cannot be read",
        ),
        (Path.unlink, "is missing"),
    ],
)
def test_a_file_that_does_not_fit_is_ignored_and_said_to_be(cli, spoil, said):
    spoil(Path("two/home.png.elements"))
    result = cli("diff", "one", "two", "--markdown", "r.md", "--junit", "r.xml", "--out", "r.html")
    reports = [Path(name).read_text("utf-8") for name in ("r.md", "r.xml", "r.html")]
    for text in (result.stdout, cli("diff", "one", "two", "--json").stdout, *reports):
        assert f"The elements file of the image after {said}" in text and "Total" not in text


def test_a_file_with_wrong_values_never_changes_the_count():
    path, rng = Path("two/home.png.elements"), random.Random(1)
    saved, count = path.read_text("utf-8"), diff_images("one/home.png", "two/home.png").changed_pixels
    values = [0, 1, -1, True, "", "#text", "1e999px", "rgb(999, 0, 0)", [], [9, 9, 0, 0], [-1e9, 0, 1e9, 1e9]]
    for _ in range(150):
        sidecar = json.loads(saved)
        record = rng.choice(sidecar["nodes"] + sidecar["styles"])
        record[rng.choice([*record, "clip", "hidden", "unseen", "unread"])] = rng.choice(values)
        path.write_text(json.dumps(sidecar), "utf-8")
        assert (
            sum(region.changed_pixels for region in diff_images("one/home.png", "two/home.png").regions)
            == count
        )


def test_what_only_one_file_records_is_not_a_change(page):
    for name, total in (("one", 1), ("two", 2)):
        page.set_content(f"<input type=checkbox checked><input placeholder=Name><p>Total {total}</p>")
        capture_page(page, f"{name}.png")
    sidecar = json.loads(Path("one.png.elements").read_bytes())
    assert sum(bool(node.pop("extras", None)) for node in sidecar["nodes"]) == 2
    Path("one.png.elements").write_text(json.dumps(sidecar), "utf-8")
    assert [region.describe() for region in diff_images("one.png", "two.png").regions] == [CAUSE]


def test_an_update_carries_the_file_along_and_leaves_no_stale_one(cli):
    cli("diff", "base", "one", "--update")
    assert files("base") == files("one")
    assert CAUSE in cli("diff", "base", "two").stdout
    Path("base/home.png.elements").unlink()
    assert "1 unchanged baseline" in cli("diff", "base", "one", "--update").stderr
    assert files("base") == files("one")

    shutil.copy("one/home.png.elements", "two")
    cli("diff", "base", "two", "--update")
    assert list(files("base")) == ["home.png"]
    cli("diff", "base", "one", "--update")
    Path("one/home.png").rename("one/cart.png")
    cli("diff", "base", "one", "--update", "--prune")
    assert list(files("base")) == ["cart.png"]


def test_an_assertion_takes_a_page_and_keeps_its_elements(page, cli):
    options = {"screenshot": {"full_page": True}, "out": "results"}
    assert_same_image(show(page, "Total 1"), "base/home.png", update=True, **options)
    with pytest.raises(AssertionError, match=CAUSE):
        assert_same_image(show(page, "Total 2"), "base/home.png", **options)
    assert CAUSE in cli("diff", "results").stdout
    assert_same_image(show(page, "Total 1"), "base/home.png", **options)
    assert files("results/base") == {}
    assert_same_image(show(page, "Total 2").screenshot(), "base/home.png", update=True)
    assert list(files("base")) == ["home.png"]


def test_the_pages_text_stays_text(cli):
    reports = "--markdown", "r.md", "--junit", "r.xml", "--out", "r.html", "--overlays", "overlays"
    printed = cli("diff", "one", "markup", *reports).stdout
    words = '"Total 1" → "<img src=x> `@all` [\\x5bATTACHMENT|/a]] ##\\x5berror] \\x1b[2J"'
    assert words in printed
    assert f"`` {words} ``" in Path("r.md").read_text("utf-8")
    assert ElementTree.parse("r.xml").find(".//failure").get("message") == words
    assert "&lt;img src=x&gt;" in (html := Path("r.html").read_text("utf-8")) and "<img src=x" not in html

    prompts = []
    review_pairs(
        [("one/home.png", "markup/home.png")],
        lambda question: prompts.append(question.prompt) or "It differs.",
    )
    assert len(prompts) == 2 and all(f">\n{words}\n</page-" in prompt for prompt in prompts)


def test_an_asynchronous_page_is_awaited():
    from playwright.async_api import Error, async_playwright

    async def capture():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_chromium(), args=LAUNCH_FLAGS)
            page = await browser.new_page(viewport={"width": 600, "height": 80})
            await page.set_content("<p>Total 2</p><b style='position: fixed; top: 60px'>SECRET</b>")
            await capture_page(page, "new.png", mask=[page.locator("b")], mask_color="white")
            with pytest.raises(Error, match="clip"):
                await capture_page(page, "no.png", clip={"x": 0, "y": 0, "width": 0, "height": 0})
            with pytest.raises(InputError, match="Await capture_page"):
                assert_same_image(page, "one/home.png")

    # On a thread, since the module's own browser holds this one's event loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, capture()).result()
    assert diff_images("one/home.png", "new.png").headline() == CAUSE
    assert "SECRET" not in Path("new.png.elements").read_text("utf-8")


def test_bad_input_is_refused(page, cli):
    with pytest.raises(InputError, match="not a Locator"):
        capture_page(page.locator("p"), "a.png")
    with pytest.raises(InputError, match="Only a PNG"):
        capture_page(page, "a.jpg")
    Path("mine.cjs").write_text("mine", "utf-8")
    assert "another file" in cli("capture-script", "mine.cjs").stderr
    assert ".cjs" in cli("capture-script", "helper.js").stderr
