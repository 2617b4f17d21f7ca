"""A psychometric curve fitted to yes-or-no trials, on an axis from 0 (hardest tested) to 1 (easiest).

    P(success) = chance + (1 - chance) * (1 - lapse) * logistic((x - middle) / spread)

The threshold is where P is halfway from chance to 1. The likelihood is computed on a fixed grid of threshold,
spread and lapse: no optimiser can fail or wander, and every machine gets the same digits.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.scoring.intervals import ALPHA

Floats: TypeAlias = NDArray[np.float64]
Crossing: TypeAlias = Literal["within", "better_than", "worse_than", "no_fit"]

_STEPS = 100
_BEYOND = np.array([0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.75, 1.0])
_THRESHOLDS = np.concatenate([-_BEYOND[::-1], np.linspace(0, 1, _STEPS + 1), 1 + _BEYOND])
_EDGES = np.concatenate([[-1.0], (_THRESHOLDS[1:] + _THRESHOLDS[:-1]) / 2, [2.0]])
_SPREADS = np.geomspace(0.015, 0.6, 9)
_LAPSES = np.array([0.005, 0.03, 0.07, 0.13, 0.21, 0.32, 0.44])
# Flat over the threshold and the logarithm of the spread. Small lapse rates are the likelier.
_PRIOR = np.diff(_EDGES)[:, None] * np.tile([0.3, 0.25, 0.17, 0.12, 0.08, 0.05, 0.03], len(_SPREADS))
# One lucky answer on a track with no floor must not rule a curve out.
_LEAST_CHANCE = 0.005
# Half of chi-squared with one degree of freedom: at 95%, and at 90% for a one-sided test at 5%.
_LIKELIHOOD_DROP = 1.9207
_EVIDENCE_OF_SLOPE = 1.3528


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


def fit_curve(design: Design, successes: Floats) -> Fit:
    tried = np.bincount(design.cells).astype(float)
    won = np.bincount(design.cells, successes)
    logs = _log_probabilities(design.positions.tobytes(), design.chances.tobytes())
    likelihood = (np.concatenate([won, tried - won]) @ logs).reshape(_PRIOR.shape)
    peak = likelihood.max()

    fitted = np.exp(logs[: len(tried), likelihood.argmax()])
    inflation = _design_effect(successes - fitted[design.cells], design.clusters)
    likelihood = (likelihood - peak) / inflation
    posterior = np.exp(np.maximum(likelihood, -60)) * _PRIOR
    mass = np.concatenate([[0], np.cumsum(posterior.sum(axis=1))])
    low, threshold, high = np.interp(np.array([ALPHA / 2, 0.5, 1 - ALPHA / 2]) * mass[-1], mass, _EDGES)
    # The interval spans both the credible one and the profile likelihood's, which leans on no prior.
    plausible = _THRESHOLDS[likelihood.max(axis=1) > -_LIKELIHOOD_DROP]
    low, high = min(low, plausible[0]), max(high, plausible[-1])

    margins = won - tried * (1 + design.chances) / 2
    crossing: Crossing
    if threshold < 0 or (margins > 0).all():
        crossing, low = "better_than", -np.inf
    elif threshold > 1 or (margins < 0).all():
        crossing, high = "worse_than", np.inf
    elif (peak - _flat_likelihood(design.chances, won, tried)) / inflation < _EVIDENCE_OF_SLOPE:
        crossing = "no_fit"
    else:
        crossing = "within"
    low, high = -np.inf if low < 0 else min(low, 1), np.inf if high > 1 else max(high, 0)
    if low < 0 and high > 1:
        crossing = "no_fit"
    shapes = posterior.sum(axis=0).reshape(len(_SPREADS), len(_LAPSES)) / mass[-1]
    spread, lapse = np.exp(shapes.sum(axis=1) @ np.log(_SPREADS)), shapes.sum(axis=0) @ _LAPSES
    return Fit(crossing, float(threshold), float(low), float(high), float(spread), float(lapse))


@lru_cache(maxsize=1)
def _log_probabilities(positions: bytes, chances: bytes) -> Floats:
    """A row for success in each cell, then one for failure in each; a column for each curve of the grid."""
    position, chance = (np.frombuffer(values)[:, None, None, None] for values in (positions, chances))
    seen = above_chance(position, _THRESHOLDS[:, None, None], _SPREADS[:, None], _LAPSES)
    success = _with_chance(seen, chance).reshape(len(position), -1)
    return np.log(np.concatenate([success, 1 - success]))


def _with_chance(seen: Floats, chance: Floats) -> Floats:
    chance = np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return chance + (1 - chance) * seen


def _flat_likelihood(chances: Floats, won: Floats, tried: Floats) -> float:
    """The log likelihood of the best observer to whom the level makes no difference."""
    success = _with_chance(np.linspace(0, 0.99, 34)[:, None], chances)
    return float((np.log(success) @ won + np.log(1 - success) @ (tried - won)).max())


def _design_effect(residuals: Floats, clusters: NDArray[np.intp]) -> float:
    """How many trials carry the information of one independent trial, given that those of a cluster agree."""
    sizes = np.bincount(clusters)
    worst = (sizes**2).sum() / sizes.sum()
    # One imaginary cluster that misses as a whole: with little evidence, a cluster counts as one trial.
    together = (np.bincount(clusters, residuals) ** 2).sum() + worst**2
    return float(np.clip(together / ((residuals**2).sum() + worst), 1, worst))
