"""`openai_responses`, through the real SDK."""

import pytest

from spot_diff_bench import CallFailed, InputError, Reply, StopRun, Usage
from tests.support.fault_server import error, in_turn, output
from tests.support.running import QUESTION, ask

API = "openai_responses"
PLAIN = Usage(100, 10)
THOUGHT = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]}


def said(text, kind="output_text", **fields):
    return {"type": "message", "content": [{"type": kind, kind.removeprefix("output_"): text}], **fields}


def test_it_sends_each_setting_and_asks_that_nothing_be_stored(server):
    assert ask(API, max_tokens=50, reasoning_effort="low", detail="high") == Reply("Answer: 1", "stop", PLAIN)
    (request,) = server.requests
    assert (request.path, request.images, request.prompt) == (
        "/v1/responses",
        QUESTION.images,
        QUESTION.prompt,
    )
    assert request.body.pop("input")[0]["content"][1]["detail"] == "high"
    assert request.body == {
        "model": "m",
        "store": False,
        "max_output_tokens": 50,
        "reasoning": {"effort": "low"},
    }


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (output([THOUGHT, said("3")]), Reply("3", "stop", PLAIN, "Hm")),
        (
            output([said("Maybe 4", phase="commentary"), said("3", phase="final_answer")]),
            Reply("3", "stop", PLAIN, "Maybe 4"),
        ),
        (output([said("No.", "refusal")]), Reply("No.", "refusal", PLAIN)),
        (output([THOUGHT], "max_output_tokens"), Reply("", "length", PLAIN, "Hm")),
        (output([], "content_filter"), Reply("", "refusal", PLAIN)),
        (
            output([], status="failed", error={"code": "image_content_policy_violation", "message": "No."}),
            Reply("HTTP 200: No.", "refusal", PLAIN),
        ),
    ],
)
def test_replies(server, response, expected):
    server.script = lambda request: response
    assert ask(API) == expected


def test_a_response_that_did_not_finish_is_asked_again(server):
    server.script = in_turn(
        output([], status="failed", error={"code": "server_error", "message": "Lost."}),
        output([THOUGHT], "steered"),
        output([said("4")], status="cancelled"),
        output([THOUGHT]),
        "3",
    )
    assert ask(API) == Reply("3", "stop", Usage(500, 50))


@pytest.mark.parametrize(
    "response",
    [
        output([], status="failed", error={"code": code, "message": "No."})
        for code in ("image_too_large", "image_parse_error", "invalid_base64_image", "invalid_prompt")
    ]
    + [output([THOUGHT], "reasoning_deadline_exceeded")],
)
def test_what_would_fail_again_is_billed_once(server, response):
    server.script = lambda request: response
    with pytest.raises(CallFailed) as failure:
        ask(API)
    assert (len(server.requests), failure.value.usage.input_tokens) == (1, 100)


def test_an_output_of_another_kind_is_an_error_that_keeps_the_body(server):
    server.script = lambda request: output([{"type": "computer_call", "action": "click"}])
    with pytest.raises(CallFailed, match="shape") as failure:
        ask(API)
    assert ("computer_call" in failure.value.body, len(server.requests)) == (True, 1)


def test_a_model_with_no_chat_completions_points_to_this_adapter(server):
    server.script = lambda request: error(404, "This model is only supported in v1/responses.")
    with pytest.raises(StopRun, match="--adapter openai_responses"):
        ask("openai")


def test_the_extra_body_cannot_replace_the_question(server):
    with pytest.raises(InputError, match="'input'"):
        ask(API, extra_body={"input": "Hello"})
