"""`shrink` as a source for the loop: its search, on a run's cases and stored replies."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spot_diff_bench.core.sending import Sending
from spot_diff_bench.runs.jobs import Job
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.runs.size_search import ORIGINAL, Call, Search
from spot_diff_bench.runs.sources import Source
from spot_diff_bench.stored.records import Key, Response, text_sha256
from spot_diff_bench.tracks import Outcome
from spot_diff_bench.tracks.grading import wordings_of
from spot_diff_bench.tracks.own import same_answer


class Shrinking(Source):
    def __init__(self, plan: Plan, responses: Mapping[Key, Response]) -> None:
        assert plan.settings.shrink is not None
        self.settings, self.responses = plan.settings, responses
        self.labelled, self.max_loss = plan.settings.shrink.labelled, plan.config.max_loss
        # A sheet is often sorted by kind, and the first cases must be a sample of all.
        self.cases = sorted(plan.chosen, key=lambda case: text_sha256(case.id))
        self.longest = max(max(case.size) for case in self.cases)
        images = [case.images[0].digest for case in self.cases]
        self.search = Search(images, self.longest, self.max_loss, self._score, labelled=self.labelled)
        self._rounds = self.search.rounds()
        self.waiting: list[Job] = []
        """The search cannot go on without a reply to each of these. With none, it has ended."""
        self._go_on()

    def left(self) -> int:
        return self.search.most_calls - len(self.search.calls) + len(self.waiting) if self.waiting else 0

    async def rounds(self) -> AsyncGenerator[Sequence[Job], None]:
        """It ends at a round with a failed call, since the next setting depends on every reply."""
        while jobs := self.waiting:
            self.waiting = []
            yield jobs
            if not self._unanswered(jobs):
                self._go_on()

    def expected_jobs(self) -> list[Job]:
        """The most that is left to ask. Half the size stands for the settings that are still to be tried."""
        further = range(self.left() - len(self.waiting))
        half = Sending(self.longest // 2)
        return [*self.waiting, *(self.job(Call(n % len(self.cases), half)) for n in further)]

    def job(self, call: Call) -> Job:
        case, sending = self.cases[call.case], call.sending
        side, quality = sending.max_side, sending.jpeg_quality
        # A size that leaves this case as it is needs no call of its own.
        if side and not quality and len(case.images) == 1 and side >= max(case.size):
            sending = ORIGINAL
        name = f"{case.id}@{side or 'full'}-{quality or 'png'}" if sending else case.id
        wording = wordings_of(case, replace(self.settings.variant, sending=sending))[0]
        return Job(Key(name, call.repeat), case, wording, sending)

    def response(self, call: Call) -> Response:
        return self.responses[self.job(call).key]

    def outcome(self, call: Call) -> Outcome:
        job = self.job(call)
        return job.outcome(self.responses[job.key])

    def answer(self, call: Call) -> Any:
        return self.outcome(call).answer

    def _go_on(self) -> None:
        for calls in self._rounds:
            self.waiting = self._unanswered(list(map(self.job, calls)))
            if self.waiting:
                return

    def _unanswered(self, jobs: Sequence[Job]) -> list[Job]:
        return [job for job in jobs if job.needs_reply(self.responses.get(job.key), self.settings.max_tokens)]

    def _score(self, call: Call) -> float | None:
        if call.sending and not self.job(call).sending:
            return self.search.baseline[call.case]
        outcome = self.outcome(call)
        # Such an original would count as wrong, and any smaller copy as a gain.
        if not call.sending and (outcome.status == "truncated" or outcome.filtered):
            return None
        if self.labelled:
            return outcome.grade.score
        reference = self.answer(Call(call.case, ORIGINAL))
        if reference is None:
            return None
        return float(outcome.answer is not None and same_answer(reference, outcome.answer))
