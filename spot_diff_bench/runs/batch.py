"""`--batch`: submit, poll and collect. A kill at any step neither loses a reply nor pays for one twice.

A batch's file is written before the provider is asked to create it, and removed once its results are stored.
Under a cap each request's worst case is reserved, so the requests may go in rounds: the bills of one round
free the money for the next.
"""

import asyncio
import logging
import secrets
import time
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean
from typing import TypeVar

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.messages import counted, dollars
from spot_diff_bench.models.base import BatchPending, CallFailed, StopRun, TokenLimitRefused, TryAgain
from spot_diff_bench.models.hosted.batches import State, Undecided, batch_api
from spot_diff_bench.models.hosted.http_api import MOST_KEPT_CHARS, json_object
from spot_diff_bench.models.model import Model, wait_after
from spot_diff_bench.models.money.billing import LEAST_LIMIT, USUAL_LIMIT, Billing
from spot_diff_bench.models.money.budget import ROUNDING, CapReached, NoPrice
from spot_diff_bench.runs.jobs import Job
from spot_diff_bench.runs.loop import log_errors
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.runs.solvers import question_for_judge
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Batch, Key, Response
from spot_diff_bench.stored.run import read_run

FIRST_POLL, LONGEST_POLL = 2.0, 60.0
LISTING_DELAY = 60.0
"""A batch whose creation was cut short may show in the provider's list this much later."""
TRANSFER_SECONDS = 3600.0
MOST_CREATIONS_LOST = 3
TRIAL_CALLS = 3
MOST_ROUNDS = 3
"""Each may take a day."""
BILL_MARGIN = 1.5
"""On the mean bill so far, which may rest on a few calls."""
_ENVELOPE_BYTES = 100

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    job: Job
    dollars: float = 0.0
    """Its worst case, with that of the verdict on its reply."""


class _Pricing:
    """What these jobs may cost in batches, and how many rounds some money needs for them."""

    def __init__(self, jobs: Sequence[Job], sent: Sequence[int], billing: Billing, verdict: float) -> None:
        """`sent` is each job's input tokens at most, and `verdict` the worst case of one verdict."""
        self.jobs, self._sent, self._billing, self._verdict = jobs, sent, billing, verdict

    def worst_cases(self, limit: int) -> list[float]:
        costs = {sent: self._billing.worst_case(sent, limit) for sent in set(self._sent)}
        if None in costs.values():
            raise NoPrice("Nothing bounds what a batch would cost. Give --price INPUT,OUTPUT.")
        return [
            (costs[sent] or 0.0) + (self._verdict if job.wording.judged else 0.0)
            for job, sent in zip(self.jobs, self._sent, strict=True)
        ]

    def covers(self, money: float, limit: int, rounds: int) -> bool:
        waiting, bills = deque(self.worst_cases(limit)), self._billing.bills
        likely = BILL_MARGIN * fmean(bills) + self._verdict if bills else float("inf")
        for _ in range(rounds):
            free = money
            while waiting and waiting[0] <= free + ROUNDING:
                free -= waiting[0]
                money -= min(waiting.popleft(), likely)
        return not waiting

    def largest_limit(self, money: float, least: int, most: int, rounds: int) -> int | None:
        limits = range(least, most + 1)
        covered = bisect_left(limits, True, key=lambda limit: not self.covers(money, limit, rounds))
        return limits[covered - 1] if covered else None

    def least_money(self, limit: int) -> float:
        """In whole cents."""
        cents = range(ceil(100 * sum(self.worst_cases(limit))) + 1)
        return bisect_left(cents, True, key=lambda each: self.covers(each / 100, limit, MOST_ROUNDS)) / 100


class Batches:
    def __init__(
        self,
        plan: Plan,
        folder: RunFolder,
        model: Model,
        judge: Model | None,
        ask_directly: Callable[[Sequence[Job]], Awaitable[None]],
        judge_replies: Callable[[], Awaitable[None]],
    ) -> None:
        self._plan, self._folder, self._model, self._judge = plan, folder, model, judge
        self._ask_directly, self._judge_replies = ask_directly, judge_replies
        self._api = batch_api(plan.model.api, model.adapter)
        self._account = model.billing.account
        self._open = list(plan.open_batches)
        self._round = max((batch.round for batch in self._open), default=0)
        self._limit: int | None = None
        """The token limit of this round's requests."""
        self._due: deque[_Request] = deque()
        """This round's requests that are in no batch yet."""
        self._waiting: list[Job] = []
        """For a later round."""
        self._first_missed: dict[str, float] = {}
        self._creations_lost = 0
        self._errors: Counter[str] = Counter()

    async def collect(self) -> None:
        """The folder's open batches. Their requests are paid for."""
        await self._exchange()

    async def run(self, jobs: Sequence[Job]) -> None:
        """It collects the folder's open batches too."""
        self._waiting = list(jobs)
        if not self._round and not await self._try_directly():
            return
        await self._exchange()
        latest = self._folder.responses.latest
        # They are few, and a further batch for them could take another day.
        await self._ask_directly([job for job in self._plan.jobs if _was_cut(latest.get(job.key))])

    async def _try_directly(self) -> bool:
        """A batch takes hours to report a bad setting, and a cap needs to know how long replies are."""
        latest, billing = self._folder.responses.latest, self._model.billing

        def replied() -> set[str]:
            keys = (key for key, line in latest.items() if not line.failed)
            tracks = {case.id: case.track for case in self._plan.cases}
            return {tracks.get(key.case_id, "") for key in keys}

        async def ask(jobs: Sequence[Job]) -> None:
            keys = {job.key for job in jobs}
            self._waiting = [job for job in self._waiting if job.key not in keys]
            await self._ask_directly(jobs)

        if billing.capped and (billing.chooses_limit or billing.price is None):
            seen = replied()
            firsts = {job.case.track: job for job in reversed(self._waiting) if job.case.track not in seen}
            await ask(list(firsts.values()))
        for _ in range(TRIAL_CALLS):
            if self._waiting and not replied():
                await ask(self._waiting[:1])
        if self._waiting and not replied():
            _log.warning("No batch was submitted, since no direct call got a reply.")
            return False
        return True

    async def _exchange(self) -> None:
        # Direct calls cost twice as much, so this prices their tokens again.
        calls = read_run(self._folder.path).model_calls
        self._billing = Billing(self._plan.model, self._account, calls, batch=True)
        pause = FIRST_POLL
        try:
            while True:
                for batch in list(self._open):
                    await self._check(batch)
                if self._waiting and not self._due:
                    await self._begin_round()
                while await self._submit():
                    pause = FIRST_POLL
                if not (self._open or self._due):
                    return
                if not self._plan.config.wait and not self._first_missed:
                    raise BatchPending(self._left_open())
                async with self._model.unless_stopped():
                    await asyncio.sleep(pause)
                pause = min(LONGEST_POLL, pause * 1.5)
        finally:
            log_errors("In batches", self._errors)
            self._errors.clear()

    # Money

    async def _begin_round(self) -> None:
        """Choose the next requests and their token limit. Open batches may have to free their money first."""
        billing, given = self._billing, self._plan.settings.max_tokens
        most = given or min(USUAL_LIMIT, self._model.highest_limit)
        if not billing.capped:
            self._limit = most if self._plan.model.needs_limit else given
            self._due.extend(map(_Request, self._waiting))
            self._waiting, self._round = [], max(self._round, 1)
            return
        if any(not batch.pledged for batch in self._open):
            # It was submitted under no cap, so only its bill can say what is left.
            return
        pricing, money = await self._pricing(), self._account.free
        least = min(billing.least_roomy_limit(), most)
        limit = pricing.largest_limit(money, least, most, rounds=1)
        if limit is None and self._open:
            return
        if not self._round and not pricing.covers(money, least, MOST_ROUNDS):
            raise self._refusal(pricing, least, "Nothing was submitted: it")
        self._round += not self._open
        self._limit = limit or least
        for job, worst in zip(pricing.jobs, pricing.worst_cases(self._limit), strict=True):
            if (money := money - worst) < -ROUNDING or self._round > MOST_ROUNDS:
                break
            self._due.append(_Request(job, worst))
        if not self._due:
            raise self._refusal(pricing, least, "It")
        self._waiting = self._waiting[len(self._due) :]

    async def _pricing(self) -> _Pricing:
        sent = [self._billing.most_input(await self._question(job)) for job in self._waiting]
        verdict = 0.0
        if self._judge and (judged := next((job for job in self._waiting if job.wording.judged), None)):
            billing, question = self._judge.billing, question_for_judge(judged, "", self._plan.judge_template)
            tokens = billing.most_input(question) + self._billing.longest_reply
            verdict = billing.worst_case(tokens, billing.least_roomy_limit()) or max(billing.bills, default=0)
        return _Pricing(self._waiting, sent, self._billing, verdict)

    def _refusal(self, pricing: _Pricing, limit: int, lead: str) -> CapReached:
        cap, money = self._account.tightest.cap, self._account.free
        enough = ceil(round(100 * (cap - money + pricing.least_money(limit)), 6)) / 100
        remedy = f"a --max-cost of {enough:.2f}"
        shortest = max(self._billing.longest_reply + 1, LEAST_LIMIT)
        if lower := pricing.largest_limit(money, shortest, limit, MOST_ROUNDS):
            remedy = f"--max-tokens {lower}, or {remedy}"
        return CapReached(
            f"{lead} would take more than {MOST_ROUNDS} rounds of batches to ask "
            f"{counted(len(pricing.jobs), 'more request')} of up to {limit:,} tokens under the cap of "
            f"{dollars(cap)}. Give {remedy}, or leave out --batch."
        )

    # Submitting

    async def _question(self, job: Job) -> Question:
        return await self._model.as_sent(await job.question(as_jpeg=True))

    async def _submit(self) -> bool:
        """One more batch, if there are requests and room in the queue."""
        token = secrets.token_hex(8)
        bodies, requests = await self._fill(token)
        if not requests:
            return False
        newest = await self._patiently("list batches", self._api.newest)
        body = await self._patiently("upload a batch", lambda: self._api.prepare(token, bodies))
        bodies.clear()
        settings = self._plan.settings
        batch = Batch(
            token=token,
            newest_before=newest,
            created=time.time(),
            endpoint=settings.endpoint,
            max_tokens=settings.max_tokens,
            our_limit=None if settings.max_tokens else self._limit,
            round=self._round,
            pledged=sum(request.dollars for request in requests),
            questions=[request.job.key for request in requests],
        )
        self._folder.save_batch(batch)
        self._open.append(batch)
        self._account.queued += batch.pledged
        try:
            async with asyncio.timeout(TRANSFER_SECONDS):
                batch.id = await self._api.create(body)
        except (CallFailed, StopRun, TimeoutError) as failure:
            if isinstance(failure, TimeoutError | TryAgain) and not getattr(failure, "throttled", False):
                _log.warning("It is not known whether a batch was created (%s). Looking for it.", failure)
                self._first_missed[token] = time.monotonic()
                return False
            self._close(batch)
            raise StopRun(f"The batch was refused. {failure}") from None
        self._folder.save_batch(batch)
        _log.warning("Submitted the batch %s, of %s.", batch.id, counted(len(requests), "request"))
        return True

    async def _fill(self, token: str) -> tuple[list[bytes], list[_Request]]:
        most = self._api.most_requests
        if size := self._plan.config.batch_size:
            most = min(most, size - sum(len(batch.questions) for batch in self._open))
        bodies: list[bytes] = []
        requests: list[_Request] = []
        room = self._api.most_bytes - _ENVELOPE_BYTES
        while self._due and len(requests) < most:
            question = await self._question(self._due[0].job)
            body = self._api.request(f"{token}-{len(requests)}", question, self._limit)
            room -= len(body) + 1
            if room < 0 and requests:
                break
            bodies.append(body)
            requests.append(self._due.popleft())
        return bodies, requests

    # Collecting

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
            if stop is self._model.stopped_by:
                raise
            file = self._folder.batch_file(batch)
            raise StopRun(
                f"{stop} If the batch is gone for good, delete {file} to ask its cases anew."
            ) from None
        # A kill may have come between storing the results and removing the batch's file.
        stored = {key for key, line in self._folder.responses.latest.items() if line.batch == batch.token}
        stops: list[StopRun] = []
        responses = [line for line in self._responses(batch, state, lines, stops) if line.key not in stored]
        self._folder.responses.extend(responses)
        for line in responses:
            self._billing.learn(line.usage, replied=line.reply is not None)
            self._errors.update([line.error] if line.error and not line.cut_at else [])
        self._account.billed += sum(line.usage.cost or 0.0 for line in responses)
        if unpriced := sum(line.unpriced for line in responses):
            self._account.unbilled += batch.pledged * unpriced / len(batch.questions)
            self._account.save(self._account.unbilled)
        self._close(batch)
        replies = counted(sum(not line.failed for line in responses), "reply", "replies")
        _log.warning("Collected the batch %s: %s.", batch_id, replies)
        if stops:
            raise stops[0]
        self._lower_refused_limit(batch, responses)
        await self._judge_replies()

    def _lower_refused_limit(self, batch: Batch, responses: Sequence[Response]) -> None:
        refused = {line.key: why for line in responses if isinstance(why := line.failure, TokenLimitRefused)}
        if refused and batch.our_limit and batch.our_limit > LEAST_LIMIT:
            named = (why.most for why in refused.values() if why.most and why.most < batch.our_limit)
            self._model.highest_limit = max(min(named, default=batch.our_limit // 4), LEAST_LIMIT)
            self._ask_again(list(refused))

    def _ask_again(self, keys: Sequence[Key]) -> None:
        if self._plan.config.batch:
            jobs = {job.key: job for job in self._plan.jobs}
            self._waiting[:0] = [jobs[key] for key in keys if key in jobs]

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
            _log.warning("A batch may not have been created. Looking for it for %.0f s.", LISTING_DELAY)
        missed = self._first_missed.setdefault(batch.token, time.monotonic())
        if long_ago or time.monotonic() - missed >= LISTING_DELAY:
            del self._first_missed[batch.token]
            self._close(batch)
            self._creations_lost += 1
            if self._creations_lost > MOST_CREATIONS_LOST:
                raise StopRun("The provider fails to create a batch. Wait, or leave out --batch.")
            self._round = batch.round if self._open else batch.round - 1
            self._ask_again(batch.questions)

    def _responses(
        self, batch: Batch, state: State, lines: Sequence[str], stops: list[StopRun]
    ) -> Iterator[Response]:
        """A result that is about the account becomes an error, and is added to `stops`."""
        names = {f"{batch.token}-{index}": key for index, key in enumerate(batch.questions)}
        results, unread = {}, []
        for line in lines:
            result = json_object(line)
            if (name := str(result.get("custom_id"))) in names:
                results[name] = result
            else:
                unread.append(line)
        for name, key in names.items():
            if name not in results:
                body = self._api.hidden(unread.pop())[:MOST_KEPT_CHARS] if unread else None
                yield Response(**key._asdict(), error=state.why_missing, body=body, batch=batch.token)
                continue
            try:
                response = Response.of(key, self._api.reply_in(results[name]), max_tokens=batch.max_tokens)
            except StopRun as stop:
                stops.append(stop)
                response = Response(**key._asdict(), error=str(stop))
            except CallFailed as failure:
                response = Response.of_failure(key, failure)
            response.batch = batch.token
            self._billing.bill(response)
            self._model.mark_if_cut(response, batch.our_limit)
            yield response

    def _close(self, batch: Batch) -> None:
        self._folder.batch_file(batch).unlink()
        self._open.remove(batch)
        self._account.queued -= batch.pledged

    async def _patiently(self, what: str, attempt: Callable[[], Awaitable[_Result]]) -> _Result:
        """For a step that is free, safe to repeat, and safe to abandon."""
        attempts = 0
        async with self._model.unless_stopped():
            while True:
                attempts += 1
                try:
                    async with asyncio.timeout(TRANSFER_SECONDS):
                        return await attempt()
                except (CallFailed, StopRun, TimeoutError) as failure:
                    if not isinstance(failure, TryAgain) or attempts > self._plan.config.retries:
                        raise StopRun(f"Cannot {what}. {str(failure) or 'It timed out.'}") from None
                    await asyncio.sleep(wait_after(failure, attempts))

    def _left_open(self) -> str:
        queued = counted(sum(len(batch.questions) for batch in self._open), "request")
        later = len(self._due) + len(self._waiting)
        to_follow = f", and {later:,} more will follow" if later else ""
        batches = counted(len(self._open), "open batch", "open batches")
        return f"In {batches}: {queued}{to_follow}. The same command collects them."


def _was_cut(response: Response | None) -> bool:
    return response is not None and response.batch is not None and response.cut_at is not None
