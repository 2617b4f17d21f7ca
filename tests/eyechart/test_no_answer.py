"""A reply with no answer is no evidence of blindness, and every view of a limit says the same."""

import csv
import html
import json

import pytest

from benchmarks import eyechart_simulation as simulation
from spot_diff_bench import Reply, compare, eyechart, score
from spot_diff_bench.api import leaderboard
from spot_diff_bench.core.errors import CheckFailed
from tests.support.observer import Observer
from tests.support.running import lines

CUT_OFF = Reply("Let me look closely at the", "length")
PATCHES = {"tracks": ["color"], "seed": 1, "probe": False}


def chart(folder, sees, wrong, **options):
    result = eyechart(Observer(folder, sees, wrong), folder, model=folder.name, **PATCHES | options)
    (limit,) = result.tracks["color"].threshold
    return limit


@pytest.fixture(scope="module")
def patches(tmp_path_factory):
    """One model is never wrong, but is cut off under 12 px. The other says that it cannot see under 24."""
    root = tmp_path_factory.mktemp("patches")
    chart(root / "capped", lambda px: px >= 12, CUT_OFF)
    chart(root / "frank", lambda px: px >= 24, "I cannot see any patch.")
    return root / "capped", root / "frank"


def test_a_token_cap_gives_a_bound_and_its_cause_and_costs_few_calls(patches):
    (limit,) = score(patches[0]).tracks["color"].threshold
    assert (limit.crossing, limit.value, limit.cause) == ("better_than", None, "truncated")
    assert 12 <= limit.bound <= 14
    assert f"at least {limit.bound:g} px; finer cases were cut off" in limit.text
    assert 0 < limit.doubtful <= 10
    assert limit.n < 40
    assert {step.get("no_answer") for step in lines(patches[0] / "trials.jsonl")} == {None, "truncated"}


def test_a_model_that_answers_easy_cases_may_say_that_it_cannot_see(patches):
    (limit,) = score(patches[1]).tracks["color"].threshold
    assert limit.ci95[0] < 23.5 < limit.ci95[1] < 32
    assert (limit.cause, limit.doubtful) == (None, 0)
    assert limit.value < limit.reliable.value < 32


def test_a_filter_is_never_a_miss(tmp_path):
    limit = chart(tmp_path, lambda px: px >= 12, Reply("Blocked.", "refusal"))
    assert (limit.value, limit.cause) == (None, "filtered")
    assert f"at least {limit.bound:g} px; finer cases were filtered" in limit.text


def test_a_bound_is_only_ever_said_to_lead(patches):
    (ratio,) = compare(*patches).limits
    assert (ratio.verdict, ratio.ratio, ratio.ci95[1]) == ("better", None, None)
    assert "at least" in ratio.text


def test_every_view_gives_a_limit_in_the_same_words(patches, cli, tmp_path):
    capped, frank = (score(folder).tracks["color"].threshold[0] for folder in patches)
    for folder in patches:
        leaderboard.add(folder, folder.name, root=tmp_path / "board")
    leaderboard.build(tmp_path / "board")
    cli("report", *patches, "--out", tmp_path / "report.html")
    cli("report", *patches, "--out", tmp_path / "picture.svg")
    cli("compare", *patches, "--rank", "--out", tmp_path / "ranking.html")
    views = {
        "terminal": "".join(cli("score", folder).output for folder in patches),
        "compare": cli("compare", *patches).output,
        **{
            path.name: html.unescape(path.read_text("utf-8"))
            for pattern in ("*.html", "*.svg", "board/LEADERBOARD.md", "board/**/index.html")
            for path in tmp_path.glob(pattern)
        },
    }
    assert len(views) == 7
    for name, text in views.items():
        text = " ".join(text.split())
        assert f"at least {capped.bound:g} px; finer cases were cut off" in text, name
        assert f"9 in 10 right at {frank.reliable.value:.0f} px" in text, name
    cli("tables", *patches, "--out", tmp_path / "tables")
    rows = list(csv.DictReader((tmp_path / "tables" / "limits.csv").open(encoding="utf-8-sig")))
    assert [row["text"] for row in rows] == [capped.text, frank.text]
    assert (rows[0]["cause"], float(rows[1]["value_90"])) == ("truncated", frank.reliable.value)


def test_a_chart_whose_limits_could_not_be_asked_still_scores_and_reports(tmp_path, cli, patches):
    result = eyechart(lambda question: "Pretty!", tmp_path, model="lost", tracks=["count", "text_read"])
    limits = [limit for track in result.tracks.values() for limit in track.threshold]
    assert [(limit.crossing, limit.bound, limit.n) for limit in limits] == [("unable", None, 0)] * 2
    pages = [(tmp_path / name).read_text("utf-8") for name in ("report.html", "eyechart.svg")]
    for text in (" ".join(cli("score", tmp_path).output.split()), *pages):
        assert "could not do this task" in text
        assert "fails" not in text.split("<script")[0]


def test_the_board_refuses_a_forged_limit_under_either_method(patches, tmp_path):
    entry = leaderboard.add(patches[0], "capped", root=tmp_path)
    honest = (entry / "score.json").read_text("utf-8")
    for method, change in ((2, {"bound": 4}), (2, {"cause": None}), (1, {}), (3, {})):
        record = json.loads(honest) | {"threshold_method": method}
        record["tracks"]["color"]["threshold"][0].update(change)
        (entry / "score.json").write_text(json.dumps(record), "utf-8")
        with pytest.raises(CheckFailed, match="threshold"):
            leaderboard.check(tmp_path)


def test_a_chart_can_be_steered_at_nine_in_ten(tmp_path):
    def levels(folder, **options):
        observer = Observer(folder, lambda level: level >= 6)
        result = eyechart(observer, folder, tracks=["odd_color"], seed=1, calls=24, probe=False, **options)
        return result.signature, sorted(step["level"] for step in lines(folder / "trials.jsonl"))

    signature, asked = levels(tmp_path / "reliable", success=0.9)
    assert signature.startswith("version:0.3.0|split:eyechart|method:2|success:0.9|")
    assert sum(level < 6 for level in asked) <= 6 < asked[len(asked) // 2]


# A slice of benchmarks/eyechart_simulation.py. With this few runs only the totals are steady.


@pytest.mark.parametrize("success", [0.5, None], ids=["steered", "fixed"])
def test_no_habit_gets_a_limit_that_is_about_the_habit(success):
    tallies = [
        simulation.simulate(simulation.KINDS[:8:3], habit, 9, 0, success)
        for habit in simulation.HABITS.values()
    ]
    assert sum(tally.coverage for tally in tallies) / len(tallies) >= 0.92
    assert sum(tally.reliable_coverage for tally in tallies) / len(tallies) >= 0.92
    assert sum(tally.values + tally.bounds for tally in tallies) / len(tallies) >= 0.7


@pytest.mark.parametrize("success", [0.5, 0.9])
def test_intervals_cover_and_are_narrow(success):
    tally = simulation.simulate(simulation.KINDS[:8], simulation.Habit(), 40, 0, success)
    assert min(tally.coverage, tally.reliable_coverage, tally.values) >= 0.9
    assert tally.width < 0.55 if success == 0.5 else tally.reliable_width < 1.2
