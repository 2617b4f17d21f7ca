"""A cap on spending, and the accounts of the run folders that are under it. All figures are in dollars."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from spot_diff_bench.models.base import StopRun

ROUNDING = 1e-9


class CapReached(StopRun):
    """The next call might cost more than is left."""

    exit_code = 3


class NoPrice(CapReached):
    """A cap cannot be kept, since nothing says what a call costs."""


@dataclass(eq=False)
class Budget:
    cap: float
    accounts: list["Account"] = field(default_factory=list)
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Calls get their money in the order that they asked, so a stop falls evenly on tracks and models."""
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def left(self) -> float:
        """What would be left if the calls in flight cost nothing."""
        return self.cap - sum(account.committed for account in self.accounts)

    @property
    def free(self) -> float:
        """What would be left if they cost their worst."""
        return self.left - sum(account.reserved for account in self.accounts)


@dataclass(eq=False)
class Account:
    """One run folder's money."""

    billed: float = 0.0
    unbilled: float = 0.0
    """The worst case of calls that may have been served, and whose bill never came."""
    queued: float = 0.0
    """The worst case of the open batches."""
    reserved: float = 0.0
    """The worst case of the calls in flight."""
    unbounded_calls: int = 0
    """Calls in flight whose cost has no known bound."""
    budgets: list[Budget] = field(default_factory=list)
    """A sweep's shared budget comes first, and the folder's own cap after it."""
    save: Callable[[float], None] = lambda dollars: None
    """Stores what would be unbilled if the process died now."""

    def join(self, budget: Budget) -> None:
        self.budgets.append(budget)
        budget.accounts.append(self)

    @property
    def committed(self) -> float:
        return self.billed + self.unbilled + self.queued

    @property
    def left(self) -> float:
        return min((budget.left for budget in self.budgets), default=math.inf)

    @property
    def free(self) -> float:
        return min((budget.free for budget in self.budgets), default=math.inf)

    @property
    def tightest(self) -> Budget:
        return min(self.budgets, key=lambda budget: budget.left)

    def reserve(self, dollars: float, bounded: bool) -> None:
        # On the disk first, so that no kill can lose a call that was sent.
        self.save(self.unbilled + self.reserved + dollars)
        self.reserved += dollars
        self.unbounded_calls += not bounded

    def release(self, dollars: float, bounded: bool, bill: float | None) -> None:
        """A call with no `bill` keeps its whole reservation."""
        self.reserved -= dollars
        self.unbounded_calls -= not bounded
        self.billed += bill or 0.0
        self.unbilled += dollars if bill is None else 0.0
        self.budgets[0].changed.set()
        self.save(self.unbilled + self.reserved)

    async def next_release(self) -> None:
        """Wait until a call under the same budget ends."""
        self.budgets[0].changed.clear()
        await self.budgets[0].changed.wait()
