"""A user's own pages, in a real browser: what is used, what is skipped, and what edits are refused."""

import socket
from collections import Counter
from random import Random

import pytest

from spot_diff_bench import InputError
from spot_diff_bench.core.errors import BenchError
from spot_diff_bench.tracks import Draw
from spot_diff_bench.tracks.diffspot import TRACK, browser, find_chromium
from spot_diff_bench.tracks.diffspot.chromium import SETTING
from spot_diff_bench.tracks.diffspot.operators import deal_card
from spot_diff_bench.tracks.diffspot.pages import FONT_FOLDER
from spot_diff_bench.tracks.diffspot.search import find_change
from spot_diff_bench.tracks.making import make_case

STYLE = """@font-face { font-family: Own; src: url(font.woff2); font-weight: 100 900 }
body { font: 20px/30px Own; margin: 40px }
.card { width: 300px; height: 90px; padding: 24px; background: #2563eb; color: white }"""
CARD = '<div class="card">Café menu 2031</div>'


@pytest.fixture(scope="module", autouse=True)
def _browser_closes():
    yield
    browser.close_browser()


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "my site"
    (folder / "css").mkdir(parents=True)
    (folder / "css" / "site.css").write_text(STYLE)
    (folder / "css" / "font.woff2").write_bytes((FONT_FOLDER / "inter.woff2").read_bytes())
    return folder


def write(site, name, body, encoding="utf-8"):
    file = site / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(f'<!doctype html><link rel="stylesheet" href="/css/site.css">{body}', encoding=encoding)
    return file


def screenshot(site, file):
    with browser.shared_browser() as chromium, chromium.visiting(file, site) as tab:
        return tab.screenshot()


def search(site, body, operator, tier="easy"):
    rejected = Counter()
    with browser.shared_browser() as chromium, chromium.visiting(write(site, "a.html", body), site) as tab:
        return find_change(tab, operator, tier, Random(0), rejected), set(rejected)


def test_unusable_pages_are_skipped_with_their_reasons(site):
    moving = """<style>@keyframes spin { to { rotate: 360deg } } @keyframes enter { to { opacity: 1 } }
    .card { opacity: 0; animation: enter 60s forwards; transition: all 9s }
    input { animation: spin 1s infinite }
    </style><input autofocus><script>alert("Hello")</script>"""
    good = write(site, "animated.HTML", CARD + moving)
    write(site, "blank.html", "")
    write(site, "._animated.html", "")
    write(
        site, "clock.html", "<p id=t></p><script>setInterval(() => t.textContent = Date.now(), 50)</script>"
    )
    write(site, "random.html", "<script>document.write(Math.random())</script>")
    write(site, "moved.html", '<meta http-equiv="refresh" content="0; url=blank.html">')
    sources = TRACK.survey(site)
    assert sources.usable == (good,)
    assert {file.name: reason for file, reason in sources.skipped.items()} == {
        "blank.html": "it shows nothing that can be changed",
        "clock.html": "it renders unstably: it keeps changing after it has loaded",
        "moved.html": "it redirects or reloads",
        "random.html": "it renders unstably: it looks different each time it loads",
    }


@pytest.mark.parametrize("script", ["for (;;);", "onload = () => setTimeout(() => { for (;;); })"])
def test_a_page_that_hangs_is_skipped_and_the_next_still_renders(site, monkeypatch, script):
    file = write(site, "busy.html", f"{CARD}<script>{script}</script>")
    with monkeypatch.context() as patch:
        patch.setattr(browser, "PAGE_SECONDS", 1.5)
        assert "hangs" in TRACK.survey(site).skipped[file]
    assert screenshot(site, write(site, "calm.html", CARD)).getpixel((45, 45)) == (37, 99, 235)


def test_a_folder_without_pages_is_refused(site):
    with pytest.raises(InputError, match=r"no \.html files"):
        TRACK.survey(site)
    with pytest.raises(InputError, match="not a folder"):
        TRACK.survey(site / "absent")


def test_a_page_reaches_no_network(site):
    with socket.create_server(("127.0.0.1", 0)) as server:
        host = f"127.0.0.1:{server.getsockname()[1]}"
        calls = f"""<img src="https://{host}/a.png"><iframe src="https://{host}/"></iframe>
        <link rel="preconnect" href="https://{host}"><script>
        fetch("http://{host}/"); new WebSocket("wss://{host}/"); open("http://{host}/");
        new Worker(URL.createObjectURL(new Blob(['fetch("http://{host}/")'])));</script>"""
        page = write(site, "calls.html", CARD + calls)
        server.settimeout(1.5)
        with browser.shared_browser() as chromium, chromium.visiting(page, site), pytest.raises(TimeoutError):
            server.accept()


def test_a_page_reads_nothing_outside_its_folder(site):
    (site.parent / "outer.css").write_text("body { background: red }")
    links = '<link rel="stylesheet" href="..%2Fouter.css"><link rel="stylesheet" href="../outer.css">'
    assert screenshot(site, write(site, "a.html", links)).getpixel((5, 5)) == (255, 255, 255)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_nested_page_gives_cases_and_a_missing_target_gets_a_stand_in(site, encoding):
    file = write(site, "menü #1/100%.html", CARD, encoding)
    draws = (Draw(3, "diffspot", index, "easy", (file,), site) for index in range(13))
    case = make_case(next(draw for draw in draws if deal_card(draw).operator == "gradient"))
    assert case.truth["text"] == "Café menu 2031"
    assert case.truth["operator"] != case.attributes["stands_in_for"] == "gradient"
    assert TRACK.cluster(case) == "menü #1/100%.html"
    assert TRACK.flaw(case) is None
    assert "gradient (1)" in TRACK.generation_notes([case])[-1]


@pytest.mark.parametrize(
    ("body", "operator", "reasons"),
    [
        ("<span>Pushes</span> its neighbour <br> along", "letter_spacing", {"reflow"}),
        ('<div style="width: max-content">Fits exactly</div>', "justify", {"no_effect"}),
        (
            '<p>Covered</p><div style="position: fixed; inset: 0; background: #eee">',
            "font_weight",
            {"hidden"},
        ),
        ('<p style="color: #fafafa">Barely there</p>', "font_weight", {"faint"}),
        ('<p style="filter: drop-shadow(0 200px 0 red)">Far shadow</p>', "font_weight", {"outside"}),
        ('<p style="visibility: hidden">Unseen</p><p style="margin-top: 900px">Below</p>', "text", set()),
        ("<p>Said twice</p><p>Said twice</p>", "font_weight", set()),
    ],
)
def test_the_grounding_check_rejects(site, body, operator, reasons):
    assert search(site, body, operator) == (None, reasons)


def test_the_box_of_a_text_is_around_its_words_and_not_its_block(site):
    found, _ = search(site, "<p>Short</p>", "font_weight")
    assert 40 < found.box[2] - found.box[0] < 70


def test_a_system_font_takes_no_step_of_weight_that_it_may_lack(site):
    body = '<p style="font: 600 20px sans-serif">Semibold</p>'
    assert search(site, body, "font_weight", "hard") == (None, set())


def test_chromium_comes_from_the_setting_before_the_path(tmp_path, monkeypatch):
    for name in ("chromium", "mine"):
        (tmp_path / name).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(SETTING, raising=False)
    assert find_chromium() == tmp_path / "chromium"
    monkeypatch.setenv(SETTING, str(tmp_path / "mine"))
    assert find_chromium() == tmp_path / "mine"
    with pytest.raises(BenchError, match=f"Cannot start .*mine.*{SETTING}"):
        browser.Browser()
    monkeypatch.setenv(SETTING, str(tmp_path / "absent"))
    with pytest.raises(InputError, match="not a program"):
        find_chromium()


def test_without_chromium_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv(SETTING, raising=False)
    with pytest.raises(InputError, match="playwright install chromium"):
        find_chromium()
