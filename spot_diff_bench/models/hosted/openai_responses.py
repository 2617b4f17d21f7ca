"""`openai_responses`: OpenAI's Responses API, for the models that have no chat completions."""

from typing import Any

import openai

from spot_diff_bench.core.case import Question, Reply, Usage
from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import CallFailed, encodable, reported_usage
from spot_diff_bench.models.content import UnknownShape, ending_of, read_content
from spot_diff_bench.models.hosted.endpoint import find_endpoint
from spot_diff_bench.models.hosted.failures import holds_error, listed, mapping
from spot_diff_bench.models.hosted.http_api import HttpAdapter, image_url
from spot_diff_bench.models.hosted.openai_chat import BEARER_ONLY, reported_cost

_OUR_FIELDS = {
    "input": "the benchmark writes the messages",
    "max_output_tokens": "use --max-tokens",
    "background": "use --batch, or a longer --timeout",
}


class OpenAIResponses(HttpAdapter):
    path = "/responses"
    request_options = BEARER_ONLY

    def __init__(self, options: RunConfig) -> None:
        for name in options.extra_body.keys() & _OUR_FIELDS.keys():
            raise InputError(f"--extra-body cannot set '{name}': {_OUR_FIELDS[name]}.")
        super().__init__(openai, openai.AsyncOpenAI, find_endpoint("openai", options))
        self._options = options

    def body(self, question: Question, max_tokens: int | None) -> dict[str, Any]:
        options = self._options
        sampling = {"temperature": options.temperature, "max_output_tokens": max_tokens}
        body: dict[str, Any] = {
            "model": options.model,
            "input": [{"role": "user", "content": [self._part(part) for part in question.parts()]}],
            "store": False,
            **{name: value for name, value in sampling.items() if value is not None},
            **options.extra_body,
        }
        if options.reasoning_effort is not None:
            body["reasoning"] = {**mapping(body.get("reasoning")), "effort": options.reasoning_effort}
        return body

    def read(self, body: dict[str, Any]) -> Reply | None:
        status, items = body.get("status"), [mapping(item) for item in listed(body.get("output"))]
        if holds_error(body) or status not in ("completed", "incomplete", None):
            return None
        finish = "stop"
        if status == "incomplete":
            finish = ending_of(mapping(body.get("incomplete_details")).get("reason") or "unknown")
            if finish == "reasoning_deadline_exceeded":
                # Not retried: the same reasoning would be billed again.
                raise CallFailed("the model reasoned past the provider's deadline. Lower --reasoning-effort.")
            if finish not in ("length", "refusal"):
                return None
        messages = [item for item in items if item.get("type") == "message"]
        # Commentary is what the model says on its way to the answer.
        answers = [
            read_content(item.get("content")) for item in messages if item.get("phase") != "commentary"
        ]
        thoughts = [
            read_content(item.get("content")).text for item in messages if item.get("phase") == "commentary"
        ]
        for item in items:
            if item.get("type") == "reasoning":
                thoughts += [read_content(item.get(name)).thinking for name in ("summary", "content")]
        text, refusal = "\n".join(said.text for said in answers), "".join(said.refusal for said in answers)
        if not text.strip() and refusal:
            text, finish = refusal, "refusal"
        if not text.strip() and finish == "stop" and not (answers and status):
            if any(item.get("type") != "reasoning" for item in items):
                raise UnknownShape("an output with no final message")
            return None
        return Reply(text, finish, reasoning="\n".join(filter(None, thoughts)) or None)

    def usage(self, body: dict[str, Any]) -> Usage:
        usage = mapping(body.get("usage"))
        cache = mapping(usage.get("input_tokens_details"))
        return reported_usage(
            reported_cost(usage),
            input_tokens=usage.get("input_tokens"),
            output_tokens=usage.get("output_tokens"),
            reasoning_tokens=mapping(usage.get("output_tokens_details")).get("reasoning_tokens"),
            cached_tokens=cache.get("cached_tokens") or None,
            cache_write_tokens=cache.get("cache_write_tokens") or None,
        )

    def _part(self, part: str | bytes) -> dict[str, Any]:
        if isinstance(part, str):
            return {"type": "input_text", "text": encodable(part)}
        return {"type": "input_image", "image_url": image_url(part), "detail": self._options.detail or "auto"}
