"""Ask a sweep's models: each provider in a thread of its own, and under a budget in rounds."""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

from spot_diff_bench.api.sweeping.entrants import Entrant
from spot_diff_bench.core.errors import BenchError
from spot_diff_bench.models.base import BatchPending
from spot_diff_bench.models.money.budget import Budget
from spot_diff_bench.models.signals import graceful_stop, raise_if_interrupted
from spot_diff_bench.runs.asking.estimate import Estimate
from spot_diff_bench.runs.asking.stage import FAILURE_STREAK
from spot_diff_bench.runs.sweeping.pacing import next_share
from spot_diff_bench.stored.folder import earlier_run
from spot_diff_bench.stored.run import StoredRun

_log = logging.getLogger(__name__)


class Rounds:
    def __init__(self, estimates: Mapping[Entrant, Estimate], budget: Budget | None) -> None:
        self._estimates, self._budget = estimates, budget
        self.out_of_money = False
        self._batch_is_open = False

    def ask(self) -> None:
        # Those that cost nothing need not keep in step, and a slow local model would hold up each round.
        free = [each for each, estimate in self._estimates.items() if _is_free(estimate)]
        paid = [each for each in self._estimates if each not in free]
        with graceful_stop(), ThreadPoolExecutor(2 * len(self._estimates)) as threads:
            unpaced = self._start(threads, free, 1)
            share = 0.0
            while paid and share < 1 and not (self.out_of_money or self._batch_is_open):
                share = self._next_share(paid, share)
                for lane in self._start(threads, paid, share):
                    lane.result()
                paid = [each for each in paid if each.problem is None]
            for lane in unpaced:
                lane.result()

    def _next_share(self, entrants: Sequence[Entrant], reached: float) -> float:
        if self._budget is None:
            return 1
        estimates = [each.estimate() if reached else self._estimates[each] for each in entrants]
        return next_share(estimates, self._budget.left, reached, entrants[0].least_step)

    def _start(self, threads: Executor, entrants: Sequence[Entrant], share: float) -> list[Future[None]]:
        lanes: dict[str | Entrant, list[Entrant]] = {}
        for entrant in entrants:
            # One provider's models share its rate limit, but a batch only waits.
            lanes.setdefault(entrant if entrant.batch else self._estimates[entrant].provider, []).append(
                entrant
            )
        return [threads.submit(self._ask_in_turn, lane, share) for lane in lanes.values()]

    def _ask_in_turn(self, entrants: Sequence[Entrant], share: float) -> None:
        for entrant in entrants:
            raise_if_interrupted()
            threading.current_thread().name = entrant.name
            with isolated(entrant):
                self._ask(entrant, share)
            if entrant.problem:
                _log.warning(entrant.problem)

    def _ask(self, entrant: Entrant, share: float) -> None:
        failed_before, replied_before = _tally(earlier_run(entrant.folder))
        try:
            entrant.ask(share, self._budget)
        except BatchPending:
            self._batch_is_open = True
            raise
        run = earlier_run(entrant.folder)
        failed, replied = _tally(run)
        if stop := run and run.settings.stopped_at_cap:
            if stop.to_finish is None or run.settings.max_cost is not None:
                # It has no price, or met a cap of its own. The shared budget is not spent, so others go on.
                entrant.problem = stop.describe()
            else:
                self.out_of_money = True
        elif replied == replied_before and failed > failed_before and failed >= FAILURE_STREAK:
            entrant.problem = failures(run)


@contextmanager
def isolated(entrant: Entrant) -> Iterator[None]:
    """Whatever goes wrong with this model becomes its problem, and the others go on."""
    try:
        yield
    except Exception as error:
        entrant.problem = str(error) if isinstance(error, BenchError | OSError) else repr(error)


def failures(run: StoredRun | None) -> str | None:
    lines = [*run.responses.values(), *run.verdicts.values()] if run else []
    if not (errors := [line.error for line in lines if line.failed]):
        return None
    return f"{len(errors):,} of its calls failed, the last with: {errors[-1]}"


def _is_free(estimate: Estimate) -> bool:
    return estimate.cost == (0, 0) and not estimate.queued


def _tally(run: StoredRun | None) -> tuple[int, int]:
    """The questions whose last call failed, and those with a reply."""
    failed = [line.failed for line in run.responses.values()] if run else []
    return sum(failed), len(failed) - sum(failed)
