"""Run a plan: check the images, probe, ask, judge."""

import logging
from collections.abc import Iterator
from functools import partial

from spot_diff_bench.core.messages import counted
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.models.money.budget import Budget, CapReached
from spot_diff_bench.models.registry import SAMPLING
from spot_diff_bench.models.retrying import Caller
from spot_diff_bench.runs.asking.estimate import Estimate, estimate_plan
from spot_diff_bench.runs.asking.judging import Judge, question_for_judge
from spot_diff_bench.runs.asking.probe import probe_and_record
from spot_diff_bench.runs.asking.session import Session
from spot_diff_bench.runs.asking.stage import work_through
from spot_diff_bench.runs.planning.jobs import Job, unjudged
from spot_diff_bench.runs.planning.plan import Plan, with_cases
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import IMPORTED, Response
from spot_diff_bench.stored.run import StoredRun, read_run

JUDGED_AT_A_TIME = 32

log = logging.getLogger(__name__)


def run_plan(plan: Plan, folder: RunFolder, budget: Budget | None = None, *, quiet: bool = False) -> None:
    """`quiet` is for a plan that asks a part of the run, of which the notes on resuming would be wrong."""
    for note in () if quiet else _notes(plan, folder):
        log.warning("Note: %s", note)
    if not (plan.to_ask or plan.to_judge or plan.open_batches):
        if plan.earlier and any(
            getattr(plan.earlier.settings, name) != getattr(plan.settings, name)
            for name in ("repeats", "max_cost")
        ):
            folder.save_settings(plan.settings)
        return
    check_images(list({job.case.id: job.case for job in plan.to_ask}.values()))
    for warning in plan.settings.warnings:
        log.warning("Warning: %s", warning)
    if not plan.model.serves_a_model and plan.model.options.model_dump(
        include=set(SAMPLING), exclude_none=True
    ):
        log.warning("Note: sampling settings are recorded, but your adapter does not receive them.")
    if plan.to_judge:
        # A faulty template must show before the replies are paid for.
        question_for_judge(plan.to_judge[0], "", plan.judge_template)
    session = Session(plan, folder, budget)
    judged = plan.judge and plan.to_judge
    judge = Judge(session.judge(), plan.jobs, plan.judge_template, folder) if judged else None
    model = session.model() if plan.to_ask or plan.open_batches else None
    session.run(_stages(plan, folder, model, judge), partial(_what_is_left, plan))


def judge_stored_replies(plan: Plan, jobs: list[Job], folder: RunFolder) -> None:
    """For replies that were imported: no model is asked."""
    if plan.judge and unjudged(jobs, read_run(folder.path)):
        session = Session(plan, folder, None)
        judge = Judge(session.judge(), jobs, plan.judge_template, folder)
        session.run(judge.catch_up(), partial(_what_is_left, plan))


def _what_is_left(plan: Plan, stored: StoredRun) -> Estimate:
    chosen = {job.case.id: job.case for job in plan.jobs}
    return estimate_plan(with_cases(plan, list(chosen.values()), stored))


def _notes(plan: Plan, folder: RunFolder) -> Iterator[str]:
    kept = len(plan.jobs) - len(plan.to_ask)
    if kept and plan.settings.adapter != IMPORTED:
        yield (
            f"resuming {folder.path}: {counted(kept, 'stored reply', 'stored replies')} kept, "
            f"{len(plan.to_ask):,} to ask. "
            "If the model or the adapter's code has changed, choose another --out."
        )
    if plan.left_out:
        yield (
            f"besides the cases chosen, {folder.path} holds {counted(plan.left_out, 'question')} with no "
            "reply. Widen --track or --limit to ask them. `score` takes both too, to show a part alone."
        )


async def _stages(plan: Plan, folder: RunFolder, model: Caller | None, judge: Judge | None) -> None:
    if plan.replaced:
        folder.forget(plan.replaced)
    folder.begin(plan.settings, plan.cases)
    try:
        if model:
            await _ask_all(plan, folder, model, judge)
    except CapReached:
        # What is too little for the model's next call may still pay for the verdicts on its last ones.
        if judge:
            await judge.catch_up()
        raise
    if judge:
        await judge.catch_up()


async def _ask_all(plan: Plan, folder: RunFolder, model: Caller, judge: Judge | None) -> None:
    # Open batches may hold all the money, and a call that meets the cap would keep them from being collected.
    probe_waits = bool(plan.open_batches) and model.billing.capped
    if plan.needs_probe and not probe_waits:
        await probe_and_record(model.ask, plan.settings, folder)
    waiting = plan.unsent
    if plan.options.batch or plan.open_batches:
        from spot_diff_bench.runs.asking.batching import ask_in_batches

        # Without --batch, those that are open are still collected: their requests are paid for.
        batched, waiting = (waiting, []) if plan.options.batch else ([], waiting)
        await ask_in_batches(plan, batched, folder, model, judge)
    if plan.needs_probe and probe_waits:
        await probe_and_record(model.ask, plan.settings, folder)
    # Under a cap the two take turns, or the model would leave the judge no money.
    turn = JUDGED_AT_A_TIME if judge and judge.capped else len(waiting)
    while waiting:
        if judge and judge.capped:
            await judge.catch_up()
        waiting = waiting[turn:] if await _ask(plan, waiting[:turn], folder, model) else []


async def _ask(plan: Plan, jobs: list[Job], folder: RunFolder, model: Caller) -> bool:
    gate = None
    if "diff" in plan.settings.tools:
        from spot_diff_bench.runs.asking.gating import Gate

        gate = Gate(model, folder.responses, plan.earlier.calls if plan.earlier else {})

    async def ask(job: Job) -> Response:
        question = job.wording.question(job.case)
        if gate and len(question.images) == 2:
            return await gate.respond(job.key, question)
        return await model.respond(job.key, question)

    return await work_through("Asking", jobs, ask, folder.responses, model)
