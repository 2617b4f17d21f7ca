"""Limits, the YAML file, updates, Playwright's folder and the reports, from the command line."""

import json
import shutil
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from spot_diff_bench import InputError, assert_same_image
from spot_diff_bench.diff.ci.rules import matches
from tests.diff.screens import dashboard, feed


def shot(name, dots=0, colour="black"):
    """100 x 100 white pixels, with a line of this many dots at the top left."""
    image = Image.new("RGB", (100, 100), "white")
    image.paste(colour, (0, 0, dots, 1))
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    image.save(name)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SPOT_DIFF_BENCH_UPDATE", raising=False)
    for name, dots in (("home.png", 10), ("mobile/home.png", 30), ("same.png", 0)):
        shot(f"old/{name}")
        shot(f"new/{name}", dots)


@pytest.fixture
def statuses(cli):
    def run(*arguments):
        result = cli("diff", *arguments, "--json")
        data = json.loads(result.stdout)
        assert data["passed"] == (result.exit_code == 0)
        return {file["name"]: file["status"] for file in data["files"] if file["status"] != "same"}

    return run


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--max-pixels 10", 0),
        ("--max-pixels 9", 1),
        ("--max-ratio 0.001", 0),
        ("--max-ratio 0.0009", 1),
        ("--max-pixels 10 --max-ratio 0.0009", 1),
        ("--max-pixels -1", 2),
        ("--max-ratio 5", 2),
        ("--max-ratio nan", 2),
    ],
)
def test_limits_decide_the_exit_code(cli, flags, code):
    assert cli("diff", "old/home.png", "new/home.png", *flags.split()).exit_code == code


def test_a_row_added_at_the_end_counts_against_the_limit_when_shifts_are_overlooked(cli):
    rows = [f"Order {n * 7919} holds {'item ' * (n % 5 + 1)}" for n in range(9)]
    feed(rows[:8]).crop((0, 0, 400, 294)).save("old/home.png")
    after = feed(rows).crop((0, 0, 400, 330))
    after.paste("black", (380, 20, 383, 23))
    after.save("new/home.png")
    result = cli("diff", "old/home.png", "new/home.png", "--ignore-shifts", "--max-pixels", "20")
    assert (result.exit_code, "row appeared" in result.stdout) == (1, True)


def test_shifts_and_faint_colours_can_be_overlooked(cli):
    dashboard().save("old/home.png")
    dashboard(value_x=4).save("new/home.png")
    shot("new/mobile/home.png", 30, "#fefefe")
    Path("c.yml").write_text("ignore_shifts: true\ndelta_e: 2\n")
    for flags, code in (
        ("--ignore-shifts", 1),
        ("--delta-e 2", 1),
        ("--ignore-shifts --delta-e 2", 0),
        ("--config c.yml", 0),
    ):
        assert cli("diff", "old", "new", *flags.split()).exit_code == code


@pytest.mark.parametrize(
    ("text", "flags", "home", "mobile"),
    [
        ("max-pixels: 10", "", "tolerated", "changed"),
        ("{max_pixels: 10, files: {mobile: {max_pixels: 30}}}", "", "tolerated", "tolerated"),
        ("{max_pixels: 30, files: {/home.png: {max_pixels: null}}}", "", "changed", "tolerated"),
        ("files: {'*.png': {max_pixels: 30}, 'mobile/*': {max_pixels: 5}}", "", "tolerated", "changed"),
        ("files: {'*.png': {max_pixels: 30}}", "--max-pixels 0", "changed", "changed"),
        (
            "{ignore: [[0,0,9,9]], files: {mobile: {ignore: [[9,0,20,9]]}}}",
            "--ignore 20,0,30,9",
            "changed",
            None,
        ),
    ],
)
def test_options_by_pattern(statuses, text, flags, home, mobile):
    Path("c.yml").write_text(text)
    found = statuses("old", "new", "--config", "c.yml", *flags.split())
    assert (found.get("home.png"), found.get("mobile/home.png")) == (home, mobile)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("treshold: 0.1", "'treshold' is not an option"),
        ("files:\n  *.png: {max_pixels: 3}", "in quotes"),
        ("threshold: true", "give a number"),
        ("home.png: {max_pixels: 3}", "patterns go under 'files'"),
        ("files: [home.png]", "give each pattern its options"),
        ("files: {home.png: }", "needs options below it"),
        ("files: {unused.png: {max_ratio: 5}}", "'unused.png': The ratio"),
        ("ignore: [0, 0, 5, 5]", "a list of boxes"),
        ("ignore: [[5, 5, 0, 0]]", "x1 < x2"),
    ],
)
def test_a_bad_config_names_its_fault(cli, text, words):
    Path("c.yml").write_text(text)
    result = cli("diff", "old", "new", "--config", "c.yml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "c.yml" in result.stderr
    assert words in result.stderr


def test_a_pair_matches_patterns_only_below_the_working_folder(cli, tmp_path):
    for pattern, code in (("new/home.png", 0), (tmp_path.name, 1)):
        Path("c.yml").write_text(f"files: {{{pattern}: {{max_pixels: 10}}}}")
        pair = tmp_path / "old/home.png", tmp_path / "new/home.png"
        assert cli("diff", *pair, "--config", "c.yml").exit_code == code


def test_a_mistyped_pattern_is_noticed(cli):
    Path("c.yml").write_text("files: {hoem.png: {max_pixels: 3}}")
    assert "no file matches 'hoem.png'" in cli("diff", "old", "new", "--config", "c.yml").stderr
    assert cli("diff", "old", "new", "--only", "hoem.png").exit_code == 2


@pytest.mark.parametrize(
    ("pattern", "fits", "misses"),
    [
        ("*.png", "a/b/c.png", "a/c.jpg"),
        ("a/*.png", "x/a/c.png", "a/b/c.png"),
        ("a/**/c.png", "a/c.png", "b/c.png"),
        ("**/b/**", "a/b/x/c.png", "a/bb/c.png"),
        ("/c.png", "c.png", "a/c.png"),
        ("a\\", "a/b/c.png", "ab/c.png"),
        ("[id].png", "[id].png", "x.png"),
        (unicodedata.normalize("NFD", "é*"), "été.png", "ete.png"),
    ],
)
def test_patterns(pattern, fits, misses):
    assert matches(pattern, fits)
    assert not matches(pattern, misses)


@given(st.lists(st.text("ab*?[]!-é \n", min_size=1), min_size=1, max_size=5))
def test_any_name_is_a_pattern_for_itself(parts):
    assert matches("/" + "/".join(parts), "/".join(parts))


def test_update_some_then_all_and_delete_only_when_told(cli, statuses):
    shot("old/gone.png")
    shot("new/deep/fresh.png")
    assert cli("diff", "old", "new", "--update", "--only", "mobile").exit_code == 0
    assert statuses("old", "new") == {"home.png": "changed", "gone.png": "removed", "deep/fresh.png": "added"}
    result = cli("diff", "old", "new", "--update", "--max-pixels", 10)
    assert (result.exit_code, "--prune deletes it" in result.stderr) == (1, True)
    assert statuses("old", "new") == {"home.png": "changed", "gone.png": "removed"}
    assert cli("diff", "old", "new", "--update", "--prune").exit_code == 0
    assert contents("old") == contents("new")


def test_the_first_update_makes_the_baselines(cli):
    assert "add --update" in cli("diff", "first", "new").stderr
    assert cli("diff", "first", "new", "--update").exit_code == 0
    assert contents("first") == contents("new")
    assert cli("diff", "one.png", "new/home.png", "--update").exit_code == 0
    assert Path("one.png").read_bytes() == Path("new/home.png").read_bytes()


def test_a_damaged_image_never_becomes_a_baseline_and_a_damaged_baseline_is_replaced(cli):
    good = contents("old")["home.png"]
    for name in ("new/home.png", "new/fresh.png", "old/mobile/home.png"):
        Path(name).write_bytes(good[:60])
    assert cli("diff", "old", "new", "--update").exit_code == 2
    assert contents("old") == {
        "home.png": good,
        "same.png": good,
        "mobile/home.png": contents("new")["mobile/home.png"],
    }


def test_reports_show_the_baselines_from_before_the_update(cli):
    cli("diff", "old", "new", "--update", "--overlays", "marks")
    with Image.open("marks/home.diff.png") as overlay:
        red, green, _ = overlay.getpixel((5, 0))
    assert red - green > 100


@pytest.mark.parametrize(
    "arguments",
    [
        "old new --prune",
        "old new --update --adapter blind",
        "old/mobile old --update",
        "old empty --update --prune",
        "old new --overlays new/marks",
        "old new --junit old/home.png",
        "old new --junit r.txt --markdown r.txt",
        "old/home.png new/home.png --only home.png",
        "old/home.png photo.jpg --update --out photo.jpg",
        "old/home.png",
        "old",
    ],
)
def test_a_refused_command_changes_nothing(cli, arguments):
    Path("empty").mkdir()
    shot("photo.jpg")
    earlier = contents(".")
    assert cli("diff", *arguments.split()).exit_code == 2
    assert contents(".") == earlier


def test_playwrights_results_are_paired(cli, statuses):
    for folder, dots in (("home-chromium", 50), ("home-chromium-retry2", 40), ("home-chromium-retry10", 5)):
        shot(f"results/{folder}/sub/home-expected.png")
        for kind in ("actual", "diff", "previous"):
            shot(f"results/{folder}/sub/home-{kind}.png", dots)
    shot("results/fresh/fresh-actual.png")
    shot("results/fresh/test-failed-1.png")
    found = statuses("results", "--max-pixels", 5)
    assert found == {"home-chromium/sub/home.png": "tolerated", "fresh/fresh.png": "added"}
    assert "--update-snapshots" in cli("diff", "results", "--update").stderr


def test_a_playwright_run_without_failures_passes(cli):
    Path("results").mkdir()
    Path("results/.last-run.json").write_text('{"status": "passed", "failedTests": []}')
    assert cli("diff", "results", "--junit", "j.xml", "--markdown", "s.md", "--out", "r.html").exit_code == 0
    assert Path("s.md").read_text() == "### Screenshots passed: no screenshot failed\n"


def test_junit_markdown_and_overlays(cli):
    shot("new/fresh.png")
    for folder in ("old", "new"):
        Path(folder, "cut.png").write_text("no image")
    flags = ["--max-pixels", 10, "--junit", "j.xml", "--markdown", "summary", "--overlays", "marks"]
    cli("diff", "old", "new", *flags)
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["5", "2", "1"]
    assert {case.get("name"): [child.tag for child in case] for case in suite} == {
        "cut.png": ["error"],
        "fresh.png": ["failure"],
        "home.png": ["system-out"],
        "mobile/home.png": ["failure", "system-out"],
        "same.png": [],
    }
    title, _, *entries = Path("summary").read_text().splitlines()
    assert title == "### Screenshots failed: 1 changed, 1 added, 1 unreadable, 1 tolerated, 1 same"
    assert [entry.split("`")[1] for entry in entries] == [
        "mobile/home.png",
        "fresh.png",
        "cut.png",
        "home.png",
    ]
    assert set(contents("marks")) == {"home.diff.png", "mobile/home.diff.png"}
    shutil.copy("old/home.png", "new/home.png")
    cli("diff", "old", "new", *flags)
    assert set(contents("marks")) == {"mobile/home.diff.png"}


def test_the_summary_fits_in_a_comment(cli):
    for n in range(400):
        Path(f"new/{'long' * 50}{n}.png").touch()
    cli("diff", "old", "new", "--markdown", "s.md")
    text = Path("s.md").read_text()
    assert len(text) < 65_536
    assert text.endswith(f"- and {402 - text.count('- **')} more files\n")


@pytest.mark.parametrize(
    "name", ["a\n9 same\nb", "a\u202egnp", "\x1b[2J\r", "``@team [x](y) <img src=x> | `", "]]>&#1;\ufffe"]
)
def test_a_file_name_stays_text_on_one_line(cli, name):
    shot(f"a/{name}.png")
    shot(f"b/{name}.png", 5)
    for folder in "ab":
        Path(folder, f"{name}-cut.png").write_text("no image")
    flags = ["--junit", "j.xml", "--markdown", "s.md", "--out", "r.html", "--overlays", "marks", "--update"]
    result = cli("diff", "a", "b", *flags)
    assert (len(result.stdout.splitlines()), len(result.stderr.splitlines())) == (4, 6)
    for text in (result.output, *(Path(report).read_text("utf-8") for report in ("j.xml", "s.md", "r.html"))):
        assert text.replace("\n", "").isprintable()
        assert "\n9 same" not in text
    assert len(ElementTree.parse("j.xml").findall(".//testcase")) == 2
    tokens = [
        child
        for block in MarkdownIt().parse(Path("s.md").read_text("utf-8"))
        for child in block.children or ()
    ]
    assert {token.type for token in tokens} == {"text", "code_inline", "strong_open", "strong_close"}
    assert not any("@" in token.content for token in tokens if token.type == "text")


def test_a_failed_assertion_explains_and_keeps_the_images(statuses):
    dashboard().save("old/home.png")
    assert_same_image(dashboard(), "old/home.png")
    assert_same_image(dashboard(value_x=4), "old/home.png", ignore=[(200, 150, 300, 180)])
    with pytest.raises(AssertionError, match=r"^old/home\.png: moved 4 px right\n"):
        assert_same_image(dashboard(value_x=4), "old/home.png", out="results")
    assert statuses("results") == {"old/home.png": "changed"}
    assert Path("results/old/home-diff.png").is_file()
    with pytest.raises(AssertionError, match=r"(?s)moved 4 px right.*No overlay"):
        assert_same_image(dashboard(value_x=4), dashboard(), out="old/home.png")


def test_an_assertion_takes_the_config_and_refuses_bad_input():
    Path("c.yml").write_text("files: {mobile: {max_pixels: 30}}")
    assert_same_image("new/mobile/home.png", "old/mobile/home.png", config="c.yml")
    with pytest.raises(AssertionError):
        assert_same_image("new/home.png", "old/home.png", config="c.yml", out="results")
    with pytest.raises(TypeError, match="max_pixel"):
        assert_same_image("old/home.png", "old/home.png", max_pixel=3)
    with pytest.raises(InputError, match="Cannot read"):
        assert_same_image("missing.png", "old/home.png")


@pytest.mark.parametrize(("channels", "depth"), [(3, np.uint8), (4, np.uint8), (3, np.uint16)])
def test_a_missing_baseline_fails_until_it_is_written_without_loss(monkeypatch, channels, depth):
    pixels = np.random.default_rng(1).integers(1, np.iinfo(depth).max, (9, 7, channels), depth)
    with pytest.raises(AssertionError, match="no baseline yet"):
        assert_same_image(pixels, "base/new.png")
    assert not Path("base").exists()
    monkeypatch.setenv("SPOT_DIFF_BENCH_UPDATE", "1")
    assert_same_image(pixels, "base/new.png")
    assert_same_image(pixels, "base/new.png", update=False)
