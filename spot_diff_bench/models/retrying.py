"""Ask patiently: within a limit on calls at a time, with a deadline for each and bounded retries."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any

from spot_diff_bench.core.case import NOT_SERVED, Question, Reply, Usage, total_usage
from spot_diff_bench.core.files import validate
from spot_diff_bench.models.base import Answerer, Ask, CallFailed, StopRun, TryAgain, Unreachable
from spot_diff_bench.models.joining import side_by_side
from spot_diff_bench.models.money.billing import Billing
from spot_diff_bench.models.money.budget import Account
from spot_diff_bench.models.options import ModelOptions
from spot_diff_bench.models.registry import Choice, choose_adapter
from spot_diff_bench.models.response import Key, Response
from spot_diff_bench.models.sockets import claim_sockets, release_sockets
from spot_diff_bench.models.throttle import Throttle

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


class Caller:
    def __init__(self, choice: Choice, billing: Billing | None = None) -> None:
        options = choice.options
        self.adapter = adapter = choice.open()
        self.billing = billing or Billing(choice, Account())
        wanted = options.concurrency or adapter.concurrency
        self._sockets = 0 if choice.free else claim_sockets(wanted)
        self.concurrency = self._sockets or wanted
        self.max_tokens = options.max_tokens
        self._side_by_side = options.side_by_side
        self.paid_in_flight = 0
        self.stopped_by: Exception | None = None
        self._free = choice.free
        self._timeout = options.timeout or adapter.timeout
        self._retries = options.retries
        self._throttle = Throttle(self.concurrency)
        self._reached = False
        self._announced_until = 0.0
        self._waits: set[asyncio.Timeout] = set()

    async def aclose(self) -> None:
        release_sockets(self._sockets)
        await self.adapter.close()

    async def as_sent(self, question: Question) -> Question:
        joins = self._side_by_side and len(question.images) == 2
        return await asyncio.to_thread(side_by_side, question) if joins else question

    async def ask(self, question: Question) -> Reply:
        """For a question that is no case of a run. It raises `CallFailed` if there is no reply."""
        return (await self._call(Key(""), question)).to_reply()

    async def respond(self, key: Key, question: Question) -> Response:
        """The question's record, whether it got a reply or not."""
        try:
            return await self._call(key, question)
        except CallFailed as failure:
            return Response.of_failure(key, failure)

    async def _call(self, key: Key, question: Question) -> Response:
        """The usage of its reply, or of its failure, is that of all its attempts."""
        billed: list[CallFailed] = []
        question = await self.as_sent(question)
        try:
            response = await self._retrying(key, question, billed)
        except Exception as error:
            if not billed:
                raise
            self.billing.account.unstored -= _cost_of(billed)
            # This question is recorded as failed, so that its bill is stored. The next one raises the stop.
            failure = error if isinstance(error, CallFailed) else billed[-1]
            if failure is not error:
                self.stop(error)
            failure.usage = total_usage(each.usage for each in billed if each.usage)
            failure.cost_source = billed[-1].cost_source
            raise failure from None
        if billed:
            self.billing.account.unstored -= _cost_of(billed)
            if response.usage == NOT_SERVED:
                response.cost_source = billed[-1].cost_source
            usage = total_usage([response.usage, *(each.usage for each in billed if each.usage)])
            response.usage = usage if response.cost_source else replace(usage, cost=None)
        return response

    def stop(self, cause: Exception) -> None:
        """Paid calls in flight go on. Every other, waiting or still to come, raises the first cause."""
        if self.stopped_by is None:
            self.stopped_by = cause
            for wait in self._waits:
                wait.reschedule(0)

    @asynccontextmanager
    async def unless_stopped(self) -> AsyncIterator[None]:
        """For a wait that `stop` may end."""
        if self.stopped_by is None:
            try:
                async with asyncio.timeout(None) as wait:
                    self._waits.add(wait)
                    try:
                        yield
                    finally:
                        self._waits.remove(wait)
                return
            except TimeoutError:
                if not wait.expired():
                    raise
        assert self.stopped_by is not None
        raise self.stopped_by

    async def _retrying(self, key: Key, question: Question, billed: list[CallFailed]) -> Response:
        attempts = timeouts = 0
        while True:
            attempts += 1
            try:
                return await self._attempt(key, question, attempts)
            except StopRun as stop:
                self.stop(stop)
                raise
            except TimeoutError:
                timeouts += 1
                failure: CallFailed = TryAgain(f"No reply within {self._timeout:g} s (--timeout).")
            except CallFailed as error:
                failure = error
            failure.attempts = attempts
            if failure.usage not in (None, Usage()):
                billed.append(failure)
                self.billing.account.unstored += _cost_of([failure])
            last = attempts > self._retries or timeouts == MOST_TIMEOUTS
            if isinstance(failure, Unreachable) and not self._reached:
                if last or attempts == FIRST_CONTACT_ATTEMPTS:
                    raise StopRun(f"{failure}. Check the base URL, and that the server is running.")
            else:
                self._reached = True
            if last or not isinstance(failure, TryAgain):
                raise failure
            async with self.unless_stopped():
                await asyncio.sleep(self._announced(wait_after(failure), failure))

    def _announced(self, wait: float, failure: TryAgain) -> float:
        if wait > NOTABLE_WAIT and time.monotonic() > self._announced_until:
            self._announced_until = time.monotonic() + wait
            log.warning("Waiting %.0f s after: %s", wait, failure)
        return wait

    async def _attempt(self, key: Key, question: Question, attempts: int) -> Response:
        async with AsyncExitStack() as slot:
            async with self.unless_stopped():
                await slot.enter_async_context(self._throttle.slot())
                reserved = await self.billing.reserve(question)
            began = time.monotonic()
            # A call that times out or is abandoned may be billed all the same.
            usage: Usage | None = Usage()
            reply = None
            try:
                reply = await self._ask_once(question)
                usage, source = self.billing.priced(reply.usage)
            except StopRun:
                usage = None
                raise
            except CallFailed as failure:
                if failure.usage is not None:
                    failure.usage, failure.cost_source = self.billing.priced(failure.usage)
                usage = failure.usage
                if isinstance(failure, TryAgain):
                    self._heed(failure, began)
                raise
            finally:
                self.billing.settle(question, reserved, usage, replied=reply is not None)
            self._reached = True
            self._throttle.succeeded()
            return Response.of(
                key,
                replace(reply, usage=usage),
                seconds=round(time.monotonic() - began, 3),
                attempts=attempts,
                max_tokens=self.max_tokens,
                cost_source=source,
            )

    async def _ask_once(self, question: Question) -> Reply:
        if self.stopped_by:
            raise self.stopped_by
        if self._free:
            async with self.unless_stopped(), asyncio.timeout(self._timeout):
                return await self.adapter.ask(question, self.max_tokens)
        self.paid_in_flight += 1
        try:
            async with asyncio.timeout(self._timeout):
                return await self.adapter.ask(question, self.max_tokens)
        finally:
            self.paid_in_flight -= 1

    def _heed(self, failure: TryAgain, began: float) -> None:
        if failure.after is not None and failure.after > LONGEST_RETRY_AFTER:
            raise StopRun(
                f"The provider asks for a wait of {failure.after / 60:.0f} minutes ({failure}). Wait."
            ) from failure
        if failure.throttled:
            self._throttle.pushed_back(began, failure.after)


@asynccontextmanager
async def open_model(adapter: str | Answerer, **options: Any) -> AsyncIterator[Ask]:
    """A retrying `ask` for calls outside a run. The options are those of `ModelOptions`.

        async with open_model("openai", model="gpt-5") as ask:
            reply = await ask(Question("What changed?", (before, after)))

    `ask` raises `CallFailed` when one question got no reply, and `StopRun` when none will.
    """
    choice = choose_adapter(adapter, validate(ModelOptions, options, "The model's settings"))
    caller = Caller(choice)
    try:
        yield caller.ask
    finally:
        await caller.aclose()


def _cost_of(failures: list[CallFailed]) -> float:
    return total_usage(failure.usage for failure in failures if failure.usage).cost or 0.0


def wait_after(failure: TryAgain) -> float:
    wait = min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** (failure.attempts - 1)) * random.uniform(0.5, 1)
    if failure.after is not None:
        return max(failure.after, wait)
    return wait * THROTTLED_FACTOR if failure.throttled else wait
