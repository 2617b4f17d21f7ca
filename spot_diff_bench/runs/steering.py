"""Which levels to ask next. It is a pure function of the trials so far, so a chart can be replayed.

As in QUEST+ (Watson, 2017), a posterior is kept over the psychometric curve, on the grid of `scoring.curves`.
A round asks the levels after which the least variance of the threshold is to be expected.
"""

from collections.abc import Sequence
from functools import lru_cache
from statistics import median

import numpy as np

from spot_diff_bench.scoring import curves
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS, Scale
from spot_diff_bench.tracks import Axis, Trial

METHOD = 1
"""Stored with each trial. A change to the levels that this file chooses needs a new number."""
ROUND = 4
"""Cases that are asked together."""
_CANDIDATES = 61
_SURE = 0.98
"""A limit that lies beyond the axis with this probability is measured no further."""
_NEGLIGIBLE = 1e-7
# How far beyond the axis a limit lies is of no interest.
_WANTED = np.tile(np.clip(curves.THRESHOLDS, -0.05, 1.05), len(curves.SPREADS))


def next_levels(axis: Axis, trials: Sequence[Trial], calls: int) -> list[float]:
    """The next round's levels, after `calls` calls gave these trials. Empty once a bound is certain."""
    scale = Scale.of_axis(axis)
    known = [trial for trial in trials if trial.level > axis.origin]
    cells = ((scale.position(trial.level), trial.chance, trial.success) for trial in known)
    mass = curves.posterior(cells, scale.length)
    beyond = curves.THRESHOLDS < 0, curves.THRESHOLDS > 1
    if calls >= LEAST_CLUSTERS and max(mass[:, side].sum() for side in beyond) > _SURE:
        return []

    levels = sorted({axis.nearest(scale.level(step / (_CANDIDATES - 1))) for step in range(_CANDIDATES)})
    chance = round(median(trial.chance for trial in known), 1) if known else 0.0
    kept = np.flatnonzero(mass > _NEGLIGIBLE)
    success = _success(tuple(map(scale.position, levels)), chance)[kept]
    # A row for each way in which the levels chosen so far in this round could turn out.
    branches, chosen = mass.ravel()[None, kept], []
    for _ in range(ROUND):
        best = _most_telling(branches, success, _WANTED[kept])
        branches = np.concatenate([branches * success[:, best], branches * (1 - success[:, best])])
        chosen.append(levels[best])
    return chosen


def _most_telling(branches: curves.Floats, success: curves.Floats, wanted: curves.Floats) -> int:
    """The candidate whose result moves the posterior mean most, which is to leave the least variance."""
    moments = branches * wanted
    won, won_moment = branches @ success, moments @ success
    lost, lost_moment = branches.sum(axis=1)[:, None] - won, moments.sum(axis=1)[:, None] - won_moment
    # Rounded, so that the last bits of a machine's arithmetic cannot decide a tie.
    return int((won_moment**2 / won + lost_moment**2 / lost).sum(axis=0).round(9).argmax())


@lru_cache(maxsize=20)
def _success(positions: tuple[float, ...], chance: float) -> curves.Floats:
    """A row for each curve of the grid, and a column for each position."""
    return np.ascontiguousarray(curves.success_rates(np.array(positions), np.full(len(positions), chance)).T)
