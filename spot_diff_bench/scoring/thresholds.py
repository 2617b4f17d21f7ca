"""Perceptual thresholds: a track's trials in, a level in its own unit and in words out."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from spot_diff_bench.scoring.curves import Design, Fit, fit_curve
from spot_diff_bench.scoring.intervals import number_clusters
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.model import Threshold, rounded
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.tracks import Axis, Outcome, Track, Trial

LEAST_LEVELS = 3
LEAST_CLUSTERS = 12


@dataclass(frozen=True)
class Scale:
    """From the axis's own unit to the fit's, on which the hardest level tested is 0 and the easiest 1."""

    origin: float
    hardest: float
    easiest: float

    @classmethod
    def between(cls, axis: Axis, least: float, greatest: float) -> "Scale":
        return cls(axis.origin, *((least, greatest) if axis.greater_is_easier else (greatest, least)))

    @classmethod
    def of_axis(cls, axis: Axis) -> "Scale":
        """Over all that the generator can draw. A logarithmic axis has no place for its origin."""
        low, high = axis.bounds
        return cls.between(
            axis, low if low > axis.origin else min(x for x in axis.levels if x > axis.origin), high
        )

    @property
    def length(self) -> float:
        return math.log((self.easiest - self.origin) / (self.hardest - self.origin))

    def position(self, level: float) -> float:
        return math.log((level - self.origin) / (self.hardest - self.origin)) / self.length

    def level(self, position: float) -> float:
        offset = (self.hardest - self.origin) * math.exp(position * self.length)
        return float(rounded(self.origin + float(f"{offset:.3g}")))


def track_thresholds(
    track: Track, cases: Sequence[CaseResult], complete: bool, steered: bool = False
) -> list[Threshold] | None:
    """`steered` says that the cases are an eye chart's."""
    if (axis := track.axis) is None:
        return None
    why_not = None if complete else "some cases got no reply"
    why_not = why_not or (None if steered else track.why_no_threshold([c.case for c in cases]))
    series: dict[str, list[tuple[Trial, Outcome]]] = {}
    for outcome in (outcome for case in cases for outcome in case.outcomes):
        for trial in track.trials(outcome):
            series.setdefault(trial.series, []).append((trial, outcome))
    if why_not or not series:
        return [
            _no_fit(axis, "", sum(map(len, series.values())), why_not or "no case of this run measures it")
        ]
    found = []
    for _, own in sorted(series.items()):
        trials, outcomes = zip(*own, strict=True)
        fit = fit_threshold(
            axis, trials, [track.cluster(outcome.case) for outcome in outcomes], steered=steered
        )
        if steered:
            fit = _unless_unreadable(axis, _unless_guessing(axis, fit, trials), outcomes)
        found.append(fit)
    return found


def _unless_guessing(axis: Axis, fit: Threshold, trials: Sequence[Trial]) -> Threshold:
    """Steering gives a guesser the easiest levels, where a few lucky answers look like a limit."""
    if fit.crossing != "within" or fit.ci95 is None or fit.ci95[int(axis.greater_is_easier)] is not None:
        return fit
    from scipy.special import bdtrc

    n, right = len(trials), sum(trial.success for trial in trials)
    chance = fmean(trial.chance for trial in trials)
    by_luck = bdtrc(right - 1, n, chance)
    return fit if by_luck < 0.05 else _no_fit(axis, fit.series, fit.n, "cannot be told from guessing")


def _unless_unreadable(axis: Axis, fit: Threshold, outcomes: Sequence[Outcome]) -> Threshold:
    """A model that fails by giving no answer has not been shown to be blind."""
    answers = {outcome.case.id: outcome.answer for outcome in outcomes}
    unread = sum(answer is None for answer in answers.values())
    if fit.crossing not in ("worse_than", "no_fit") or 2 * unread <= len(answers):
        return fit
    why = f"{unread} of {len(answers)} replies held no readable answer"
    return _worded(
        axis,
        Threshold(series=fit.series, crossing="unreadable", text="", unit=axis.unit, n=fit.n, why_null=why),
    )


def fit_threshold(
    axis: Axis, trials: Sequence[Trial], clusters: Sequence[Hashable], *, steered: bool = False
) -> Threshold:
    """The threshold of one series. `clusters` has a key for each trial.

    It is sought among the levels tested or, if they were `steered`, over the whole axis.
    """
    series = trials[0].series
    # A logarithmic axis has no place for its origin, such as a count of zero.
    kept = [(trial, key) for trial, key in zip(trials, clusters, strict=True) if trial.level > axis.origin]
    levels = sorted({trial.level for trial, _ in kept})
    if len(levels) < (1 if steered else LEAST_LEVELS) or len({key for _, key in kept}) < LEAST_CLUSTERS:
        why = f"needs {LEAST_CLUSTERS} cases over {LEAST_LEVELS} levels"
        return _no_fit(axis, series, len(kept), why)
    scale = Scale.of_axis(axis) if steered else Scale.between(axis, levels[0], levels[-1])
    design = Design.of(
        np.array([scale.position(trial.level) for trial, _ in kept]),
        np.array([trial.chance for trial, _ in kept], float),
        number_clusters([key for _, key in kept]),
    )
    fit = fit_curve(
        design, np.array([trial.success for trial, _ in kept], float), scale.length if steered else None
    )
    if fit.crossing == "no_fit":
        return _no_fit(axis, series, len(kept), "no clear trend with the level")
    return _in_units(axis, series, len(kept), fit, scale)


def _in_units(axis: Axis, series: str, n: int, fit: Fit, scale: Scale) -> Threshold:
    best, worst = (scale.level(end) if math.isfinite(end) else None for end in (fit.low, fit.high))
    ends = (best, worst) if scale.length > 0 else (worst, best)
    threshold = Threshold(series=series, crossing=fit.crossing, text="", unit=axis.unit, n=n, ci95=ends)
    if fit.crossing == "within":
        threshold.value = scale.level(fit.threshold)
        threshold.spread, threshold.lapse = rounded((fit.spread * scale.length, fit.lapse), 3)
    else:
        threshold.bound = scale.hardest if fit.crossing == "better_than" else scale.easiest
    return _worded(axis, threshold)


def _no_fit(axis: Axis, series: str, n: int, why: str) -> Threshold:
    return _worded(
        axis,
        Threshold(series=series, crossing="no_fit", text="", unit=axis.unit, n=n, why_null=why.rstrip(".")),
    )


def _worded(axis: Axis, threshold: Threshold) -> Threshold:
    return threshold.model_copy(update={"text": word_limit(axis, threshold).long})
