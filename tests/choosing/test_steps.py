"""`report --steps`."""

import re

import pytest

from spot_diff_bench import InputError, load_dataset, report
from tests.reports.cut_text import cut_text
from tests.reports.svg import marks
from tests.scoring.simulated import counting_cases, truthful, write_run


def learner(most):
    return lambda case, wording, repeat: f"Answer: {case.truth if case.level <= most else case.truth + 1}"


def test_scores_and_limits_rise_with_the_step_in_any_order(tmp_path, cli):
    cases = load_dataset(tracks=["count"])
    levels = sorted({case.level for case in cases})
    steps = [0, 50, 100, 200, 400, 1000, 1100, 1500, 2000]
    for place, step in enumerate(steps):
        write_run(tmp_path / f"step-{step}", cases, learner(levels[place * (len(levels) - 1) // 8]))
    runs = sorted(tmp_path.iterdir())
    assert cli("report", *runs, "--steps", "names", "--out", tmp_path / "page.html").exit_code == 0
    assert re.search(
        r"From step 0 to step 2,000 .* to 1.000: better", (tmp_path / "page.html").read_text("utf-8")
    )

    drawn = report(runs, tmp_path / "plot.svg", steps=[int(run.name[5:]) for run in runs]).path
    scores, limits = marks(drawn, "fill: #2457c5"), marks(drawn, "fill: #c2530a")
    along = [(x - scores[0][0]) / (scores[-1][0] - scores[0][0]) * 2000 for x, _ in scores]
    assert along == pytest.approx(steps, abs=1)
    for points in (scores, limits):
        heights = [-y for _, y in points]
        assert heights == sorted(heights)
        assert heights[0] < heights[-1]


def test_nothing_of_the_page_is_cut(tmp_path, visit):
    cases = load_dataset(tracks=["count", "text_confusable", "relative_size"])
    model = "meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8-finetuned-on-screenshots"
    runs = [write_run(tmp_path / f"step-{n}", cases, truthful, model=model) for n in (0, 100)]
    assert cut_text(visit(report(runs, tmp_path, steps="names").path)) == {}


def test_unlike_and_unfinished_runs_are_named(tmp_path):
    runs = [
        write_run(tmp_path / "a", counting_cases(4), learner(0)),
        write_run(tmp_path / "b", counting_cases(4), lambda *_: {"error": "HTTP 500"}),
        write_run(tmp_path / "c", counting_cases(6), learner(9), model="/home/ann/ckpt"),
    ]
    page = report(runs, tmp_path, steps="0, 0.5, 1", public=True).path.read_text("utf-8")
    assert "went from 0.000 to 1.000, on different cases" in page
    assert "no reply at step 0.5" in page
    assert "/home/ann" not in page
    with pytest.raises(InputError, match="Several runs have the step 1"):
        report(runs, tmp_path, steps=[0, 1, 1])


@pytest.mark.parametrize(
    ("name", "step"),
    [("200", 200), ("qwen2.5-7b-checkpoint-0300", 300), ("global_step_12_000", 12_000), ("Step5k-v2", 5000)],
)
def test_a_step_is_read_from_a_name(tmp_path, name, step):
    runs = [write_run(tmp_path / each, counting_cases(2), learner(9)) for each in ("step-0", name)]
    assert f"to step {step:,} " in report(runs, tmp_path, steps="names").path.read_text("utf-8")


@pytest.mark.parametrize(
    ("steps", "name"),
    [("names", "base"), ("names", "smolvlm-256m"), ("names", "epoch1-step5"), ("1,000", "a"), ("nan", "a")],
)
def test_an_unclear_step_is_refused(tmp_path, steps, name):
    with pytest.raises(InputError, match=r"does not hold one clear step|Give one for each|A step must be"):
        report(write_run(tmp_path / name, counting_cases(2), learner(9)), tmp_path, steps=steps)
