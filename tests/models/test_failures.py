"""Which failures are retried, which end one question, and which stop the run."""

import asyncio
import socket
import time
from email.utils import formatdate

import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import CallFailed, Question, StopRun, TryAgain, open_model
from spot_diff_bench.models.base import TokenLimitRefused
from spot_diff_bench.models.hosted.failures import retry_after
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
from tests.support.running import ask, lines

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


@APIS
@pytest.mark.parametrize(
    "response",
    [
        error(403, "Your account has been flagged for unusual activity"),
        error(400, "Your account has been flagged for unusual activity"),
        error(403, "Your input was flagged by moderation."),
        error(403, "This resource is blocked under our content management policy."),
        error(400, "This organization has been disabled."),
        error(400, "User location is not supported for the API use."),
        error(429, "Your account is not active.", code="billing_not_active"),
        error(200, "No.", type="billing_error"),
        error(407),
        error(451, "Blocked by the content filter of your network."),
    ],
)
def test_trouble_with_the_account_or_the_network_stops_and_is_no_refusal(server, api, response):
    server.script = lambda request: response
    with pytest.raises(StopRun):
        ask(api)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "said", ["Your prompt was flagged.", "Unknown field: content_filter", "PROHIBITED_CONTENT"]
)
def test_words_in_a_message_make_no_refusal(server, said):
    server.script = lambda request: error(400, said)
    with pytest.raises(CallFailed):
        ask()


@pytest.mark.parametrize(
    "response",
    [
        error(400, code="content_policy_violation"),
        error(400, innererror={"code": "ResponsibleAIPolicyViolation"}),
        error(403, metadata={"reasons": ["violence"], "flagged_input": "What changed?"}),
        error(400, metadata={"raw": '{"error": {"code": "data_inspection_failed"}}'}),
    ],
)
def test_a_field_that_is_made_for_it_makes_a_refusal(server, response):
    server.script = lambda request: response
    assert ask().finish_reason == "refusal"


def test_a_flagged_account_stops_the_run_which_later_resumes(server, cli, tmp_path):
    flagged = error(403, "Your account has been flagged for unusual activity")
    server.script = lambda request: "Answer: 1" if len(server.requests) <= 2 else flagged
    command = ("run", "--adapter", "openai", "--model", "m", "--track", "count", "--limit", 5)
    command += ("--concurrency", 1, "--out", tmp_path)
    stopped = cli(*command)
    assert (stopped.exit_code != 0, "flagged" in stopped.output, len(server.requests)) == (True, True, 3)
    server.script = lambda request: "Answer: 1"
    assert cli(*command).exit_code == 0
    assert [line["reply"] for line in lines(tmp_path / "responses.jsonl")] == ["Answer: 1"] * 5


def test_a_refused_key_in_a_users_function_stops_the_run(server):
    server.script = lambda request: error(401)

    def model(question):
        with openai.OpenAI(base_url=server.url, api_key="none") as client:
            client.chat.completions.create(model="m", messages=[{"role": "user", "content": "?"}])

    with pytest.raises(StopRun, match="AuthenticationError"):
        ask(model)


@pytest.mark.parametrize(
    ("said", "most"),
    [
        ("max_tokens is too large: 99999. This model supports at most 16384 completion tokens.", 16384),
        (
            "Invalid 'max_output_tokens': integer above maximum value. Expected a value <= 4096, but got 9.",
            4096,
        ),
        ("max_tokens: 99999 > 64000, which is the maximum allowed number of output tokens for m", 64000),
        ("input length and `max_tokens` exceed context limit: 190000 + 99999 > 200000, decrease it", 10000),
        (
            "This model's maximum context length is 8192 tokens. However, you requested 100999 tokens "
            "(1000 in the messages, 99999 in the completion).",
            7192,
        ),
        (
            "'max_tokens' or 'max_completion_tokens' is too large: 99999. This model's maximum context "
            "length is 8192 tokens and your request has 1200 input tokens (99999 > 8192 - 1200).",
            6992,
        ),
        ("max_tokens=99999 cannot be greater than max_model_len=max_total_tokens=8192.", 8192),
        (
            "This endpoint's maximum context length is 32768 tokens. However, you requested about 101799 "
            "tokens (200 of text input, 1600 of image input, 99999 in the output).",
            30968,
        ),
        (
            "It has a maxOutputTokens value of 99999 but the supported range is from 1 (inclusive) "
            "to 65537 (exclusive).",
            65536,
        ),
        (
            "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8193. "
            "Given: 1200 `inputs` tokens and 99999 `max_new_tokens`",
            6993,
        ),
        ("`max_tokens` must be less than or equal to `8192`", 8192),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192),
        ("max_tokens is too large.", None),
    ],
)
def test_a_refused_token_limit_shows_the_largest_that_fits(server, said, most):
    server.script = lambda request: error(400, said)
    with pytest.raises(TokenLimitRefused) as refused:
        ask(max_tokens=99_999)
    assert (refused.value.most, len(server.requests)) == (most, 1)


@pytest.mark.parametrize(
    "said",
    [
        "the request exceeds the available context size, try increasing it",
        "This model's maximum context length is 800 tokens: 900 in the messages, 9 in the completion.",
        "`max_tokens` must be greater than `thinking.budget_tokens`.",
        "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got 9.",
    ],
)
def test_no_lower_limit_is_suggested_where_it_cannot_help(server, said):
    server.script = lambda request: error(400, said)
    with pytest.raises(CallFailed) as failure:
        ask(max_tokens=9)
    assert not isinstance(failure.value, TokenLimitRefused)
