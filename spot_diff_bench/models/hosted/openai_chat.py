"""`openai`: chat completions, as OpenAI, OpenRouter, Gemini, vLLM, Ollama and llama.cpp serve them."""

import re
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import openai

from spot_diff_bench.core.case import Question, Reply, Usage
from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.models.base import (
    CallFailed,
    TokenLimitRefused,
    TryAgain,
    amount,
    encodable,
    reported_usage,
)
from spot_diff_bench.models.content import UnknownShape, ended_badly, ending_of, read_content
from spot_diff_bench.models.hosted.endpoint import find_endpoint
from spot_diff_bench.models.hosted.failures import first, holds_error, mapping
from spot_diff_bench.models.hosted.http_api import HttpAdapter, image_url

BEARER_ONLY = MappingProxyType({"security": {"bearer_auth": True}})
"""As the SDK's own methods have it. Otherwise an admin key in the environment could be sent."""
_KNOWN_FIELDS = ("role", "name", "content", "refusal", "reasoning", "reasoning_content", "reasoning_details")
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNKNOWN_FIELD = re.compile(
    r"unsupported|not supported|unknown|unrecogni[sz]ed|unexpected|not permitted", re.I
)


class OpenAIChat(HttpAdapter):
    path = "/chat/completions"
    request_options = BEARER_ONLY

    def __init__(self, options: RunConfig) -> None:
        endpoint = replace(find_endpoint("openai", options), speaks_chat=True)
        super().__init__(openai, openai.AsyncOpenAI, endpoint)
        self._options = options
        # OpenAI's reasoning models refuse the old name, and Ollama silently ignores the new one.
        at_openai = endpoint.origin.endswith((".openai.com", ".azure.com"))
        self._first_cap = options.max_tokens_field or ("max_completion_tokens" if at_openai else "max_tokens")
        self._cap: str = self._first_cap

    async def ask(self, question: Question, max_tokens: int | None) -> Reply:
        cap = self._cap
        try:
            return await super().ask(question, max_tokens)
        except CallFailed as error:
            if max_tokens is None or not self._refuses_name(cap, error):
                raise
        self._cap = _OTHER_CAP[cap]
        return await super().ask(question, max_tokens)

    def read(self, body: dict[str, Any]) -> Reply | None:
        choice = first(body.get("choices"))
        finish = ending_of(choice.get("finish_reason"))
        if holds_error(body) or holds_error(choice) or finish == "error":
            return None
        message = mapping(choice.get("message"))
        said = read_content(message.get("content"))
        text = said.text
        if not text and (refusal := message.get("refusal") or said.refusal):
            text, finish = str(refusal), "refusal"
        if not text.strip() and finish != "refusal":
            others = [name for name, value in message.items() if value and name not in _KNOWN_FIELDS]
            others += [name for name in ("text", "delta") if choice.get(name)]
            if others and finish == "stop":
                raise UnknownShape(f"no content, but {', '.join(others)}")
            # An empty reply counts only if the server says that the model finished.
            if ended_badly(text, finish) or (
                finish == "stop" and not (message and choice.get("finish_reason"))
            ):
                return None
        reasoning = message.get("reasoning") or message.get("reasoning_content") or said.thinking
        return Reply(text, finish, reasoning=str(reasoning) if reasoning else None)

    def usage(self, body: dict[str, Any]) -> Usage:
        return _usage(mapping(body.get("usage")))

    def _refuses_name(self, cap: str, error: CallFailed) -> bool:
        if self._options.max_tokens_field or isinstance(error, TryAgain | TokenLimitRefused):
            return False
        return cap == self._first_cap and cap in str(error) and bool(_UNKNOWN_FIELD.search(str(error)))

    def body(self, question: Question, max_tokens: int | None) -> dict[str, Any]:
        options = self._options
        sampling = {
            "temperature": options.temperature,
            "reasoning_effort": options.reasoning_effort,
            self._cap: max_tokens,
        }
        return {
            "model": options.model,
            "messages": [{"role": "user", "content": [self._part(part) for part in question.parts()]}],
            **{name: value for name, value in sampling.items() if value is not None},
            **options.extra_body,
        }

    def _part(self, part: str | bytes) -> dict[str, Any]:
        if isinstance(part, str):
            return {"type": "text", "text": encodable(part)}
        detail = {"detail": self._options.detail} if self._options.detail else {}
        return {
            "type": "image_url",
            "image_url": {"url": image_url(part), **detail},
        }


def reported_cost(usage: dict[str, Any]) -> float | None:
    cost = amount(usage.get("cost"))
    if usage.get("is_byok") is not True:
        return cost
    # With one's own provider key, OpenRouter's cost is only its fee.
    upstream = amount(mapping(usage.get("cost_details")).get("upstream_inference_cost"))
    return None if upstream is None else upstream + (cost or 0)


def _usage(usage: dict[str, Any]) -> Usage:
    sent, received, total = (
        amount(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total")
    )
    if sent is not None and total is not None:
        # Gemini leaves thinking out of completion_tokens, and bills it.
        received = max(received or 0, total - sent)
    reasoning = mapping(usage.get("completion_tokens_details")).get("reasoning_tokens")
    cache = mapping(usage.get("prompt_tokens_details"))
    return reported_usage(
        reported_cost(usage),
        input_tokens=sent,
        output_tokens=received,
        reasoning_tokens=reasoning,
        cached_tokens=cache.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or None,
        cache_write_tokens=cache.get("cache_write_tokens") or None,
    )
