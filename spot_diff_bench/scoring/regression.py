"""Whether a new run is worse than its baseline, in each score and limit that the baseline holds.

Each is a one-sided test, and together they raise a false alarm `FALSE_ALARMS` of the time at most.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.core.messages import counted
from spot_diff_bench.scoring.comparison import different_cases, limit_name
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.limit_words import UNABLE, word_limit
from spot_diff_bench.scoring.limits import Fitted, error_correlation, log_lead, times
from spot_diff_bench.scoring.lineup import Lineup, differences, find_gap
from spot_diff_bench.scoring.model import ReprArgs, Result, Threshold, rounded
from spot_diff_bench.scoring.own import by_group, pooled
from spot_diff_bench.scoring.own_words import out_of, points, points_at_most, points_between
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.serving import serving_changes
from spot_diff_bench.scoring.summary import sample_of
from spot_diff_bench.scoring.thresholds import observed
from spot_diff_bench.stored.records import GIVEN_UP
from spot_diff_bench.tracks import OWN, Axis, track_of

FALSE_ALARMS = 0.01
Status: TypeAlias = Literal["worse", "no verdict", "passed", "skipped"]
STATUSES: tuple[Status, ...] = ("worse", "no verdict", "passed", "skipped")
"""A check has the first of these that any of its findings has."""


class Finding(BaseModel):
    name: str
    status: Status
    """It is "skipped" where the baseline has too little to lose for any loss to show."""
    text: str
    loss: float | None = None
    """Of a score, the baseline's less the new one. Of a limit, how many times worse it got."""
    most_loss: float | None = None
    """The greatest that the evidence allows. None where it sets no bound."""


class Check(Result, BaseModel):
    format: int = FORMAT
    baseline: str
    new: str
    status: Status
    findings: list[Finding]
    """The gravest first."""
    changes: list[str] = []
    """As in a `Comparison`."""
    warnings: list[str] = []

    def __repr_args__(self) -> ReprArgs:
        return [("baseline", self.baseline), ("new", self.new), ("status", self.status)]

    @classmethod
    def of(cls, baseline: str, new: str, findings: Sequence[Finding], **notes: Any) -> "Check":
        ordered = sorted(findings, key=lambda finding: STATUSES.index(finding.status))
        if not ordered or ordered[0].status == "skipped":
            text = "The baseline holds nothing that could be shown to get worse."
            ordered.insert(0, Finding(name="baseline", status="no verdict", text=text))
        return cls(baseline=baseline, new=new, status=ordered[0].status, findings=ordered, **notes)


@dataclass(frozen=True)
class _Stratum:
    """The same cases in both runs. A score is the weighted mean of its strata."""

    before: Sequence[CaseResult]
    after: Sequence[CaseResult]
    weight: float = 1.0


def check_runs(
    baseline: ScoredRun, new: ScoredRun, profile: Profile, names: tuple[str, str], faults: Sequence[Finding]
) -> Check:
    """`names` are the two folders as the user gave them, and `faults` are already known to forbid a pass."""
    lineup = Lineup({"baseline": baseline, "new": new})
    if lineup.tracks_with_other_cases():
        raise InputError(f"The two runs are on different cases: {different_cases(baseline, new, str)}")
    paired = not (baseline.score.eyechart or new.score.eyechart)
    parts = dict(_parts(baseline, new)) if paired else {}
    limits = list(_limits(baseline, new, paired))
    # An interval has two ends, and only one raises an alarm. Half of the risk is the overall score's.
    alpha = 2 * FALSE_ALARMS / (2 if paired and (parts or limits) else 1)
    each = alpha / max(len(parts) + len(limits), 1)
    findings, given_up = [*faults], _given_up(baseline, new)
    if paired:
        findings.append(_check_score(*_whole(lineup, profile), alpha, given_up))
    findings += [_check_score(name, [part], each, given_up) for name, part in parts.items()]
    on_limits = (check_limit(*limit, alpha=each) for limit in limits)
    findings += [finding for finding in on_limits if not (paired and finding.status == "no verdict")]
    warnings = [*lineup.notes_on_asking(), *(f"New run: {warning}" for warning in new.score.warnings)]
    return Check.of(*names, findings, changes=serving_changes(baseline, new), warnings=warnings)


def _whole(lineup: Lineup, profile: Profile) -> tuple[str, list[_Stratum]]:
    baseline, new = lineup.runs.values()
    if baseline.score.own:
        return "all cases", [_Stratum(pooled(baseline.cases), pooled(new.cases))]
    overall = lineup.overall(profile)
    strata = [_Stratum(baseline.cases[name], new.cases[name], w) for name, w in overall.weights.items()]
    return next(iter(baseline.cases)) if len(baseline.cases) == 1 else overall.name, strata


def _parts(baseline: ScoredRun, new: ScoredRun) -> Iterator[tuple[str, _Stratum]]:
    """The groups and the tracks. One that stands alone is the whole."""
    before, after = (by_group(pooled(run.cases)) if run.score.own else {} for run in (baseline, new))
    if len(before) > 1:
        yield from ((f"group {name}", _Stratum(before[name], after[name])) for name in before)
    if len(baseline.cases) > 1:
        yield from ((name, _Stratum(cases, new.cases[name])) for name, cases in baseline.cases.items())


def _given_up(baseline: ScoredRun, new: ScoredRun) -> set[str]:
    """The cases that one run alone scored 0 for a failed call."""
    before, after = (
        {
            line.case_id
            for line in (*run.stored.responses.values(), *run.stored.verdicts.values())
            if line.finish_reason == GIVEN_UP
        }
        for run in (baseline, new)
    )
    return before ^ after


def _check_score(name: str, strata: Sequence[_Stratum], alpha: float, given_up: Collection[str]) -> Finding:
    lacking = {
        result.case.id
        for stratum in strata
        for result in (*stratum.before, *stratum.after)
        if result.case.id in given_up or any(attempt.status == "error" for attempt in result.attempts)
    }
    if lacking:
        text = f"A reply is missing for {counted(len(lacking), 'case')}, such as {min(lacking)}."
        return Finding(name=name, status="no verdict", text=text)
    weights = [stratum.weight for stratum in strata]
    gap = find_gap([differences(stratum.before, stratum.after) for stratum in strata], weights, alpha)
    all_lost = find_gap([sample_of(track_of(s.before[0].case), s.before) for s in strata], weights, alpha)
    before, after = all_lost.difference, all_lost.difference - gap.difference
    if strata[0].before[0].case.track in OWN:
        course = f"From {out_of(before * gap.n, gap.n)} right to {out_of(after * gap.n, gap.n)}."
    else:
        course = f"From {before:.3f} to {max(after, 0):.3f}."
    status: Status
    if gap.verdict == "better":
        status, words = "worse", f"It lost {points(gap.difference)} ({points_between(gap.ci)})."
    elif all_lost.verdict != "better":
        status, words = "skipped", "The baseline has too few right answers for any loss to show."
    elif gap.ci[1] <= 0:
        status, words = "passed", "It got better."
    else:
        status, words = "passed", f"A loss of up to {points_at_most(gap.ci[1])} could have been missed."
    return Finding(
        name=name, status=status, text=f"{course} {words}", loss=gap.difference, most_loss=gap.ci[1]
    )


def _limits(
    baseline: ScoredRun, new: ScoredRun, paired: bool
) -> Iterator[tuple[str, Axis, Fitted, Fitted | None]]:
    """On `paired` cases the score is tested too, so a limit that either run lacks is not missed."""
    theirs = _fitted(new)
    for (track, series), before in _fitted(baseline).items():
        axis = baseline.track(track, series).axis
        assert axis is not None
        # A track that lacks a reply has one limit, of no series, which says so.
        failed = track in new.cases and new.score.tracks[track].status["error"]
        after = theirs.get((track, "" if failed else series))
        limit = f"limit {limit_name(track, series)}", axis, before, after
        if not paired or check_limit(*limit).status in ("worse", "passed"):
            yield limit


def _fitted(run: ScoredRun) -> dict[tuple[str, str], Fitted]:
    """By track and series."""
    found = {}
    for name, track in run.score.tracks.items():
        for limit in track.threshold or ():
            trials = (trial for case in run.cases[name] for each in case.outcomes for trial in observed(each))
            found[name, limit.series] = Fitted(limit, [t for t in trials if t.series == limit.series])
    return found


def check_limit(
    name: str, axis: Axis, baseline: Fitted, new: Fitted | None, alpha: float = 2 * FALSE_ALARMS
) -> Finding:
    def finding(status: Status, text: str, **losses: float | None) -> Finding:
        return Finding(name=name, status=status, text=text, **losses)

    before, was = baseline.limit, word_limit(axis, baseline.limit).brief
    if before.crossing in ("unable", "worse_than"):
        return finding("skipped", f"The baseline has nothing to lose: {was}.")
    if _easy_end(axis, before) is None:
        return finding("no verdict", f"The baseline did not pin this limit down: {before.text}.")
    if new is None:
        return finding("no verdict", "The new run did not measure it. Give it the same tracks and images.")
    after = new.limit
    if after.crossing == "unable":
        return finding("worse", f"The baseline had {was}, and the new run {UNABLE}.")
    if after.cause or after.ci95 is None:
        return finding("no verdict", f"The new run did not pin this limit down: {after.text}.")
    lead, low, high = log_lead(axis, before, after, alpha, error_correlation(axis, baseline, new))
    loss = rounded(math.exp(lead), 3) if before.value and after.value else None
    losses = {"loss": loss, "most_loss": rounded(math.exp(high), 3) if math.isfinite(high) else None}
    now = word_limit(axis, after).brief
    course = f"From {was} to {now}." if loss else f"Before: {was}. Now: {now}."
    if low > 0:
        span = f"{times(low)} to {times(high)}" if math.isfinite(high) else f"at least {times(low)}"
        words = f"{times(lead)} times worse ({span})" if loss else f"at least {times(low)} times worse"
        return finding("worse", f"{course} It got {words}.", **losses)
    if (easy_end := _easy_end(axis, after)) is None:
        return finding("no verdict", f"The new run did not pin this limit down: {after.text}.")
    if not math.isfinite(high):
        words = (
            f"It still passes at {axis.in_words(easy_end)}. A loss at harder levels could have been missed."
        )
    elif high <= 0:
        words = "It got better."
    else:
        words = f"A limit up to {math.ceil(100 * math.exp(high)) / 100:g} times worse could have been missed."
    return finding("passed", f"{course} {words}", **losses)


def _easy_end(axis: Axis, limit: Threshold) -> float | None:
    """The hardest level that it is sure to pass."""
    return limit.ci95[axis.greater_is_easier] if limit.ci95 else None
