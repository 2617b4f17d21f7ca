"""Carry out a plan: check the images, probe, ask, judge."""

import logging
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack
from typing import Any

from spot_diff_bench.adapters.base import StopRun
from spot_diff_bench.adapters.looping import run_to_end
from spot_diff_bench.adapters.registry import SAMPLING, Choice
from spot_diff_bench.adapters.retrying import Caller
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.phrasing import counted
from spot_diff_bench.runs.asking.probe import probe_and_record
from spot_diff_bench.runs.asking.stage import respond, work_through
from spot_diff_bench.runs.planning.jobs import Job
from spot_diff_bench.runs.planning.plan import Plan
from spot_diff_bench.runs.storage.folder import RunFolder, earlier_run
from spot_diff_bench.runs.storage.records import IMPORTED, Response
from spot_diff_bench.runs.storage.stored import read_run

log = logging.getLogger(__name__)


def carry_out(plan: Plan, folder: RunFolder) -> None:
    for note in _notes(plan, folder):
        log.warning("Note: %s", note)
    if not plan.to_ask and not plan.to_judge:
        if plan.earlier and plan.earlier.settings.repeats != plan.settings.repeats:
            folder.save_settings(plan.settings)
        return
    check_images(list({job.case.id: job.case for job in plan.to_ask}.values()))
    for warning in plan.settings.warnings:
        log.warning("Warning: %s", warning)
    request = plan.request
    if not request.model.serves_a_model and request.model.options.model_dump(
        include=set(SAMPLING), exclude_none=True
    ):
        log.warning("Note: sampling settings are recorded, but your adapter does not receive them.")
    if plan.to_judge:
        from spot_diff_bench.runs.asking.judging import question_for_judge

        # A faulty template must show before the replies are paid for.
        question_for_judge(plan.to_judge[0], "", request.judge_template)
    judge = _caller(request.judge) if request.judge and plan.to_judge else None
    model = _caller(request.model) if plan.to_ask else None
    ask_model(_stages(plan, folder, model, judge), folder)


def ask_model(work: Coroutine[Any, Any, None], folder: RunFolder) -> None:
    try:
        run_to_end(work)
    except StopRun as stop:
        kept = f": the replies so far are kept in {folder.path}" if _has_replies(folder) else ""
        raise StopRun(f"{stop} Then run again{kept}.") from None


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


def _has_replies(folder: RunFolder) -> bool:
    stored = earlier_run(folder.path)
    return stored is not None and stored.model_replied


def _caller(choice: Choice) -> Caller:
    return Caller(choice.open(), choice.options)


async def _stages(plan: Plan, folder: RunFolder, model: Caller | None, judge: Caller | None) -> None:
    async with AsyncExitStack() as stack:
        for caller in filter(None, (model, judge)):
            stack.push_async_callback(caller.aclose)
        if plan.replaced:
            folder.forget(plan.replaced)
        folder.begin(plan.settings, plan.cases)
        if model:
            if plan.needs_probe:
                await probe_and_record(model.ask, plan.settings, folder)
            await _ask(plan, folder, model)
        if judge:
            from spot_diff_bench.runs.asking.judging import judge_replies

            stored = read_run(folder.path)
            try:
                await judge_replies(judge, plan.jobs, stored, plan.request.judge_template, folder.verdicts)
            except StopRun as stop:
                raise StopRun(f"The judge cannot be asked. {stop}") from None


async def _ask(plan: Plan, folder: RunFolder, model: Caller) -> None:
    max_tokens = plan.settings.max_tokens
    gate = None
    if "diff" in plan.settings.tools:
        from spot_diff_bench.runs.asking.gating import Gate

        gate = Gate(model, folder.responses, plan.earlier.calls if plan.earlier else {}, max_tokens)

    async def ask(job: Job) -> Response:
        question = job.wording.question(job.case)
        if gate and len(question.images) == 2:
            return await gate.respond(job.key, question)
        return await respond(model, job.key, question, max_tokens)

    await work_through("Asking", plan.to_ask, ask, folder.responses, model.concurrency)
