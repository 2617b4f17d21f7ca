"""`anthropic`: Claude's messages API."""

from typing import Any

from spot_diff_bench.core.case import Question, Reply, Usage
from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.core.errors import require_extra
from spot_diff_bench.core.images import media_type
from spot_diff_bench.models.base import amount, encodable, reported_usage
from spot_diff_bench.models.content import ended_badly, ending_of, read_content
from spot_diff_bench.models.hosted.endpoint import find_endpoint
from spot_diff_bench.models.hosted.failures import holds_error, mapping
from spot_diff_bench.models.hosted.http_api import HttpAdapter, base64_text

_VERSION_WITH_TEMPERATURE = "2023-06-01"
"""Later versions of the API have no sampling settings."""


class AnthropicMessages(HttpAdapter):
    path = "/v1/messages"

    def __init__(self, options: RunConfig) -> None:
        sdk = require_extra("anthropic", "anthropic")
        if options.temperature is not None:
            headers = {"anthropic-version": _VERSION_WITH_TEMPERATURE, **options.headers}
            options = options.model_copy(update={"headers": headers})
        super().__init__(sdk, sdk.AsyncAnthropic, find_endpoint("anthropic", options))
        self._options = options

    def body(self, question: Question, max_tokens: int | None) -> dict[str, Any]:
        options = self._options
        body: dict[str, Any] = {
            "model": options.model,
            "max_tokens": max_tokens,
            "messages": [{"role": "user", "content": [_block(part) for part in question.parts()]}],
            **options.extra_body,
        }
        if options.temperature is not None:
            body["temperature"] = options.temperature
        if options.reasoning_effort is not None:
            body["output_config"] = {**mapping(body.get("output_config")), "effort": options.reasoning_effort}
        return body

    def read(self, body: dict[str, Any]) -> Reply | None:
        content, reason = body.get("content"), body.get("stop_reason")
        if holds_error(body) or (finish := ending_of(reason)) == "error":
            return None
        said = read_content(content)
        if ended_badly(said.text, finish) or not (said.text or (reason and content is not None)):
            return None
        return Reply(said.text, finish, reasoning=said.thinking or None)

    def usage(self, body: dict[str, Any]) -> Usage:
        usage = mapping(body.get("usage"))
        sent = amount(usage.get("input_tokens"))
        read, written = (amount(usage.get(f"cache_{use}_input_tokens")) for use in ("read", "creation"))
        return reported_usage(
            usage.get("cost"),
            input_tokens=None if sent is None else sent + (read or 0) + (written or 0),
            output_tokens=usage.get("output_tokens"),
            reasoning_tokens=mapping(usage.get("output_tokens_details")).get("thinking_tokens"),
            cached_tokens=read or None,
            cache_write_tokens=written or None,
        )


def _block(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": encodable(part)}
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": media_type(part), "data": base64_text(part)},
    }
