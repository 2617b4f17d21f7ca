"""The summary on a terminal."""

import pytest

from spot_diff_bench import load_dataset
from tests.scoring.simulated import counting_cases, in_turn, truthful, write_run


def test_it_gives_the_verdict_the_limits_then_a_line_for_each_track(cli):
    lines = cli("score", "board:blind").stdout.splitlines()
    assert lines[3].startswith("VPI balanced  0.201") and lines[3].endswith("no better than guessing")
    starts = [line.split(" ")[0] for line in lines]
    tracks = starts.index("track")
    assert starts.index("Limits") < tracks and "" not in starts[tracks : tracks + 9]
    assert max(map(len, lines)) <= 80


def test_details_come_on_request(cli):
    short, long = (
        cli("score", "board:pixel-oracle", "--track", "vdiff", *f).stdout for f in ([], ["--details"])
    )
    assert "by level" in long and "by level" not in short
    assert "guessing" not in short


def test_a_track_is_named_where_it_is_the_only_sign_of_sight(cli):
    assert "No track can be told from guessing, except color." in cli("score", "board:smolvlm-500m").stdout


def test_a_run_with_no_reply_is_not_called_guessing(cli, tmp_path):
    write_run(tmp_path, load_dataset(tracks=["count", "color"], limit=2), lambda *asked: None)
    assert "told from guessing" not in cli("score", tmp_path, "--limit", 2).stdout


@pytest.mark.parametrize(
    ("costs", "words"),
    [
        ([0.00002, 0.00002, 0.00012], "median $0.000020 a case, 95th percentile $0.00011; $0.00016 in all"),
        ([0.5, None, 0.5], "the total is unknown: 1 call had no price"),
        ([None] * 3, "unknown"),
    ],
)
def test_a_small_or_unknown_cost_is_never_zero(cli, tmp_path, costs, words):
    replies = [{"reply": "5", "seconds": 0.25, "usage": {"input_tokens": 9, "cost": cost}} for cost in costs]
    write_run(tmp_path, counting_cases(3), in_turn(*replies))
    printed = " ".join(cli("score", tmp_path).stdout.split())
    assert f"Cost {words} Latency median 250 ms a case, 95th percentile 250 ms" in printed


def test_a_gated_score_says_what_it_is_no_proof_of(cli, tmp_path):
    write_run(tmp_path, counting_cases(2), truthful, tools=["diff"])
    assert "no proof of the model's own sight" in " ".join(cli("score", tmp_path).stdout.split())
