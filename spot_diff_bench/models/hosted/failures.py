"""What an API's error means for the run: try again, give up on this question, or stop."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from spot_diff_bench.core.case import Usage
from spot_diff_bench.models.base import CallFailed, Filtered, StopRun, TokenLimitRefused, TryAgain, amount
from spot_diff_bench.models.hosted.endpoint import Endpoint

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit balance|insufficient[ _](credits|balance|funds)|credits are depleted", re.I
)
_SPEND_LIMIT = re.compile(r"API usage limits?|spend(ing)? (limit|cap)|billing[ _]hard[ _]limit", re.I)
_NO_IMAGES = re.compile(
    r"image input is not supported|not a multi-?modal model|does not support (image|vision)"
    r"|image_url is only supported by certain models",
    re.I,
)
_ONLY_RESPONSES = re.compile(r"v1/responses|responses api|not a chat model", re.I)
_BAD_KEY = re.compile(
    r"api[ _]key[ _](is )?(not valid|invalid|expired)|(invalid|incorrect|valid)[ _]api[ _]key", re.I
)
_NO_MODEL = re.compile(
    r"model_not_found|not a valid model|(unknown|invalid|no such) model"
    r"|model\b.{0,100}?(not found|does not exist)",
    re.I,
)
_ACCOUNT = re.compile(
    r"\b(account|organi[sz]ation|project|workspace|subscription|access|billing)(\b|_).{0,40}?"
    r"(disabled|deactivated|suspended|terminated|blocked|banned|flagged|archived|verified|not[ _]active)"
    r"|location is not supported|unsupported_country|data_residency_mismatch|\bArrearage\b",
    re.I,
)
_REFUSAL_CODES = frozenset(
    {
        "bio_policy",
        "content_filter",
        "content_policy_violation",
        "data_inspection_failed",
        "image_content_policy_violation",
        "prohibited_content",
        "responsibleaipolicyviolation",
    }
)
# The wordings of OpenAI, Anthropic, Gemini, OpenRouter, Together, Groq, DeepSeek, vLLM and SGLang.
_TOKEN_LIMIT = re.compile(
    r"max_?(completion_|output_?|new_)?tokens|(in|for) the (completion|output)|output tokens", re.I
)
_TOO_LARGE = re.compile(
    r"too (large|big|high)|exceed|maximum|at most|less than|range|<=|context length"
    r"|(not be|n't be|is) (greater|larger) than",
    re.I,
)
_LARGEST_LIMIT = re.compile(
    r"(?:at most|<=|less than or equal to|\d >|\[1,|\(inclusive\) to|max_total_tokens=|max_model_len=)"
    r" ?`?(\d+)"
)
_CONTEXT = re.compile(r"(?:context length (?:is|of)(?: only)?|\d \+ \d+ >|` must be <=) (\d+)")
_PROMPT = re.compile(
    r"(\d+) (?:in the messages|in your prompt|input tokens|of \w+ input|`inputs` tokens"
    r"|tokens from the input|\+ \d+ >)"
)
_LONGEST_COMPLAINT = 1000
"""What follows is the request quoted back, whose words must not be read as the server's."""
_GATEWAY_TIMEOUTS = (504, 524)
"""The model behind the gateway may still finish the call, and bill it."""
_STATUS_OF_CODE = {
    "authentication_error": 401,
    "billing_error": 402,
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "misalignment_policy_violation": 400,
    "not_found_error": 404,
    "overloaded_error": 529,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


class NoSuchPath(StopRun):
    """A 404 or 405 that does not speak of a model."""

    def __init__(self, message: str, response: str) -> None:
        super().__init__(message)
        self.response = response


def failure_of(
    status: int, headers: Mapping[str, str], body: str, endpoint: Endpoint
) -> CallFailed | StopRun:
    """For a response whose status or body says that it failed."""
    error = _error_in(body)
    said = endpoint.hide_secrets(str(error.get("message") or body)) or "no message"
    # OpenRouter passes on its host's error. It concerns OpenRouter's account there, so it stops no run.
    upstream = endpoint.hide_secrets(str(mapping(error.get("metadata")).get("raw") or ""))
    message = f"HTTP {status}: {said}{f' ({upstream})' if upstream else ''}"
    signs = f"{said} {error.get('code')} {error.get('type')}"
    if status < 300:
        status = status_in(error, 502)
    if _is_refusal(error):
        return Filtered(message)
    whole = f"{error.get('message') or body} {mapping(error.get('metadata')).get('raw') or ''}"
    if refused := _refused_limit(status, whole[:_LONGEST_COMPLAINT], message):
        return refused
    details = [mapping(detail) for detail in listed(error.get("details"))]
    after = retry_after(headers)
    if after is None:
        delays = (amount(str(detail.get("retryDelay")).removesuffix("s")) for detail in details)
        after = next((delay for delay in delays if delay is not None), None)
    if any(
        "PerDay" in str(mapping(quota).get("quotaId"))
        for detail in details
        for quota in listed(detail.get("violations"))
    ):
        return StopRun(f"The daily quota is used up ({message}). Wait until it is reset, or raise it.")
    if stop := _stop_for(status, signs, message, after, endpoint):
        return stop
    passing = status in (402, 408, 409, 429) or status >= 500
    failure = CallFailed(message)
    if {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing):
        failure = TryAgain(message, after=after, throttled=status in (402, 429, 529))
    if status in _GATEWAY_TIMEOUTS:
        failure.usage = Usage()
    return failure


def _is_refusal(error: Mapping[str, Any]) -> bool:
    """A refusal scores 0 for good, so only a field that is made for it decides, and never a message."""
    metadata = mapping(error.get("metadata"))
    # OpenRouter names what its own moderation flagged, and passes on its host's error as text.
    if metadata.get("reasons") and "flagged_input" in metadata:
        return True
    holders = (error, mapping(error.get("innererror")), metadata, _error_in(str(metadata.get("raw"))))
    codes = (holder.get(name) for holder in holders for name in ("code", "type", "error_type"))
    return any(str(code).lower() in _REFUSAL_CODES for code in codes)


def _refused_limit(status: int, said: str, message: str) -> TokenLimitRefused | None:
    """None unless a smaller token limit may fit."""
    if status in (413, 429) and "Request too large" in said and "tokens per min" in said:
        # The limit counts against the rate limit, and this one would never get through.
        return TokenLimitRefused(message)
    if status not in (400, 413, 422) or not (_TOKEN_LIMIT.search(said) and _TOO_LARGE.search(said)):
        return None
    context, prompt = _CONTEXT.search(said), sum(map(int, _PROMPT.findall(said)))
    if context and prompt:
        room = int(context[1]) - prompt
        return TokenLimitRefused(message, room) if room > 0 else None
    if largest := _LARGEST_LIMIT.search(said):
        return TokenLimitRefused(message, int(largest[1]) - (1 if "(exclusive)" in said else 0))
    return TokenLimitRefused(message)


def _stop_for(
    status: int, signs: str, message: str, after: float | None, endpoint: Endpoint
) -> StopRun | None:
    # OpenRouter's 402 with a wait only means that calls in flight hold the credit.
    no_credit = after is None if status == 402 else _NO_CREDIT.search(signs)
    if no_credit:
        return StopRun(f"The account has no credit left ({message}). Add credit.")
    if _SPEND_LIMIT.search(signs):
        return StopRun(f"The account has reached its spending limit ({message}). Raise it at the provider.")
    if _NO_IMAGES.search(signs):
        return StopRun(
            f"This model takes no images at {endpoint.origin} ({message}). Choose a vision model, "
            "or for llama.cpp start the server with --mmproj."
        )
    if status in (400, 404) and _ONLY_RESPONSES.search(signs) and endpoint.speaks_chat:
        return StopRun(f"This model has no chat completions ({message}). Use --adapter openai_responses.")
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(signs)):
        return StopRun(_key_advice(endpoint, message))
    if status in (403, 407, 451) or (status < 500 and after is None and _ACCOUNT.search(signs)):
        advice = f"Check the account, and that the key in {endpoint.key_variable} may use this model."
        if not endpoint.has_key:
            advice = f"No key was sent. {endpoint.how_to_send_key}"
        return StopRun(f"{endpoint.origin} denies access ({message}). {advice}")
    wrong_model = (
        f"{endpoint.origin} does not serve this model ({message}). Check the model's name, "
        "that it takes images, and the base URL, which for most servers ends in /v1."
    )
    if status in (400, 404, 405, 422) and _NO_MODEL.search(signs):
        return StopRun(wrong_model)
    if status in (404, 405, 501):
        wrong_address = (
            f"{endpoint.origin} has no such address or model ({message}). The base URL has no path, "
            "and for most servers it ends in /v1. Check that, and the model's name."
        )
        return NoSuchPath(wrong_address if endpoint.lacks_path else wrong_model, message)
    return None


def _key_advice(endpoint: Endpoint, message: str) -> str:
    if endpoint.has_key:
        return f"{endpoint.origin} refused the key ({message}). Set {endpoint.key_variable} to a valid one."
    return f"{endpoint.origin} wants a key ({message}), and no key was sent. {endpoint.how_to_send_key}"


def holds_error(record: Mapping[str, Any]) -> bool:
    """Some servers send an empty error with every good reply."""
    error = record.get("error")
    if not isinstance(error, dict):
        return bool(error)
    return any(value and str(value).lower() not in ("0", "200", "ok", "success") for value in error.values())


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that the provider asks for, in seconds."""
    if (milliseconds := amount(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    value = headers.get("retry-after", "")
    if (seconds := amount(value)) is not None:
        return seconds
    try:
        date = parsedate_tz(value)
        return None if date is None else max(0.0, mktime_tz(date) - time.time())
    except (ValueError, OverflowError):
        return None


def _error_in(body: str) -> dict[str, Any]:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    # Gemini wraps its errors in a list, OpenRouter may put one in a choice, and FastAPI calls it "detail".
    found = first(found) if isinstance(found, list) else mapping(found)
    holders = (holder for holder in (found, first(found.get("choices"))) if holds_error(holder))
    error = next(holders, {}).get("error") or found.get("detail") or found
    return error if isinstance(error, dict) else {"message": error}


def status_in(error: Mapping[str, Any], default: int) -> int:
    """The status that an error stands for, where it came under HTTP 200 or in a batch's results."""
    code, number = str(error.get("code")), amount(error.get("code"))
    if number is not None and 400 <= number < 600:
        return int(number)
    # The Responses API has a dozen codes for a bad image, and the same image would fail again.
    if "image" in code.split("_"):
        return 400
    return _STATUS_OF_CODE.get(code) or _STATUS_OF_CODE.get(str(error.get("type")), default)


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(values: object) -> list[Any]:
    return values if isinstance(values, list) else []


def first(values: object) -> dict[str, Any]:
    return mapping(values[0]) if isinstance(values, list) and values else {}
