"""The pages on scores, reports and the leaderboard."""

import re
from pathlib import Path

import pytest

from spot_diff_bench import composite_index, score
from tests.support.docs import block, names_in, table
from tests.support.facts import ROOT


def html(path):
    return Path(path).read_text("utf-8")


@pytest.mark.docs("docs/scoring.md", "score results/my-run")
def test_scoring_again_writes_the_same_bytes(doc, finished):
    stored = (finished("results/my-run") / "score.json").read_bytes()
    Path("results/my-run/score.json").unlink()
    printed = doc.run()
    assert Path("results/my-run/score.json").read_bytes() == stored
    assert len(printed["--details"]) > len(printed["score"])
    assert "relative_size 1.000" in printed["score"]


@pytest.mark.docs("docs/scoring.md", "text_read: 3")
def test_a_profile_weights_only_its_tracks(doc):
    doc.save("documents.yaml")
    scores = {"text_read": 1, "text_confusable": 0.5, "diffspot": 0, "count": 1}
    assert composite_index(scores, "documents.yaml") == pytest.approx(4 / 6)
    assert "documents" in score("board:blind", "documents.yaml").vpi


@pytest.mark.docs("docs/scoring.md", "version:0.1.0")
def test_the_signature_has_its_parts(doc, finished):
    pattern = re.escape(doc.text().strip()).replace(re.escape("<12 hex digits>"), "[0-9a-f]{12}")
    assert re.fullmatch(pattern, doc.score(finished("run"))["signature"])


def test_the_file_and_the_object_have_each_field_of_the_tables(doc, finished):
    stored, scored = doc.score(finished("run")), score("run")
    for name in names_in("docs/reference.md", "field"):
        assert name in stored and hasattr(scored, name), name
    (of_a_track,) = (holds for field, holds in table("docs/reference.md", "field") if field == "`tracks`")
    assert set(re.findall(r"`(\w+)`", of_a_track)) <= stored["tracks"]["count"].keys()
    assert list(scored.tracks["count"].status) == names_in("docs/scoring.md", "status")
    assert list(scored.vpi) == names_in("docs/scoring.md", "profile")
    (threshold,) = scored.tracks["count"].threshold
    assert (threshold.crossing, threshold.value, threshold.bound) == ("better_than", None, 40)


def assert_printed(shown, printed):
    for line in shown.splitlines():
        assert line.startswith("$") or " ".join(line.split()) in " ".join(printed.split())


@pytest.mark.docs("docs/eyechart.md", "$ spot_diff_bench score")
def test_the_first_charts_lines_and_the_readmes_are_the_stored_runs(doc):
    printed = doc.run()["score"]
    assert_printed(doc.blocks[0].text, printed)
    assert_printed(block("README.md", "reads digits").text, printed)


@pytest.mark.docs("README.md", "On pack:photos", "guessing earns")
def test_the_readmes_other_lines_are_the_stored_runs(doc, cli):
    on_photos, on_lite = map(doc.text, doc.blocks)
    assert_printed(
        on_photos, cli("score", ROOT / "results/calibration/runs/packs", "--track", "text_read").stdout
    )
    assert_printed(on_lite, cli("score", "board:smolvlm-500m").stdout)


@pytest.mark.docs("docs/comparing.md", "compare results/a")
def test_two_runs_are_compared(doc, finished):
    finished("results/a"), finished("results/b", "blind")
    assert "A is better" in doc.run()["compare"]


@pytest.mark.docs("docs/comparing.md", "--public")
def test_reports_go_where_the_page_says(doc, finished):
    stored = (finished("results/a") / "score.json").read_bytes()
    finished("results/b", "blind")
    doc.run()
    assert "right" in html("both.html") and "blind" in html("both.html")
    assert Path("limits.pdf").read_bytes().startswith(b"%PDF")
    public = html("results/a/report.html")
    assert len(public) < 4e6 and str(Path.cwd()) not in public and "data/synthetic" not in public
    assert Path("results/a/score.json").read_bytes() == stored


@pytest.mark.docs("docs/training.md", "--steps names")
def test_checkpoints_make_a_curve(doc, finished):
    finished("results/step-0", "blind"), finished("results/step-1200")
    doc.run()
    assert "<svg" in html("curve.html") and re.search("1,?200", html("curve.html"))


@pytest.mark.docs("docs/comparing.md", "leaderboard list")
def test_a_run_is_set_beside_an_entry(doc, finished):
    finished("results/mine")
    printed = doc.run()
    assert "board:smolvlm-500m" in printed["list"]
    assert "A counts at least" in printed["compare"]


@pytest.mark.docs("docs/comparing.md", "--out data-fresh")
def test_a_fresh_seed_is_set_beside_the_frozen_run(doc, finished):
    finished("results/frozen")
    doc.run()
    assert "custom(not-frozen)" in doc.score("results/fresh")["signature"]
    assert "MODEL" in html("report.html") and "right" in html("report.html")
