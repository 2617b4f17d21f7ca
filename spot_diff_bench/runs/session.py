"""One command's calls into one run folder: the warm-up, then the loop, and the ways in which that can end."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack

from spot_diff_bench.core.config import Sampling
from spot_diff_bench.core.event_loop import run_to_end
from spot_diff_bench.core.messages import counted, dollars
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.models.base import StopRun
from spot_diff_bench.models.model import Model
from spot_diff_bench.models.money.billing import Billing
from spot_diff_bench.models.money.budget import ROUNDING, Budget, CapReached
from spot_diff_bench.models.registry import ModelSpec
from spot_diff_bench.runs.estimate import estimate_plan, stored_account
from spot_diff_bench.runs.image_notes import image_notes
from spot_diff_bench.runs.jobs import Job, all_jobs, untried_first
from spot_diff_bench.runs.loop import Loop, Pace
from spot_diff_bench.runs.plan import Plan, in_folder
from spot_diff_bench.runs.shrinking import Shrinking
from spot_diff_bench.runs.solvers import Solver, behind_gate, direct, judging, question_for_judge
from spot_diff_bench.runs.sources import Chart, JobList, StaircaseSource
from spot_diff_bench.runs.warm_up import WarmUp
from spot_diff_bench.stored.folder import RunFolder, earlier_run
from spot_diff_bench.stored.records import CapStop, Key, Response
from spot_diff_bench.stored.run import read_run

_log = logging.getLogger(__name__)


def ask(blank: Plan, folder: RunFolder) -> None:
    """Ask all that the plan still lacks. Reaching the cap is recorded, and raised only if nothing replied."""
    session = Session(blank, folder)
    with Pool() as pool:
        run_to_end(session.run(pool), lambda: wind_down([session]))


def wind_down(sessions: Sequence["Session"]) -> None:
    for session in sessions:
        session.stop(StopRun("Interrupted."))
    if calls := sum(session.paid_in_flight for session in sessions):
        _log.warning(
            "Waiting for %s in flight. Interrupt again to leave at once.", counted(calls, "paid call")
        )


class Session:
    def __init__(
        self, blank: Plan, folder: RunFolder, shared: Budget | None = None, name: str | None = None
    ) -> None:
        """`shared` and `name` are given by a sweep: its budget, and what it calls this run."""
        self._blank, self.folder, self._name = blank, folder, name
        self.plan = plan = in_folder(blank, folder.found)
        self.account = stored_account(plan.found, plan)
        if shared:
            self.account.join(shared)
        if plan.settings.max_cost is not None:
            self.account.join(Budget(plan.settings.max_cost))
        self.account.save = folder.save_unbilled
        self.cap_reached: CapReached | None = None
        self._warm_up = WarmUp(plan)
        self._models: list[Model] = []
        self._stopped_by: Exception | None = None
        self._judge: Loop | None = None
        self._judged: set[Key] = set()

    @property
    def paid_in_flight(self) -> int:
        return sum(model.paid_in_flight for model in self._models)

    @property
    def interrupted(self) -> bool:
        return self._stopped_by is not None

    def has_work(self) -> bool:
        plan = self.plan
        if plan.settings.shrink:
            return bool(Shrinking(plan, plan.responses).waiting)
        if plan.settings.eyechart is None:
            return bool(plan.open_batches or (plan.model.load and plan.to_ask()) or plan.to_judge())
        chart = Chart(plan, plan.responses)
        return bool(plan.new_limits) or any(map(chart.calls_left, chart.staircases))

    def stop(self, cause: Exception) -> None:
        self._stopped_by = self._stopped_by or cause
        for model in self._models:
            model.stop(cause)

    async def run(self, pool: Pool, pace: Pace | None = None, models_open: int = 1) -> None:
        if not self.has_work():
            self._nothing_to_ask()
            return
        if self._stopped_by:
            raise self._stopped_by
        for note in self._notes():
            _log.warning("Note: %s", note)
        try:
            async with AsyncExitStack() as stack:
                await self._ask(stack, pool, pace or Pace(), models_open)
        except CapReached as cap:
            self._record_cap(cap)
        except StopRun as stop:
            found = earlier_run(self.folder.path)
            kept = f": the replies so far are kept in {found.folder}" if found and found.model_replied else ""
            raise StopRun(f"{stop} Then run again{kept}.") from None

    async def judge_stored_replies(self) -> None:
        """Give each stored description its verdict."""
        responses, verdicts = self.folder.responses.latest, self.folder.verdicts.latest
        if self._judge:
            jobs = self.plan.jobs
            due = [job for job in jobs if job.needs_verdict(responses.get(job.key), verdicts.get(job.key))]
            # A verdict that failed may have been billed, so only the next command asks it again.
            due = untried_first([job for job in due if job.key not in self._judged], verdicts)
            self._judged.update(job.key for job in due)
            await self._ask_judge(due)

    async def _ask(self, stack: AsyncExitStack, pool: Pool, pace: Pace, models_open: int) -> None:
        plan, folder = self.plan, self.folder
        to_ask = plan.to_ask() if plan.model.load else []
        unasked = list({job.case.id: job.case for job in to_ask}.values())
        check_images(plan.chosen if plan.settings.shrink else unasked)
        if judged := next((job for job in plan.jobs if job.wording.judged), None):
            # A faulty template must show before the replies are paid for.
            question_for_judge(judged, "", plan.judge_template)
        models_open *= 2 if judged else 1
        model = None
        if to_ask or plan.open_batches or plan.settings.command != "run":
            model = self._open(stack, plan.model, plan.found.model_calls if plan.found else (), models_open)
        if plan.judge and judged:
            judge = self._open(stack, plan.judge, plan.found.judge_calls if plan.found else (), models_open)
            self._judge = Loop(self._label("Judging"), judge, judging(judge, folder, plan.judge_template))
            stack.enter_context(self._judge.reporting(None))
        folder.begin(plan.settings, plan.cases)
        await self.judge_stored_replies()
        if model is None:
            return
        if plan.open_batches or plan.config.batch:
            await self._ask_in_batches(model)
            return
        await self._warm(model)
        loop = Loop(self._label("Asking"), model, self._solver(model), pace)
        answered = sum(not line.failed for line in plan.responses.values())
        if plan.settings.eyechart is None:
            source = (
                Shrinking(plan, folder.responses.latest) if plan.settings.shrink else JobList(plan.to_ask())
            )
            await loop.follow([source], answered)
            return
        chart = Chart(plan, folder.responses.latest)
        sources = [StaircaseSource(chart, each, folder, pool) for each in chart.staircases]
        try:
            await loop.follow(sources, answered)
        finally:
            # A case that was made and never asked is no missing reply: the chart is just shorter.
            chart.save_cases(folder, only_asked=True)

    async def _ask_in_batches(self, model: Model) -> None:
        from spot_diff_bench.runs.batch import Batches

        async def ask_directly(jobs: Sequence[Job]) -> None:
            await Loop(self._label("Asking directly"), model, self._solver(model)).follow([JobList(jobs)])

        plan, judge = self.plan, self._judge.model if self._judge else None
        model.side_by_side = plan.settings.side_by_side
        batches = Batches(plan, self.folder, model, judge, ask_directly, self.judge_stored_replies)
        # Open batches may hold all the money, and a call that met the cap would leave them uncollected.
        if plan.open_batches and (self._warm_up.is_needed or not plan.config.batch):
            await batches.collect()
        if to_ask := plan.to_ask():
            await self._warm(model)
            to_ask = plan.to_ask()
        await (batches.run(to_ask) if plan.config.batch else ask_directly(to_ask))

    async def _warm(self, model: Model) -> None:
        await self._warm_up.run(model, self.folder, self._label("Warming up"))
        model.side_by_side = self.plan.settings.side_by_side

    def _open(
        self, stack: AsyncExitStack, spec: ModelSpec, calls: Sequence[Response], models_open: int
    ) -> Model:
        # Until the model has replied, the folder's calls may be another model's.
        model = Model(spec, Billing(spec, self.account, calls if self._same_model else ()), models_open)
        stack.push_async_callback(model.adapter.close)
        self._models.append(model)
        return model

    @property
    def _same_model(self) -> bool:
        found, now = self.plan.found, self.plan.settings
        return found is not None and (found.settings.adapter, found.settings.model) == (
            now.adapter,
            now.model,
        )

    def _solver(self, model: Model) -> Solver:
        plan, folder = self.plan, self.folder
        stored_calls = plan.earlier.calls if plan.earlier else {}
        solve = behind_gate(model, folder, stored_calls) if plan.settings.tools else direct(model, folder)

        async def solve_and_judge(job: Job) -> Response:
            """Each reply is judged at once, or under a cap the model would leave the judge no money."""
            response = await solve(job)
            if job.needs_verdict(response, None):
                self._judged.add(job.key)
                await self._ask_judge([job])
            return response

        return solve_and_judge if self._judge else solve

    async def _ask_judge(self, jobs: Sequence[Job]) -> None:
        assert self._judge is not None
        try:
            await self._judge.ask(jobs)
        except StopRun as stop:
            if isinstance(stop, CapReached) or stop is self._stopped_by:
                raise
            raise StopRun(f"The judge cannot be asked. {stop}") from None

    def _label(self, step: str) -> str:
        return f"{self._name}: {step}" if self._name else step

    def _nothing_to_ask(self) -> None:
        plan, earlier = self.plan, self.plan.earlier
        if earlier is None or plan.model.load is None:
            return
        first, last = earlier.settings.started[:10], earlier.settings.updated[:10]
        dates = first if first == last else f"{first} to {last}"
        _log.warning(
            f"Nothing was asked: these replies are from {dates}. "
            "To measure the model as it is now, choose another --out."
        )
        for note in self._unchosen():
            _log.warning("Note: %s", note)
        kept = {"repeats": plan.settings.repeats, "max_cost": plan.settings.max_cost}
        if (settings := earlier.settings.model_copy(update=kept)) != earlier.settings:
            self.folder.save_settings(settings)

    def _notes(self) -> Iterator[str]:
        plan = self.plan
        if plan.model.load is None:
            return
        if kept := sum(not line.failed for line in plan.responses.values()):
            to_ask = f", {len(plan.to_ask()):,} to ask" if plan.settings.command == "run" else ""
            replies = counted(kept, "stored reply", "stored replies")
            yield (
                f"resuming {self.folder.path}: {replies} kept{to_ask}. "
                "If the model or the adapter's code has changed, choose another --out."
            )
        yield from self._unchosen()
        yield from image_notes(plan)
        if plan.model.is_function and Sampling.model_fields.keys() & plan.config.changed():
            yield "sampling settings are recorded, but your adapter does not receive them."

    def _unchosen(self) -> Iterator[str]:
        plan, responses = self.plan, self.plan.responses
        if plan.settings.command != "run":
            return
        chosen = {case.id for case in plan.chosen}
        others = [case for case in plan.cases if case.id not in chosen]
        jobs = all_jobs(others, plan.settings.variant, plan.settings.repeats)
        if lacking := sum((line := responses.get(job.key)) is None or line.failed for job in jobs):
            yield (
                f"besides the cases chosen, {self.folder.path} holds {counted(lacking, 'question')} with no "
                "reply. Widen --track or --limit to ask them. `score` takes both too, to show a part alone."
            )

    def _record_cap(self, cap: CapReached) -> None:
        self.cap_reached, account = cap, self.account
        stored = read_run(self.folder.path)
        unbilled = f" {dollars(account.unbilled)} is counted for calls whose bill never came."
        stop = CapStop(
            reason=f"{cap}{unbilled}" if account.unbilled > ROUNDING else str(cap),
            spent=round(account.billed, 9),
            to_finish=estimate_plan(in_folder(self._blank, stored)).cost,
        )
        self.folder.save_settings(stored.settings.model_copy(update={"stopped_at_cap": stop}))
        if not stored.model_replied:
            raise type(cap)(stop.describe()) from None
