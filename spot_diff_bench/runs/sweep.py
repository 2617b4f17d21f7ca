"""Ask a sweep's models, each as a task of one event loop, on one budget."""

import asyncio
import logging
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from spot_diff_bench.core.errors import BenchError
from spot_diff_bench.core.event_loop import run_to_end
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.models.money.budget import Budget, CapReached, NoPrice
from spot_diff_bench.runs.estimate import Estimate, stored_account
from spot_diff_bench.runs.loop import Loop, Pace
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.runs.session import Session, wind_down
from spot_diff_bench.stored.folder import RunFolder, earlier_run

current_model: ContextVar[str | None] = ContextVar("current_model", default=None)
"""The name of the model that this task asks, to put before its messages."""
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Member:
    """One model of a sweep."""

    name: str
    plan: Plan
    """Before it has met its folder."""
    path: Path
    estimate: Estimate
    problem: str | None = None
    """Why it is asked no more."""
    out_of_money: bool = False

    @property
    def is_free(self) -> bool:
        return self.estimate.cost == (0, 0) and not self.estimate.queued

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """Whatever goes wrong with this model becomes its problem, and the others go on."""
        try:
            yield
        except Exception as error:
            self.problem = str(error) if isinstance(error, BenchError | OSError) else repr(error)


class _InStep(Pace):
    """Models are ranked on the cases that they share, so money that one spends far ahead is wasted.

    So a model starts a job only while none has started a smaller share of its own.
    """

    def __init__(self, member: Member, team: "_Team", own_cap: bool) -> None:
        estimate = member.estimate
        self._left = estimate.requests - estimate.warm_up
        self._total = max(self._left + estimate.already_answered, 1)
        self._team, self._provider = team, estimate.provider
        self.loop: Loop | None = None
        self._own_cap = own_cap
        team.paces.append(self)

    @property
    def progress(self) -> float:
        return 1 - (self.loop.left if self.loop else self._left) / self._total

    @asynccontextmanager
    async def turn(self, loop: Loop) -> AsyncIterator[None]:
        team, self.loop = self._team, loop
        # One provider's models share its rate limit.
        slots = team.slots.setdefault(self._provider, asyncio.Semaphore(loop.model.concurrency))
        if team.cap_reached:
            raise team.cap_reached
        async with loop.model.unless_stopped():
            team.moved.set()
            while True:
                while self.progress > min(each.progress for each in team.paces):
                    team.moved.clear()
                    await team.moved.wait()
                await slots.acquire()
                if self.progress <= min(each.progress for each in team.paces):
                    break
                slots.release()
        # The job counts as started before any other task runs.
        team.moved.set()
        try:
            yield
        except CapReached as cap:
            if not (self._own_cap or isinstance(cap, NoPrice)):
                team.end(cap)
            raise
        finally:
            slots.release()

    def leave(self) -> None:
        self._team.paces.remove(self)
        self._team.moved.set()


class _Team:
    def __init__(self) -> None:
        self.paces: list[_InStep] = []
        self.slots: dict[str, asyncio.Semaphore] = {}
        self.moved = asyncio.Event()
        self.cap_reached: CapReached | None = None

    def end(self, cap: CapReached) -> None:
        """What is too little for one model's next call would only put the cheaper ones ahead."""
        self.cap_reached = cap
        for pace in self.paces:
            if pace.loop:
                pace.loop.model.stop(cap)


def ask_sweep(folders: dict[Member, RunFolder], cap: float | None, others: Sequence[Path]) -> None:
    """`others` are the runs that the file no longer lists. What they spent still counts."""
    budget = None if cap is None else Budget(cap)
    if budget:
        for path in others:
            stored_account(earlier_run(path)).join(budget)
    sessions = {
        member: Session(member.plan, folder, budget, member.name) for member, folder in folders.items()
    }
    working = [member for member, session in sessions.items() if session.has_work()]
    paid = [member for member in working if budget and not member.is_free]
    in_batches = any(member.plan.config.batch or member.estimate.queued for member in paid)
    if budget and in_batches:
        _divide(budget, {member: sessions[member] for member in paid})
    team = _Team()
    paces = (
        {}
        if in_batches
        else {
            member: _InStep(member, team, sessions[member].plan.settings.max_cost is not None)
            for member in paid
        }
    )
    # Otherwise one provider's models go in turn. A batch only waits, so it needs no turn.
    lanes: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
    at_once = {member for member in working if member in paces or member.plan.config.batch}
    models_open = len(at_once) + len(
        {member.estimate.provider for member in working if member not in at_once}
    )

    async def ask(member: Member, pool: Pool) -> None:
        session, pace = sessions[member], paces.get(member, Pace())
        current_model.set(member.name)
        async with nullcontext() if member in at_once else lanes[member.estimate.provider]:
            with member.isolated():
                try:
                    await session.run(pool, pace, max(models_open, 1))
                except CapReached:
                    # It had no reply yet. The cause is sorted out below.
                    pass
                finally:
                    pace.leave()
        if cap_reached := session.cap_reached:
            # A model with no price, or with a cap of its own, stops alone.
            alone = isinstance(cap_reached, NoPrice) or session.plan.settings.max_cost is not None
            member.out_of_money = not alone
            member.problem = str(cap_reached) if alone or in_batches else None
        if member.problem and not session.interrupted:
            _log.warning(member.problem)

    async def ask_all(pool: Pool) -> None:
        await asyncio.gather(*(ask(member, pool) for member in sessions))

    with Pool() as pool:
        run_to_end(ask_all(pool), lambda: wind_down(list(sessions.values())))


def _divide(budget: Budget, sessions: dict[Member, Session]) -> None:
    """Batches cannot keep in step, so each model gets a part of the money, in proportion to its estimate."""
    known = [fmean(member.estimate.cost) for member in sessions if member.estimate.cost]
    usual = fmean(known) if known else 1.0
    weights = {member: fmean(member.estimate.cost or [usual]) for member in sessions}
    total, left = math.fsum(weights.values()), max(budget.left, 0)
    for member, session in sessions.items():
        part = left * weights[member] / total if total else 0.0
        session.account.join(Budget(session.account.committed + part))
