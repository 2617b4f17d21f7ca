"""The real SDKs against a server on loopback: what is sent, and how each reply is read."""

import asyncio
import io

import pytest
from PIL import Image

from spot_diff_bench import CallFailed, InputError, Question, Reply, Usage, open_model
from tests.support.fault_server import Response, completion, error, message
from tests.support.running import QUESTION, ask

APIS = pytest.mark.parametrize("api", ["openai", "anthropic"])
PLAIN = Usage(100, 10)


@APIS
def test_each_image_follows_its_label_and_the_prompt_comes_last(server, api):
    assert ask(api) == Reply("Answer: 1", "stop", PLAIN)
    first, second = QUESTION.images
    assert server.requests[0].parts == ["Image 1:", first, "Image 2:", second, QUESTION.prompt]


def test_openai_is_sent_nothing_that_was_not_asked_for(server):
    ask()
    assert set(server.requests[0].body) == {"model", "messages"}


def test_openai_is_sent_each_setting(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", " sk-0123456789\n")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "not-this-one")
    monkeypatch.setenv("TEAM", "vision")
    ask(
        temperature=0,
        reasoning_effort="low",
        max_tokens=50,
        detail="high",
        extra_body={"provider": {"order": ["a"]}},
        headers={"X-Team": "the ${TEAM} team"},
        api_key_env="MY_KEY",
        base_url=f"{server.url}/chat/completions?api-version=1",
    )
    (request,) = server.requests
    assert request.body.pop("messages")[0]["content"][1]["image_url"]["detail"] == "high"
    assert request.body == {
        "model": "m",
        "temperature": 0,
        "reasoning_effort": "low",
        "max_tokens": 50,
        "provider": {"order": ["a"]},
    }
    assert request.path == "/v1/chat/completions?api-version=1"
    assert request.headers["Authorization"] == "Bearer sk-0123456789"
    assert request.headers["X-Team"] == "the vision team"
    assert request.headers["Content-Type"] == "application/json"


def test_anthropic_is_sent_each_setting(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-0123456789")
    ask("anthropic", reasoning_effort="high", max_tokens=64_000)
    ask("anthropic", temperature=0)
    thinking, sampled = server.requests
    assert thinking.path == "/v1/messages"
    assert "sk-ant-0123456789" in (thinking.headers["X-Api-Key"] or thinking.headers["Authorization"])
    assert (thinking.body["max_tokens"], thinking.body["output_config"]) == (64_000, {"effort": "high"})
    assert "temperature" not in thinking.body
    assert (sampled.body["temperature"], sampled.body["max_tokens"]) == (0, 16_000)
    assert sampled.headers.get_all("anthropic-version") == ["2023-06-01"]


def refuses_max_tokens(request):
    if "max_tokens" in request.body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    return "ok"


def test_a_refused_name_for_the_cap_is_changed_once(server):
    server.script = refuses_max_tokens
    assert ask(max_tokens=9, times=2).text == "ok"
    assert [request.body.get("max_completion_tokens") for request in server.requests] == [None, 9, 9]


def test_a_name_that_the_user_chose_is_kept(server):
    server.script = refuses_max_tokens
    with pytest.raises(CallFailed, match="Unsupported parameter"):
        ask(max_tokens=9, max_tokens_field="max_tokens")


def test_a_cap_that_is_too_large_is_not_sent_under_a_name_that_may_be_ignored(server):
    server.script = lambda request: error(400, "max_tokens is too large: 99999.")
    with pytest.raises(CallFailed, match="too large"):
        ask(max_tokens=99_999)
    assert len(server.requests) == 1


MISTRAL = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "Maybe 4."}]},
    {"type": "text", "text": "Answer"},
    {"type": "text", "text": ": 3"},
]
PRICED = {
    "prompt_tokens": 5,
    "completion_tokens": 9,
    "completion_tokens_details": {"reasoning_tokens": 7},
    "cost": 0.25,
}


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (completion(None), Reply("", "stop", PLAIN)),
        (completion(None, "length", reasoning="Hm"), Reply("", "length", PLAIN, "Hm")),
        (completion("3", reasoning_content="Hm"), Reply("3", "stop", PLAIN, "Hm")),
        (completion(MISTRAL), Reply("Answer: 3", "stop", PLAIN, "Maybe 4.")),
        (completion(None, refusal="I can't."), Reply("I can't.", "refusal", PLAIN)),
        (completion(None, "content_filter"), Reply("", "refusal", PLAIN)),
        (completion("3", None, usage=None), Reply("3")),
        (completion("3", usage=PRICED), Reply("3", usage=Usage(5, 9, 7, 0.25))),
        (
            completion("3", usage={"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 50}),
            Reply("3", usage=Usage(5, 45)),
        ),
        (completion("3", usage={"prompt_tokens": "many", "cost": float("nan")}), Reply("3")),
        (completion("a\u2028\0\ud83d"), Reply("a\u2028\0\ud83d", usage=PLAIN)),
    ],
)
def test_openai_replies(server, response, expected):
    server.script = lambda request: response
    assert ask() == expected


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (
            message([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "3"}]),
            Reply("3", "stop", PLAIN, "Hm"),
        ),
        (message([], "max_tokens"), Reply("", "length", PLAIN)),
        (message([], "refusal"), Reply("", "refusal", PLAIN)),
        (
            message("3", usage={"input_tokens": 1, "cache_read_input_tokens": 9, "output_tokens": 2}),
            Reply("3", usage=Usage(10, 2, cached_tokens=9)),
        ),
    ],
)
def test_anthropic_replies(server, response, expected):
    server.script = lambda request: response
    assert ask("anthropic") == expected


@APIS
@pytest.mark.parametrize(
    "response",
    [
        error(200, "Upstream failed."),
        completion("Answer: 3", "error"),
        completion(None, None),
        Response({"choices": [{"message": {"content": "3"}, "error": {"code": 502, "message": "Lost."}}]}),
        Response({"choices": None}),
        Response([]),
        Response(b""),
        Response(b"<html>Sign in</html>"),
    ],
)
def test_http_200_with_no_reply_in_it_is_a_failure(server, api, response):
    server.script = lambda request: response
    with pytest.raises(CallFailed, match="HTTP 200"):
        ask(api, retries=0)


@APIS
def test_a_prompt_with_a_lone_surrogate_is_sent(server, api):
    ask(api, Question("It said \ud83d 日"))
    assert server.requests[0].prompt == "It said ? 日"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"base_url": "localhost:8000"}, "must look like"),
        ({"base_url": "http://127.0.0.1:port"}, "must look like"),
        ({"base_url": "http://127.0.0.1 /v1"}, "must look like"),
        ({"headers": {"X": "${NOT_SET_ANYWHERE}"}}, "NOT_SET_ANYWHERE"),
        ({"headers": {"X": "a\nb"}}, "cannot send"),
        ({"headers": {"X Y": "a"}}, "header's name"),
        ({"extra_body": {"temperature": 1}}, "use --temperature"),
        ({"extra_body": {"seed": float("nan")}}, "extra_body"),
        ({"processor_options": {"size": 1}}, "no use for --processor-option"),
        ({"concurrency": 0}, "concurrency"),
        ({"temperature": float("inf")}, "temperature"),
    ],
)
def test_bad_settings_are_refused_before_any_request(server, options, cause):
    with pytest.raises(InputError, match=cause):
        ask(**options)
    assert not server.requests


def test_calls_that_are_in_flight_together_all_change_the_name(server):
    server.script = refuses_max_tokens

    async def together():
        async with open_model("openai", model="m", max_tokens=9) as ask:
            return await asyncio.gather(*(ask(Question(str(number))) for number in range(8)))

    assert [reply.text for reply in asyncio.run(together())] == ["ok"] * 8


def test_black_text_on_a_clear_ground_is_joined_on_white(server):
    image, file = Image.new("RGBA", (4, 4)), io.BytesIO()
    image.putpixel((1, 1), (0, 0, 0, 255))
    image.save(file, "PNG")
    ask(question=Question("?", (file.getvalue(),) * 2), side_by_side=True)
    joined = Image.open(io.BytesIO(server.requests[0].images[0]))
    assert (joined.getpixel((0, 0)), joined.getpixel((1, 1))) == ((255, 255, 255), (0, 0, 0))
