"""What an adapter is, and the ways in which a call can fail."""

import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from types import MappingProxyType
from typing import TypeAlias

from spot_diff_bench.core.case import Question, Reply, Usage
from spot_diff_bench.core.errors import BenchError

Ask: TypeAlias = Callable[[Question], Awaitable[Reply]]
Answerer: TypeAlias = Callable[[Question], str | Reply | Awaitable[str | Reply]]
"""A user's own adapter."""
TIER_FIELDS = ("service_tier", "speed")
"""The fields of a request, and of its response, that choose among a model's prices."""


class CallFailed(BenchError):
    """This question got no reply. Others may."""

    exit_code = 3
    attempts = 1
    usage: Usage | None = None
    """None unless the provider may have served the call. It is empty if no bill came."""
    cost_source: str | None = None
    body: str | None = None
    """What the provider sent, where it may hold a reply that we could not read."""
    served: Mapping[str, str] = MappingProxyType({})
    """As `Reply.served`."""


class TokenLimitRefused(CallFailed):
    """The server finds the token limit too large for its model or its context. Nothing was billed."""

    def __init__(self, message: str, most: int | None = None) -> None:
        super().__init__(message)
        self.most = most
        """The largest limit that would fit, if the server's message shows it."""


class Filtered(CallFailed):
    """A content filter turned the question down, which counts as the model's refusal."""


class TryAgain(CallFailed):
    """A failure that may pass."""

    def __init__(self, message: str, *, after: float | None = None, throttled: bool = False) -> None:
        super().__init__(message)
        self.after = after
        """The seconds that the provider asked us to wait."""
        self.throttled = throttled
        """The provider wants fewer requests."""


class Unreachable(TryAgain):
    """No connection could be made."""


class StopRun(BenchError):
    """No question can get a reply until the user acts: a bad key, an unknown model, an empty account."""


class BatchPending(BenchError):
    """The run's batches have not ended, and it was told not to wait."""

    exit_code = 3


class Adapter(ABC):
    concurrency = 8
    """Calls at a time, unless the user chooses."""
    timeout: float | None = 600.0
    """Seconds for one attempt, unless the user chooses."""

    @abstractmethod
    async def ask(self, question: Question, max_tokens: int | None) -> Reply:
        """One attempt. It raises `CallFailed` or `StopRun`, and never words a failure as a reply."""

    def note_progress(self, answered: int, left: int) -> None:
        """Told before each question, which counts as left, and after the last. `left` is the most to come."""
        return

    async def close(self) -> None:
        """Let go of connections and devices."""
        return


def reported_usage(cost: object = None, **counts: object) -> Usage:
    """Usage from figures that may be anything. A bad figure must not cost us the reply."""
    known = {name: int(number) for name, count in counts.items() if (number := amount(count)) is not None}
    return Usage(**known, cost=amount(cost))


def amount(value: object) -> float | None:
    """The value as a finite number from 0 up, or None."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if math.isfinite(number) and number >= 0 else None


def encodable(text: str) -> str:
    """Text that UTF-8 can carry. A prompt that quotes a reply may hold a lone surrogate."""
    return text.encode("utf-8", "replace").decode()
