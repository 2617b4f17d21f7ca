"""The composed pages: what they promise as text, and what they look like in Chromium."""

import html
import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import pytest
from fontTools.ttLib import TTFont
from playwright.sync_api import sync_playwright
from ruamel.yaml import YAML

from spot_diff_bench import InputError
from spot_diff_bench.tracks.diffspot import pages
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS, find_chromium

FAULTS = Path(__file__).with_name("web_page_faults.js").read_text(encoding="utf-8")
TARGETS = """() => {
  const all = [...document.body.querySelectorAll("*")];
  const lines = element => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getClientRects().length;
  };
  return {
    gradients: all.filter(element => getComputedStyle(element).backgroundImage.includes("gradient")).length,
    paragraphs: all.filter(element => element.localName === "p" && lines(element) > 1).length,
  };
}"""
ORIGIN = "https://pages.invalid/"


def compose(seed):
    return pages.compose_page(Random(seed), pages.DOMAINS[seed % len(pages.DOMAINS)])


def visible_text(page):
    return html.unescape(re.sub(r"<[^>]+>", "", page.html.partition("</head>")[2]))


@cache
def characters_of(font_file):
    return set(map(chr, TTFont(pages.FONT_FOLDER / font_file).getBestCmap()))


@pytest.fixture(scope="module")
def sample():
    return [compose(seed) for seed in range(900)]


@pytest.fixture(scope="module")
def show():
    def answer(route):
        name = route.request.url.removeprefix(ORIGIN)
        if name:
            route.fulfill(path=pages.FONT_FOLDER.parent / name)
        else:
            route.fulfill(body="<!doctype html>", content_type="text/html")

    def load(markup):
        tab.set_content(markup)
        tab.evaluate("async () => { document.body.offsetWidth; await document.fonts.ready }")
        return tab

    program = find_chromium()
    with sync_playwright() as playwright:
        flags = [*LAUNCH_FLAGS, "--font-render-hinting=none"]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        tab = browser.new_page(viewport={"width": 1280, "height": 768})
        tab.route("**/*", answer)
        tab.goto(ORIGIN)
        yield load
        browser.close()


def test_a_page_depends_only_on_its_seed(sample):
    program = (
        "import random, sys; from spot_diff_bench.tracks.diffspot import pages;"
        "sys.stdout.buffer.write(''.join(pages.compose_page(random.Random(seed), domain).html "
        "for seed, domain in reversed(list(enumerate(pages.DOMAINS)))).encode())"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, check=True
    )
    assert printed.stdout.decode() == "".join(page.html for page in reversed(sample[:15]))


def test_an_unknown_domain_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'shop'.*ecommerce"):
        pages.compose_page(Random(0), "shop")


def test_pages_vary(sample):
    assert len({page.domain for page in sample}) == 15
    assert len({page.html for page in sample}) == len(sample)
    languages = Counter(page.language for page in sample)
    shares = {language: count / len(sample) for language, count in languages.items()}
    assert shares == pytest.approx({"en": 0.6, "zh": 0.15, "es": 0.125, "de": 0.125}, abs=0.04)
    assert 0.2 < sum(page.dark for page in sample) / len(sample) < 0.35
    layouts = Counter(page.layout for page in sample)
    assert len(layouts) == 19
    assert max(layouts.values()) < 0.13 * len(sample)


def test_pages_have_no_scripts_and_request_only_their_fonts(sample):
    for page in sample:
        assert not re.search(r"<script|<link|@import|\b(src|href|on[a-z]+)=|https?:", page.html)
        requests = re.findall(r"url\(([^)]*)\)", page.html)
        assert 1 <= len(requests) <= 4
        assert all((pages.FONT_FOLDER.parent / request).parent == pages.FONT_FOLDER for request in requests)


def test_no_character_needs_a_system_font(sample):
    for page in sample:
        # Native controls would bring their own font.
        assert not re.search(r"<(input|button|select|textarea|code|pre)\b", page.html)
        files = dict(re.findall(r"font-family:([\w-]+);src:url\(fonts/([^)]+)\)", page.html))
        needed = set(visible_text(page)) - {"\n"}
        stacks = re.findall(r"--\w+-font:([\w,-]+)", page.html)
        assert len(stacks) == 2
        for stack in stacks:
            assert not needed.difference(*(characters_of(files[family]) for family in stack.split(",")))


@pytest.mark.parametrize("domain", pages.DOMAINS)
def test_no_phrase_is_split_at_a_comma(domain):
    # In a YAML list, an unquoted comma starts a new entry. The pure Python reader is the stricter one.
    file = pages.FONT_FOLDER.parent / "text" / "domains" / f"{domain}.yaml"
    source = YAML(typ="base").load(file)
    for language in ("en", "zh", "es", "de"):
        words = source[language]
        lengths = [len(words[key]) for key in ("nav", "calls", "tags", "stats", "items", "notes")]
        assert lengths == [5, 3, 4, 4, 8, 4], language
        assert not any(headline[0].islower() for headline in words["headlines"]), language


def test_fonts_are_small_variable_and_licensed():
    files = sorted(pages.FONT_FOLDER.glob("*.woff2"))
    assert len(files) >= 10
    assert sum(file.stat().st_size for file in files) < 5_000_000
    for file in files:
        (weight,) = TTFont(file)["fvar"].axes
        assert weight.minValue <= 300 and weight.maxValue >= 800, file.name
        licence = (pages.FONT_FOLDER / "licenses" / f"{file.stem}.txt").read_text(encoding="utf-8")
        assert "Open Font License" in licence or "Apache License" in licence


def test_every_layout_fits_and_offers_the_rarest_targets_in_every_language(sample, show):
    for page in {(page.layout, page.language): page for page in sample}.values():
        tab, name = show(page.html), (page.domain, page.layout, page.language)
        assert tab.evaluate(FAULTS) == [], name
        assert all(tab.evaluate(TARGETS).values()), name


def test_the_fit_check_notices_text_that_is_too_large(sample, show):
    spoiled = sample[0].html.replace("</style>", "p { font-size: 60px !important }</style>")
    assert any("leaves" in fault for fault in show(spoiled).evaluate(FAULTS))


def test_chinese_weights_a_step_apart_differ(sample, show):
    tab = show(next(page.html for page in sample if page.language == "zh" and "<h1" in page.html))
    heading = tab.locator("h1")
    shots = set()
    for weight in (400, 500, 600):
        heading.evaluate(f"element => element.style.fontWeight = {weight}")
        shots.add(tab.screenshot(clip=heading.bounding_box()))
    assert len(shots) == 3
