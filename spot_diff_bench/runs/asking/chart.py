"""Ask an eye chart. Each limit runs on its own, so cases are made for one while another waits for replies."""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.images import store_images
from spot_diff_bench.models.money.budget import Budget
from spot_diff_bench.models.retrying import Caller
from spot_diff_bench.runs.asking.estimate import Estimate, estimate_jobs
from spot_diff_bench.runs.asking.meter import Meter, open_meter
from spot_diff_bench.runs.asking.probe import probe_and_record
from spot_diff_bench.runs.asking.session import Session
from spot_diff_bench.runs.asking.stage import all_or_first_failure, log_errors
from spot_diff_bench.runs.planning.jobs import all_jobs, unanswered
from spot_diff_bench.runs.planning.plan import Plan
from spot_diff_bench.runs.staircase import Staircase, case_id, make_chart_case, read_steps, write_steps
from spot_diff_bench.runs.steering import ROUND
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Key, Response
from spot_diff_bench.tracks import Draw
from spot_diff_bench.tracks.grading import grade_reply


def ask_chart(plan: Plan, folder: RunFolder, budget: Budget | None = None) -> None:
    chart = _Chart(plan, folder)
    if chart.most_calls():
        session = Session(plan, folder, budget)
        with Pool() as pool:
            session.run(
                chart.ask(session.model(), pool),
                lambda stored: estimate_chart(replace(plan, earlier=stored, cases=stored.cases)),
            )
    elif plan.earlier and plan.earlier.settings.max_cost != plan.settings.max_cost:
        folder.save_settings(plan.earlier.settings.model_copy(update={"max_cost": plan.settings.max_cost}))


def estimate_chart(plan: Plan) -> Estimate:
    """If every limit takes all of its calls. One case of each stands for the rest."""
    questions = []
    reopened = _open_cases(plan)
    for staircase in open_staircases(plan):
        again = [draw for draw in staircase.graded_draws() if case_id(draw) in reopened]
        if draws := staircase.next_draws() or again:
            case = make_chart_case(draws[0])
            job = next(all_jobs([case], plan.settings.variant, 1))
            questions += [job] * (calls_left(staircase) + len(again))
    probe = plan.wants_probe and any(len(job.case.images) > 1 for job in questions)
    return estimate_jobs(plan, questions, probe, answered=len(plan.cases) - len(reopened))


def _open_cases(plan: Plan) -> set[str]:
    jobs = list(all_jobs(plan.cases, plan.settings.variant, 1))
    return (
        {job.case.id for job in unanswered(jobs, plan.earlier, plan.settings.max_tokens)}
        if plan.earlier
        else set()
    )


def open_staircases(plan: Plan) -> list[Staircase]:
    chart = plan.settings.eyechart
    assert chart is not None
    steps = read_steps(plan.earlier.folder) if plan.earlier else []
    return [Staircase(limit, chart, steps) for limit in chart.limits]


def calls_left(staircase: Staircase) -> int:
    """At most."""
    return staircase.limit.calls - len(staircase.graded_draws()) if staircase.next_draws() else 0


class _Chart:
    def __init__(self, plan: Plan, folder: RunFolder) -> None:
        self._plan, self._folder, self._settings = plan, folder, plan.settings
        self._staircases = open_staircases(plan)
        self._cases = {case.id: case for case in plan.cases}
        self._responses = dict(plan.earlier.responses) if plan.earlier else {}
        self._open = _open_cases(plan)
        self._errors: Counter[str] = Counter()

    def most_calls(self) -> int:
        return sum(calls_left(staircase) + len(self._reopened(staircase)) for staircase in self._staircases)

    async def ask(self, caller: Caller, pool: Pool) -> None:
        folder, self._caller, self._pool = self._folder, caller, pool
        folder.begin(self._settings, self._plan.cases)
        pairs = any(staircase.track.image_count > 1 for staircase in self._staircases)
        if pairs and self._plan.wants_probe:
            await probe_and_record(caller.ask, self._settings, folder)
        try:
            with open_meter("Asking", self.most_calls(), folder.path) as meter:
                await all_or_first_failure((self._follow(each, meter) for each in self._staircases), caller)
        finally:
            # A case that was made and never asked is no missing reply: the chart is just shorter.
            folder.save_cases(case for case in self._in_order() if Key(case.id) in self._responses)
            log_errors("Asking", self._errors)

    async def _follow(self, staircase: Staircase, meter: Meter) -> None:
        """It ends at a round with a failed call, since the next levels depend on every reply."""
        if again := self._reopened(staircase):
            made = [
                draw.index
                for draw in (*staircase.graded_draws(), *staircase.next_draws())
                if case_id(draw) in self._cases
            ]
            if not await self._ask_round(staircase, again, meter, math.ceil((max(made) + 1) / ROUND) * ROUND):
                return
        while (draws := staircase.next_draws()) and await self._ask_round(staircase, draws, meter):
            pass

    def _reopened(self, staircase: Staircase) -> list[Draw]:
        """The graded cases that must be asked again, as after a higher token cap."""
        return [draw for draw in staircase.graded_draws() if case_id(draw) in self._open]

    async def _ask_round(
        self, staircase: Staircase, draws: Sequence[Draw], meter: Meter, counts_from: int = 0
    ) -> bool:
        async with self._caller.unless_stopped():
            cases = await asyncio.gather(*(self._pool.run(make_chart_case, draw) for draw in draws))
        for case in cases:
            self._add(case)
        self._folder.save_cases(self._in_order())

        async def ask(draw: Draw, case: Case) -> None:
            wording = staircase.track.wordings(case, self._settings.variant)[0]
            key = Key(case.id)
            if case.id in self._open or key not in self._responses:
                response = await self._caller.respond(key, wording.question(case))
                self._responses[key] = response
                await self._folder.responses.append(response)
                self._count(response, meter)
            if not (stored := self._responses[key]).failed:
                staircase.record(draw, grade_reply(case, wording, stored.to_reply()), counts_from)

        try:
            await all_or_first_failure(map(ask, draws, cases), self._caller)
        finally:
            staircase.steps.sort(key=lambda step: (step.counts_from, step.index))
            write_steps(self._folder.path, (step for each in self._staircases for step in each.steps))
        return not any(self._responses[Key(case.id)].failed for case in cases)

    def _add(self, case: Case) -> None:
        if case.id in self._cases and self._cases[case.id].digest() != case.digest():
            raise InputError(
                f"{self._folder.path} holds another case {case.id} than this machine makes. "
                "Resume it where it was begun, or choose another --out."
            )
        self._cases[case.id] = store_images(case, self._folder.path)

    def _in_order(self) -> list[Case]:
        return [self._cases[name] for name in sorted(self._cases)]

    def _count(self, response: Response, meter: Meter) -> None:
        meter.count(response)
        self._errors.update(filter(None, [response.error]))
