"""Perceptual thresholds: a track's trials in, a level in its own unit out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from spot_diff_bench.core.case import Case
from spot_diff_bench.scoring.curves import Design, Fit, Located, fit_curve
from spot_diff_bench.scoring.evidence import (
    Observation,
    count_replies,
    main_cause,
    observe,
    split_doubtful,
    why_no_answer,
)
from spot_diff_bench.scoring.intervals import number_clusters
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.model import EasyEnd, FittedLevel, Images, Threshold, rounded
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.stored.records import EyeChart
from spot_diff_bench.tracks import Axis, Outcome, Track, get_track, track_of
from spot_diff_bench.tracks.probes.series import PROBES, by_area, is_image_set, middle_size

THRESHOLD_METHOD = 2
"""Stored with each score. A change to the figures that this file gives needs a new number."""
LEAST_LEVELS = 3
LEAST_CLUSTERS, _LEAST_IMAGES = 12, 8
_TOO_FEW = f"it takes {LEAST_CLUSTERS} cases over {LEAST_LEVELS} levels"
# A level barely moves if it stays within this factor, or this share of its interval's width.
_SMALL_FACTOR, _SMALL_SHARE = 1.2, 0.25
_PLAIN_SPREADS = 2.5
"""This many spreads from its threshold, a curve is within a tenth of its top."""
_NOTABLE_SHARE = 0.25
"""Where nothing can be fitted, doubtful trials are named as the cause from this share on."""
_Found = TypeVar("_Found", bound=Located)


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
    track: Track, cases: Sequence[CaseResult], chart: EyeChart | None, method: int = THRESHOLD_METHOD
) -> list[Threshold] | None:
    """One for each series. An earlier `method` gives the figures that its release stored."""
    if track.axis is None:
        return None
    steered = chart is not None
    series: dict[str, list[Observation]] = {}
    for outcome in (outcome for case in cases for outcome in case.outcomes):
        for trial in observed(outcome):
            series.setdefault(trial.series, []).append(trial)
    why_not = None if steered else track.why_no_threshold([case.case for case in cases])
    if any(attempt.status == "error" for case in cases for attempt in case.attempts):
        why_not = "some cases got no reply"
    if cases and (why_not or not series):
        why = (why_not or "no case of this run measures it").rstrip(".")
        found = [_threshold(track.axis, "", sum(map(len, series.values())), crossing="no_fit", why_null=why)]
    else:
        fit = fit_threshold if method > 1 else _fit_by_method_1
        found = [fit(series_axis(track, name), series[name], steered=steered) for name in sorted(series)]
        for limit in (each for each in found if is_image_set(each.series)):
            limit.images = _images_of(limit.series, [result.case for result in cases])
            limit.easy_end = _easy_end(series_axis(track, limit.series), series[limit.series])
    unable = [
        each.series for each in (chart.limits if chart else ()) if each.track == track.name and each.unable
    ]
    return found + [_threshold(series_axis(track, name), name, 0, crossing="unable") for name in unable]


def _images_of(series: str, cases: Sequence[Case]) -> Images:
    own = {case.attributes["image"]: case.size for case in cases if case.attributes.get("series") == series}
    sizes = by_area(list(own.values()))
    return Images(count=len(sizes), smallest=sizes[0], middle=middle_size(sizes), largest=sizes[-1])


def _easy_end(axis: Axis, trials: Sequence[Observation]) -> EasyEnd | None:
    """The easiest quarter of the trials that count, with any that tie with those."""
    counted, _ = split_doubtful(axis, trials)
    if not counted:
        return None
    levels = sorted((trial.level for trial in counted), reverse=axis.greater_is_easier)
    easiest = levels[: len(levels) // 4 + 1]
    successes = [trial.success for trial in counted if trial.level in easiest]
    return EasyEnd(level=rounded(easiest[-1]), right=sum(successes), n=len(successes))


def form_of(track: Track, series: str) -> Track:
    """The track that measures this series, given any form of it."""
    standard = get_track(track.name)
    return standard.for_series(series) if standard.other_forms else track


def series_axis(track: Track, series: str) -> Axis:
    axis = form_of(track, series).axis
    assert axis is not None
    return axis


def fit_threshold(axis: Axis, trials: Sequence[Observation], *, steered: bool = False) -> Threshold:
    """The threshold of one series, among the levels tested or, if they were `steered`, on the whole axis."""
    # A logarithmic axis has no place for its origin, such as a count of zero.
    kept = [trial for trial in trials if trial.level > axis.origin]
    counted, doubtful = split_doubtful(axis, kept)
    fitter = _Fitter(axis, kept, steered)
    fit = fitter.fit(counted)
    if isinstance(fit, Fit) and sum(trial.no_answer is not None for trial in kept) > len(doubtful):
        # It says when it cannot see. Where its curve has levelled off, a missing answer may be a mere slip.
        plain = fit.position + _PLAIN_SPREADS * fit.spread
        counted, doubtful = split_doubtful(axis, kept, lambda level: fitter.scale.position(level) > plain)
        fit = fitter.fit(counted)
    figures = _despite_doubt(fitter, fit, counted, doubtful) if doubtful else fitter.figures(fit)
    if steered and figures["crossing"] == "worse_than":
        # The easiest level of an axis is plain to see, so a model that fails it is lost in the task.
        figures = {"crossing": "unable"}
    return _threshold(axis, trials[0].series, len(kept), doubtful=len(doubtful), **figures)


class _Fitter:
    """Fits trials of one series, all on the scale that the whole series spans."""

    def __init__(self, axis: Axis, trials: Sequence[Observation], steered: bool, method: int = 2) -> None:
        self._axis, self._steered, self._method = axis, steered, method
        self._on_images = any(is_image_set(trial.series) for trial in trials[:1])
        levels = [trial.level for trial in trials]
        whole = steered or not levels
        self.scale = Scale.of_axis(axis) if whole else Scale.between(axis, min(levels), max(levels))

    def fit(self, trials: Sequence[Observation]) -> Fit | str:
        """The curve, or why there is none."""
        levels, clusters = {trial.level for trial in trials}, [trial.cluster for trial in trials]
        # With several probes on each image, a reply or two in doubt must not cost the whole limit.
        many_probes = self._on_images and len(trials) >= PROBES * _LEAST_IMAGES
        least_clusters = _LEAST_IMAGES if many_probes else LEAST_CLUSTERS
        if len(levels) < (1 if self._steered else LEAST_LEVELS) or len(set(clusters)) < least_clusters:
            return _TOO_FEW
        design = Design.of(
            np.array([self.scale.position(trial.level) for trial in trials]),
            np.array([trial.chance for trial in trials], float),
            number_clusters(clusters),
            self._on_images,
        )
        successes = np.array([trial.success for trial in trials], float)
        length = self.scale.length if self._steered else None
        fit = fit_curve(design, successes, length, narrow=self._steered and self._method > 1)
        if fit.crossing == "no_fit":
            return "harder cases were not clearly missed more often"
        # Steering gives a guesser the easiest levels, where a few lucky answers look like a limit.
        if self._steered and fit.crossing == "within" and fit.high > 1 and _could_be_luck(trials):
            return "not clearly better than guessing"
        return fit

    def figures(self, fit: Fit | str) -> dict[str, Any]:
        """The fields of a `Threshold`."""
        if isinstance(fit, str):
            return {"crossing": "no_fit", "why_null": fit}
        figures = dict(self.in_units(fit))
        if fit.crossing == "within":
            figures["spread"], figures["lapse"] = rounded((fit.spread * self.scale.length, fit.lapse), 3)
        if fit.crossing != "worse_than" and self._method > 1:
            figures["reliable"] = self.in_units(fit.reliable)
        return figures

    def in_units(self, found: Located) -> FittedLevel:
        if found.crossing == "no_fit":
            return FittedLevel(crossing="no_fit")
        scale = self.scale
        ends = [scale.level(end) if math.isfinite(end) else None for end in (found.low, found.high)]
        if found.crossing == "within":
            return FittedLevel(
                crossing="within", value=scale.level(found.position), ci95=self._in_order(*ends)
            )
        bound = scale.hardest if found.crossing == "better_than" else scale.easiest
        return FittedLevel(crossing=found.crossing, bound=bound, ci95=self._in_order(*ends))

    def passed(self, position: float, trials: Sequence[Observation]) -> FittedLevel | None:
        """As a bound, the hardest level that got a right answer and is no harder than `position`."""
        levels = {t.level for t in trials if t.success and self.scale.position(t.level) >= position}
        if not levels:
            return None
        bound = min(levels, key=self.scale.position)
        return FittedLevel(crossing="better_than", bound=bound, ci95=self._in_order(None, bound))

    def _in_order(self, hard: float | None, easy: float | None) -> tuple[float | None, float | None]:
        return (hard, easy) if self.scale.length > 0 else (easy, hard)


def _despite_doubt(
    fitter: _Fitter, fit: Fit | str, counted: list[Observation], doubtful: list[Observation]
) -> dict[str, Any]:
    """The limit, if it would barely move whichever way the doubtful trials had gone. Otherwise the bound."""
    worst = fitter.fit([*counted, *(replace(trial, success=False) for trial in doubtful)])
    if isinstance(fit, Fit) and isinstance(worst, Fit):
        # No hit is supposed where the answers show that the model has stopped seeing, and none lies beyond.
        position = fitter.scale.position
        hardest = min(fit.low, *(position(trial.level) for trial in counted))
        hits = [replace(trial, success=True) for trial in doubtful if position(trial.level) >= hardest]
        best = fitter.fit([*counted, *hits])
        if isinstance(best, Fit) and _barely_moves(fitter.scale, fit, best, worst):
            figures = fitter.figures(_spanning(fit, best, worst))
            if "reliable" in figures:
                figures["reliable"] = _reliable_despite_doubt(fitter, counted, fit, best, worst)
            return figures
    cause = main_cause(doubtful)
    if (
        isinstance(worst, Fit)
        and worst.crossing != "worse_than"
        and (shown := fitter.passed(worst.passed, counted))
    ):
        return {**dict(shown), "cause": cause, "reliable": fitter.passed(worst.reliable.high, counted)}
    total = len(counted) + len(doubtful)
    unfit = isinstance(fit, str) and isinstance(worst, str)
    if worst == _TOO_FEW or (unfit and len(doubtful) < _NOTABLE_SHARE * total):
        return fitter.figures(worst)
    return {"crossing": "unreadable", "cause": cause, "why_null": f"{len(doubtful)} of {total} trials"}


def _reliable_despite_doubt(
    fitter: _Fitter, counted: Sequence[Observation], fit: Fit, best: Fit, worst: Fit
) -> FittedLevel:
    levels = fit.reliable, best.reliable, worst.reliable
    if _barely_moves(fitter.scale, *levels):
        return fitter.in_units(_spanning(*levels))
    return fitter.passed(worst.reliable.high, counted) or FittedLevel(crossing="no_fit")


def _barely_moves(scale: Scale, found: Located, *others: Located) -> bool:
    if any(other.crossing != found.crossing for other in others):
        return False
    width = min(found.high, 1) - max(found.low, 0)
    room = max(math.log(_SMALL_FACTOR) / abs(scale.length), _SMALL_SHARE * width)
    return found.crossing != "within" or all(abs(other.position - found.position) <= room for other in others)


def _spanning(found: _Found, *others: Located) -> _Found:
    """With an interval that holds whichever way the doubtful trials had gone."""
    every: list[Located] = [found, *others]
    return replace(found, low=min(each.low for each in every), high=max(each.high for each in every))


def _could_be_luck(trials: Sequence[Observation]) -> bool:
    from scipy.special import bdtrc

    right, chance = sum(trial.success for trial in trials), fmean(trial.chance for trial in trials)
    return bool(bdtrc(right - 1, len(trials), chance) >= 0.05)


def _fit_by_method_1(axis: Axis, trials: Sequence[Observation], *, steered: bool) -> Threshold:
    """As 0.1.0 and 0.2.0 did, to check what they stored: every reply with no answer was a miss."""
    kept = [trial for trial in trials if trial.level > axis.origin]
    fitter = _Fitter(axis, kept, steered, method=1)
    figures = fitter.figures(fitter.fit(kept))
    unanswered = count_replies(trial for trial in trials if trial.no_answer)
    if steered and figures["crossing"] in ("worse_than", "no_fit") and 2 * unanswered > count_replies(trials):
        figures = {"crossing": "unreadable"}
    return _threshold(axis, trials[0].series, len(kept), **figures)


def observed(outcome: Outcome) -> list[Observation]:
    track = track_of(outcome.case)
    return observe(track.trials(outcome), why_no_answer(outcome), track.cluster(outcome.case))


def _threshold(axis: Axis, series: str, n: int, **figures: Any) -> Threshold:
    threshold = Threshold(series=series, text="", unit=axis.unit, n=n, **figures)
    threshold.text = word_limit(axis, threshold).long
    return threshold
