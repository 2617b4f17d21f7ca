"""Perceptual thresholds: a track's trials in, a level in its own unit and in words out."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from spot_diff_bench.scoring.curves import Design, Fit, fit_curve
from spot_diff_bench.scoring.intervals import number_clusters
from spot_diff_bench.scoring.model import Threshold, rounded
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.tracks import Axis, Track, Trial

LEAST_LEVELS = 3
LEAST_CLUSTERS = 12


@dataclass(frozen=True)
class _Scale:
    """From the axis's own unit to the fit's, on which the hardest level tested is 0 and the easiest 1."""

    origin: float
    hardest: float
    easiest: float

    @property
    def length(self) -> float:
        return math.log((self.easiest - self.origin) / (self.hardest - self.origin))

    def position(self, level: float) -> float:
        return math.log((level - self.origin) / (self.hardest - self.origin)) / self.length

    def level(self, position: float) -> float:
        offset = (self.hardest - self.origin) * math.exp(position * self.length)
        return float(rounded(self.origin + float(f"{offset:.3g}")))


def track_thresholds(track: Track, cases: Sequence[CaseResult], complete: bool) -> list[Threshold] | None:
    if track.axis is None:
        return None
    why_not = track.why_no_threshold([c.case for c in cases]) if complete else "some cases got no reply"
    series: dict[str, tuple[list[Trial], list[Hashable]]] = {}
    for outcome in (outcome for case in cases for outcome in case.outcomes):
        for trial in track.trials(outcome):
            trials, clusters = series.setdefault(trial.series, ([], []))
            trials.append(trial)
            clusters.append(track.cluster(outcome.case))
    if why_not or not series:
        count = sum(len(trials) for trials, _ in series.values())
        return [_no_fit(track.axis, "", count, why_not or "no case of this run measures it")]
    return [fit_threshold(track.axis, *series[name]) for name in sorted(series)]


def fit_threshold(axis: Axis, trials: Sequence[Trial], clusters: Sequence[Hashable]) -> Threshold:
    """The threshold of one series. `clusters` has a key for each trial."""
    series = trials[0].series
    # A logarithmic axis has no place for its origin, such as a count of zero.
    kept = [(trial, key) for trial, key in zip(trials, clusters, strict=True) if trial.level > axis.origin]
    levels = sorted({trial.level for trial, _ in kept})
    if len(levels) < LEAST_LEVELS or len({key for _, key in kept}) < LEAST_CLUSTERS:
        why = f"needs {LEAST_CLUSTERS} cases over {LEAST_LEVELS} levels"
        return _no_fit(axis, series, len(kept), why)
    greater_is_easier = axis.levels[0] > axis.levels[-1]
    scale = _Scale(axis.origin, *((levels[0], levels[-1]) if greater_is_easier else (levels[-1], levels[0])))
    design = Design.of(
        np.array([scale.position(trial.level) for trial, _ in kept]),
        np.array([trial.chance for trial, _ in kept], float),
        number_clusters([key for _, key in kept]),
    )
    fit = fit_curve(design, np.array([trial.success for trial, _ in kept], float))
    if fit.crossing == "no_fit":
        return _no_fit(axis, series, len(kept), "no clear trend with the level")
    return _in_units(axis, series, len(kept), fit, scale)


def _in_units(axis: Axis, series: str, n: int, fit: Fit, scale: _Scale) -> Threshold:
    best, worst = (scale.level(end) if math.isfinite(end) else None for end in (fit.low, fit.high))
    ends = (best, worst) if scale.length > 0 else (worst, best)
    threshold = Threshold(series=series, crossing=fit.crossing, text="", unit=axis.unit, n=n, ci95=ends)
    if fit.crossing == "within":
        level = threshold.value = scale.level(fit.threshold)
        threshold.spread, threshold.lapse = rounded((fit.spread * scale.length, fit.lapse), 3)
        words = " ".join(axis.phrase.format(series=series, level=axis.show(level) + axis.shown_unit).split())
    else:
        side, level = ("better", scale.hardest) if fit.crossing == "better_than" else ("worse", scale.easiest)
        threshold.bound = level
        words = f"{_subject(axis, series)}: {side} than {axis.show(level)}{axis.shown_unit}"
    threshold.text = words + _interval_in_words(axis, threshold, scale)
    return threshold


def _interval_in_words(axis: Axis, threshold: Threshold, scale: _Scale) -> str:
    def shown(level: float) -> str:
        # A bare 1.2 after a percentage would read as a ratio.
        return axis.show(level) + ("" if axis.shown_unit.startswith(" ") else axis.shown_unit)

    low, high = threshold.ci95 or (None, None)
    if threshold.bound is None:
        least, greatest = sorted((scale.hardest, scale.easiest))
        start = f"under {shown(least)}" if low is None else shown(low)
        return f" ({start} to {f'over {shown(greatest)}' if high is None else shown(high)})"
    end = high if low is None else low
    if end is None or shown(end) == shown(threshold.bound):
        return ""
    return f" (at {'worst' if threshold.crossing == 'better_than' else 'best'} {shown(end)})"


def _no_fit(axis: Axis, series: str, n: int, why: str) -> Threshold:
    text = f"{_subject(axis, series)}: no fit ({why.rstrip('.')})"
    return Threshold(series=series, crossing="no_fit", text=text, unit=axis.unit, n=n)


def _subject(axis: Axis, series: str) -> str:
    return f"{axis.name}, {series}" if series else axis.name
