"""Runs side by side: what each is called, how they differ, and which is ahead.

`compare`, the ranking, the report, the checkpoint curve and the board all ask a `Lineup`, so they agree.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

from pydantic import BaseModel

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.scoring.floors import answered_by_diff
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, Profile, weighted_mean
from spot_diff_bench.scoring.intervals import ALPHA, DIFFERENCES, Estimate, Sample, estimate
from spot_diff_bench.scoring.limits import Call
from spot_diff_bench.scoring.model import Interval, Score, rounded
from spot_diff_bench.scoring.own import by_group, pooled
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.summary import interval, sample_of
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import track_of

POWER = 0.8
SMALL_LOSS = 0.05
"""A cheaper run is recommended only if it is shown to be no further behind than this."""
BASELINE_ADAPTERS = ("pixel_oracle", "blind", "human")
INDEX, SAMPLE_MEAN, SHARE_RIGHT = "index", "mean score", "share right"
UNREADABLE = "none of its replies held a readable answer"
GATE_NOTE = (
    "The diff tool answers identical pairs itself and rules out some options, so the floors are higher. It "
    "also tells the model where the change is, so a score above the floor is no proof of the model's sight."
)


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
    more_cases_to_choose: int | None = None
    """Likewise, how many more would show that B is behind, or else that it is within `SMALL_LOSS` of A."""


class Gaps(NamedTuple):
    tracks: dict[str, Gap]
    overall: Gap | None


class Standing(BaseModel):
    """A run's place in a ranking or on a board."""

    name: str
    folder: str
    rank: int | None = None
    """None for a baseline, for an unreadable run, and for one without `mean`."""
    tied: bool = False
    baseline: bool
    unreadable: bool = False
    """No reply of the model held an answer, so its score says nothing of its sight."""
    mean: float | None = None
    """The figure that the runs are ranked by."""
    ci95: Interval | None = None
    behind: Gap | None = None
    """The first run's figure less this one's."""
    score: Score
    """In a ranking it is of the shared cases, but its total cost is of the whole run."""

    @property
    def competes(self) -> bool:
        return not (self.baseline or self.unreadable)

    @property
    def shown_rank(self) -> str:
        """Such as "1", or "=2" where it is shared. Empty where there is none."""
        return "" if self.rank is None else f"={self.rank}" if self.tied else str(self.rank)

    @property
    def cost(self) -> float | None:
        """The mean dollars a case."""
        return self.score.cost.per_case.mean if self.score.cost and self.score.cost.per_case else None


@dataclass(frozen=True)
class Overall:
    """The one figure that some runs are set against each other by."""

    name: str
    """`INDEX`, `SAMPLE_MEAN`, or on a user's own cases `SHARE_RIGHT`."""
    weights: Mapping[str, float]
    floor: float
    means: Mapping[str, tuple[float, Interval]]
    """By run."""


class Lineup:
    def __init__(self, runs: Mapping[str, ScoredRun]) -> None:
        """`runs` are keyed by what a sentence should call them."""
        self.runs = runs
        self._samples: dict[tuple[str, str], dict[str, Sample]] = {}

    def notes(self) -> list[str]:
        """Why these runs are not like for like."""
        found = []
        if tracks := self.tracks_with_other_cases():
            found.append(
                "These runs were not asked the same cases, so their scores do not compare like for like. "
                f"The cases differ in {', '.join(tracks)}."
            )
        return [*found, *self.notes_on_asking()]

    def notes_on_asking(self) -> Iterator[str]:
        # Each model is asked for boxes on its own grid, which is no difference in the task.
        variants = [run.score.variant.model_dump(exclude={"coords"}) for run in self.runs.values()]
        names = dict.fromkeys(name for variant in variants for name in variant)
        if differing := [
            name for name in names if any(v.get(name) != variants[0].get(name) for v in variants)
        ]:
            settings = ", ".join(differing)
            yield f"These runs were asked or judged differently ({settings}), which can change a result."
        if assisted := [name for name, run in self.runs.items() if run.score.tools]:
            who = "This run" if len(self.runs) == 1 else ", ".join(assisted)
            yield f"{who} had the help of a tool. {GATE_NOTE}"

    def tracks_with_other_cases(self) -> list[str]:
        """An eye chart is passed over: it has only limits, and those compare across any cases."""
        fixed = [run for run in self.runs.values() if not run.score.eyechart]
        if len(fixed) < 2:
            return []
        tracks = dict.fromkeys(name for run in fixed for name in run.cases)
        return [name for name in tracks if len({_digests(run.cases.get(name, ())) for run in fixed}) > 1]

    def overall(self, profile: Profile) -> Overall:
        """The index if every run has one, or else a mean over the tracks that they share.

        A user's own cases each count once, unless a profile weights their kinds.
        """
        runs = list(self.runs.values())
        own = {
            key: (run.score.own.score, run.score.own.ci95)
            for key, run in self.runs.items()
            if run.score.own and run.score.own.score is not None and run.score.own.ci95
        }
        if (first := runs[0].score).own and len(own) == len(runs) and profile.name == DEFAULT_PROFILE:
            sizes = {track: score.n for track, score in first.tracks.items()}
            return Overall(SHARE_RIGHT, sizes, first.own.floor, own)
        name, weights = INDEX, profile.weights
        if any(run.score.vpi.get(profile.name) is None for run in runs):
            shared = [track for track in runs[0].cases if all(track in run.cases for run in runs)]
            name, weights = SAMPLE_MEAN, _weights_on(shared, profile)
        floors = {track: score.floor for track, score in runs[0].score.tracks.items()}
        means = {key: _mean(run, weights) for key, run in self.runs.items()}
        return Overall(name, weights, rounded(weighted_mean(floors, weights)), means)

    def gaps(self, a: str, b: str, weights: Mapping[str, float] | None) -> Gaps:
        """On each track where both have a score. They must hold the same cases of it."""
        if (a, b) not in self._samples:
            ours, theirs = self.runs[a], self.runs[b]
            self._samples[a, b] = {
                name: differences(ours.cases[name], theirs.cases[name])
                for name, track in ours.score.tracks.items()
                if name in theirs.cases and None not in (track.score, theirs.score.tracks[name].score)
            }
        return find_gaps(self._samples[a, b], weights)

    def gaps_in(self, overall: Overall, a: str, b: str) -> Gaps:
        """The share right is the one figure that decides, so the tracks do not widen its interval."""
        if overall.name != SHARE_RIGHT:
            return self.gaps(a, b, overall.weights)
        return Gaps(self.gaps(a, b, None).tracks, find_gap([self.own_differences(a, b)], [1], ALPHA))

    def own_differences(self, a: str, b: str) -> Sample:
        """Of all the cases together. Both runs must have answered the same cases of a user's own."""
        return differences(pooled(self.runs[a].cases), pooled(self.runs[b].cases))

    def group_differences(self, a: str, b: str) -> dict[str, Sample]:
        ours, theirs = (by_group(pooled(self.runs[name].cases)) for name in (a, b))
        return {name: differences(ours[name], theirs[name]) for name in ours}

    def standings(self, overall: Overall | None, baselines: Collection[str] = ()) -> list[Standing]:
        """The best first, then those with no rank in the lineup's order, and the baselines last.

        `baselines` names any that are known to be one, besides those whose adapter says so.
        """
        means = overall.means if overall else {}
        standings = [
            Standing(
                name=name,
                folder=str(run.stored.folder),
                baseline=name in baselines or run.score.adapter in BASELINE_ADAPTERS,
                unreadable=is_unreadable(run),
                mean=means[name][0] if name in means else None,
                ci95=means[name][1] if name in means else None,
                score=run.score,
            )
            for name, run in self.runs.items()
        ]
        standings.sort(
            key=lambda each: (each.baseline, each.unreadable, each.mean is None, -(each.mean or 0))
        )
        if overall:
            self._rank([each for each in standings if each.competes and each.name in means], overall)
        return standings

    def _rank(self, best_first: Sequence[Standing], overall: Overall) -> None:
        """A rank is shared down the table until a run is clearly behind the first that holds it."""
        rank = 1
        for place, standing in enumerate(best_first, 1):
            if place > 1:
                standing.behind = self.gaps_in(overall, best_first[0].name, standing.name).overall
                gap = self.gaps_in(overall, best_first[rank - 1].name, standing.name).overall
                rank = place if gap and gap.verdict == "better" else rank
            standing.rank = rank
        holders = Counter(standing.rank for standing in best_first)
        for standing in best_first:
            standing.tied = holders[standing.rank] > 1


def run_names(runs: Sequence[StoredRun]) -> list[str]:
    """The model's id, or where runs share it their folder's name, or else its path."""
    names = [run.settings.model for run in runs]
    for other in (lambda run: run.folder.resolve().name, lambda run: str(run.folder)):
        counts = Counter(names)
        names = [other(run) if counts[name] > 1 else name for run, name in zip(runs, names, strict=True)]
    return names


def run_labels(runs: Sequence[StoredRun]) -> list[str]:
    """As `run_names`, but each begins with the model and none holds a path, for a picture."""
    return [
        name if name == run.settings.model else f"{run.settings.model} ({run.folder.resolve().name})"
        for run, name in zip(runs, run_names(runs), strict=True)
    ]


def find_gaps(samples: Mapping[str, Sample], weights: Mapping[str, float] | None) -> Gaps:
    """Each track's gap, and their weighted mean's if there are `weights`, corrected together (Bonferroni)."""
    alpha = ALPHA / max(len(samples) + bool(weights), 1)
    tracks = {name: find_gap([sample], [1], alpha) for name, sample in samples.items()}
    overall = (
        find_gap([samples[name] for name in weights], list(weights.values()), alpha) if weights else None
    )
    return Gaps(tracks, overall)


def find_gap(samples: Sequence[Sample], weights: Sequence[float], alpha: float) -> Gap:
    found = estimate(samples, weights, scale=DIFFERENCES, alpha=alpha)
    n = round(sum(sample.sizes.sum() for sample in samples))
    verdict: Call = "better" if found.low > 0 else "worse" if found.high < 0 else "too close to call"
    needed = more = None
    if verdict == "too close to call" and rounded(found.mean):
        needed = _two_digits(_cases_needed(found, n, alpha, found.mean))
    if verdict == "too close to call" and rounded(found.high) > SMALL_LOSS:
        more = _two_digits(_cases_needed(found, n, alpha, max(found.mean, SMALL_LOSS - found.mean)) - n)
    return Gap(
        n=n,
        difference=rounded(found.mean),
        ci=interval(found),
        verdict=verdict,
        cases_needed=needed,
        more_cases_to_choose=more,
    )


def _cases_needed(found: Estimate, n: int, alpha: float, distance: float) -> float:
    """For the interval to leave out a value that lies this far from the mean."""
    reach = NormalDist().inv_cdf(1 - alpha / 2) + NormalDist().inv_cdf(POWER)
    # With k times the cases, the observed variance shrinks by k and the pseudo-observations' part by k².
    goal, observed = (distance / reach) ** 2, found.observed_variance
    added = max(found.variance - observed, 0)
    return max(n * (observed + math.sqrt(observed**2 + 4 * goal * added)) / (2 * goal), n + 1)


def _two_digits(count: float) -> int:
    """Rounded up."""
    step = 10 ** max(math.floor(math.log10(count)) - 1, 0)
    return int(math.ceil(count / step) * step)


def differences(a: Sequence[CaseResult], b: Sequence[CaseResult]) -> Sample:
    track = track_of(a[0].case)
    values = [(x.score or 0.0) - (y.score or 0.0) for x, y in zip(a, b, strict=True)]
    return Sample.of(values, [track.cluster(x.case) for x in a])


def _digests(results: Sequence[CaseResult]) -> frozenset[str]:
    return frozenset(result.case.digest() for result in results)


def _weights_on(tracks: Sequence[str], profile: Profile) -> Mapping[str, float]:
    if profile.name == DEFAULT_PROFILE:
        # It weights its split's tracks alike, and knows nothing of a user's own.
        return dict.fromkeys(tracks, 1.0)
    if not (weights := {name: weight for name, weight in profile.weights.items() if name in tracks}):
        raise InputError(
            f"The profile {profile.name} weights none of the tracks that the runs share: {', '.join(tracks)}."
        )
    return weights


def _mean(run: ScoredRun, weights: Mapping[str, float]) -> tuple[float, Interval]:
    found = estimate(
        [sample_of(run.track(name), run.cases[name]) for name in weights], list(weights.values())
    )
    return rounded(found.mean), interval(found)


def is_unreadable(run: ScoredRun) -> bool:
    """The diff gate's own answers are not the model's."""
    asked = [
        case
        for cases in run.cases.values()
        for case in cases
        if not answered_by_diff(case.case, run.score.tools)
    ]
    return bool(asked) and not any(result.status == "answered" for case in asked for result in case.results)
