"""Which failures are retried, which end one question, and which stop the run."""

import asyncio
import socket
import time
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench.core.case import Question
from spot_diff_bench.models.base import CallFailed, StopRun, TryAgain
from spot_diff_bench.models.hosted.failures import retry_after
from spot_diff_bench.models.retrying import open_model
from tests.support.fault_server import (
    PASSING_FAULTS,
    Response,
    completion,
    drip,
    error,
    hang,
    in_turn,
    message,
)
from tests.support.running import ask

APIS = pytest.mark.parametrize("api", ["openai", "anthropic"])


@APIS
def test_every_passing_fault_is_retried(server, api):
    server.script = in_turn(*PASSING_FAULTS, "ok")
    assert ask(api, retries=len(PASSING_FAULTS)).text == "ok"
    assert len(server.requests) == len(PASSING_FAULTS) + 1


def test_retries_are_bounded(server):
    server.script = lambda request: error(503, "Busy.")
    with pytest.raises(CallFailed, match="HTTP 503: Busy"):
        ask(retries=2)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "response",
    [
        error(400, "The image is too large."),
        error(413),
        error(500, headers={"x-should-retry": "false"}),
        error(200, code=400),
        Response({"detail": [{"msg": "Bad field"}]}, 422),
    ],
)
def test_a_rejected_question_fails_alone_and_at_once(server, response):
    server.script = lambda request: response
    with pytest.raises(CallFailed):
        ask()
    assert len(server.requests) == 1


@APIS
@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        (error(401), "_API_KEY to a valid"),
        (
            Response([{"error": {"message": "API key not valid. Please pass one."}}], 400),
            "_API_KEY to a valid",
        ),
        (error(200, code=401), "_API_KEY to a valid"),
        (error(403), "may use this model"),
        (error(404), "model's name"),
        (error(400, "x/y is not a valid model ID"), "model's name"),
        (error(402), "Add credit"),
        (error(429, "You exceeded your quota.", code="insufficient_quota"), "Add credit"),
        (error(400, "Your credit balance is too low."), "Add credit"),
        (error(429, headers={"Retry-After": "7200"}), "120 minutes"),
    ],
)
def test_a_fault_of_the_account_stops_with_the_remedy(server, api, response, remedy, monkeypatch):
    monkeypatch.setenv(f"{api.upper()}_API_KEY", "a-wrong-key")
    server.script = lambda request: response
    with pytest.raises(StopRun, match=remedy):
        ask(api)
    assert len(server.requests) == 1


def test_a_server_that_is_not_there_stops_the_run(server):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(StopRun, match="server is running"):
            ask(base_url=f"http://127.0.0.1:{ours.getsockname()[1]}/v1")


@APIS
def test_a_key_that_the_server_quotes_is_hidden(server, monkeypatch, api):
    monkeypatch.setenv(f"{api.upper()}_API_KEY", "sk-very-secret")
    server.script = lambda request: error(401, f"Bad: \x1b[2J {request.headers}")
    with pytest.raises(StopRun) as stop:
        ask(api, headers={"X-Token": "Bearer also-secret"})
    assert "secret" not in str(stop.value)
    assert "\x1b" not in str(stop.value)


@APIS
def test_a_header_from_the_sdks_variable_is_hidden_too(server, monkeypatch, api):
    monkeypatch.setenv(f"{api.upper()}_CUSTOM_HEADERS", "X-Gateway: gateway-secret")
    server.script = lambda request: error(401, f"Bad: {request.headers['X-Gateway']}")
    with pytest.raises(StopRun, match=r"Bad: \[hidden\]"):
        ask(api)


def test_a_key_given_in_place_of_its_variables_name_is_not_printed(server):
    server.script = lambda request: error(401)
    with pytest.raises(StopRun, match="--api-key-env") as stop:
        ask(api_key_env="gsk_4bCdSecret")
    assert "Secret" not in str(stop.value)


def test_a_lack_of_credit_that_comes_with_a_wait_is_temporary(server):
    server.script = in_turn(error(402, "Insufficient credits for now.", {"Retry-After": "0"}), "ok")
    assert ask().text == "ok"


@pytest.mark.parametrize(
    ("api", "response", "finish"),
    [
        ("anthropic", message("Answer: 3", None), "stop"),
        ("openai", completion("Row 3", "model_context_window_exceeded"), "length"),
        ("openai", Response({"choices": [{"finish_reason": "content_filter: OTHER"}]}), "refusal"),
    ],
)
def test_a_reply_with_an_unusual_ending_is_not_paid_for_again(server, api, response, finish):
    server.script = lambda request: response
    assert (ask(api).finish_reason, len(server.requests)) == (finish, 1)


@pytest.mark.parametrize("status", [429, 503, 402])
def test_retry_after_is_honoured(server, status):
    server.script = in_turn(error(status, headers={"Retry-After": "0.2"}), "ok")
    ask()
    first, second = server.requests
    assert second.time - first.time >= 0.2


def test_retry_after_in_each_of_its_forms():
    assert retry_after({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert retry_after({"retry-after": formatdate(time.time() + 500, usegmt=True)}) == pytest.approx(
        500, abs=60
    )
    assert retry_after({"retry-after": formatdate(0, usegmt=True)}) == 0
    assert [retry_after({"retry-after": value}) for value in ("", "soon", "-1", "nan", "inf")] == [None] * 5


@given(st.builds("Mon, {} Jan {} 10:00:00 {:+}".format, st.integers(0, 99), st.integers(), st.integers()))
@settings(derandomize=True, deadline=None, max_examples=60)
def test_no_retry_after_breaks_the_reader(value):
    seconds = retry_after({"retry-after": value})
    assert seconds is None or seconds >= 0


@pytest.mark.parametrize("fault", [hang, drip])
def test_the_deadline_is_on_the_whole_call(server, fault):
    server.script = lambda request: fault
    with pytest.raises(CallFailed, match=r"No reply within 0.1 s \(--timeout\)"):
        ask(timeout=0.1, retries=1)


def test_calls_back_off_under_429s_and_recover(server):
    """The provider takes 2 calls at a time for the first 60 replies, and then any number."""
    active = answered = rejected = 0
    peaks = []

    async def provider(question):
        nonlocal active, answered, rejected
        if answered < 60 and active >= 2:
            rejected += 1
            raise TryAgain("429", throttled=True)
        active += 1
        peaks.append(active)
        for _ in range(30):
            await asyncio.sleep(0)
        active -= 1
        answered += 1
        return "ok"

    async def go():
        async with open_model(provider, concurrency=16) as ask:
            await asyncio.gather(*(ask(Question("?")) for _ in range(200)))

    asyncio.run(go())
    assert answered == 200
    assert rejected < 40
    assert max(peaks) == 16


def test_a_429_with_a_wait_holds_back_the_other_calls_too(server):
    server.script = lambda request: (
        "ok" if server.requests[1:] else error(429, headers={"Retry-After": "0.2"})
    )

    async def go():
        async with open_model("openai", model="m", concurrency=1) as ask:
            await asyncio.gather(ask(Question("a")), ask(Question("b")))

    asyncio.run(go())
    assert server.requests[1].prompt == "b"
    assert server.requests[1].time - server.requests[0].time >= 0.2
