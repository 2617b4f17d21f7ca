"""The open protocol's second stage: a judge reads each description against the truth."""

from functools import partial

from spot_diff_bench.core.case import Question
from spot_diff_bench.models.base import StopRun
from spot_diff_bench.models.money.budget import CapReached
from spot_diff_bench.models.retrying import Caller
from spot_diff_bench.review.judge import judge_question, read_verdict
from spot_diff_bench.runs.asking.stage import work_through
from spot_diff_bench.runs.planning.jobs import Job, unjudged
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Key, Response, text_sha256
from spot_diff_bench.stored.run import StoredRun, read_run
from spot_diff_bench.tracks import track_of


class Judge:
    def __init__(self, caller: Caller, jobs: list[Job], template: str | None, folder: RunFolder) -> None:
        self._caller, self._jobs, self._template, self._folder = caller, jobs, template, folder
        self.capped = caller.billing.capped
        self.tried: set[Key] = set()
        """A verdict that failed may have been billed, so only the next command asks it again."""

    async def catch_up(self) -> None:
        """Judge the replies that are stored by now."""
        stored = read_run(self._folder.path)
        waiting = [job for job in unjudged(self._jobs, stored) if job.key not in self.tried]
        if not waiting:
            return
        self.tried.update(job.key for job in waiting)
        try:
            await work_through(
                "Judging", waiting, partial(self._verdict, stored), self._folder.verdicts, self._caller
            )
        except CapReached:
            raise
        except StopRun as stop:
            raise StopRun(f"The judge cannot be asked. {stop}") from None

    def needed(self, job: Job) -> float:
        """The dollars to keep for the verdict on a reply that is still to come."""
        if not (self.capped and job.wording.judged):
            return 0.0
        return self._caller.billing.needed(question_for_judge(job, "", self._template))

    async def _verdict(self, stored: StoredRun, job: Job) -> Response:
        reply = stored.responses[job.key].reply or ""
        question = question_for_judge(job, job.wording.read(reply), self._template)
        verdict = await self._caller.respond(job.key, question)
        verdict.judged = text_sha256(reply)
        if verdict.reply is not None and verdict.cut_off:
            verdict.error = "The judge's verdict was cut off. Raise --judge-max-tokens."
        elif verdict.reply is not None and read_verdict(verdict.reply) is None:
            verdict.error = "The judge's verdict could not be read."
        return verdict


def question_for_judge(job: Job, description: str, template: str | None) -> Question:
    return judge_question(track_of(job.case).judge_record(job.case), description, template)
