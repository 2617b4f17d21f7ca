"""A stored run, graded reply by reply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from spot_diff_bench.core.case import STATUSES, Case, Status
from spot_diff_bench.stored.records import GIVEN_UP, Key, Response
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import Grade, Outcome, Variant, Verdict, Wording, all_track_names, track_of
from spot_diff_bench.tracks.grading import grade_reply, wordings_of


@dataclass(frozen=True)
class Result:
    """One question of a run, and what became of it."""

    case: Case
    repeat: int
    rotation: int
    prompt: str
    status: Status
    reply: str | None
    """The raw text."""
    answer: Any
    """The reply as read. None unless the status is "answered"."""
    grade: Grade | None
    """None for an error, which is no wrong answer."""
    error: str | None = None
    verdict: Verdict | None = None
    from_prose: bool = False
    """The answer was read from sentences, and not from a declared value."""
    filtered: bool = False
    """The provider withheld the reply, or the call was given up."""

    @property
    def outcome(self) -> Outcome | None:
        """None for an error."""
        if self.status == "error" or self.grade is None:
            return None
        return Outcome(self.case, self.answer, self.grade, self.status, self.filtered, self.from_prose)


@dataclass(frozen=True)
class Attempt:
    """One repeat of one case: the result of each of its rotations."""

    results: tuple[Result, ...]

    @property
    def status(self) -> Status:
        return max((result.status for result in self.results), key=STATUSES.index)

    @property
    def from_prose(self) -> bool:
        return self.status == "answered" and any(result.from_prose for result in self.results)

    @property
    def outcome(self) -> Outcome | None:
        """That of its worst rotation. None if any of them is an error."""
        outcomes = [outcome for result in self.results if (outcome := result.outcome)]
        if len(outcomes) < len(self.results):
            return None
        return min(outcomes, key=lambda outcome: outcome.grade.score)


@dataclass(frozen=True)
class CaseResult:
    case: Case
    attempts: tuple[Attempt, ...]
    judged: bool
    """It was asked under the open protocol."""

    @property
    def results(self) -> list[Result]:
        return [result for attempt in self.attempts for result in attempt.results]

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for attempt in self.attempts if (outcome := attempt.outcome)]

    @property
    def score(self) -> float | None:
        """The mean over the repeats that got a reply."""
        scores = [outcome.grade.score for outcome in self.outcomes]
        return fmean(scores) if scores else None


def grade_run(run: StoredRun) -> dict[str, list[CaseResult]]:
    """Each track's cases, graded. Neither order depends on the order in which the run was made."""
    tracks: dict[str, list[CaseResult]] = {}
    for case in sorted(run.cases, key=lambda case: (len(case.id), case.id)):
        tracks.setdefault(case.track, []).append(grade_case(run, case, run.settings.variant))
    return {name: tracks[name] for name in all_track_names() if name in tracks}


def grade_case(run: StoredRun, case: Case, variant: Variant) -> CaseResult:
    wordings = wordings_of(case, variant)
    attempts = (
        Attempt(tuple(_result(run, case, Key(case.id, repeat, turn), w) for turn, w in enumerate(wordings)))
        for repeat in range(run.settings.repeats)
    )
    return CaseResult(case, tuple(attempts), any(wording.judged for wording in wordings))


def count_statuses(cases: Iterable[CaseResult]) -> dict[Status, int]:
    statuses: Sequence[Status] = [attempt.status for case in cases for attempt in case.attempts]
    return {status: statuses.count(status) for status in STATUSES}


def _result(run: StoredRun, case: Case, key: Key, wording: Wording) -> Result:
    response = run.responses.get(key)
    text = response.reply if response else None
    failed = Result(case, key.repeat, key.rotation, wording.prompt, "error", text, None, None)
    if response is None or response.failed:
        return replace(failed, error=(response and response.error) or "No reply is stored.")
    outcome = grade_reply(case, wording, response.to_reply())
    result = replace(
        failed,
        status=outcome.status,
        answer=outcome.answer,
        grade=outcome.grade,
        from_prose=outcome.from_prose,
        filtered=outcome.filtered,
    )
    if not wording.judged or outcome.status != "answered":
        return result
    judgement = run.verdicts.get(key)
    if judgement and judgement.finish_reason == GIVEN_UP:
        return replace(result, status="unparsed", answer=None, filtered=True)
    verdict, error = _verdict(judgement)
    if verdict is None:
        return replace(failed, error=error)
    return replace(result, grade=track_of(case).grade_verdict(case, verdict), verdict=verdict)


def _verdict(response: Response | None) -> tuple[Verdict | None, str | None]:
    """The judge's verdict, or why there is none."""
    from spot_diff_bench.review.judge import read_verdict

    if response is None:
        return None, "No verdict is stored."
    if response.error is not None or response.reply is None:
        return None, f"The judge failed: {response.error or 'no reply'}"
    verdict = read_verdict(response.reply)
    return verdict, None if verdict else "The judge's verdict cannot be read."
