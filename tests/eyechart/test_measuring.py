import json
import os
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import InputError, Reply, compare, eyechart, score
from spot_diff_bench.runs.steering import next_levels
from spot_diff_bench.scoring.evidence import Observation
from spot_diff_bench.tracks import BUILT_IN, Draw, Grade, Outcome, get_track
from spot_diff_bench.tracks.making import make_case
from tests.support.facts import ROOT
from tests.support.observer import Observer
from tests.support.running import lines

WITH_AXES = [name for name in BUILT_IN if get_track(name).axis]
SHARP = {"model": "sharp", "tracks": ["odd_color"], "seed": 1}


def sharp(folder, **more):
    return Observer(folder, lambda level: level >= 6, **more)


def limit_of(result, track="odd_color"):
    (limit,) = result.tracks[track].threshold
    return limit


def test_a_chart_finds_the_limit_and_shows_no_score(charts, cli):
    result = score(charts[0])
    low, high = limit_of(result).ci95
    assert 3 < low < 5.5 < high < 9
    track = result.tracks["odd_color"]
    assert (track.n, track.score, track.partial, track.levels) == (24, None, None, {})
    assert set(result.vpi.values()) == {None}
    assert "|seed:1|" in result.signature
    printed = cli("score", charts[0]).output
    assert limit_of(result).text in " ".join(printed.split())
    assert "index" not in printed.lower()
    assert "floor" not in printed


def test_a_chart_that_was_interrupted_failed_and_extended_is_the_chart_asked_at_once(charts, tmp_path):
    failing = sharp(tmp_path, fails=lambda case: "-0005@" in case["id"])
    broken = eyechart(failing, tmp_path, calls=14, **SHARP)
    assert not broken.complete
    assert limit_of(broken).crossing == "no_fit"
    assert [step["index"] for step in lines(tmp_path / "trials.jsonl")] == [0, 1, 2, 3, 4, 6, 7]

    # As after a kill between a reply and its grade.
    (tmp_path / "trials.jsonl").write_text("".join((tmp_path / "trials.jsonl").open().readlines()[:4]))
    mended = sharp(tmp_path)
    assert eyechart(mended, tmp_path, calls=14, model="sharp", tracks=["odd_color"]).complete
    assert len(mended.asked) == 7
    result = eyechart(mended, tmp_path, calls=24, **SHARP)
    assert len(mended.asked) == len(set(mended.asked)) == 17
    assert result.tracks == score(charts[0]).tracks
    assert lines(tmp_path / "trials.jsonl") == lines(charts[0] / "trials.jsonl")

    eyechart(mended, tmp_path, calls=12, **SHARP)
    assert len(mended.asked) == 17
    with pytest.raises(InputError, match="seed 1"):
        eyechart(mended, tmp_path, **SHARP | {"seed": 2})


_KILLED = """
import os, sys
from pathlib import Path
from spot_diff_bench import eyechart
from tests.support import observer

def sees(level):
    if len(model.asked) == 7:
        os._exit(9)
    return level >= 6

model = observer.Observer(Path(sys.argv[1]), sees)
eyechart(model, sys.argv[1], model="sharp", tracks=["odd_color"], calls=24, seed=1, concurrency=1)
"""


def test_a_killed_chart_resumes_without_paying_twice(charts, tmp_path):
    assert subprocess.run([sys.executable, "-c", _KILLED, tmp_path], cwd=ROOT).returncode == 9
    paid = {line["case_id"] for line in lines(tmp_path / "responses.jsonl")}
    observer = sharp(tmp_path)
    assert eyechart(observer, tmp_path, calls=24, **SHARP).tracks == score(charts[0]).tracks
    assert len(paid) >= 5
    assert len(paid) + len(observer.asked) == len(paid | set(observer.asked)) == 24


@pytest.mark.parametrize(
    ("sees", "wrong", "crossing", "bound"),
    [(True, None, "better_than", 1), (False, None, "unable", None), (False, "Pretty!", "unreadable", None)],
)
def test_it_stops_early_at_either_end_and_tells_mute_from_blind(tmp_path, sees, wrong, crossing, bound):
    result = eyechart(
        Observer(tmp_path, lambda level: sees, wrong), tmp_path, tracks=["odd_color"], probe=False
    )
    assert (limit_of(result).crossing, limit_of(result).bound) == (crossing, bound)
    assert result.tracks["odd_color"].n <= 20
    assert result.eyechart.seed == json.loads((tmp_path / "run.json").read_text())["eyechart"]["seed"]


def test_a_higher_token_cap_asks_the_cut_off_cases_again(tmp_path):
    cut = Observer(tmp_path, lambda level: False, wrong=Reply("Let me", "length"))
    assert limit_of(eyechart(cut, tmp_path, max_tokens=2, **SHARP)).crossing == "unreadable"
    whole = sharp(tmp_path)
    result = eyechart(whole, tmp_path, max_tokens=200, **SHARP)
    assert set(cut.asked) < set(whole.asked)
    assert result.tracks["odd_color"].status["truncated"] == 0
    assert 4 < limit_of(result).value < 8


def test_compare_gives_the_ratio_of_two_charts_limits(charts, cli):
    (ratio,) = compare(*charts).limits
    assert ratio.verdict == "better"
    assert 1 < ratio.ci95[0] < 23.5 / 5.5 < ratio.ci95[1]
    (reverse,) = compare(*charts[::-1]).limits
    assert (reverse.verdict, reverse.ratio) == ("worse", pytest.approx(1 / ratio.ratio, rel=0.01))
    assert compare(charts[0], charts[0]).limits[0].verdict == "too close to call"
    assert f"{ratio.ratio:.1f} times smaller" in " ".join(cli("compare", *charts).output.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--track", "vdiff"], "no physical axis"),
        (["--track", "text_read:Klingon"], "Chinese"),
        (["--calls", "3"], "12 to"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(cli, tmp_path, arguments, cause):
    result = cli("eyechart", "--adapter", "blind", "--out", tmp_path / "chart", *arguments)
    assert result.exit_code == 2
    assert cause in result.output
    assert not (tmp_path / "chart").exists()


def test_a_users_own_track_is_measured(tmp_path):
    (tmp_path / "own-1.dist-info").mkdir()
    (tmp_path / "own-1.dist-info" / "METADATA").write_text("Name: own\nVersion: 1\n")
    (tmp_path / "own-1.dist-info" / "entry_points.txt").write_text(
        "[spot_diff_bench.tracks]\ntilt = tilt_track:Tilt\n"
    )
    program = (
        "from pathlib import Path; from spot_diff_bench import eyechart\n"
        "from tests.support.observer import Observer\n"
        "eyechart(Observer(Path('chart'), lambda level: level > 10), 'chart', tracks=['tilt'], seed=3)"
    )
    path = os.pathsep.join(map(str, (tmp_path, ROOT, ROOT / "examples" / "tilt_track")))
    subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True
    )
    (limit,) = json.loads((tmp_path / "chart" / "score.json").read_text())["tracks"]["tilt"]["threshold"]
    assert 8 < limit["value"] < 13
    assert "tilt: rise" in (tmp_path / "chart" / "eyechart.svg").read_text()


@pytest.mark.parametrize("name", WITH_AXES)
def test_every_case_of_a_chart_counts_towards_its_series(name):
    track = get_track(name)
    level = track.axis.levels[1]
    for series in track.series or [""]:
        for index in range(3):
            case = make_case(Draw(5, name, index, level, series=series))
            assert {trial.series for trial in track.trials(Outcome(case, None, Grade(0.0)))} == {series}


@settings(max_examples=15)
@given(st.sampled_from(WITH_AXES), st.integers(0, 999))
def test_the_next_levels_can_be_drawn_whatever_was_replied(name, seed):
    axis, rng, trials = get_track(name).axis, Random(seed), []
    for _ in range(3):
        levels = next_levels(axis, trials, len(trials))
        assert levels == [axis.nearest(level) for level in levels]
        assert len(levels) == 4
        trials += [Observation(level, rng.random() < 0.5, 0.1) for level in levels]


def test_a_lucky_coin_is_credited_with_no_limit(tmp_path):
    turns = iter([1, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
    lucky = Observer(tmp_path, lambda level: next(turns))
    found = eyechart(lucky, tmp_path, tracks=["relative_size"], calls=12, seed=1, concurrency=1)
    (limit,) = found.tracks["relative_size"].threshold
    assert (limit.crossing, limit.value) == ("no_fit", None)
    assert "not clearly better than guessing" in limit.text
