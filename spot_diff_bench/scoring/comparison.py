"""Two runs compared: their scores case by case, and their limits."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import NormalDist
from typing import TypeVar

from pydantic import BaseModel

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.intervals import ALPHA, DIFFERENCES, Estimate, Sample, estimate
from spot_diff_bench.scoring.limits import Call, Ratio, limit_ratios
from spot_diff_bench.scoring.model import Interval, rounded
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.summary import interval
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import track_of

POWER = 0.8
BASELINE_ADAPTERS = ("pixel_oracle", "blind", "human")
_Rival = TypeVar("_Rival")
_REMEDY = (
    "Run both on the same dataset, tracks and limit, "
    "or compare the cases that they share with --rank, or with --track and --limit."
)
_NO_SHARED_LIMIT = "An eye chart has only limits to compare, and these two runs have measured none in common."


class Gap(BaseModel):
    """Run A's score less run B's."""

    n: int
    difference: float
    ci: Interval
    """Widened, so that all of a comparison's intervals hold together 95% of the time."""
    verdict: Call
    """On A."""
    cases_needed: int | None
    """About how many cases would settle a close call, if the difference seen is the true one."""


class Row(BaseModel):
    a: float | None
    b: float | None
    gap: Gap | None
    why_none: str | None = None


class Disagreement(BaseModel):
    case_id: str
    track: str
    a: float
    b: float


class Side(BaseModel):
    folder: str
    model: str
    tools: list[str]
    signature: str


class Comparison(BaseModel):
    format: int = FORMAT
    a: Side
    b: Side
    profile: str
    vpi: Row
    tracks: dict[str, Row]
    """Empty unless the runs are on the same fixed cases."""
    limits: list[Ratio] = []
    disagreements: list[Disagreement]
    """The cases that earned different scores, the widest apart first."""
    warnings: list[str]


def run_names(runs: Sequence[StoredRun]) -> list[str]:
    """The model's id, or where runs share it their folder's name, or else its path."""
    names = [run.settings.model for run in runs]
    for other in (lambda run: run.folder.resolve().name, lambda run: str(run.folder)):
        counts = Counter(names)
        names = [other(run) if counts[name] > 1 else name for run, name in zip(runs, names, strict=True)]
    return names


def compare_runs(
    a: ScoredRun, b: ScoredRun, profile: Profile, shown: Callable[[Path], str] = str
) -> Comparison:
    """`shown` names a run's folder in a message."""
    limits = list(limit_ratios(a, b))
    steered = a.score.eyechart or b.score.eyechart
    if unpaired := "an eye chart has no scores" if steered else _different_cases(a, b, shown):
        if not limits:
            raise InputError(
                _NO_SHARED_LIMIT if steered else f"The two runs are on different cases: {unpaired}"
            )
        why_none = unpaired if steered else "the runs are on different cases"
        notes = [] if steered else [f"Only the limits are compared, since the cases differ: {unpaired}"]
        return Comparison(
            a=_side(a),
            b=_side(b),
            profile=profile.name,
            vpi=Row(a=None, b=None, gap=None, why_none=why_none),
            tracks={},
            limits=limits,
            disagreements=[],
            warnings=notes + _warnings(a, b, {limit.track for limit in limits}),
        )
    why_no_index = a.score.vpi_details[profile.name].why_null or b.score.vpi_details[profile.name].why_null
    gaps, index_gap = find_gaps(paired_samples(a, b), None if why_no_index else profile.weights)
    disagreements = [
        Disagreement(case_id=x.case.id, track=name, a=rounded(x.score), b=rounded(y.score))
        for name in a.cases
        for x, y in zip(a.cases[name], b.cases[name], strict=True)
        if x.score is not None and y.score is not None and rounded(x.score) != rounded(y.score)
    ]
    return Comparison(
        a=_side(a),
        b=_side(b),
        profile=profile.name,
        vpi=Row(
            a=a.score.vpi[profile.name], b=b.score.vpi[profile.name], gap=index_gap, why_none=why_no_index
        ),
        tracks={
            name: Row(
                a=a.score.tracks[name].score,
                b=b.score.tracks[name].score,
                gap=gaps.get(name),
                why_none=None if name in gaps else "some cases got no reply",
            )
            for name in a.cases
        },
        limits=limits,
        disagreements=sorted(disagreements, key=lambda case: -rounded(abs(case.a - case.b))),
        warnings=_warnings(a, b),
    )


def paired_samples(a: ScoredRun, b: ScoredRun) -> dict[str, Sample]:
    """Of each track on which both have a score. The runs must hold the same cases of it."""
    return {
        name: paired_sample(a.cases[name], b.cases[name])
        for name, track in a.score.tracks.items()
        if name in b.cases and None not in (track.score, b.score.tracks[name].score)
    }


def paired_sample(a: Sequence[CaseResult], b: Sequence[CaseResult]) -> Sample:
    """The differences between two runs' scores on one track's cases, none of which is an error."""
    track = track_of(a[0].case)
    differences = [(x.score or 0.0) - (y.score or 0.0) for x, y in zip(a, b, strict=True)]
    return Sample.of(differences, [track.cluster(x.case) for x in a])


def find_gaps(
    samples: Mapping[str, Sample], weights: Mapping[str, float] | None
) -> tuple[dict[str, Gap], Gap | None]:
    """Each track's gap, and the index's if it has `weights`, corrected together (Bonferroni)."""
    alpha = ALPHA / max(len(samples) + bool(weights), 1)
    gaps = {name: _gap([sample], [1], alpha) for name, sample in samples.items()}
    return gaps, _gap([samples[name] for name in weights], list(weights.values()), alpha) if weights else None


def shared_ranks(best_first: Sequence[_Rival], is_ahead: Callable[[_Rival, _Rival], bool]) -> list[int]:
    """A rank is shared down the table until a rival is clearly behind the first that holds it."""
    ranks: list[int] = []
    for place, rival in enumerate(best_first):
        tied = ranks and not is_ahead(best_first[ranks[-1] - 1], rival)
        ranks.append(ranks[-1] if tied else place + 1)
    return ranks


def _gap(samples: Sequence[Sample], weights: Sequence[float], alpha: float) -> Gap:
    found = estimate(samples, weights, scale=DIFFERENCES, alpha=alpha)
    n = round(sum(sample.sizes.sum() for sample in samples))
    verdict: Call = "better" if found.low > 0 else "worse" if found.high < 0 else "too close to call"
    needed = _cases_needed(found, n, alpha) if verdict == "too close to call" else None
    return Gap(n=n, difference=rounded(found.mean), ci=interval(found), verdict=verdict, cases_needed=needed)


def _cases_needed(found: Estimate, n: int, alpha: float) -> int | None:
    if not rounded(found.mean):
        return None
    reach = NormalDist().inv_cdf(1 - alpha / 2) + NormalDist().inv_cdf(POWER)
    # With k times the cases, the observed variance shrinks by k and the pseudo-observations' part by k².
    goal, observed = (found.mean / reach) ** 2, found.observed_variance
    added = max(found.variance - observed, 0)
    needed = max(n * (observed + math.sqrt(observed**2 + 4 * goal * added)) / (2 * goal), n + 1)
    step = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    return int(math.ceil(needed / step) * step)


def _different_cases(a: ScoredRun, b: ScoredRun, shown: Callable[[Path], str]) -> str:
    """How they differ, and the remedy. Empty if they are the same."""
    first, second = shown(a.stored.folder), shown(b.stored.folder)
    if a.split and b.split and a.split.version != b.split.version:
        return (
            f"{first} is of the split {a.split.name} and {second} of {b.split.name}, which share no case. "
            "Run both with the same --split."
        )
    ours, theirs = ({case.id: case.digest() for case in run.stored.cases} for run in (a, b))
    faults = {
        f"only in {first}": [name for name in ours if name not in theirs],
        f"only in {second}": [name for name in theirs if name not in ours],
        "with one id and different content": [
            name for name in ours if ours[name] != theirs.get(name, ours[name])
        ],
    }
    found = "; ".join(
        f"{len(names):,} {fault} (such as {names[0]})" for fault, names in faults.items() if names
    )
    return found and f"{found}. {_REMEDY}"


def _side(run: ScoredRun) -> Side:
    score = run.score
    return Side(
        folder=str(run.stored.folder), model=score.model, tools=score.tools, signature=score.signature
    )


def _warnings(a: ScoredRun, b: ScoredRun, tracks: set[str] | None = None) -> list[str]:
    """`tracks` are those compared, where that is not all."""
    found = [
        f"{label}: {warning}"
        for label, run in (("A", a), ("B", b))
        for warning in (run.score.warnings if tracks is None else run.warnings_on(tracks))
    ]
    # Each model is asked for boxes in its own convention, which is no difference in the task.
    ours, theirs = (run.score.variant.model_dump(exclude={"coords"}) for run in (a, b))
    if differing := [name for name in ours if ours[name] != theirs[name]]:
        found.insert(
            0, f"The runs were asked or judged differently ({', '.join(differing)}), so the tasks differ too."
        )
    return found
