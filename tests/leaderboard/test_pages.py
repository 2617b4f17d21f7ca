import pytest
from playwright.sync_api import expect, sync_playwright

from spot_diff_bench import load_dataset
from spot_diff_bench.api import leaderboard
from spot_diff_bench.tracks.diffspot import find_chromium
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS
from tests.scoring.simulated import NO_ANSWER, skilled, truthful, write_run

MARKUP = "<script>document.title='x'</script>{{ 7*7 }}|[a](b)"
SETTINGS = {"max_tokens": 64, "detail": "low", "processor_options": {"tiles": False}, "dtype": "bfloat16"}


def paid(observer):
    """One case in ten is five times as dear and as slow."""

    def priced(case, *asked):
        times = 5 if case.id.endswith("0") else 1
        return {"reply": observer(case, *asked), "seconds": 2 * times, "usage": {"cost": 0.003 * times}}

    return priced


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder, lite = tmp_path_factory.mktemp("board"), load_dataset()
    core = [case for case in lite if case.track not in ("diffspot", "vdiff")]
    runs = {
        "first": (lite, skilled(0.81), SETTINGS),
        "twin": (lite, paid(skilled(0.81, seed=1)), {}),
        "weak": (lite, skilled(0.3), {"model": MARKUP}),
        "core-only": (core, skilled(0.97), {}),
        "gated": (core, truthful, {"tools": ["diff"]}),
        "oracle": (core, truthful, {"adapter": "pixel_oracle"}),
    }
    for slug, (cases, observer, settings) in runs.items():
        run = write_run(folder / slug, cases, observer, **{"model": slug} | settings)
        leaderboard.add(run, slug, root=folder / "leaderboard")
    leaderboard.build(folder / "leaderboard")
    return folder / "leaderboard"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=list(LAUNCH_FLAGS))


@pytest.fixture
def page(browser, root):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    page.goto((root / "site" / "index.html").as_uri())
    yield page
    page.close()
    assert problems == []


def table(page, group="Unaided models"):
    return page.get_by_role("region", name=group)


def column(page, selector, group="Unaided models"):
    return table(page, group).locator(f"tbody {selector}").all_inner_texts()


@pytest.mark.parametrize("file", ["LEADERBOARD.md", "site/index.html"])
def test_the_settings_that_shape_a_score_stand_beside_it(root, file):
    assert "max 64 tokens, detail low, tiles=false, bfloat16" in (root / file).read_text("utf-8")


def test_the_markdown_ranks_with_ties_and_keeps_the_groups_apart(root):
    _, *groups = (root / "LEADERBOARD.md").read_text(encoding="utf-8").split("### ")
    rows = [[line.split(" | ") for line in group.splitlines() if "](runs/" in line] for group in groups]
    assert [group.splitlines()[0] for group in groups] == [
        "Unaided models",
        "Tool-assisted runs",
        "Baselines",
    ]
    assert [[row[0].strip("| ") for row in group] for group in rows] == [["=1", "=1", "3", ""], [""], [""]]
    assert rows[0][2][1] == r"[\<script\>document.title='x'\</script\>{{ 7\*7 }}\|\[a\](b)](runs/weak)"
    assert "change_spot (n=128, floor 0.12)" in groups[0]


def test_the_profile_switch_ranks_again(page):
    assert column(page, "td:first-child") == ["=1", "=1", "3", ""]
    page.locator("label", has_text="core").click()
    assert column(page, "td:first-child") == ["1", "=2", "=2", "4"]
    assert column(page, "th small")[0] == "core-only"
    assert column(page, "td:first-child", "Tool-assisted runs") == ["1"]
    assert column(page, "td:first-child", "Baselines") == [""]


def test_a_column_sorts_both_ways_with_missing_scores_last(page):
    head = table(page).get_by_role("button", name="vdiff")
    head.click()
    assert column(page, "th small")[2:] == ["weak", "core-only"]
    head.click()
    assert column(page, "th small")[::3] == ["weak", "core-only"]


def test_a_model_opens_to_its_thresholds_and_files_and_its_name_stays_text(page, root):
    table(page).locator("button", has_text="<script>").click()
    details = page.locator("aside:visible")
    assert details.locator("h4").inner_text() == MARKUP
    assert "split:lite" in details.inner_text()
    assert page.title() == "Spot-Diff Bench leaderboard"
    address = details.get_by_role("link", name="responses.jsonl").get_attribute("href")
    assert (root / "site" / address).read_bytes() == (root / "runs/weak/responses.jsonl").read_bytes()


def test_only_the_tables_scroll_sideways_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(table(page)).to_have_class("scroll overflows")


def test_a_split_with_only_baselines_says_that_it_has_no_models(root, tmp_path):
    leaderboard.add(root / "runs/oracle", "oracle", root=tmp_path)
    assert all("has no models yet" in path.read_text("utf-8") for path in leaderboard.build(tmp_path))
    assert all(
        "no models" not in (root / name).read_text("utf-8") for name in ("LEADERBOARD.md", "site/index.html")
    )


def test_an_unreadable_model_gets_no_rank_and_a_signed_setting_is_shown(tmp_path):
    runs = {
        "mute": (lambda *_: NO_ANSWER, {}),
        "guesser": (skilled(0), {"coords": "norm1000", "wording": "plain"}),
    }
    for slug, (observer, settings) in runs.items():
        run = write_run(tmp_path / slug, load_dataset(), observer, model=slug, **settings)
        leaderboard.add(run, slug, root=tmp_path)
    markdown, site = (page.read_text("utf-8") for page in leaderboard.build(tmp_path))
    assert "| 1 | [guesser]" in markdown and "|  | [mute]" in markdown
    for page in (markdown, site):
        assert "no rank: none of its replies held a readable answer" in page
        assert "coords norm1000" in page and "plain wording" in page


def test_an_empty_leaderboard_builds(tmp_path):
    assert all("no entries yet" in path.read_text(encoding="utf-8") for path in leaderboard.build(tmp_path))


def test_the_order_and_the_profile_outlast_a_switch_and_a_reload(page):
    for _ in range(2):
        table(page).get_by_role("button", name="Model").click()
    page.locator("label", has_text="core").click()
    page.reload()
    assert column(page, "th small") == ["twin", "first", "core-only", "weak"]
    assert page.locator("input:checked").input_value() == "core"
    assert "core" in table(page).locator("[data-column=vpi]").inner_text()


def test_cost_and_latency_are_shown_and_the_unknown_is_never_the_cheapest(page, root):
    assert r"| \$0.0030 (\$0.0150) | 2.0 s (10.0 s) |" in (root / "LEADERBOARD.md").read_text("utf-8")
    table(page).get_by_role("button", name="Cost").click()
    assert column(page, "td:nth-child(4)") == ["$0.0030\n$0.0150", *["unknown"] * 3]
