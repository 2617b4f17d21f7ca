"""Ask patiently: within a limit on calls at a time, with a deadline for each and bounded retries."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from spot_diff_bench.adapters.base import Adapter, Answerer, Ask, CallFailed, StopRun, TryAgain, Unreachable
from spot_diff_bench.adapters.options import ModelOptions
from spot_diff_bench.adapters.registry import choose_adapter
from spot_diff_bench.adapters.throttle import Throttle
from spot_diff_bench.case import Question, Reply
from spot_diff_bench.files.reading import validate

FIRST_WAIT = 0.25
LONGEST_WAIT = 8.0
THROTTLED_FACTOR = 4
"""Rate limits are counted by the minute, so their retries must span one."""
LONGEST_RETRY_AFTER = 600.0
MOST_TIMEOUTS = 4
"""A call that timed out may still be billed."""
FIRST_CONTACT_ATTEMPTS = 4
NOTABLE_WAIT = 10.0
"""A longer pause would look like a hang, so it is announced."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    reply: Reply
    seconds: float
    """Of the attempt that succeeded."""
    attempts: int


class Caller:
    def __init__(self, adapter: Adapter, options: ModelOptions) -> None:
        self.concurrency = options.concurrency or adapter.concurrency
        self.aclose = adapter.close
        self._adapter = adapter
        self._timeout = options.timeout or adapter.timeout
        self._retries = options.retries
        self._throttle = Throttle(self.concurrency)
        self._reached = False
        self._announced_until = 0.0
        self._stop: StopRun | None = None

    async def ask(self, question: Question) -> Reply:
        return (await self.call(question)).reply

    async def call(self, question: Question) -> Call:
        attempts = timeouts = 0
        while True:
            attempts += 1
            try:
                return Call(*await self._attempt(question), attempts)
            except TimeoutError:
                timeouts += 1
                failure: CallFailed = TryAgain(f"No reply within {self._timeout:g} s (--timeout).")
            except CallFailed as error:
                failure = error
            failure.attempts = attempts
            last = attempts > self._retries or timeouts == MOST_TIMEOUTS
            if isinstance(failure, Unreachable) and not self._reached:
                if last or attempts == FIRST_CONTACT_ATTEMPTS:
                    raise StopRun(f"{failure}. Check the base URL, and that the server is running.")
            else:
                self._reached = True
            if last or not isinstance(failure, TryAgain):
                raise failure
            await asyncio.sleep(self._announced(_wait_after(failure), failure))

    def _announced(self, wait: float, failure: TryAgain) -> float:
        if wait > NOTABLE_WAIT and time.monotonic() > self._announced_until:
            self._announced_until = time.monotonic() + wait
            log.warning("Waiting %.0f s after: %s", wait, failure)
        return wait

    async def _attempt(self, question: Question) -> tuple[Reply, float]:
        async with self._throttle.slot() as began:
            if self._stop:
                raise self._stop
            try:
                async with asyncio.timeout(self._timeout):
                    reply = await self._adapter.ask(question)
            except StopRun as stop:
                self._stop = stop
                raise
            except TryAgain as failure:
                if failure.after is not None and failure.after > LONGEST_RETRY_AFTER:
                    self._stop = StopRun(
                        f"The provider asks for a wait of {failure.after / 60:.0f} minutes ({failure}). Wait."
                    )
                    raise self._stop from failure
                if failure.throttled:
                    self._throttle.pushed_back(began, failure.after)
                raise
            self._reached = True
            self._throttle.succeeded()
            return reply, time.monotonic() - began


@asynccontextmanager
async def open_model(adapter: str | Answerer, **options: Any) -> AsyncIterator[Ask]:
    """A retrying `ask` for calls outside a run. The options are those of `ModelOptions`.

        async with open_model("openai", model="gpt-5") as ask:
            reply = await ask(Question("What changed?", (before, after)))

    `ask` raises `CallFailed` when one question got no reply, and `StopRun` when none will.
    """
    choice = choose_adapter(adapter, validate(ModelOptions, options, "The model's settings"))
    caller = Caller(choice.open(), choice.options)
    try:
        yield caller.ask
    finally:
        await caller.aclose()


def _wait_after(failure: TryAgain) -> float:
    wait = min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** (failure.attempts - 1)) * random.uniform(0.5, 1)
    if failure.after is not None:
        return max(failure.after, wait)
    return wait * THROTTLED_FACTOR if failure.throttled else wait
