"""Where the loop's jobs come from: a list of cases, or a staircase that follows the grades so far."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from functools import cache

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.images import store_images
from spot_diff_bench.datasets.records import CANARY, CASES_FILE, case_line
from spot_diff_bench.runs.jobs import Job, all_jobs
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.runs.staircase import Staircase, case_id, make_chart_case, read_steps, write_steps
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Key, Limit, Response
from spot_diff_bench.tracks import Draw


class Source(ABC):
    """The loop follows all of a run's sources at once."""

    @abstractmethod
    def left(self) -> int:
        """The most jobs that it has still to give."""

    @abstractmethod
    def rounds(self) -> AsyncGenerator[Sequence[Job], None]:
        """Jobs that may be asked together. Their replies are in the folder when the next round is wanted."""


class JobList(Source):
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs

    def left(self) -> int:
        return len(self._jobs)

    async def rounds(self) -> AsyncGenerator[Sequence[Job], None]:
        jobs, self._jobs = self._jobs, []
        yield jobs


class Chart:
    """An eye chart's staircases, and the cases and trials that they keep in one folder."""

    def __init__(self, plan: Plan, responses: Mapping[Key, Response], further: Sequence[Limit] = ()) -> None:
        chart = plan.settings.eyechart
        assert chart is not None
        self.settings, self.responses = plan.settings, responses
        self.cases = {case.id: case for case in plan.cases}
        # The file is written again after each round, so each line is made only once.
        self._line = cache(lambda name: case_line(self.cases[name], canary=CANARY))
        steps = read_steps(plan.earlier.folder) if plan.earlier else []
        limits = (*chart.limits, *further)
        self.staircases = [Staircase(limit, chart, steps, plan.files_for(limit)) for limit in limits]

    def job(self, case: Case) -> Job:
        return next(all_jobs([case], self.settings.variant))

    def needs_reply(self, job: Job) -> bool:
        return job.needs_reply(self.responses.get(job.key), self.settings.max_tokens)

    def reopened(self, staircase: Staircase) -> list[Draw]:
        """The graded cases that must be asked again, as after a higher token limit."""
        draws = [draw for draw in staircase.graded_draws() if case_id(draw) in self.cases]
        return [draw for draw in draws if self.needs_reply(self.job(self.cases[case_id(draw)]))]

    def calls_left(self, staircase: Staircase) -> int:
        """At most."""
        new = staircase.limit.calls - len(staircase.graded_draws()) if staircase.next_draws() else 0
        return new + len(self.reopened(staircase))

    def save_cases(self, folder: RunFolder, *, only_asked: bool = False) -> None:
        names = (name for name in sorted(self.cases) if not only_asked or Key(name) in self.responses)
        write_whole(folder.path / CASES_FILE, "".join(map(self._line, names)))


class StaircaseSource(Source):
    """One limit of a chart. Its cases are made while other limits wait for their replies."""

    def __init__(self, chart: Chart, staircase: Staircase, folder: RunFolder, pool: Pool) -> None:
        self._chart, self._staircase, self._folder, self._pool = chart, staircase, folder, pool
        self._left = chart.calls_left(staircase)

    def left(self) -> int:
        return self._left

    async def rounds(self) -> AsyncGenerator[Sequence[Job], None]:
        """It ends at a round with a failed call, since the next levels depend on every reply."""
        chart, staircase = self._chart, self._staircase
        again = chart.reopened(staircase)
        draws, counts_from = (again, self._first_round_not_made()) if again else (staircase.next_draws(), 0)
        while draws:
            jobs = await self._make(draws)
            self._left = max(self._left - len(jobs), 0)
            try:
                yield [job for job in jobs if chart.needs_reply(job)]
            finally:
                answered = self._record(draws, jobs, counts_from)
            draws, counts_from = staircase.next_draws() if answered else [], 0
        self._left = 0

    def _first_round_not_made(self) -> int:
        """Rounds that were made from the old grades must replay from those."""
        draws = (*self._staircase.graded_draws(), *self._staircase.next_draws())
        last = max(draw.index for draw in draws if case_id(draw) in self._chart.cases)
        return math.ceil((last + 1) / self._staircase.round) * self._staircase.round

    async def _make(self, draws: Sequence[Draw]) -> list[Job]:
        chart, path = self._chart, self._folder.path
        cases = await asyncio.gather(*(self._pool.run(make_chart_case, draw) for draw in draws))
        for case in cases:
            if case.id in chart.cases and chart.cases[case.id].digest() != case.digest():
                raise InputError(
                    f"{path} holds another case {case.id} than this machine makes. "
                    "Resume it where it was begun, or choose another --out."
                )
            chart.cases[case.id] = store_images(case, path)
        chart.save_cases(self._folder)
        return [chart.job(case) for case in cases]

    def _record(self, draws: Sequence[Draw], jobs: Sequence[Job], counts_from: int) -> bool:
        """Grade what has a reply. False if some have none."""
        chart, staircase = self._chart, self._staircase
        answered = [(draw, job) for draw, job in zip(draws, jobs, strict=True) if not chart.needs_reply(job)]
        for draw, job in answered:
            staircase.record(draw, job.outcome(chart.responses[job.key]), counts_from)
        staircase.steps.sort(key=lambda step: (step.counts_from, step.index))
        write_steps(self._folder.path, (step for each in chart.staircases for step in each.steps))
        return len(answered) == len(jobs)
