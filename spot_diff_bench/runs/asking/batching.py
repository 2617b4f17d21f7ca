"""`--batch`: submit, poll and collect. A kill at any step neither loses a reply nor pays for one twice.

A batch's file is written before the provider is asked to create it, and removed once its results are stored.
"""

import asyncio
import logging
import secrets
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean
from typing import TypeVar

from spot_diff_bench.core.messages import counted
from spot_diff_bench.models.base import BatchPending, CallFailed, StopRun, TryAgain
from spot_diff_bench.models.hosted.batches import State, Undecided, batch_api
from spot_diff_bench.models.hosted.http_api import MOST_KEPT_CHARS, json_object
from spot_diff_bench.models.money.billing import Billing
from spot_diff_bench.models.money.budget import CapReached
from spot_diff_bench.models.money.prices import REPORTED
from spot_diff_bench.models.retrying import Caller, wait_after
from spot_diff_bench.runs.asking.judging import Judge
from spot_diff_bench.runs.asking.stage import log_errors, work_through
from spot_diff_bench.runs.planning.jobs import Job
from spot_diff_bench.runs.planning.plan import Plan
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Batch, Key, Response
from spot_diff_bench.stored.run import read_run

FIRST_POLL, LONGEST_POLL = 2.0, 60.0
LISTING_DELAY = 60.0
"""A batch whose creation was cut short may show in the provider's list this much later."""
TRANSFER_SECONDS = 3600.0
MOST_CREATIONS_LOST = 3
TRIAL_CALLS = 3
_ENVELOPE_BYTES = 100

_Result = TypeVar("_Result")
log = logging.getLogger(__name__)


async def ask_in_batches(
    plan: Plan, jobs: Sequence[Job], folder: RunFolder, caller: Caller, judge: Judge | None
) -> None:
    """It collects the folder's open batches too."""
    waiting = deque(jobs)
    if not plan.open_batches:
        if not await _try_directly(waiting, folder, caller):
            waiting.clear()
        if judge and judge.capped:
            await judge.catch_up()
    await _Batches(plan, waiting, folder, caller, judge).run()


async def _try_directly(waiting: deque[Job], folder: RunFolder, caller: Caller) -> bool:
    """A batch takes hours to report a bad setting, and a cap needs to know what calls cost."""

    async def ask(job: Job) -> Response:
        waiting.remove(job)
        return await caller.respond(job.key, job.wording.question(job.case))

    async def try_these(jobs: Sequence[Job]) -> None:
        await work_through("Asking directly", jobs, ask, folder.responses, caller)

    if caller.billing.capped and not caller.billing.knows_worst_case:
        stored = read_run(folder.path)
        answered = {line.case_id for line in stored.responses.values() if not line.failed}
        seen = {case.track for case in stored.cases if case.id in answered}
        firsts = {job.case.track: job for job in reversed(waiting) if job.case.track not in seen}
        await try_these(list(firsts.values()))
    for trial in range(TRIAL_CALLS + 1):
        stored = read_run(folder.path)
        if not waiting or any(line.reply is not None for line in stored.model_calls):
            return True
        if trial < TRIAL_CALLS:
            await try_these([waiting[0]])
    log.warning("No batch was submitted, since no direct call got a reply.")
    return False


class _Batches:
    def __init__(
        self, plan: Plan, waiting: deque[Job], folder: RunFolder, caller: Caller, judge: Judge | None
    ) -> None:
        self._plan, self._waiting, self._folder, self._caller = plan, waiting, folder, caller
        self._api = batch_api(plan.model.api, caller.adapter)
        self._account = caller.billing.account
        # Direct calls cost twice as much, so their tokens are priced again.
        replies = (
            line.usage if line.cost_source == REPORTED else replace(line.usage, cost=None)
            for line in read_run(folder.path).model_calls
            if line.reply is not None
        )
        self._billing = Billing(plan.model, self._account, replies, batch=True)
        self._open = list(plan.open_batches)
        self._jobs = {job.key: job for job in plan.to_ask}
        self._first_missed: dict[str, float] = {}
        self._judge, self._kept_for_judge = judge, 0.0
        self._creations_lost = 0
        self._short_of: float | None = None
        self._errors: Counter[str] = Counter()

    async def run(self) -> None:
        pause = FIRST_POLL
        try:
            # With no price, nothing more is submitted, and what is open must still be collected.
            with suppress(CapReached):
                self._reserve_for_earlier()
            while True:
                for batch in list(self._open):
                    await self._check(batch)
                while await self._submit():
                    pause = FIRST_POLL
                if not self._open:
                    break
                if not self._plan.options.wait and not self._first_missed:
                    raise BatchPending(self._left_open())
                async with self._caller.unless_stopped():
                    await asyncio.sleep(pause)
                pause = min(LONGEST_POLL, pause * 1.5)
        finally:
            self._account.settle(pledged=self._kept_for_judge)
            log_errors("In batches", self._errors)
        if self._short_of is not None:
            raise self._account.refusal(self._short_of)

    def _reserve_for_earlier(self) -> None:
        """For batches that were submitted under no cap, and for the verdicts on what was asked before."""
        for batch in self._open if self._billing.capped and self._waiting else ():
            if not batch.pledged:
                like = [self._jobs[key] for key in batch.questions if key in self._jobs] or [self._waiting[0]]
                each = fmean(self._billing.needed(job.wording.question(job.case)) for job in like)
                batch.pledged = each * len(batch.questions)
                self._account.settle(pledged=-batch.pledged)
                self._folder.save_batch(batch)
        if self._judge:
            others = self._judge.tried | {job.key for job in self._waiting}
            due = (job for job in self._plan.to_judge if job.key not in others)
            self._kept_for_judge = sum(map(self._judge.needed, due))
            self._account.settle(pledged=-self._kept_for_judge)

    async def _submit(self) -> bool:
        """One more batch, if there are questions, room in the queue and money."""
        token = secrets.token_hex(8)
        requests, keys, pledged = await self._fill(token)
        if not requests:
            return False
        try:
            newest = await self._patiently("list batches", self._api.newest)
            body = await self._patiently("upload a batch", lambda: self._api.prepare(token, requests))
            requests.clear()
            settings = self._plan.settings
            batch = Batch(
                token=token,
                newest_before=newest,
                created=time.time(),
                endpoint=settings.endpoint,
                max_tokens=settings.max_tokens,
                pledged=pledged,
                questions=keys,
            )
            self._folder.save_batch(batch)
        except BaseException:
            self._account.settle(pledged=pledged)
            raise
        self._open.append(batch)
        try:
            async with asyncio.timeout(TRANSFER_SECONDS):
                batch.id = await self._api.create(body)
        except (CallFailed, StopRun, TimeoutError) as failure:
            if isinstance(failure, TimeoutError | TryAgain) and not getattr(failure, "throttled", False):
                log.warning("It is not known whether a batch was created (%s). Looking for it.", failure)
                self._first_missed[token] = time.monotonic()
                return False
            self._close(batch)
            raise StopRun(f"The batch was refused. {failure}") from None
        self._folder.save_batch(batch)
        log.warning("Submitted the batch %s, of %s.", batch.id, counted(len(keys), "request"))
        return True

    async def _fill(self, token: str) -> tuple[list[bytes], list[Key], float]:
        most = self._api.most_requests
        if size := self._plan.options.batch_size:
            most = min(most, size - sum(len(batch.questions) for batch in self._open))
        requests: list[bytes] = []
        keys: list[Key] = []
        room, pledged, self._short_of = self._api.most_bytes - _ENVELOPE_BYTES, 0.0, None
        while self._waiting and len(requests) < most:
            job = self._waiting[0]
            question = await self._caller.as_sent(job.wording.question(job.case))
            request = self._api.request(f"{token}-{len(requests)}", question, self._caller.max_tokens)
            room -= len(request) + 1
            if room < 0 and requests:
                break
            needed = self._billing.needed(question) if self._billing.capped else 0.0
            verdict = self._judge.needed(job) if self._judge else 0.0
            if not self._account.pledge(needed + verdict):
                self._short_of = needed + verdict
                break
            self._kept_for_judge += verdict
            pledged += needed
            requests.append(request)
            keys.append(self._waiting.popleft().key)
        return requests, keys, pledged

    async def _check(self, batch: Batch) -> None:
        if batch.id is None:
            await self._look_for(batch)
        if (batch_id := batch.id) is None:
            return
        try:
            state = await self._patiently(f"poll the batch {batch_id}", lambda: self._api.state(batch_id))
            if not state.ended:
                return
            lines = await self._patiently(f"collect the batch {batch_id}", lambda: self._api.results(state))
        except StopRun as stop:
            if stop is self._caller.stopped_by:
                raise
            file = self._folder.batch_file(batch)
            raise StopRun(
                f"{stop} If the batch is gone for good, delete {file} to ask its cases anew."
            ) from None
        # A kill may have come between storing the results and removing the batch's file.
        stored = {line.key for line in read_run(self._folder.path).model_calls if line.batch == batch.token}
        responses = [line for line in self._responses(batch, state, lines) if line.key not in stored]
        self._folder.responses.extend(responses)
        for line in responses:
            self._billing.learn(line.usage, replied=not line.failed)
            self._errors.update(filter(None, [line.error]))
        unpriced = sum(line.unpriced for line in responses)
        billed = sum(line.usage.cost or 0.0 for line in responses)
        self._close(batch, billed, lost=batch.pledged * unpriced / len(batch.questions))
        replies = counted(sum(not line.failed for line in responses), "reply", "replies")
        log.warning("Collected the batch %s: %s.", batch_id, replies)

    async def _look_for(self, batch: Batch) -> None:
        known = [other.id for other in self._open if other.id]
        size = len(batch.questions)
        try:
            batch.id = await self._patiently(
                "list batches", lambda: self._api.find(batch.token, size, batch.newest_before, known)
            )
        except Undecided:
            self._first_missed.pop(batch.token, None)
            return
        if batch.id is not None:
            self._first_missed.pop(batch.token, None)
            self._folder.save_batch(batch)
            return
        long_ago = time.time() - batch.created > TRANSFER_SECONDS + LISTING_DELAY
        if batch.token not in self._first_missed and not long_ago:
            log.warning("A batch may not have been created. Looking for it for %.0f s.", LISTING_DELAY)
        missed = self._first_missed.setdefault(batch.token, time.monotonic())
        if long_ago or time.monotonic() - missed >= LISTING_DELAY:
            del self._first_missed[batch.token]
            self._close(batch)
            self._creations_lost += 1
            if self._creations_lost > MOST_CREATIONS_LOST:
                raise StopRun("The provider fails to create a batch. Wait, or leave out --batch.")
            if self._plan.options.batch:
                self._waiting.extendleft(
                    self._jobs[key] for key in reversed(batch.questions) if key in self._jobs
                )

    def _responses(self, batch: Batch, state: State, lines: Sequence[str]) -> Iterator[Response]:
        names = {f"{batch.token}-{index}": key for index, key in enumerate(batch.questions)}
        results, unread = {}, []
        for line in lines:
            result = json_object(line)
            if (name := str(result.get("custom_id"))) in names:
                results[name] = result
            else:
                unread.append(line)
        for name, key in names.items():
            if name in results:
                response = self._response(key, results[name], batch)
            else:
                body = self._api.hidden(unread.pop())[:MOST_KEPT_CHARS] if unread else None
                response = Response(**key._asdict(), error=state.why_missing, body=body)
            response.batch = batch.token
            yield response

    def _response(self, key: Key, result: dict[str, object], batch: Batch) -> Response:
        try:
            reply = self._api.reply_in(result)
        except StopRun as stop:
            return Response(**key._asdict(), error=str(stop))
        except CallFailed as failure:
            if failure.usage is not None:
                failure.usage, failure.cost_source = self._billing.priced(failure.usage)
            return Response.of_failure(key, failure)
        usage, source = self._billing.priced(reply.usage)
        return Response.of(key, replace(reply, usage=usage), cost_source=source, max_tokens=batch.max_tokens)

    def _close(self, batch: Batch, billed: float = 0.0, lost: float = 0.0) -> None:
        self._folder.batch_file(batch).unlink()
        self._open.remove(batch)
        self._account.settle(billed, pledged=batch.pledged, lost=lost)

    async def _patiently(self, what: str, attempt: Callable[[], Awaitable[_Result]]) -> _Result:
        """For a step that is safe to repeat, and to abandon."""
        attempts = 0
        async with self._caller.unless_stopped():
            while True:
                attempts += 1
                try:
                    async with asyncio.timeout(TRANSFER_SECONDS):
                        return await attempt()
                except (CallFailed, StopRun, TimeoutError) as failure:
                    if not isinstance(failure, TryAgain) or attempts > self._plan.model.options.retries:
                        raise StopRun(f"Cannot {what}. {str(failure) or 'It timed out.'}") from None
                    failure.attempts = attempts
                    await asyncio.sleep(wait_after(failure))

    def _left_open(self) -> str:
        queued = counted(sum(len(batch.questions) for batch in self._open), "request")
        later = f", and {len(self._waiting):,} more will follow" if self._waiting else ""
        batches = counted(len(self._open), "open batch", "open batches")
        return f"In {batches}: {queued}{later}. The same command collects them."
