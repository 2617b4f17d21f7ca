"""The record of one call: what a model or a judge said, or why it said nothing, and what that cost."""

import hashlib
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, Field, PrivateAttr

from spot_diff_bench.core.case import GIVEN_UP as GIVEN_UP
from spot_diff_bench.core.case import NOT_SERVED, Reply, Usage
from spot_diff_bench.models.base import CallFailed

_RARE = (
    "reasoning",
    "served",
    "max_tokens",
    "cut_at",
    "call",
    "calls",
    "judged",
    "cost_source",
    "body",
    "batch",
)


def text_sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


class Key(NamedTuple):
    """One question of a run."""

    case_id: str
    repeat: int = 0
    rotation: int = 0
    """The index in `Track.wordings`."""


class Response(BaseModel):
    """A line of responses.jsonl or verdicts.jsonl. It counts as an error if `error` is set."""

    case_id: str
    repeat: int = Field(default=0, ge=0)
    rotation: int = Field(default=0, ge=0)
    reply: str | None = None
    finish_reason: str | None = None
    reasoning: str | None = None
    usage: Usage = Usage()
    """Its cost is at the price of that day."""
    served: dict[str, str] = {}
    """What the provider says that it served, as in `Reply.served`."""
    cost_source: str | None = None
    """"provider", or the price that the tokens were charged at."""
    seconds: float = 0.0
    """Of the attempt that succeeded. 0 where it was not timed."""
    attempts: int = 1
    max_tokens: int | None = None
    """The user's token limit at the time."""
    cut_at: int | None = None
    """Set where a token limit of ours cut the reply off. The line is then an error, which keeps the text."""
    error: str | None = None
    body: str | None = None
    """Set on an error under HTTP 200: what the provider sent."""
    batch: str | None = None
    """`Batch.token` of the batch that it came in."""
    call: str | None = None
    """Set on a call that a tool made on its way to the reply: a hash of what it asked."""
    calls: int | None = None
    """Set on a tool's reply: the number of calls behind it. `usage` is their sum."""
    judged: str | None = None
    """Set on a verdict: `text_sha256` of the reply that it is about."""

    _failure: CallFailed | None = PrivateAttr(None)

    @classmethod
    def of(cls, key: Key, reply: Reply, **details: Any) -> Self:
        return cls(
            **key._asdict(),
            reply=reply.text,
            finish_reason=reply.finish_reason,
            reasoning=reply.reasoning,
            usage=reply.usage,
            served=dict(reply.served),
            **details,
        )

    @classmethod
    def of_failure(cls, key: Key, failure: CallFailed) -> Self:
        response = cls(
            **key._asdict(),
            error=str(failure),
            usage=failure.usage or Usage(),
            served=dict(failure.served),
            body=failure.body,
        )
        response._failure = failure
        return response

    @property
    def failure(self) -> CallFailed | None:
        """What the adapter raised. It is not stored."""
        return self._failure

    @property
    def key(self) -> Key:
        return Key(self.case_id, self.repeat, self.rotation)

    @property
    def failed(self) -> bool:
        return self.error is not None or self.reply is None

    @property
    def unpriced(self) -> bool:
        """The call was served, and its cost is unknown."""
        served = self.usage != Usage() or (self.reply is not None and self.finish_reason != GIVEN_UP)
        return served and self.usage.cost is None and self.usage != NOT_SERVED

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"

    def is_about(self, response: "Response | None") -> bool:
        """Whether this verdict is on that reply, and not on one that it has replaced."""
        if response is None or response.reply is None:
            return False
        return self.judged in (None, text_sha256(response.reply))

    def to_reply(self) -> Reply:
        return Reply(self.reply or "", self.finish_reason or "stop", self.usage, self.reasoning, self.served)

    def to_line(self) -> dict[str, Any]:
        """The record as JSON, without the rarer fields where they say nothing."""
        line = self.model_dump(exclude={name for name in _RARE if getattr(self, name) in (None, {})})
        for name in ("cached_tokens", "cache_write_tokens"):
            if line["usage"][name] is None:
                del line["usage"][name]
        return line
