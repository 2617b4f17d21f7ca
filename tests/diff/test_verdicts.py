"""No report says that screenshots passed unless they did, in this run."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from spot_diff_bench import assert_same_image

REPORTS = ["--markdown", "r/s.md", "--junit", "r/j.xml", "--out", "r/index.html"]
WHITE, BLACK = (Image.new("RGB", (8, 8), colour) for colour in ("white", "black"))


def save(name, image=WHITE):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    image.save(name)


def playwright_left(status, *tests):
    Path("results").mkdir()
    Path("results/.last-run.json").write_text(json.dumps({"status": status, "failedTests": []}))
    for test in tests:
        save(f"results/{test}/home-expected.png")
        save(f"results/{test}/home-actual.png", BLACK)


def assert_each_report_fails_with(words):
    summary, page = (Path(name).read_text("utf-8") for name in ("r/s.md", "r/index.html"))
    suite = ElementTree.parse("r/j.xml").find("testsuite")
    assert (
        summary.startswith("### Screenshots failed") and "<h1>Failed" in page and suite.get("errors") == "1"
    )
    for text in (summary, page, suite.find(".//error").get("message")):
        assert words in text
        assert str(Path.cwd()) not in text


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("SPOT_DIFF_BENCH_UPDATE", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    save("old/home.png")
    save("new/home.png")


@pytest.mark.parametrize(("status", "tests"), [("failed", []), ("interrupted", []), ("timedout", ["a"])])
def test_a_playwright_run_that_did_not_pass_never_passes(cli, status, tests):
    playwright_left(status, *tests)
    result = cli("diff", "results", "--max-ratio", 1, "--json", *REPORTS)
    assert (result.exit_code, json.loads(result.stdout)["passed"]) == (1, False)
    assert status in result.stderr
    assert_each_report_fails_with(status)


@pytest.mark.parametrize("record", ["", "[]", "{}", '{"status": "pas'])
def test_a_damaged_record_of_the_run_is_refused(cli, record):
    playwright_left("passed")
    Path("results/.last-run.json").write_text(record)
    assert cli("diff", "results", *REPORTS).exit_code == 2
    assert_each_report_fails_with("does not say whether the tests passed")


@pytest.mark.parametrize(("status", "code", "word"), [("passed", 0, "flaky"), ("failed", 1, "changed")])
def test_pairs_that_a_passed_run_left_are_flaky(cli, status, code, word):
    playwright_left(status, "retried", "polled")
    result = cli("diff", "results", *REPORTS)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (code, f"2 {word}")
    assert Path("r/s.md").read_text().startswith(f"### Screenshots {status}: 2 {word}\n")


def test_playwrights_pass_does_not_cover_a_failed_assertion(cli):
    playwright_left("passed")
    with pytest.raises(AssertionError):
        assert_same_image(BLACK, "old/home.png", out="results")
    assert cli("diff", "results").exit_code == 1


def test_githubs_summary_is_added_to_and_any_other_is_replaced(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "step"))
    save("dark/home.png", BLACK)
    for name, verdicts in (("step", ["failed", "failed", "passed"]), ("other", ["passed"])):
        Path(name).write_text("Built")
        for after in ("dark", "missing", "new"):
            cli("diff", "old", after, "--markdown", name)
        lines = Path(name).read_text().splitlines()
        assert [line.split()[2][:-1] for line in lines if line.startswith("###")] == verdicts
        assert ("Built" in lines) == (name == "step")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("old HERE/gone", "does not exist"),
        ("HERE/gone new", "does not exist"),
        ("old new --config HERE/gone.yml", "gone.yml"),
        ("old new --max-pixels many", "not a valid integer"),
        ("old new --treshold 0.1", "No such option"),
        ("old new --only hoem.png", "No file matches"),
        ("old new --overlays new/marks", "compared next time"),
        ("old/home.png HERE/cut.png", "cut.png is not a PNG"),
        ("old new sk-secret", "The command is mistyped."),
        ("", "Missing argument"),
    ],
)
def test_an_error_replaces_an_earlier_pass(cli, tmp_path, arguments, words):
    Path("cut.png").write_text("no image")
    assert cli("diff", "old", "new", *REPORTS).exit_code == 0
    typed = [word.replace("HERE", str(tmp_path)) for word in arguments.split()]
    assert cli("diff", *typed, *REPORTS).exit_code == 2
    assert_each_report_fails_with(words)


def test_an_interrupted_run_leaves_no_earlier_pass(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    cli("diff", "old", "new", *REPORTS)
    monkeypatch.setattr("spot_diff_bench.diff.folders.compare", interrupt)
    assert cli("diff", "old", "new", *REPORTS).exit_code != 0
    assert not list(Path("r").iterdir())


def left_in(folder):
    return sorted(path.name for path in Path(folder).rglob("*.png"))


@pytest.mark.parametrize(("image", "update"), [(WHITE, False), (BLACK, True)])
def test_an_assertion_that_passes_clears_its_own_failure_and_no_other(cli, image, update):
    for baseline in ("old/home.png", "new/home.png"):
        with pytest.raises(AssertionError):
            assert_same_image(BLACK, baseline, out="results")
    assert_same_image(image, "old/home.png", out="results", update=update)
    assert (left_in("results/old"), len(left_in("results/new"))) == ([], 3)
    assert cli("diff", "results").stdout.endswith("\n1 changed\n")


def test_baselines_with_no_path_are_told_apart():
    with pytest.raises(AssertionError):
        assert_same_image(BLACK, WHITE, out="results")
    assert_same_image(BLACK, BLACK, out="results")
    assert len(left_in("results")) == 3
    assert_same_image(WHITE, WHITE, out="results")
    assert not left_in("results")


def test_with_no_baseline_there_is_an_image_to_review(cli):
    with pytest.raises(AssertionError):
        assert_same_image(BLACK, "old/home.png", out="results")
    Path("old/home.png").unlink()
    with pytest.raises(AssertionError, match=r"no baseline yet\n.*home-actual\.png"):
        assert_same_image(BLACK, "old/home.png", out="results")
    assert left_in("results") == ["home-actual.png"]
    result = cli("diff", "results")
    assert (result.exit_code, result.stdout) == (1, "old/home.png: added\n1 added\n")
