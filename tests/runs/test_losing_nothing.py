"""A provider's failure is never scored as a wrong answer, and a reply that was paid for is never lost."""

import asyncio
import json
import os
import signal
import socket
import threading
import time

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import CallFailed, InputError, Question, StopRun, give_up, open_model, run, score
from spot_diff_bench.core.images import decode_png
from tests.support.fault_server import FaultServer, Response, completion, error, in_turn, message
from tests.support.killing import run_apart
from tests.support.running import Knower, ask, lines, pages, small_cases

KEY = "sk-0123-SECRET"


def statuses(score):
    return {name: count for track in score.tracks.values() for name, count in track.status.items() if count}


@pytest.mark.parametrize("ending", ["aborted", "insufficient_system_resource", "network_error", "brand_new"])
@pytest.mark.parametrize(("api", "reply"), [("openai", completion), ("anthropic", message)])
def test_an_empty_reply_with_an_unknown_ending_is_an_error_and_is_retried(
    server, tmp_path, api, reply, ending
):
    server.script = lambda request: reply("", ending)
    assert statuses(run(api, small_cases(1), tmp_path, model="m", retries=1)) == {"error": 1}
    assert (len(server.requests), ending in lines(tmp_path / "responses.jsonl")[0]["body"]) == (2, True)


@pytest.mark.parametrize(
    "response",
    [
        completion([{"type": "output_text", "text": "Answer: 7"}]),
        completion(["Answer: 7"]),
        completion({"type": "text", "text": "Answer: 7"}),
        Response(completion("Answer: 7").body | {"error": {"code": None, "message": ""}}),
        completion("Answer: 7", "brand_new"),
    ],
)
def test_a_good_reply_in_an_unusual_shape_is_read(server, response):
    server.script = lambda request: response
    assert (ask().text, len(server.requests)) == ("Answer: 7", 1)


@pytest.mark.parametrize(
    "response",
    [
        completion([{"type": "speech", "transcript": "Answer: 7"}]),
        completion({"value": "Answer: 7"}),
        completion(None, audio={"transcript": "Answer: 7"}),
    ],
)
def test_an_unknown_shape_is_an_error_that_keeps_the_body(server, tmp_path, response):
    server.script = lambda request: response
    assert statuses(run("openai", small_cases(1), tmp_path, model="m")) == {"error": 1}
    assert (json.loads(lines(tmp_path / "responses.jsonl")[0]["body"]), len(server.requests)) == (
        response.body,
        1,
    )


def _holding(inner):
    kinds = st.sampled_from(["text", "output_text", "novel", None, 3])
    names = st.sampled_from(["text", "content", "value", "output_text"])
    parts = st.builds(lambda kind, name, held: {"type": kind, name: held}, kinds, names, inner)
    return parts | st.lists(inner, min_size=1, max_size=2)


def test_text_in_content_of_any_shape_is_read_or_kept():
    async def reply_or_body(ask):
        try:
            return (await ask(Question("?"))).text
        except CallFailed as failure:
            return failure.body

    with FaultServer() as server, asyncio.Runner() as loop:
        model = open_model("openai", model="m", base_url=server.url, retries=0)
        ask = loop.run(model.__aenter__())

        @given(st.recursive(st.just("Answer: 7"), _holding, max_leaves=4))
        @settings(max_examples=80)
        def check(content):
            server.script = lambda request: completion(content)
            assert "Answer: 7" in loop.run(reply_or_body(ask))

        check()
        loop.run(model.__aexit__(None, None, None))


@pytest.mark.parametrize(
    "response",
    [
        error(400, "The response was filtered.", code="content_filter"),
        error(403, "Your input was flagged.", metadata={"reasons": ["violence"], "flagged_input": "Count"}),
    ],
)
def test_a_content_filter_is_a_refusal(server, tmp_path, response):
    server.script = lambda request: response
    result = run("openai", small_cases(1), tmp_path, model="m")
    assert (statuses(result), result.tracks["count"].score) == ({"unparsed": 1}, 0)


def test_a_case_that_always_fails_can_be_given_up(server, tmp_path, cli):
    cases = small_cases(4)
    knower = Knower(cases)
    server.script = lambda request: error(400)
    run("openai", cases, tmp_path, model="m", limit=1)
    with pytest.raises(InputError, match="replied to nothing"):
        give_up(tmp_path)
    server.script = lambda request: (
        error(413) if knower.id_of(request.question) == cases[1].id else knower(request.question)
    )
    assert run("openai", cases, tmp_path, model="m").tracks["count"].score is None
    assert cli("score", tmp_path, "--give-up").exit_code == 0
    result = run("openai", cases, tmp_path, model="m")
    assert (result.tracks["count"].score, len(server.requests)) == (0.75, 5)
    assert any("Given up" in warning and cases[1].id in warning for warning in result.warnings)


def test_a_verdict_that_always_fails_can_be_given_up(server, tmp_path):
    server.script = lambda request: error(400) if request.body["model"] == "j" else "It got bolder."
    options = {"model": "m", "protocol": "open", "judge_model": "j"}
    assert not run("openai", pages(1), tmp_path, **options).complete
    assert statuses(give_up(tmp_path)) == {"unparsed": 1}
    assert (run("openai", pages(1), tmp_path, **options).complete, len(server.requests)) == (True, 2)


def test_calls_in_flight_leave_enough_open_files_to_store_their_replies(server, tmp_path):
    server.script = lambda request: time.sleep(0.3) or "Answer: 1"
    options = {"model": "m", "base_url": server.url, "concurrency": 64}
    process = run_apart("openai", small_cases(64), tmp_path, open_files=64, **options)
    process.start()
    process.join()
    assert (process.exitcode, len(server.requests), len(lines(tmp_path / "responses.jsonl"))) == (0, 64, 64)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_waits_for_the_paid_calls(server, tmp_path, number):
    process = run_apart("openai", small_cases(9), tmp_path, model="m", base_url=server.url, concurrency=3)
    all_in_flight = threading.Barrier(3, lambda: os.kill(process.pid, number))

    def slow(request):
        all_in_flight.wait(60)
        time.sleep(0.5)
        return "paid for"

    server.script = slow
    process.start()
    process.join()
    assert (process.exitcode, len(server.requests)) == (128 + number, 3)
    assert [line["reply"] for line in lines(tmp_path / "responses.jsonl")] == ["paid for"] * 3


def google(text, *details):
    return Response([{"error": {"code": 429, "message": text, "details": details}}], 429)


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        (error(400, "You have reached your specified API usage limits."), "Raise it at the provider"),
        (error(429, "This would exceed your monthly spend limit."), "Raise it at the provider"),
        (google("Your prepayment credits are depleted."), "Add credit"),
        (google("Quota.", {"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}), "daily quota"),
        (error(500, "image input is not supported - hint: provide the mmproj"), "--mmproj"),
    ],
)
def test_a_limit_that_no_retry_lifts_stops_the_run(server, response, remedy):
    server.script = lambda request: response
    with pytest.raises(StopRun, match=remedy):
        ask()
    assert len(server.requests) == 1


def test_geminis_wait_is_honoured(server):
    per_minute = {"violations": [{"quotaId": "GenerateRequestsPerMinutePerProject"}]}
    server.script = in_turn(google("Quota.", per_minute, {"retryDelay": "0.2s"}), "ok")
    ask()
    assert server.requests[1].time - server.requests[0].time >= 0.2


def test_openrouters_upstream_reason_is_shown(server):
    server.script = lambda request: error(400, "Provider returned error", metadata={"raw": "Image too small"})
    with pytest.raises(CallFailed, match="Image too small"):
        ask()


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_silent_call_is_kept_alive(server, api):
    def own_end(request):
        (ours,) = (
            connection
            for connection in psutil.Process().net_connections()
            if connection.raddr and connection.raddr.port == server.server_port and connection.fd >= 0
        )
        with socket.fromfd(ours.fd, ours.family, ours.type) as copy:
            return str(bool(copy.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)))

    server.script = own_end
    assert ask(api).text == "True"


@pytest.mark.parametrize(
    ("model", "options", "thinking"),
    [
        ("claude-opus-4-7", {"reasoning_effort": "high"}, {"type": "adaptive"}),
        ("claude-opus-4-7", {}, None),
        ("claude-opus-4-5", {"reasoning_effort": "high"}, None),
        ("claude-opus-4-6", {"reasoning_effort": "low", "extra_body": {"thinking": 0}}, 0),
    ],
)
def test_an_effort_turns_claudes_thinking_on(server, tmp_path, model, options, thinking):
    run("anthropic", small_cases(1), tmp_path, model=model, price="1,1", **options)
    assert server.requests[0].body.get("thinking") == thinking


def test_a_run_that_was_begun_without_thinking_still_scores_and_is_not_mixed(server, tmp_path):
    options = {"model": "claude-opus-4-7", "reasoning_effort": "high", "price": "1,1"}
    run("anthropic", small_cases(1), tmp_path, **options)
    recorded = json.loads((tmp_path / "run.json").read_bytes())
    (tmp_path / "run.json").write_text(json.dumps(recorded | {"extra_body": {}}))
    assert score(tmp_path).complete
    with pytest.raises(InputError, match="thinking"):
        run("anthropic", small_cases(2), tmp_path, **options)


def test_a_pair_can_go_as_one_image_which_the_signature_shows(server, tmp_path):
    (case,) = cases = small_cases(1, "change_spot")
    result = run("openai", cases, tmp_path, model="m", side_by_side=True, probe=False)
    (both,) = map(decode_png, server.requests[0].images)
    halves = [both.crop((left, 0, left + 8, 8)).tobytes() for left in (0, both.width - 8)]
    assert halves == [picture.open().tobytes() for picture in case.images]
    assert "pairs:side-by-side" in result.signature
    with pytest.raises(InputError, match="--side-by-side was"):
        run("openai", cases, tmp_path, model="m", side_by_side=False)


def test_two_models_are_refused_with_a_pointer_to_sweep(cli, tmp_path):
    result = cli("run", "--adapter", "blind", "--model", "m1", "--model", "m2", "--out", tmp_path)
    assert (result.exit_code, "sweep" in result.output) == (2, True)


@pytest.mark.parametrize(
    "line", ["api-key: {}: x", "api-key: '{}", "api-key: {0}\napi-key: {0}", "a: !{} 1", "a: *{}"]
)
def test_a_config_that_cannot_be_read_prints_no_key(cli, tmp_path, line):
    (tmp_path / "run.yaml").write_text(f"adapter: blind\n{line.format(KEY)}\n")
    result = cli("run", "--config", tmp_path / "run.yaml", "--out", tmp_path / "out")
    assert (result.exit_code, "line" in result.output, "SECRET" in result.output) == (2, True, False)


def test_no_key_in_a_body_field_or_a_reply_is_stored(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = lambda request: completion(f"{KEY}\nAnswer: 1", reasoning=request.body["token"])
    result = run("openai", small_cases(1), tmp_path, model="m", extra_body={"token": "body-1-SECRET"})
    assert statuses(result) == {"answered": 1}
    assert "SECRET" not in "".join(path.read_text("utf-8") for path in tmp_path.glob("*.*"))


def test_a_config_is_yaml_1_2(server, tmp_path):
    (tmp_path / "run.yaml").write_text(
        "extra_body: {min_p: 1e-3}\nlimit: 010\nreasoning_effort: off\nprobe: no\ncircular: yes\n"
    )
    result = run("openai", small_cases(12), tmp_path / "out", config=tmp_path / "run.yaml", model="m")
    body = server.requests[0].body
    assert (len(server.requests), body["min_p"], body["reasoning_effort"]) == (10, 0.001, "off")
    assert result.variant.circular
