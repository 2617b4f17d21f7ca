"""A job is one question of a run. Which jobs are still open follows from the stored replies."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.sending import Sending, jpeg_beside
from spot_diff_bench.stored.records import Key, Response
from spot_diff_bench.tracks import Outcome, Variant, Wording
from spot_diff_bench.tracks.grading import grade_reply, wordings_of


@dataclass(frozen=True, slots=True)
class Job:
    key: Key
    case: Case
    wording: Wording
    sending: Sending = field(default_factory=Sending)

    async def question(self, *, as_jpeg: bool) -> Question:
        """`as_jpeg` is for an API, where the bytes count. Every other adapter is promised PNG."""
        wording, pictures = self.wording, self.case.images
        if not (self.sending or (as_jpeg and any(map(jpeg_beside, pictures)))):
            return wording.question(self.case)
        files = await asyncio.to_thread(self.sending.files, pictures, as_jpeg=as_jpeg)
        return Question(wording.prompt, files, wording.no_difference)

    def outcome(self, response: Response) -> Outcome:
        return grade_reply(self.case, self.wording, response.to_reply())

    def needs_reply(self, response: Response | None, max_tokens: int | None) -> bool:
        """It has none, or one that was truncated under another token limit."""
        if response is None or response.failed:
            return True
        raised = response.cut_off and response.max_tokens != max_tokens
        return raised and self.outcome(response).status == "truncated"

    def needs_verdict(self, response: Response | None, verdict: Response | None) -> bool:
        if not self.wording.judged or response is None or response.failed:
            return False
        judged = verdict is not None and not verdict.failed and verdict.is_about(response)
        return not judged and self.outcome(response).status == "answered"


def all_jobs(cases: Sequence[Case], variant: Variant, repeats: int = 1) -> Iterator[Job]:
    """The tracks take turns, so that a fault in any shows early and the time left is estimated well."""
    seen: Counter[str] = Counter()
    turns = []
    for case in cases:
        seen[case.track] += 1
        turns.append((seen[case.track], case, wordings_of(case, variant)))
    turns.sort(key=lambda turn: turn[0])
    for repeat in range(repeats):
        for _, case, wordings in turns:
            for rotation, wording in enumerate(wordings):
                yield Job(Key(case.id, repeat, rotation), case, wording, variant.sending)


def untried_first(jobs: Sequence[Job], tried: Mapping[Key, Response]) -> list[Job]:
    """A run gives up after a streak of failures. Those that failed last go last, so the rest get asked."""
    last_tried = {key: index for index, key in enumerate(tried)}
    return sorted(jobs, key=lambda job: last_tried.get(job.key, -1))
