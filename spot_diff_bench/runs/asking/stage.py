"""Work through a list of jobs, several at a time, storing each result before its slot takes the next."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from typing import Any

from spot_diff_bench.models.retrying import Caller
from spot_diff_bench.runs.asking.meter import open_meter
from spot_diff_bench.runs.planning.jobs import Job
from spot_diff_bench.stored.journal import Journal
from spot_diff_bench.stored.records import Response

FAILURE_STREAK = 12
"""After this many failures in a row the rest would fail too, and a failure may be billed."""
SHOWN_ERRORS = 3

log = logging.getLogger(__name__)


async def work_through(
    label: str,
    jobs: Sequence[Job],
    work: Callable[[Job], Awaitable[Response]],
    journal: Journal,
    caller: Caller,
) -> bool:
    """False if it gave up after a streak of failures."""
    waiting = deque(jobs)
    errors: Counter[str] = Counter()
    streak = 0
    stopping = False

    async def fill_slot() -> None:
        nonlocal streak, stopping
        while waiting and not stopping:
            try:
                response = await work(waiting.popleft())
                await journal.append(response)
            except BaseException:
                stopping = True
                raise
            meter.count(response)
            streak = streak + 1 if response.failed else 0
            stopping = stopping or streak >= FAILURE_STREAK
            if response.error is not None:
                errors[response.error] += 1

    with open_meter(label, len(jobs), journal.path.parent) as meter:
        # A reply that was still on its way may end a streak, and then every slot starts again.
        while waiting and streak < FAILURE_STREAK:
            stopping = False
            await all_or_first_failure((fill_slot() for _ in range(caller.concurrency)), caller)
    log_errors(label, errors)
    if skipped := len(waiting):
        log.warning("%s stopped after %d failures in a row, with %d left untried.", label, streak, skipped)
    return not skipped


def log_errors(label: str, errors: Counter[str]) -> None:
    for error, count in errors.most_common(SHOWN_ERRORS):
        log.warning("%s: %d failed with: %s", label, count, error)
    if errors:
        log.warning(
            "The same command asks those again. If some always fail, `score --give-up` counts them as 0."
        )


async def all_or_first_failure(works: Iterable[Coroutine[Any, Any, None]], caller: Caller) -> None:
    """A failure stops the caller, and is raised once the paid calls in flight have been stored."""
    failures: list[Exception] = []

    async def watched(work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except Exception as failure:
            failures.append(failure)
            caller.stop(failure)

    async with asyncio.TaskGroup() as tasks:
        for work in works:
            tasks.create_task(watched(work))
    if failures:
        raise failures[0]
