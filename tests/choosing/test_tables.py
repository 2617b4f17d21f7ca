"""`tables`: results as CSV."""

import csv

import pytest

from spot_diff_bench import load_dataset, score, tables
from tests.scoring.simulated import counting_cases, in_turn, skilled, write_run


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_tables_agree_with_the_score(tmp_path, cli):
    cases = load_dataset(tracks=["count", "vdiff"], limit=16)

    def billed(*asked):
        return {"reply": skilled(0.6)(*asked), "usage": {"cost": 0.002}, "seconds": 1.5}

    run = write_run(tmp_path / "a", cases, billed, repeats=2, circular=True)
    other = write_run(tmp_path / "b", cases[:1], skilled(1))
    assert cli("tables", run, other, "--out", tmp_path / "out").exit_code == 0
    by_case, by_track, limits = (rows(tmp_path / f"out/{name}.csv") for name in ("cases", "tracks", "limits"))
    found = score(run, limit=16)
    assert (len(by_case), [row["run"] for row in by_track]) == (65, ["a", "a", "b"])
    for row in by_track[:2]:
        own = [case for case in by_case if (case["run"], case["track"]) == ("a", row["track"])]
        assert float(row["score"]) == found.tracks[row["track"]].score
        assert sum(float(case["score"]) for case in own) / 32 == pytest.approx(float(row["score"]))
    assert sum(float(case["cost"]) for case in by_case[:-1]) == pytest.approx(found.cost.total)
    assert (by_case[-1]["cost"], by_track[2]["cost_per_case"]) == ("", "")
    assert limits[0]["text"] == found.tracks["count"].threshold[0].text


def test_a_reply_stays_text_and_an_error_is_no_zero(tmp_path):
    formulas = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " \n=1", "\uff1d1", "'quoted"]
    plain = ["-3", 'a;=1,"b"\r\n=2', "五 😀"]
    odd = ["a\0\x1b\ud800", "😀" * 20_000 + "Answer: 5", {"error": "=HTTP 500"}]
    replies = [*formulas, *plain, *odd]
    run = write_run(tmp_path / "run", counting_cases(len(replies)), in_turn(*replies), model="=model")
    *kept, controls, long, failed = rows(tables(run, tmp_path)[0])
    assert [row["reply"] for row in kept] == [f"'{text}" for text in formulas] + plain
    assert controls["reply"] == r"a\x00\x1b\ud800"
    assert len(long["reply"].encode("utf-16-le")) // 2 < 32_767
    assert long["reply"].endswith("😀Answer: 5")
    assert [failed[name] for name in ("model", "status", "score", "error")] == [
        "'=model",
        "error",
        "",
        "'=HTTP 500",
    ]
