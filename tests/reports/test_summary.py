"""The summary on a terminal."""

import re

import pytest

from spot_diff_bench import load_dataset
from spot_diff_bench.core.errors import MissingExtra, require_extra
from tests.scoring.simulated import counting_cases, in_turn, truthful, write_run


def test_it_gives_the_verdict_the_limits_then_a_line_for_each_track(cli):
    lines = cli("score", "board:blind").stdout.splitlines()
    assert lines[3].startswith("Index  0.201") and lines[3].endswith("no better than guessing")
    starts = [line.split(" ")[0] for line in lines]
    tracks = starts.index("track")
    assert starts.index("Limits") < tracks and "" not in starts[tracks : tracks + 9]
    assert max(map(len, lines)) <= 80


def test_details_come_on_request(cli):
    short, long = (
        cli("score", "board:pixel-oracle", "--track", "vdiff", *f).stdout for f in ([], ["--details"])
    )
    assert "by level" in long and "by level" not in short
    assert "better than guessing" not in short


def test_a_track_is_named_where_it_is_the_only_sign_of_sight(cli):
    assert "It is clearly better than guessing only on color." in cli("score", "board:smolvlm-500m").stdout


def test_a_run_with_no_reply_is_not_called_guessing(cli, tmp_path):
    write_run(tmp_path, load_dataset(tracks=["count", "color"], limit=2), lambda *asked: None)
    assert "better than guessing" not in cli("score", tmp_path, "--limit", 2).stdout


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
    assert "no proof of the model's sight" in " ".join(cli("score", tmp_path).stdout.split())


def words(result):
    return " ".join(result.output.split())


def test_a_few_cases_are_counted_and_not_called_guessing(cli, tmp_path):
    write_run(tmp_path, counting_cases(3), in_turn("5", "6", "6"))
    assert "Right on 1 of 3 cases. They are too few to say more." in words(cli("score", tmp_path))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Right on 1 of 3 cases." in page and '<span class="threshold levels"><span>' not in page


def test_a_sample_names_its_split(cli, tmp_path):
    write_run(tmp_path, load_dataset(split="hard", tracks=["count"], limit=2), truthful)
    assert "a sample of hard" in words(cli("score", tmp_path))
    assert "sample of hard" in (tmp_path / "report.html").read_text("utf-8")
    refusal = words(cli("compare", tmp_path, "board:smolvlm-500m", "--track", "count", "--limit", 2))
    assert "is of the split hard and board:smolvlm-500m of lite" in refusal and "--limit" not in refusal


def test_a_comparison_of_limits_warns_only_of_their_tracks(cli, tmp_path):
    write_run(tmp_path, load_dataset(tracks=["count"]), truthful)
    printed = words(cli("compare", tmp_path, "board:smolvlm-500m"))
    assert "Only the limits are compared" in printed and "Instruct board:smolvlm-500m" in printed
    assert "The token cap cut off" not in printed and "text_read 95%" not in printed


def test_cases_left_unasked_at_the_cap_are_not_called_errors(cli, tmp_path):
    stop = {"reason": "The cap is reached.", "spent": 1, "to_finish": None}
    write_run(tmp_path, counting_cases(2), in_turn("5", None), stopped_at_cap=stop)
    printed = words(cli("score", tmp_path))
    assert "did not ask" in printed and "truncated no reply" in printed


def test_a_limit_does_not_repeat_its_track(cli):
    printed = words(cli("score", "board:smolvlm-500m", "--track", "count"))
    assert "count probably fails at 3" in printed
    assert "may mean that it misunderstood the task" in printed


def test_a_dry_run_gives_the_input_tokens_behind_its_range(cli, tmp_path):
    model = ("--adapter", "openai", "--model", "m", "--base-url", "http://127.0.0.1:1/v1", "--price", "100,0")
    printed = words(cli("run", *model, "--track", "count", "--limit", 2, "--out", tmp_path, "--dry-run"))
    low, tokens = re.search(r"Cost: \$([\d.]+) .*; ([\d,]+) to [\d,]+ input tokens", printed).groups()
    assert float(low) == pytest.approx(int(tokens.replace(",", "")) * 100 / 1e6, abs=0.005)


def test_a_missing_extra_is_installed_from_a_clone():
    with pytest.raises(MissingExtra, match=r'clone.*pip install "\.\[hf\]"'):
        require_extra("no_such_module", "hf")


def test_a_track_is_not_called_too_easy_on_two_cases(cli, tmp_path):
    command = ["run", "--adapter", "pixel_oracle", "--track", "color", "--out", tmp_path]
    assert "too easy" not in words(cli(*command, "--limit", 2))
    assert "color is too easy" in words(cli(*command))
