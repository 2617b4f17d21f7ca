"""A psychometric curve fitted to yes-or-no trials, on an axis from 0 (hardest tested) to 1 (easiest).

    P(success) = chance + (1 - chance) * (1 - lapse) * logistic((x - middle) / spread)

The threshold is where P is halfway from chance to 1. The likelihood is computed on a fixed grid of threshold,
spread and lapse: no optimiser can fail or wander, and every machine gets the same digits.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.scoring.intervals import ALPHA

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Crossing: TypeAlias = Literal["within", "better_than", "worse_than", "no_fit", "unreadable", "unable"]

RELIABLE = 0.9
"""The rate of success that a product can be designed around."""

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
# It is larger on the curve's shoulder, where shapes differ most. Intervals widen by this many spreads.
_SHAPE_ALLOWANCE, _SHOULDER_ALLOWANCE = 0.1, 0.2
_NARROW_TAIL = 0.04
"""With the allowances, a credible interval that leaves out this much on each side covers 95% or more."""
# One lucky answer on a track with no floor must not rule a curve out.
_LEAST_CHANCE = 0.005
# Half of chi-squared at 95%, with one degree of freedom.
_LIKELIHOOD_DROP = 1.9207
_REVERSED_TREND = -3
_AGREEMENT_APART = 0.1
"""The correlation that is expected between two probes of one image."""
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
    apart: bool = False
    """A cluster's trials are separate probes, which share an image and are never the same question."""

    @classmethod
    def of(
        cls, positions: Floats, chances: Floats, clusters: NDArray[np.intp], apart: bool = False
    ) -> "Design":
        # Rounding bounds the work, however many distinct levels there are.
        pairs = np.stack([np.round(positions, 3), np.round(chances, 2)], axis=1)
        distinct, cells = np.unique(pairs, axis=0, return_inverse=True)
        return cls(distinct[:, 0], distinct[:, 1], cells.ravel(), clusters, apart)


@dataclass(frozen=True)
class Located:
    """Where the curve reaches some rate of success."""

    crossing: Crossing
    position: float
    low: float
    high: float
    """An end of the 95% interval is infinite where it lies beyond the levels tested."""
    passed: float
    """The rate is reached here with a probability of 95%."""


@dataclass(frozen=True)
class Fit(Located):
    """The threshold, with the curve's shape."""

    spread: float
    lapse: float
    reliable: Located


def above_chance(
    positions: Floats, threshold: Floats | float, spread: Floats | float, lapse: Floats | float
) -> Floats:
    """The curve, scaled so that chance is 0 and perfect is 1. It is 0.5 at the threshold."""
    return np.asarray((1 - lapse) / (1 + (1 - 2 * lapse) * np.exp((threshold - positions) / spread)))


def offsets_to(success: float, chance: float) -> Floats:
    """For each shape, how far from the threshold it reaches this rate. Infinite if its lapses forbid it."""
    seen = max(success - chance, _LEAST_CHANCE) / max(1 - chance, 2 * _LEAST_CHANCE)
    with np.errstate(divide="ignore"):
        return np.asarray(-SPREADS * np.log(np.maximum((1 - _LAPSES) / seen - 1, 0) / (1 - 2 * _LAPSES)))


def posterior(trials: Iterable[tuple[float, float, bool]], length: float) -> Floats:
    """The probability of each curve of an eye chart, by shape and threshold.

    Each trial is a position, a chance and a result. `length` is that of the axis, in log units.
    """
    likelihood = _steered_prior(length)
    for position, chance, success in trials:
        likelihood += _cell(round(position, 3), round(chance, 2))[0 if success else 1]
    mass = np.exp(likelihood - likelihood.max()).reshape(len(SPREADS), -1) * _WIDTHS
    return np.asarray(mass / mass.sum())


def fit_curve(design: Design, successes: Floats, length: float | None = None, narrow: bool = False) -> Fit:
    """`length` is given for an eye chart, as in `posterior`.

    Its trials gather at the threshold by design, so they cannot be asked to show a trend. They also pin the
    threshold well enough for the `narrow` interval, which is the credible one alone.
    """
    steered = length is not None
    tried = np.bincount(design.cells).astype(float)
    won = np.bincount(design.cells, successes).astype(float)
    logs = _log_probabilities(design.positions.tobytes(), design.chances.tobytes())
    likelihood = np.concatenate([won, tried - won]) @ logs
    likelihood += 0 if length is None else _steered_prior(length)
    best = likelihood.argmax()
    peak, fitted = likelihood[best], np.exp(logs[: len(tried), best])
    inflation = _design_effect(successes - fitted[design.cells], design)
    relative = np.exp(np.maximum((likelihood - peak) / inflation, -60)).reshape(len(SPREADS), -1)

    shapes = relative @ _WIDTHS / (relative @ _WIDTHS).sum()
    spread, lapse = float(np.exp(shapes @ np.log(SPREADS))), float(shapes @ _LAPSES)
    found = _locate(relative, np.zeros(len(SPREADS)), _SHAPE_ALLOWANCE * spread, narrow)
    offsets = offsets_to(RELIABLE, design.chances @ tried / tried.sum())
    reliable = _locate(relative, offsets, _SHOULDER_ALLOWANCE * spread, narrow)

    margins = won - tried * (1 + design.chances) / 2
    flat, trend = _against_flat(design, won, tried)
    crossing = _side(found.position)
    if trend / np.sqrt(inflation) < _REVERSED_TREND:
        crossing = "no_fit"
    elif not steered and crossing != "better_than":
        if (margins > 0).all():
            crossing = "better_than"
        elif (margins < 0).all():
            crossing = "worse_than"
        elif crossing == "within" and (peak - flat) / inflation < _LIKELIHOOD_DROP:
            crossing = "no_fit"
    found = _on_axis(replace(found, crossing=crossing))
    return Fit(**vars(found), spread=spread, lapse=lapse, reliable=_on_axis(reliable))


def _locate(relative: Floats, offsets: Floats, allowance: float, narrow: bool) -> Located:
    """The point at each shape's offset from the threshold. `relative` is the posterior's density."""
    positions = THRESHOLDS + offsets[:, None]
    bins = np.searchsorted(EDGES[1:-1], positions).ravel()
    mass = np.concatenate([[0], np.bincount(bins, (relative * _WIDTHS).ravel(), len(THRESHOLDS)).cumsum()])
    tail = _NARROW_TAIL if narrow else ALPHA / 2
    shares = np.array([tail, 0.5, 1 - ALPHA, 1 - tail])
    low, middle, passed, high = map(float, np.interp(shares * mass[-1], mass, EDGES))
    if not narrow:
        # The interval also spans the profile likelihood's, which leans on no prior.
        plausible = positions[relative > np.exp(-_LIKELIHOOD_DROP)]
        low, high = min(low, float(plausible.min())), max(high, float(plausible.max()))
    # The grid is only so fine.
    allowance += (0.25 if narrow else 1) / _STEPS
    return Located(_side(middle), middle, low - allowance, high + allowance, passed)


def _side(position: float) -> Crossing:
    return "better_than" if position < 0 else "worse_than" if position > 1 else "within"


def _on_axis(found: Located) -> Located:
    """Nothing is claimed beyond the levels tested, and an interval that spans them all claims nothing."""
    low = -np.inf if found.low < 0 or found.crossing == "better_than" else min(found.low, 1)
    high = np.inf if found.high > 1 or found.crossing == "worse_than" else max(found.high, 0)
    return replace(found, crossing="no_fit" if low < 0 and high > 1 else found.crossing, low=low, high=high)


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
    variance = (tried * flat * (1 - flat)) @ offsets**2
    trend = (won - tried * flat) @ offsets / np.sqrt(variance) if variance > 1e-12 else 0
    return float(likelihoods.max()), float(trend)


def _design_effect(residuals: Floats, design: Design) -> float:
    """How many trials carry the information of one independent trial, given that those of a cluster agree."""
    sizes = np.bincount(design.clusters)
    worst = (sizes**2).sum() / sizes.sum()
    # The prior is one more cluster. Unless its trials are known to be apart, they all agree, so that with
    # little evidence a cluster counts as one trial.
    usual = 1 + _AGREEMENT_APART * (worst - 1) if design.apart else worst
    together = (np.bincount(design.clusters, residuals) ** 2).sum() + usual * worst
    return float(np.clip(together / ((residuals**2).sum() + worst), 1, worst))
