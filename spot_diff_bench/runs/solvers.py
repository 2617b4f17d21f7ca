"""From a job to its stored reply: by one call, or behind the diff gate. The judge is one more step."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

from spot_diff_bench.core.case import Question, Reply, total_usage
from spot_diff_bench.models.base import CallFailed
from spot_diff_bench.models.model import Model
from spot_diff_bench.review.judge import judge_question, read_verdict
from spot_diff_bench.runs.jobs import Job
from spot_diff_bench.stored.evidence import save_sent
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Key, Response, text_sha256
from spot_diff_bench.tracks import track_of

Solver: TypeAlias = Callable[[Job], Awaitable[Response]]
"""It returns once the response is on the disk."""


def direct(model: Model, folder: RunFolder) -> Solver:
    journal = folder.responses

    async def solve(job: Job) -> Response:
        question = await job.question(as_jpeg=model.spec.takes_jpeg)
        return await model.respond(job.key, question, journal.append, journal.latest.get(job.key))

    return solve


def behind_gate(model: Model, folder: RunFolder, stored: Mapping[tuple[Key, str], Response]) -> Solver:
    """`--tools diff`. Each call is stored, so a resumed run pays for none twice."""
    from spot_diff_bench.review.gate import gated_reply

    max_tokens = model.spec.config.max_tokens

    async def call(key: Key, name: str, question: Question) -> Response:
        async def store(response: Response) -> None:
            response.call = name
            await folder.responses.append(response)

        if (earlier := stored.get((key, name))) and still_holds(earlier, max_tokens):
            return earlier
        await asyncio.to_thread(save_sent, folder.path, name, question)
        return await model.respond(key, question, store)

    async def solve(job: Job) -> Response:
        if len(job.case.images) != 2:
            return await direct(model, folder)(job)
        calls: list[Response] = []
        asked: Counter[str] = Counter()

        async def ask(question: Question) -> Reply:
            # The gate may ask one question twice, for a second opinion. Each is a call of its own.
            asked[digest := question_digest(question)] += 1
            calls.append(await call(job.key, f"{digest}-{asked[digest]}", question))
            if calls[-1].failed:
                raise CallFailed(calls[-1].error)
            return calls[-1].to_reply()

        try:
            reply = await gated_reply(await job.question(as_jpeg=False), ask)
            response = Response.of(job.key, reply, max_tokens=max_tokens)
        except CallFailed as failure:
            response = Response.of_failure(job.key, failure)
        response.calls = len(calls)
        response.usage = total_usage(each.usage for each in calls)
        response.seconds = round(sum(each.seconds for each in calls), 3)
        response.cost_source = calls[-1].cost_source if calls else None
        await folder.responses.append(response)
        return response

    return solve


def judging(judge: Model, folder: RunFolder, template: str | None) -> Solver:
    """The open protocol: the judge reads a job's stored description against the truth."""

    async def solve(job: Job) -> Response:
        reply = folder.responses.latest[job.key].reply or ""

        async def store(verdict: Response) -> None:
            verdict.judged = text_sha256(reply)
            if not verdict.failed and verdict.cut_off:
                verdict.error = "The judge's verdict was cut off. Raise --judge-max-tokens."
            elif not verdict.failed and read_verdict(verdict.reply or "") is None:
                verdict.error = "The judge's verdict could not be read."
            await folder.verdicts.append(verdict)

        question = question_for_judge(job, job.wording.read(reply), template)
        return await judge.respond(job.key, question, store, folder.verdicts.latest.get(job.key))

    return solve


def question_for_judge(job: Job, description: str, template: str | None) -> Question:
    return judge_question(track_of(job.case).judge_record(job.case), description, template)


def still_holds(call: Response, max_tokens: int | None) -> bool:
    """Whether a stored call can stand for the same question now."""
    return not call.failed and not (call.cut_off and call.max_tokens != max_tokens)


def question_digest(question: Question) -> str:
    digest = hashlib.sha256()
    for part in question.parts():
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()[:16]
