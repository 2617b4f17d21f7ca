"""The open protocol's second stage: a judge reads each description against the truth."""

from spot_diff_bench.adapters.retrying import Caller
from spot_diff_bench.case import Question
from spot_diff_bench.review.judge import judge_question, read_verdict
from spot_diff_bench.runs.asking.stage import work_through
from spot_diff_bench.runs.planning.jobs import Job, unjudged
from spot_diff_bench.runs.storage.journal import Journal
from spot_diff_bench.runs.storage.records import Response, text_sha256
from spot_diff_bench.runs.storage.stored import StoredRun
from spot_diff_bench.tracks import track_of


async def judge_replies(
    caller: Caller, jobs: list[Job], stored: StoredRun, template: str | None, journal: Journal
) -> None:
    async def judge(job: Job) -> Response:
        reply = stored.responses[job.key].reply or ""
        question = question_for_judge(job, job.wording.read(reply), template)
        verdict = await caller.respond(job.key, question)
        verdict.judged = text_sha256(reply)
        if verdict.reply is not None and verdict.cut_off:
            verdict.error = "The judge's verdict was cut off. Raise --judge-max-tokens."
        elif verdict.reply is not None and read_verdict(verdict.reply) is None:
            verdict.error = "The judge's verdict could not be read."
        return verdict

    if waiting := unjudged(jobs, stored):
        await work_through("Judging", waiting, judge, journal, caller)


def question_for_judge(job: Job, description: str, template: str | None) -> Question:
    return judge_question(track_of(job.case).judge_record(job.case), description, template)
