"""A model that can be asked: an adapter with retries, a deadline, a limit on calls at a time, and money."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import replace
from typing import Any, TypeAlias

from spot_diff_bench.core.case import NOT_SERVED, Question, Reply, Usage, total_usage
from spot_diff_bench.core.config import flag, read_config
from spot_diff_bench.models.base import (
    Answerer,
    Ask,
    CallFailed,
    StopRun,
    TokenLimitRefused,
    TryAgain,
    Unreachable,
)
from spot_diff_bench.models.joining import side_by_side
from spot_diff_bench.models.money.billing import LEAST_LIMIT, Billing
from spot_diff_bench.models.money.budget import Account
from spot_diff_bench.models.registry import ModelSpec, choose_model
from spot_diff_bench.models.response import Key, Response
from spot_diff_bench.models.throttle import Throttle, within_open_files

Store: TypeAlias = Callable[[Response], Awaitable[None]]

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
HIGHEST_LIMIT = 256_000
"""Of the token limits that we choose. A reply that passes it is taken to be endless."""

_log = logging.getLogger(__name__)


class Model:
    def __init__(self, spec: ModelSpec, billing: Billing | None = None, models_open: int = 1) -> None:
        """`models_open` is the number of models that share this process's open files."""
        assert spec.load is not None
        config = spec.config
        self.spec = spec
        self.adapter = adapter = spec.load(config)
        self.billing = billing or Billing(spec, Account())
        wanted = config.concurrency or adapter.concurrency
        self.concurrency = wanted if spec.free else within_open_files(wanted, models_open)
        self.side_by_side = config.side_by_side
        self.highest_limit = HIGHEST_LIMIT
        """It falls when the server refuses a token limit of ours as too large."""
        self.paid_in_flight = 0
        self.stopped_by: Exception | None = None
        self._timeout = config.timeout or adapter.timeout
        self._throttle = Throttle(self.concurrency)
        self._reached = False
        self._announced_until = 0.0
        self._waits: set[asyncio.Timeout] = set()

    async def as_sent(self, question: Question) -> Question:
        joins = self.side_by_side and len(question.images) == 2
        return await asyncio.to_thread(side_by_side, question) if joins else question

    async def ask(self, question: Question) -> Reply:
        """For a question that is no case of a run. It raises `CallFailed` if there is no reply."""
        calls: list[Response] = []

        async def keep(response: Response) -> None:
            calls.append(response)

        response = await self.respond(Key(""), question, keep)
        if response.failed:
            raise response.failure or CallFailed(response.error)
        return replace(response.to_reply(), usage=total_usage(call.usage for call in calls))

    async def respond(
        self, key: Key, question: Question, store: Store, earlier: Response | None = None
    ) -> Response:
        """The question's record, whether it got a reply or not.

        `store` gets that record, and before it each attempt that failed and was billed. If `earlier` was cut
        off by a token limit of ours, the question starts from a higher one.
        """
        question = await self.as_sent(question)
        cut = earlier if earlier and earlier.cut_at and self.billing.chooses_limit else None
        most = HIGHEST_LIMIT if cut else self.highest_limit
        while True:
            cut_at = (cut and cut.cut_at) or 0
            if cut and most <= cut_at:
                return cut if cut_at >= HIGHEST_LIMIT else await self._at_its_own_maximum(cut, store)
            try:
                response = await self._retrying(key, question, store, 2 * cut_at, most)
            except _LimitTooHigh as refused:
                most = refused.next_to_try(cut_at)
                self.highest_limit = self.highest_limit if cut else min(self.highest_limit, most)
                continue
            if not response.cut_at:
                return response
            cut, most = response, HIGHEST_LIMIT

    def mark_if_cut(self, response: Response, limit: int | None) -> None:
        """A reply that our limit cut off is no answer. The server's own limit shows in a shorter reply."""
        if self.billing.chooses_limit and limit and response.cut_off and response.max_tokens is None:
            length = response.usage.output_tokens
            if length is None or length >= 0.9 * limit:
                response.cut_at = limit
                response.error = (
                    f"The reply passed the limit of {limit:,} tokens that was chosen for it, so it is not "
                    f"scored. Under {flag(self.spec.flag_prefix + 'max_tokens')} it would count as truncated."
                )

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

    async def _at_its_own_maximum(self, cut: Response, store: Store) -> Response:
        """The server takes no higher limit, so this reply would have been cut off with no cap too."""
        response = Response.of(cut.key, replace(cut.to_reply(), usage=NOT_SERVED), seconds=cut.seconds)
        await store(response)
        return response

    async def _retrying(self, key: Key, question: Question, store: Store, least: int, most: int) -> Response:
        attempts = timeouts = 0

        async def store_unless_empty(response: Response) -> None:
            nonlocal timeouts
            response.attempts = attempts
            timeouts += isinstance(response.failure, _TimedOut)
            if not will_retry(response) or response.usage != Usage():
                await store(response)

        def will_retry(response: Response) -> bool:
            tries_left = attempts <= self.spec.config.retries and timeouts < MOST_TIMEOUTS
            return isinstance(response.failure, TryAgain) and tries_left

        while True:
            attempts += 1
            response = await self._attempt(key, question, store_unless_empty, least, most)
            failure = response.failure
            self._reached |= not isinstance(failure, Unreachable)
            if not self._reached and (attempts == FIRST_CONTACT_ATTEMPTS or not will_retry(response)):
                raise StopRun(f"{failure}. Check the base URL, and that the server is running.")
            if not (isinstance(failure, TryAgain) and will_retry(response)):
                return response
            if failure.after is not None and failure.after > LONGEST_RETRY_AFTER:
                raise StopRun(
                    f"The provider asks for a wait of {failure.after / 60:.0f} minutes ({failure}). Wait."
                )
            async with self.unless_stopped():
                await asyncio.sleep(self._announced(wait_after(failure, attempts), failure))

    def _announced(self, wait: float, failure: TryAgain) -> float:
        if wait > NOTABLE_WAIT and time.monotonic() > self._announced_until:
            self._announced_until = time.monotonic() + wait
            _log.warning("Waiting %.0f s after: %s", wait, failure)
        return wait

    async def _attempt(self, key: Key, question: Question, store: Store, least: int, most: int) -> Response:
        """Its money stays reserved until its record is on the disk, so that a kill cannot hide a bill."""
        async with AsyncExitStack() as slot:
            async with self.unless_stopped():
                await slot.enter_async_context(self._throttle.slot())
                reservation = await self.billing.reserve(question, least, most, self.concurrency)
            limit, began = reservation.max_tokens, time.monotonic()
            # A call that is abandoned may be billed all the same.
            usage: Usage | None = Usage()
            replied = False
            try:
                try:
                    reply = await self._ask_once(question, limit)
                    seconds = round(time.monotonic() - began, 3)
                    response = Response.of(
                        key, reply, seconds=seconds, max_tokens=self.spec.config.max_tokens
                    )
                    self._throttle.succeeded()
                    self.mark_if_cut(response, limit)
                    replied = True
                except CallFailed as failure:
                    usage = failure.usage
                    ours = self.billing.chooses_limit and limit is not None and limit > LEAST_LIMIT
                    if limit and ours and isinstance(failure, TokenLimitRefused):
                        raise _LimitTooHigh(limit, failure.most) from None
                    if isinstance(failure, TryAgain) and failure.throttled:
                        self._throttle.pushed_back(began, min(failure.after or 0, LONGEST_RETRY_AFTER))
                    response = Response.of_failure(key, failure)
                except StopRun as stop:
                    usage = None
                    self.stop(stop)
                    raise
                self.billing.bill(response)
                usage = None if usage is None else response.usage
                await store(response)
                return response
            finally:
                self.billing.settle(reservation, usage, replied)

    async def _ask_once(self, question: Question, max_tokens: int | None) -> Reply:
        if self.stopped_by:
            raise StopRun(str(self.stopped_by))
        free = self.spec.free
        self.paid_in_flight += not free
        try:
            async with self.unless_stopped() if free else nullcontext(), asyncio.timeout(self._timeout):
                return await self.adapter.ask(question, max_tokens)
        except TimeoutError:
            raise _TimedOut(f"No reply within {self._timeout:g} s (--timeout).") from None
        finally:
            self.paid_in_flight -= not free


class _TimedOut(TryAgain):
    usage = Usage()


class _LimitTooHigh(Exception):
    def __init__(self, limit: int, most: int | None) -> None:
        self._limit, self._most = limit, most

    def next_to_try(self, accepted: int) -> int:
        """What the server named, or else halfway down to a limit that it has taken. A refusal is free."""
        named = self._most is not None and self._most < self._limit
        return max(self._most if self._most and named else (accepted + self._limit) // 2, LEAST_LIMIT)


@asynccontextmanager
async def open_model(adapter: str | Answerer, **options: Any) -> AsyncIterator[Ask]:
    """A retrying `ask` for calls outside a run. The options are the model's, as for `run`.

        async with open_model("openai", model="gpt-5") as ask:
            reply = await ask(Question("What changed?", (before, after)))

    `ask` raises `CallFailed` when one question got no reply, and `StopRun` when none will.
    """
    model = Model(choose_model(read_config("open_model", {"adapter": adapter, **options})))
    try:
        yield model.ask
    finally:
        await model.adapter.close()


def wait_after(failure: TryAgain, attempts: int) -> float:
    wait = min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** (attempts - 1)) * random.uniform(0.5, 1)
    if failure.after is not None:
        return max(failure.after, wait)
    return wait * THROTTLED_FACTOR if failure.throttled else wait
