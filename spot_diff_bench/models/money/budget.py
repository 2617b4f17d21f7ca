"""A cap on spending. Runs in several threads may share one."""

import asyncio
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future

from spot_diff_bench.core.messages import dollars
from spot_diff_bench.models.base import StopRun

_ROUNDING = 1e-9
# One lock for all budgets, since a folder may be under its own cap and a shared one.
_LOCK = threading.RLock()
_WAITING: list[Future[None]] = []


class CapReached(StopRun):
    """The next call might cost more than is left, or there is no price to tell by."""

    exit_code = 3


class Budget:
    def __init__(self, cap: float) -> None:
        self.cap = cap
        self._accounts: dict[Hashable, Account] = {}

    @property
    def spent(self) -> float:
        """With all that may yet be billed for lost calls and open batches."""
        with _LOCK:
            return sum(account.spent for account in self._accounts.values())

    @property
    def left(self) -> float:
        """Less what is reserved for the calls in flight."""
        with _LOCK:
            return self.cap - self.spent - sum(account.reserved for account in self._accounts.values())

    def count(self, name: Hashable, account: "Account") -> None:
        """It takes the place of an earlier account of that name."""
        with _LOCK:
            self._accounts[name] = account


class Account:
    """One run folder's money, in dollars."""

    def __init__(self, billed: float = 0.0, lost: float = 0.0, pledged: float = 0.0) -> None:
        self.billed = billed
        self.lost = lost
        """What was reserved for calls that may have been served, and whose bill never came."""
        self.pledged = pledged
        """Reserved for open batches."""
        self.reserved = 0.0
        self.unstored = 0.0
        """The part of `billed` that is for failed attempts, whose question is still being asked."""
        self.budgets: Sequence[Budget] = ()
        self.save: Callable[[float], None] = lambda unbilled: None
        """Stores the dollars that may be billed with no record, should the process die now."""

    @property
    def spent(self) -> float:
        return self.billed + self.lost + self.pledged

    @property
    def unrecorded(self) -> float:
        return self.lost + self.reserved + self.unstored

    async def reserve(self, needed: Callable[[], float]) -> float:
        """Wait while calls in flight hold the money. `CapReached` if it is gone whatever they cost."""
        while True:
            with _LOCK:
                amount = needed()
                for budget in self.budgets:
                    if budget.spent + amount > budget.cap + _ROUNDING:
                        raise self.refusal(amount)
                if self._fits(amount):
                    self.save(self.unrecorded + amount)
                    self.reserved += amount
                    return amount
                _WAITING.append(settled := Future[None]())
            await asyncio.wrap_future(settled)

    def pledge(self, amount: float) -> bool:
        """Reserve for a request of a batch, if it fits."""
        with _LOCK:
            if fits := self._fits(amount):
                self.pledged += amount
            return fits

    def settle(
        self, billed: float = 0.0, *, reserved: float = 0, pledged: float = 0, lost: float = 0
    ) -> None:
        with _LOCK:
            self.billed += billed
            self.lost += lost
            self.reserved -= reserved
            self.pledged -= pledged
            while _WAITING:
                if (waiter := _WAITING.pop(0)).set_running_or_notify_cancel():
                    waiter.set_result(None)

    def refusal(self, amount: float) -> CapReached:
        budget = min(self.budgets, key=lambda budget: budget.cap - budget.spent)
        return CapReached(
            f"The next call may cost {dollars(amount)}, which could pass the cap of {dollars(budget.cap)}."
        )

    def _fits(self, amount: float) -> bool:
        return all(amount <= budget.left + 2 * _ROUNDING for budget in self.budgets)
