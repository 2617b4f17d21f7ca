"""The one loop that asks: it takes jobs from sources, and has a solver answer several at a time."""

import asyncio
import logging
from collections import Counter
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, contextmanager, nullcontext
from typing import Any

from spot_diff_bench.core.case import Usage, total_usage
from spot_diff_bench.core.messages import counted, dollars
from spot_diff_bench.core.progress import ProgressBar, progress_bar
from spot_diff_bench.models.model import Model
from spot_diff_bench.runs.jobs import Job
from spot_diff_bench.runs.solvers import Solver
from spot_diff_bench.runs.sources import Source
from spot_diff_bench.stored.records import Response

FAILURE_STREAK = 12
"""After this many failures in a row the rest would fail too, and a failure may be billed."""
SHOWN_ERRORS = 3

_log = logging.getLogger(__name__)


class Pace:
    """When a run may start its next job. A sweep overrides this to keep its models in step."""

    def turn(self, loop: "Loop") -> AbstractAsyncContextManager[None]:
        """Held while the job is asked."""
        return nullcontext()

    def leave(self) -> None:
        """The run starts no more jobs."""


class Loop:
    def __init__(self, label: str, model: Model, solver: Solver, pace: Pace | None = None) -> None:
        self.model = model
        self._label, self._solver, self._pace = label, solver, pace or Pace()
        self._sources: Sequence[Source] = ()
        self._slots = asyncio.Semaphore(model.concurrency)
        self._given = 0
        """Jobs that a source has given, and that have not started."""
        self._answered = 0
        self._in_flight = 0
        self._ended = asyncio.Event()
        self._streak = 0
        self._untried = 0
        self._errors: Counter[str] = Counter()
        self._usage = Usage()
        self._bar: ProgressBar | None = None

    @property
    def left(self) -> int:
        """The most jobs that have still to start."""
        return self._given + sum(source.left() for source in self._sources)

    async def follow(self, sources: Sequence[Source], answered: int = 0) -> None:
        """Ask all that these sources give. The run holds `answered` replies already."""

        async def follow_one(source: Source) -> None:
            async with aclosing(source.rounds()) as rounds:
                async for jobs in rounds:
                    await self.ask(jobs)

        self._sources, self._answered = sources, answered
        with self.reporting(self.left):
            await self.together(map(follow_one, sources))
        self.model.adapter.note_progress(self._answered, 0)

    @contextmanager
    def reporting(self, total: int | None) -> Iterator[None]:
        """Show the progress of what is asked inside, and then what failed."""
        try:
            with progress_bar(self._label, total) as self._bar:
                yield
        finally:
            log_errors(self._label, self._errors)
            if self._untried:
                _log.warning(
                    f"{self._label} stopped after {self._streak} failures in a row, "
                    f"with {self._untried} left untried."
                )

    async def ask(self, jobs: Sequence[Job]) -> None:
        """One round. Each reply is stored before its slot takes the next job."""
        waiting = list(reversed(jobs))
        self._given += len(jobs)

        async def fill_slot() -> None:
            while waiting:
                async with self._slots:
                    if not (waiting and await self._may_go_on()):
                        return
                    # The job is chosen last, so that jobs start in their order whoever waited longest.
                    async with self._pace.turn(self):
                        if waiting:
                            await self._answer(waiting.pop())

        try:
            await self.together(fill_slot() for _ in range(min(len(jobs), self.model.concurrency)))
        finally:
            self._given -= len(waiting)
        self._untried += len(waiting)

    async def together(self, works: Iterable[Coroutine[Any, Any, None]]) -> None:
        """A failure stops the model, and is raised once the paid calls in flight have been stored."""
        failures: list[Exception] = []

        async def watched(work: Coroutine[Any, Any, None]) -> None:
            try:
                await work
            except Exception as failure:
                failures.append(failure)
                self.model.stop(failure)

        async with asyncio.TaskGroup() as tasks:
            for work in works:
                tasks.create_task(watched(work))
        if failures:
            raise self.model.stopped_by or failures[0]

    async def _may_go_on(self) -> bool:
        # A reply that is still on its way may end the streak.
        while self._streak >= FAILURE_STREAK and self._in_flight:
            self._ended.clear()
            await self._ended.wait()
        if self.model.stopped_by:
            raise self.model.stopped_by
        return self._streak < FAILURE_STREAK

    async def _answer(self, job: Job) -> None:
        self.model.adapter.note_progress(self._answered, self.left)
        self._given -= 1
        self._in_flight += 1
        try:
            self._count(await self._solver(job))
        finally:
            self._in_flight -= 1
            self._ended.set()

    def _count(self, response: Response) -> None:
        self._streak = self._streak + 1 if response.failed else 0
        self._answered += not response.failed
        self._errors.update(filter(None, [response.error]))
        self._usage = usage = total_usage([self._usage, response.usage])
        figures = [counted(self._errors.total(), "error")]
        if tokens := (usage.input_tokens or 0) + (usage.output_tokens or 0):
            figures.append(f"{tokens:,} tokens")
        if usage.cost is not None:
            figures.append(dollars(usage.cost))
        if self._bar:
            self._bar.advance(note=", ".join(figures))


def log_errors(label: str, errors: Counter[str]) -> None:
    for error, count in errors.most_common(SHOWN_ERRORS):
        _log.warning("%s: %d failed with: %s", label, count, error)
    if errors:
        _log.warning(
            "The same command asks those again. If some always fail, `score --give-up` counts them as 0."
        )
