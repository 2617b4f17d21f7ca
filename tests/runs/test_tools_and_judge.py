"""The two stages that put more than one call behind a score: the diff gate and the judge."""

import json
from dataclasses import replace

import pytest

from spot_diff_bench import run
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import StopRun
from spot_diff_bench.stored.records import text_sha256
from spot_diff_bench.stored.run import read_run
from spot_diff_bench.tracks import Draw
from spot_diff_bench.tracks.diffspot.asking import structured_prompt
from spot_diff_bench.tracks.making import make_case
from tests.support.fault_server import FaultServer, completion, error, in_turn
from tests.support.running import lines, small_cases

FOUND = json.dumps({"mutations": [{"gt": "it", "verdict": "correct"}], "hallucinations": []})


@pytest.fixture(scope="module")
def pairs():
    """A pair with a change, and an identical one."""
    return [
        make_case(Draw(7, "change_spot", index, level=level)) for index, level in enumerate([48, "identical"])
    ]


def test_the_gate_stores_each_call_and_resumes_between_two(server, tmp_path, pairs):
    def denies_then_fails(request):
        return "Answer: []" if request is server.requests[0] else error(400)

    server.script = denies_then_fails
    first = run("openai", pairs, tmp_path, model="m", tools="diff")
    assert first.tracks["change_spot"].status == {"answered": 1, "unparsed": 0, "truncated": 0, "error": 1}

    server.script = lambda request: f"Answer: {pairs[0].truth}"
    second = run("openai", pairs, tmp_path, model="m", tools="diff")
    assert (second.tracks["change_spot"].score, second.tools) == (1, ["diff"])
    assert [request.attempt for request in server.requests] == [1, 1, 2]
    changed, same = (read_run(tmp_path).responses[case.id, 0, 0] for case in pairs)
    assert (changed.calls, changed.usage.input_tokens, same.calls) == (2, 200, 0)
    assert second.usage.input_tokens == 200


def test_the_gate_leaves_one_image_questions_alone_and_is_refused_for_those_alone(server, tmp_path, pairs):
    (case,) = small_cases(1)
    with pytest.raises(InputError, match="none of these cases has two"):
        run("openai", [case], tmp_path, model="m", tools="diff")
    run("openai", [case, pairs[1]], tmp_path, model="m", tools="diff")
    assert [request.prompt for request in server.requests] == [case.prompt]


def test_a_raised_cap_reaches_the_gates_calls(server, tmp_path, pairs):
    server.script = in_turn(completion("Let me", "length"), f"Answer: {pairs[0].truth}")
    options = {"model": "m", "tools": "diff"}
    assert (
        run("openai", pairs, tmp_path, max_tokens=5, **options).tracks["change_spot"].status["truncated"] == 1
    )
    assert run("openai", pairs, tmp_path, max_tokens=50, **options).tracks["change_spot"].score == 1


def test_the_gates_own_replies_do_not_outlive_a_run_that_is_replaced(server, tmp_path, pairs):
    server.script = lambda request: error(400)
    run("openai", pairs, tmp_path, model="mistyped", tools="diff")
    server.script = lambda request: "Answer: [[0, 0, 9, 9]]"
    assert run("openai", pairs, tmp_path, model="m").tracks["change_spot"].score == 0


def page_case(pair):
    """A diffspot case made without a browser."""
    change = {"operator": "font_weight", "box": [10, 10, 90, 30], "text": "Title", "element": "heading"}
    return replace(
        pair,
        track="diffspot",
        prompt=structured_prompt("pixel", pair.size),
        truth=change | {"property": "font-weight", "old": "400", "new": "700", "changed_pixels": 90},
        level="easy",
        attributes={"domain": "news", "description": "The title is bolder."},
    )


@pytest.fixture
def judge(server):
    with FaultServer(lambda request: FOUND) as judge:
        yield judge


@pytest.fixture
def run_open(server, judge, tmp_path):
    cases = [page_case(case) for case in small_cases(2, "change_spot")]
    server.script = lambda request: f"The title is bolder ({len(server.requests)})."

    def run_open(**options):
        judging = {"protocol": "open", "judge_model": "j", "judge_base_url": judge.url}
        return run("openai", cases, tmp_path / "run", model="m", concurrency=1, **judging | options)

    return run_open


def test_a_judge_reads_each_description_once(server, judge, run_open):
    for _ in range(2):
        score = run_open()
    assert (score.tracks["diffspot"].score, len(server.requests), len(judge.requests)) == (1, 2, 2)
    assert "The title is bolder (2)." in judge.requests[1].prompt
    assert (judge.requests[0].body["model"], judge.requests[0].images) == ("j", ())
    assert score.judge_usage.input_tokens == 200


@pytest.mark.parametrize("fault", ["Looks right to me.", completion(FOUND[:20], "length"), error(400)])
def test_a_bad_verdict_is_an_error_and_only_the_judge_is_asked_again(server, judge, run_open, fault):
    judge.script = lambda request: fault if request is judge.requests[0] else FOUND
    track = run_open().tracks["diffspot"]
    assert (track.score, track.partial, track.status["error"]) == (None, 1, 1)
    assert run_open().tracks["diffspot"].score == 1
    assert (len(server.requests), len(judge.requests)) == (2, 3)


def test_a_reply_whose_judge_failed_is_not_reported_as_missing(judge, run_open):
    judge.script = lambda request: error(400, "No such field.")
    (warning,) = run_open().warnings
    assert warning.startswith("No verdict for 2 replies (diffspot)")
    assert "asks only the judge" in warning


def test_a_judge_that_is_never_readable_is_not_paid_for_every_case(server, judge, tmp_path):
    cases = [page_case(case) for case in small_cases(30, "change_spot")]
    judge.script = lambda request: completion("Let me think", "length")
    judging = {"protocol": "open", "judge_model": "j", "judge_base_url": judge.url}
    assert not run("openai", cases, tmp_path, model="m", concurrency=1, **judging).complete
    assert len(judge.requests) == 12


def test_the_open_protocol_with_repeats_pays_once_for_all_but_what_was_cut_off(server, judge, run_open):
    def cuts_the_first(request):
        return completion("The title", "length") if request is server.requests[0] else "It is bolder."

    server.script = cuts_the_first
    first = run_open(repeats=2, max_tokens=20).tracks["diffspot"]
    assert (first.score, first.status["truncated"], len(judge.requests)) == (0.75, 1, 3)
    assert run_open(repeats=2, max_tokens=99).tracks["diffspot"].score == 1
    assert (len(server.requests), len(judge.requests)) == (5, 4)


def test_headers_from_the_sdks_variable_stay_with_the_model(server, judge, run_open, monkeypatch):
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Gateway: gateway-secret\nAuthorization: Bearer also-secret"
    )
    monkeypatch.setenv("JUDGE_API_KEY", "judge-key")
    run_open()
    assert server.requests[0].headers["X-Gateway"] == "gateway-secret"
    assert "secret" not in str(judge.requests[0].headers)
    assert judge.requests[0].headers["Authorization"] == "Bearer judge-key"


def test_the_models_key_never_goes_to_another_server(server, judge, run_open, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "model-key")
    judge.script = lambda request: FOUND if "judge-key" in request.headers["Authorization"] else error(401)
    with pytest.raises(StopRun, match="JUDGE_API_KEY"):
        run_open(headers={"X-Token": "model-key"})
    monkeypatch.setenv("JUDGE_API_KEY", "judge-key")
    assert run_open().complete
    assert not any("model-key" in str(request.headers) for request in judge.requests)
    assert [request.headers["Authorization"] for request in server.requests] == ["Bearer model-key"] * 2


def test_another_judge_is_refused_until_the_verdicts_are_moved(server, run_open, tmp_path):
    run_open()
    with pytest.raises(InputError, match="--judge-model was j and is now k"):
        run_open(judge_model="k")
    (tmp_path / "run/verdicts.jsonl").rename(tmp_path / "j.jsonl")
    assert run_open(judge_model="k").complete
    assert (len(server.requests), len(lines(tmp_path / "run/verdicts.jsonl"))) == (2, 2)


def test_prompt_files_are_used_and_signed(server, judge, run_open, tmp_path):
    mine, judges = tmp_path / "mine.txt", tmp_path / "judge.txt"
    mine.write_text("A header.\n>>> PROMPT BEGINS BELOW THIS LINE >>>\nWhat differs?\n")
    judges.write_text("Grade it.")
    with pytest.raises(InputError, match="vlm_response"):
        run_open(prompt_file=mine, judge_prompt_file=judges)
    assert not server.requests

    judges.write_text("Grade {vlm_response} by {gt_json}.")
    signature = run_open(prompt_file=mine, judge_prompt_file=judges).signature
    assert server.requests[0].prompt == "What differs?"
    assert judge.requests[0].prompt.startswith("Grade ")
    settings = read_run(tmp_path / "run").settings
    assert text_sha256(settings.prompt)[:8] in signature
    assert settings.judge.prompt_sha256[:8] in signature

    mine.write_text("What changed?")
    with pytest.raises(InputError, match="--prompt-file"):
        run_open(prompt_file=mine, judge_prompt_file=judges)
