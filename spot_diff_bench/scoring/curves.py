"""A psychometric curve fitted to yes-or-no trials, on an axis from 0 (hardest tested) to 1 (easiest).

    P(success) = chance + (1 - chance) * (1 - lapse) * logistic((x - middle) / spread)

The threshold is where P is halfway from chance to 1. The likelihood is computed on a fixed grid of threshold,
spread and lapse: no optimiser can fail or wander, and every machine gets the same digits.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.scoring.intervals import ALPHA

Floats: TypeAlias = NDArray[np.float64]
Crossing: TypeAlias = Literal["within", "better_than", "worse_than", "no_fit", "unreadable", "unable"]

_BEYOND = np.array([0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.75, 1.0])
_STEPS = 100
THRESHOLDS = np.concatenate([-_BEYOND[::-1], np.linspace(0, 1, _STEPS + 1), 1 + _BEYOND])
EDGES = np.concatenate([[-1.0], (THRESHOLDS[1:] + THRESHOLDS[:-1]) / 2, [2.0]])
_WIDTHS = np.diff(EDGES)
# The prior is flat over the threshold and over the logarithm of the spread, and favours small lapse rates.
# A Fibonacci lattice of equally likely shapes resolves spread and lapse far better than a square grid would.
_LATTICE = (np.outer([1, 55], np.arange(89)) % 89 + 0.5) / 89
SPREADS = 0.012 * 50 ** _LATTICE[0]
_LAPSES = 0.003 + 0.44 * _LATTICE[1] ** 3
# A real curve is not logistic. The error from that grows with the spread, and more trials don't cure it.
_SHAPE_ALLOWANCE = 0.1
# One lucky answer on a track with no floor must not rule a curve out.
_LEAST_CHANCE = 0.005
# Half of chi-squared at 95%, with one degree of freedom.
_LIKELIHOOD_DROP = 1.9207
_REVERSED_TREND = -3
# An eye chart's prior: a spread in log units and the deviation of its logarithm, a lapse rate, and the weight
# of a threshold beyond the axis against one on it.
_USUAL_SPREAD, _SPREAD_DOUBT, _USUAL_LAPSE, _BEYOND_WEIGHT = 0.25, 0.9, 0.15, 0.25


@dataclass(frozen=True)
class Design:
    """Where the trials were made. One design serves any number of observers."""

    positions: Floats
    chances: Floats
    """These two have an entry for each cell: the trials of one level and one chance."""
    cells: NDArray[np.intp]
    clusters: NDArray[np.intp]
    """These two have an entry for each trial."""

    @classmethod
    def of(cls, positions: Floats, chances: Floats, clusters: NDArray[np.intp]) -> "Design":
        # Rounding bounds the work, however many distinct levels there are.
        pairs = np.stack([np.round(positions, 3), np.round(chances, 2)], axis=1)
        distinct, cells = np.unique(pairs, axis=0, return_inverse=True)
        return cls(distinct[:, 0], distinct[:, 1], cells.ravel(), clusters)


@dataclass(frozen=True)
class Fit:
    crossing: Crossing
    threshold: float
    low: float
    high: float
    """An end of the 95% interval is infinite where it lies beyond the levels tested."""
    spread: float
    lapse: float


def above_chance(
    positions: Floats, threshold: Floats | float, spread: Floats | float, lapse: Floats | float
) -> Floats:
    """The curve, scaled so that chance is 0 and perfect is 1. It is 0.5 at the threshold."""
    return np.asarray((1 - lapse) / (1 + (1 - 2 * lapse) * np.exp((threshold - positions) / spread)))


def posterior(trials: Iterable[tuple[float, float, bool]], length: float) -> Floats:
    """The probability of each curve of an eye chart, by shape and threshold.

    Each trial is a position, a chance and a result. `length` is that of the axis, in log units.
    """
    likelihood = _steered_prior(length)
    for position, chance, success in trials:
        likelihood += _cell(round(position, 3), round(chance, 2))[0 if success else 1]
    mass = np.exp(likelihood - likelihood.max()).reshape(len(SPREADS), -1) * _WIDTHS
    return np.asarray(mass / mass.sum())


def fit_curve(design: Design, successes: Floats, length: float | None = None) -> Fit:
    """`length` is given for an eye chart, as in `posterior`.

    Its trials gather at the threshold by design, so they cannot be asked to show a trend.
    """
    steered = length is not None
    tried = np.bincount(design.cells).astype(float)
    won = np.bincount(design.cells, successes).astype(float)
    logs = _log_probabilities(design.positions.tobytes(), design.chances.tobytes())
    likelihood = np.concatenate([won, tried - won]) @ logs
    likelihood += 0 if length is None else _steered_prior(length)
    best = likelihood.argmax()
    peak, fitted = likelihood[best], np.exp(logs[: len(tried), best])
    inflation = _design_effect(successes - fitted[design.cells], design.clusters)
    relative = np.exp(np.maximum((likelihood - peak) / inflation, -60)).reshape(len(SPREADS), -1)

    mass = np.concatenate([[0], np.cumsum(relative.sum(axis=0) * _WIDTHS)])
    shapes = relative @ _WIDTHS / mass[-1]
    spread, lapse = np.exp(shapes @ np.log(SPREADS)), shapes @ _LAPSES
    low, threshold, high = np.interp(np.array([ALPHA / 2, 0.5, 1 - ALPHA / 2]) * mass[-1], mass, EDGES)
    # The interval spans both the credible one and the profile likelihood's, which leans on no prior.
    plausible = THRESHOLDS[relative.max(axis=0) > np.exp(-_LIKELIHOOD_DROP)]
    allowance = 1 / _STEPS + _SHAPE_ALLOWANCE * spread
    low, high = min(low, plausible[0]) - allowance, max(high, plausible[-1]) + allowance

    margins = won - tried * (1 + design.chances) / 2
    flat, trend = _against_flat(design, won, tried)
    crossing: Crossing
    if trend / np.sqrt(inflation) < _REVERSED_TREND:
        crossing = "no_fit"
    elif threshold < 0 or (not steered and (margins > 0).all()):
        crossing, low = "better_than", -np.inf
    elif threshold > 1 or (not steered and (margins < 0).all()):
        crossing, high = "worse_than", np.inf
    elif not steered and (peak - flat) / inflation < _LIKELIHOOD_DROP:
        crossing = "no_fit"
    else:
        crossing = "within"
    low, high = -np.inf if low < 0 else min(low, 1), np.inf if high > 1 else max(high, 0)
    if low < 0 and high > 1:
        crossing = "no_fit"
    return Fit(crossing, float(threshold), float(low), float(high), float(spread), float(lapse))


def success_rates(positions: Floats, chances: Floats) -> Floats:
    """A row for each position with its chance, and a column for each curve of the grid."""
    seen = above_chance(positions[:, None, None], THRESHOLDS, SPREADS[:, None], _LAPSES[:, None])
    return _with_chance(seen, chances[:, None, None]).reshape(len(positions), -1)


def _steered_prior(length: float) -> Floats:
    """Its logarithm, on top of the grid's own. A whole axis is far longer than any real curve is wide."""
    shapes = (
        -((np.log(SPREADS * abs(length) / _USUAL_SPREAD) / _SPREAD_DOUBT) ** 2) / 2 - _LAPSES / _USUAL_LAPSE
    )
    beyond = np.where((THRESHOLDS < 0) | (THRESHOLDS > 1), np.log(_BEYOND_WEIGHT), 0)
    return np.asarray((shapes[:, None] + beyond).ravel())


@lru_cache(maxsize=256)
def _cell(position: float, chance: float) -> Floats:
    success = success_rates(np.array([position]), np.array([chance]))
    return np.asarray(np.log(np.concatenate([success, 1 - success])))


@lru_cache(maxsize=1)
def _log_probabilities(positions: bytes, chances: bytes) -> Floats:
    """A row for success in each cell, then one for failure in each; a column for each curve of the grid."""
    success = success_rates(np.frombuffer(positions), np.frombuffer(chances))
    return np.asarray(np.log(np.concatenate([success, 1 - success])))


def _with_chance(seen: Floats, chance: Floats) -> Floats:
    chance = np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return chance + (1 - chance) * seen


def _against_flat(design: Design, won: Floats, tried: Floats) -> tuple[float, float]:
    """The best observer to whom the level makes no difference: its log likelihood, and the trend it misses.

    The trend is a z-score, positive where the easier levels go better.
    """
    success = _with_chance(np.linspace(0, 0.99, 34)[:, None], design.chances)
    likelihoods = np.log(success) @ won + np.log(1 - success) @ (tried - won)
    flat = success[likelihoods.argmax()]
    offsets = design.positions - design.positions @ tried / tried.sum()
    trend = (won - tried * flat) @ offsets / np.sqrt((tried * flat * (1 - flat)) @ offsets**2)
    return float(likelihoods.max()), float(trend)


def _design_effect(residuals: Floats, clusters: NDArray[np.intp]) -> float:
    """How many trials carry the information of one independent trial, given that those of a cluster agree."""
    sizes = np.bincount(clusters)
    worst = (sizes**2).sum() / sizes.sum()
    # The prior is one cluster whose trials agree, so with little evidence a cluster counts as one trial.
    together = (np.bincount(clusters, residuals) ** 2).sum() + worst**2
    return float(np.clip(together / ((residuals**2).sum() + worst), 1, worst))
