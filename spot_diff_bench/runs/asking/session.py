"""One command's calls into a folder: its callers, their budget, and the ways in which it can end."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any

from spot_diff_bench.core.messages import counted, dollars
from spot_diff_bench.models.base import StopRun
from spot_diff_bench.models.looping import run_to_end
from spot_diff_bench.models.money.billing import Billing
from spot_diff_bench.models.money.budget import Budget, CapReached
from spot_diff_bench.models.registry import Choice
from spot_diff_bench.models.retrying import Caller
from spot_diff_bench.models.signals import Interrupted, graceful_stop, listening
from spot_diff_bench.runs.asking.accounts import open_account
from spot_diff_bench.runs.asking.estimate import Estimate
from spot_diff_bench.runs.planning.plan import Plan
from spot_diff_bench.stored.folder import RunFolder, earlier_run
from spot_diff_bench.stored.records import CapStop, Response
from spot_diff_bench.stored.run import StoredRun, read_run

log = logging.getLogger(__name__)


class Session:
    def __init__(self, plan: Plan, folder: RunFolder, budget: Budget | None) -> None:
        self._plan, self._folder = plan, folder
        self._account = open_account(plan, folder.path, budget)
        self._callers: list[Caller] = []
        self._interrupt: Interrupted | None = None

    def model(self) -> Caller:
        earlier = self._plan.earlier
        return self._caller(self._plan.model, earlier.model_calls if earlier else ())

    def judge(self) -> Caller:
        choice, earlier = self._plan.judge, self._plan.earlier
        assert choice is not None
        return self._caller(choice, earlier.judge_calls if earlier else ())

    def run(self, work: Coroutine[Any, Any, None], what_is_left: Callable[[StoredRun], Estimate]) -> None:
        """Reaching the cap is recorded and not raised, unless there is no reply to score."""
        try:
            with graceful_stop():
                self._run(work)
        except CapReached as cap:
            stored = read_run(self._folder.path)
            stop = CapStop(
                reason=self._with_losses(cap),
                spent=round(self._account.spent, 9),
                to_finish=what_is_left(stored).cost,
            )
            self._folder.save_settings(stored.settings.model_copy(update={"stopped_at_cap": stop}))
            if not stored.model_replied:
                raise CapReached(stop.describe()) from None
        except StopRun as stop:
            found = earlier_run(self._folder.path)
            kept = (
                f": the replies so far are kept in {self._folder.path}"
                if found and found.model_replied
                else ""
            )
            raise StopRun(f"{stop} Then run again{kept}.") from None
        finally:
            work.close()

    def _caller(self, choice: Choice, calls: Sequence[Response]) -> Caller:
        billing = Billing(choice, self._account, (line.usage for line in calls if line.reply is not None))
        self._callers.append(Caller(choice, billing))
        return self._callers[-1]

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            run_to_end(self._watched(work))
        except (StopRun, asyncio.CancelledError):
            if self._interrupt is None:
                raise
        finally:
            self._account.save(self._account.unrecorded)
        if self._interrupt:
            raise self._interrupt

    async def _watched(self, work: Coroutine[Any, Any, None]) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None

        def on_signal(interrupt: Interrupted, at_once: bool) -> None:
            self._interrupt = interrupt
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(task.cancel if at_once else self._wind_down)

        async with AsyncExitStack() as stack:
            for caller in self._callers:
                stack.push_async_callback(caller.aclose)
            with listening(on_signal):
                await work
        for caller in self._callers:
            # A stop that came while the last question was being retried.
            if caller.stopped_by:
                raise caller.stopped_by

    def _wind_down(self) -> None:
        for caller in self._callers:
            caller.stop(StopRun("Interrupted."))
        if calls := sum(caller.paid_in_flight for caller in self._callers):
            log.warning(
                "Waiting for %s in flight. Interrupt again to leave at once.", counted(calls, "paid call")
            )

    def _with_losses(self, cap: CapReached) -> str:
        lost = self._account.lost
        return (
            f"{cap} {dollars(lost)} is counted for calls whose bill never came." if lost > 1e-9 else str(cap)
        )
