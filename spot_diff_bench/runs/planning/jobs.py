"""The questions that a run has still to ask, and the replies that it has still to have judged."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spot_diff_bench.core.case import Case
from spot_diff_bench.stored.records import Key
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import Variant, Wording, track_of
from spot_diff_bench.tracks.grading import grade_reply


@dataclass(frozen=True, slots=True)
class Job:
    key: Key
    case: Case
    wording: Wording


def all_jobs(cases: Sequence[Case], variant: Variant, repeats: int) -> Iterator[Job]:
    """The tracks take turns, so that a fault in any shows early and the time left is estimated well."""
    seen: Counter[str] = Counter()
    turns = []
    for case in cases:
        seen[case.track] += 1
        turns.append((seen[case.track], case, track_of(case).wordings(case, variant)))
    turns.sort(key=lambda turn: turn[0])
    for repeat in range(repeats):
        for _, case, wordings in turns:
            for rotation, wording in enumerate(wordings):
                yield Job(Key(case.id, repeat, rotation), case, wording)


def unanswered(jobs: Sequence[Job], earlier: StoredRun, max_tokens: int | None) -> list[Job]:
    """Those with no reply, and those that were truncated under a lower cap."""

    def is_open(job: Job) -> bool:
        response = earlier.responses.get(job.key)
        if response is None or response.failed:
            return True
        raised = response.cut_off and response.max_tokens != max_tokens
        return raised and grade_reply(job.case, job.wording, response.to_reply()).status == "truncated"

    return [job for job in jobs if is_open(job)]


def unjudged(jobs: Sequence[Job], stored: StoredRun) -> list[Job]:
    def is_open(job: Job) -> bool:
        verdict = stored.verdicts.get(job.key)
        response = stored.responses.get(job.key)
        if response is None or response.failed:
            return False
        answered = grade_reply(job.case, job.wording, response.to_reply()).status == "answered"
        return answered and (verdict is None or verdict.failed)

    return longest_waiting_first(
        [job for job in jobs if job.wording.judged and is_open(job)], stored.verdicts
    )


def longest_waiting_first(jobs: list[Job], tried: Iterable[Key]) -> list[Job]:
    """A stage gives up after a streak of failures. Those that failed go last, so the rest get asked."""
    last_tried = {key: index for index, key in enumerate(tried)}
    return sorted(jobs, key=lambda job: last_tried.get(job.key, -1))
