import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from spot_diff_bench import load_dataset
from spot_diff_bench.api.opening import score_stored
from spot_diff_bench.api.scoring import score
from spot_diff_bench.cli import main
from spot_diff_bench.stored.records import JudgeRecord, text_sha256
from spot_diff_bench.stored.run import read_run
from spot_diff_bench.tracks import FIRST_TRACKS, Variant, get_track
from tests.scoring.simulated import (
    NO_ANSWER,
    counting_cases,
    in_turn,
    read_lines,
    skilled,
    truthful,
    write_lines,
    write_run,
)

CUT_OFF = {"reply": "I see 5 so far, and", "finish_reason": "length"}


def printed(*arguments, exit_code=0):
    result = CliRunner().invoke(main, ["score", *map(str, arguments)], env={"COLUMNS": "80"})
    assert result.exit_code == exit_code, result.output
    return result.output


def test_true_answers_to_the_frozen_cases_earn_a_signed_index_of_one(tmp_path, lite):
    found = score(write_run(tmp_path, lite, truthful))
    assert found.vpi == {"balanced": 1, "change_heavy": 1, "ocr_heavy": 1, "core": 1}
    assert 0.95 < found.vpi_details["balanced"].ci95[0] < 1
    assert tuple(found.tracks) == FIRST_TRACKS
    assert found.signature == f"version:0.1.0|split:lite|data:{found.dataset.digest[:12]}|coords:pixel"
    assert (found.complete, found.date, found.warnings) == (True, "2026-03-04", [])
    assert [(t.series, t.crossing, t.bound) for t in found.tracks["text_read"].threshold] == [
        ("Chinese", "better_than", 6),
        ("English", "better_than", 6),
    ]
    assert [t.crossing for t in found.tracks["color"].threshold] == ["no_fit"]
    assert found.tracks["vdiff"].threshold is None
    assert list(found.tracks["text_read"].levels) == ["24", "16", "12", "10", "8", "7", "6"]


def test_scoring_again_gives_the_same_bytes_whatever_the_order_of_the_lines(tmp_path, lite):
    score(write_run(tmp_path, lite, skilled(0.6)))
    first = (tmp_path / "score.json").read_bytes()
    for name in ("responses.jsonl", "cases.jsonl"):
        write_lines(tmp_path / name, reversed(read_lines(tmp_path / name)))
    (tmp_path / "score.json").unlink()
    summary = printed(tmp_path, "--details")
    assert (tmp_path / "score.json").read_bytes() == first
    assert max(len(line) for line in summary.splitlines() if str(tmp_path) not in line) <= 80
    for words in (
        "Index",
        "F1 at IoU 0.25",
        "centre-hit",
        "false-alarm rate",
        "Limits",
        "split:lite",
    ):
        assert words in summary


def test_scoring_a_stored_run_writes_nothing(tmp_path):
    before = sorted(write_run(tmp_path, counting_cases(2), truthful).iterdir())
    result = score_stored(read_run(tmp_path))[0].cases["count"][0].results[0]
    assert (result.status, result.reply, result.answer, result.grade.score) == ("answered", "Answer: 5", 5, 1)
    assert sorted(tmp_path.iterdir()) == before


def test_unparsed_and_truncated_replies_score_zero_and_are_counted_apart(tmp_path):
    replies = in_turn("Answer: 5", "Answer: 6", NO_ANSWER, CUT_OFF)
    found = score(write_run(tmp_path, counting_cases(4), replies, max_tokens=64))
    assert found.tracks["count"].score == 0.25
    assert found.tracks["count"].status == {"answered": 2, "unparsed": 1, "truncated": 1, "error": 0}
    assert "Raise --max-tokens above 64" in found.warnings[0]
    assert "count 25%" in found.warnings[1]


@pytest.mark.parametrize("failure", [None, {"error": "HTTP 503"}])
def test_an_error_is_no_wrong_answer(tmp_path, failure):
    found = score(write_run(tmp_path, counting_cases(3), in_turn("Answer: 5", "Answer: 6", failure)))
    track = found.tracks["count"]
    assert (track.score, track.ci95, track.partial, track.n, found.complete) == (None, None, 0.5, 3, False)
    assert "0.500*  partial" in printed(tmp_path, exit_code=3)


def test_a_run_with_no_reply_at_all_is_summarised(tmp_path):
    write_run(tmp_path, counting_cases(2), in_turn(None, None))
    assert "No reply for 2 questions" in printed(tmp_path, "--details", exit_code=3)


def test_the_index_is_null_and_says_why(tmp_path, lite):
    cases = [case for case in lite if case.track != "vdiff" and case.id != "color-0003"]
    cases = [replace(case, truth=99) if case.id == "count-0000" else case for case in cases]

    def observer(case, wording, repeat):
        return None if case.id == "text_read-0005" else wording.write(case.truth)

    found = score(write_run(tmp_path, cases, observer))
    assert set(found.vpi.values()) == {None}
    assert found.vpi_details["balanced"].why_null == (
        "text_read lacks replies; count has cases that are in no split; color is only a sample; "
        "vdiff is not included"
    )
    assert "split:custom(not-frozen)" in found.signature


def test_a_profile_needs_only_its_own_tracks(tmp_path):
    write_run(tmp_path, load_dataset(tracks=["count", "color"]), skilled(0.5))
    (tmp_path / "core.yaml").write_text("count: 3\ncolor: 1\n")
    summary = printed(tmp_path, "--profile", tmp_path / "core.yaml")
    stored = json.loads((tmp_path / "score.json").read_text(encoding="utf-8"))
    expected = (3 * stored["tracks"]["count"]["score"] + stored["tracks"]["color"]["score"]) / 4
    assert stored["vpi"]["core (custom)"] == pytest.approx(expected, abs=1e-6)
    assert stored["vpi"]["core"] is None
    assert f"Index, weighted as core (custom)  {expected:.3f}" in summary


def test_repeats_give_a_mean_and_an_agreement_but_no_false_confidence(tmp_path):
    def observer(case, wording, repeat):
        return f"Answer: {[[5, 5, 5], [5, 5, 6], [7, 8, 9], [4, 4, 4]][int(case.id[-1])][repeat]}"

    track = score(write_run(tmp_path / "a", counting_cases(4), observer, repeats=3)).tracks["count"]
    assert (track.score, track.agreement) == pytest.approx((5 / 12, 7 / 12), abs=1e-6)
    assert (track.n, track.status["answered"]) == (4, 12)
    once, often = (
        score(write_run(tmp_path / str(n), counting_cases(9), truthful, repeats=n)) for n in (1, 6)
    )
    assert once.tracks["count"].ci95 == often.tracks["count"].ci95
    assert once.tracks["count"].agreement is None


def test_a_circular_case_counts_only_if_every_rotation_is_right(tmp_path):
    cases = load_dataset(tracks=["vdiff"], limit=4)
    write_run(tmp_path, cases, truthful, circular=True)
    lines = read_lines(tmp_path / "responses.jsonl")
    lines[2]["reply"] = lines[1]["reply"]
    write_lines(tmp_path / "responses.jsonl", lines)
    found = score(tmp_path)
    assert (found.tracks["vdiff"].score, found.tracks["vdiff"].status["answered"]) == (0.75, 4)
    assert found.signature.endswith("|circular:yes")


def test_the_open_protocol_is_graded_by_verdicts_and_stays_out_of_the_index(tmp_path):
    cases = load_dataset(tracks=["diffspot"])
    judge = JudgeRecord(adapter="openai", model="acme/judge", prompt_sha256="ab" * 32)
    write_run(tmp_path, cases, lambda *_: "A heading grew.", protocol="open", prompt="Well?", judge=judge)
    verdict = json.dumps({"mutations": [{"verdict": "correct"}], "hallucinations": ["a heading"]})
    verdicts = [{"case_id": case.id, "reply": verdict} for case in cases]
    write_lines(tmp_path / "verdicts.jsonl", verdicts)
    found = score(tmp_path, {"diffspot": 1})
    assert found.tracks["diffspot"].score == pytest.approx(156 / 176, abs=1e-6)
    assert found.vpi["custom"] is None
    assert found.vpi_details["custom"].why_null == "diffspot used the open protocol"
    assert found.signature.endswith(
        f"|protocol:open|prompt:{text_sha256('Well?')[:12]}|judge:acme/judge|judge-prompt:abababababab"
    )

    verdicts[0]["reply"], verdicts[1]["error"] = "Hard to say.", "HTTP 500"
    write_lines(tmp_path / "verdicts.jsonl", verdicts[:-1])
    track = score(tmp_path).tracks["diffspot"]
    assert (track.score, track.status["error"]) == (None, 3)


@pytest.mark.parametrize(
    ("declared", "used"), [("pixel", "norm1000"), ("norm1000", "norm1000_yx"), ("pixel", "norm1")]
)
def test_boxes_in_another_convention_are_pointed_out_and_not_credited(tmp_path, declared, used):
    def observer(case, wording, repeat):
        return get_track(case.track).wordings(case, Variant(coords=used))[0].write(case.truth)

    found = score(
        write_run(tmp_path, load_dataset(tracks=["change_spot"], limit=24), observer, coords=declared)
    )
    assert found.tracks["change_spot"].score < 0.4
    assert any("would score 1.000" in w and f"--coords {used}." in w for w in found.warnings)


def test_a_weak_model_in_the_right_convention_is_not_warned(tmp_path):
    assert score(write_run(tmp_path, load_dataset(tracks=["change_spot"]), skilled(0.2))).warnings == []


def test_tokens_and_cost_include_calls_that_were_asked_again(tmp_path):
    usage = {"input_tokens": 1000, "output_tokens": 64, "cost": 0.01}
    write_run(tmp_path, counting_cases(1), in_turn(CUT_OFF | {"usage": usage}))
    first = read_lines(tmp_path / "responses.jsonl")[0]
    write_lines(
        tmp_path / "responses.jsonl", [first, first | {"reply": "Answer: 5", "finish_reason": "stop"}]
    )
    assert all(words in printed(tmp_path) for words in ("2,000 in, 128 out", "$0.0200 in all"))


def test_text_from_a_file_stays_text_on_the_terminal(tmp_path):
    write_run(
        tmp_path, counting_cases(1), truthful, model="[/bold]:smile:\x1b[2J", warnings=["[red]x\x07\u202e"]
    )
    summary = printed(tmp_path)
    assert r"[/bold]:smile:\x1b[2J" in summary
    assert r"[red]x\x07\u202e" in summary


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    assert "not a run folder" in printed(tmp_path, exit_code=2)


def test_a_track_that_is_not_installed_is_named(tmp_path):
    path = write_run(tmp_path, counting_cases(1), truthful) / "cases.jsonl"
    write_lines(path, [read_lines(path)[0] | {"track": "luck"}])
    assert "There is no track 'luck'" in printed(tmp_path, exit_code=2)
