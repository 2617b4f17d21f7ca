import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from spot_diff_bench import load_dataset
from spot_diff_bench.api.scoring import compare
from spot_diff_bench.cli import main
from spot_diff_bench.core.errors import InputError
from tests.scoring.simulated import counting_cases, in_turn, skilled, truthful, write_run


def printed(*arguments, exit_code=0):
    result = CliRunner().invoke(main, ["compare", *map(str, arguments)], env={"COLUMNS": "80"})
    assert result.exit_code == exit_code, result.output
    return result.output


def test_a_clearly_stronger_run_is_called_better(tmp_path, lite):
    strong, weak = (
        write_run(tmp_path / "a", lite, skilled(0.9)),
        write_run(tmp_path / "b", lite, skilled(0.3, 1)),
    )
    found = compare(strong, weak)
    assert (found.vpi.gap.verdict, found.vpi.gap.n) == ("better", len(lite))
    assert found.vpi.gap.difference == pytest.approx(found.vpi.a - found.vpi.b, abs=2e-6)
    table = printed(weak, strong).splitlines()
    assert table[3].startswith("Index") and table[3].endswith("A is worse")
    assert table[4].startswith("B is better on")
    assert max(len(line) for line in table[2:]) <= 80


def test_a_close_call_lists_its_cases_and_says_how_many_it_would_take(tmp_path):
    cases = counting_cases(20)
    a = write_run(tmp_path / "a", cases, in_turn(*["5"] * 19, "6"))
    b = write_run(tmp_path / "b", cases, in_turn("6", "7", *["5"] * 18))
    found = json.loads(printed(a, b, "--json"))
    gap = found["tracks"]["count"]["gap"]
    assert (gap["verdict"], gap["difference"]) == ("too close to call", 0.05)
    assert [(case["case_id"], case["a"], case["b"]) for case in found["disagreements"]] == [
        ("count-0000", 1, 0),
        ("count-0001", 1, 0),
        ("count-0019", 0, 1),
    ]
    assert f"about {gap['cases_needed']:,} cases" in printed(a, b)


def test_pairing_finds_a_lead_that_overlapping_intervals_hide(tmp_path):
    cases = counting_cases(100)
    a, b = (write_run(tmp_path / str(n), cases, in_turn(*["5"] * n, *["6"] * (100 - n))) for n in (58, 50))
    assert compare(a, b).tracks["count"].gap.verdict == "better"


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (counting_cases(4), r"1 only in .*b \(such as count-0003\)"),
        ([replace(case, truth=6) for case in counting_cases(3)], "3 with one id and different content"),
    ],
)
def test_runs_on_different_cases_are_refused(tmp_path, other, message):
    a, b = write_run(tmp_path / "a", counting_cases(3), truthful), write_run(tmp_path / "b", other, truthful)
    with pytest.raises(InputError, match=message):
        compare(a, b)


def test_the_tracks_that_two_runs_share_can_be_compared(tmp_path):
    a = write_run(tmp_path / "a", load_dataset(tracks=["count", "color"]), truthful)
    b = write_run(tmp_path / "b", load_dataset(tracks=["count"]), truthful)
    assert "--track" in printed(a, b)
    assert list(compare(a, b, tracks=["count"]).tracks) == ["count"]
    assert "has no cases of 'color'" in printed(a, b, "--track", "color", exit_code=2)


def test_a_track_with_errors_gets_no_verdict(tmp_path):
    a = write_run(tmp_path / "a", counting_cases(2), truthful)
    b = write_run(tmp_path / "b", counting_cases(2), in_turn("5", None))
    found = compare(a, b)
    assert (found.tracks["count"].gap, found.disagreements) == (None, [])
    assert "some cases got no reply" in printed(a, b, exit_code=3)


def test_runs_that_were_asked_differently_carry_a_warning(tmp_path):
    cases = load_dataset(tracks=["vdiff"], limit=4)
    a, b = (
        write_run(tmp_path / "a", cases, truthful),
        write_run(tmp_path / "b", cases, truthful, circular=True),
    )
    assert "(circular)" in compare(a, b).warnings[0]


def test_a_sample_is_compared_with_the_same_cases_of_a_whole_run(tmp_path):
    a = write_run(tmp_path / "a", counting_cases(20), truthful)
    b = write_run(tmp_path / "b", counting_cases(3), truthful)
    assert "--limit" in printed(a, b, exit_code=2)
    assert compare(a, b, limit=3).tracks["count"].gap.n == 3
