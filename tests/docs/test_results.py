"""The pages on scores, reports and the leaderboard."""

import re
from pathlib import Path

import pytest

from spot_diff_bench import composite_index, load_dataset, run, score
from tests.support.docs import names_in, table


def html(path):
    return Path(path).read_text("utf-8")


def form(text):
    return " ".join(re.sub(r"\d+(\.\d+)?", "N", text).split())


@pytest.mark.docs("docs/scoring.md", "score results/my-run")
def test_scoring_again_writes_the_same_bytes(doc, finished):
    stored = (finished("results/my-run") / "score.json").read_bytes()
    Path("results/my-run/score.json").unlink()
    printed = doc.run()
    assert Path("results/my-run/score.json").read_bytes() == stored
    assert len(printed["--details"]) > len(printed["score"])
    assert "relative_size 1.000" in printed["score"] and "relative_size 1.000" not in printed["--limit 8"]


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
    for name in names_in("docs/scoring.md", "field"):
        assert name in stored and hasattr(scored, name), name
    for name in names_in("docs/scoring.md", "field of a track"):
        assert name in stored["tracks"]["count"] and hasattr(scored.tracks["count"], name), name
    assert list(scored.tracks["count"].status) == names_in("docs/scoring.md", "status")
    assert list(scored.vpi) == [row[0].split("`")[1] for row in table("docs/scoring.md", "profile")]
    assert set(stored["vpi_details"]["balanced"]) >= {"weights", "ci95", "why_null"}
    (threshold,) = scored.tracks["count"].threshold
    assert (threshold.crossing, threshold.value, threshold.bound) == ("better_than", None, 40)
    assert "`better_than`" in [row[1] for row in table("docs/statistics.md", "words")]


@pytest.mark.docs("docs/statistics.md", "reads English text")
def test_limits_are_worded_as_shown(doc):
    cases = load_dataset(tracks=["text_read", "relative_size"])
    easy = {"text_read": 10, "relative_size": 1.04}
    seen = {case.images[0].png(): case.truth for case in cases if case.level >= easy[case.track]}
    tracks = run(lambda q: f"Answer: {seen.get(q.images[0], 'left')}", cases, "run", probe=False).tracks
    for line in doc.text().splitlines():
        name, words = line.split(maxsplit=1)
        assert any(form(threshold.text).startswith(form(words)) for threshold in tracks[name].threshold), line


@pytest.mark.docs("docs/statistics.md", "compare results/a")
def test_two_runs_are_compared(doc, finished):
    finished("results/a"), finished("results/b", "blind")
    assert "A is better" in doc.run()["compare"]


@pytest.mark.docs("docs/report.md", "--public")
def test_reports_go_where_the_page_says(doc, finished):
    stored = (finished("results/a") / "score.json").read_bytes()
    finished("results/b", "blind")
    doc.run()
    assert "right" in html("both.html") and "blind" in html("both.html")
    public = html("results/a/report.html")
    assert len(public) < 4e6 and str(Path.cwd()) not in public and "data/synthetic" not in public
    assert Path("results/a/score.json").read_bytes() == stored


@pytest.mark.docs("docs/training.md", "--steps names")
def test_checkpoints_make_a_curve(doc, finished):
    finished("results/step-0", "blind"), finished("results/step-1200")
    doc.run()
    assert "<svg" in html("curve.html") and re.search("1,?200", html("curve.html"))


@pytest.mark.docs("docs/leaderboard.md", "leaderboard list")
def test_a_run_is_set_beside_an_entry(doc, finished):
    finished("results/mine")
    printed = doc.run()
    assert "board:smolvlm-500m" in printed["list"]
    assert "A counts at least" in printed["compare"]
    assert "SmolVLM-500M" in html("report.html")


@pytest.mark.docs("docs/leaderboard.md", "--out data-fresh")
def test_a_fresh_seed_is_set_beside_the_frozen_run(doc, finished):
    finished("results/frozen")
    doc.run()
    assert "custom(not-frozen)" in doc.score("results/fresh")["signature"]
    assert "MODEL" in html("report.html") and "right" in html("report.html")
