"""Which levels to ask next. It is a pure function of the trials so far, so a chart can be replayed.

As in QUEST+ (Watson, 2017), a posterior is kept over the psychometric curve, on the grid of `scoring.curves`.
A round asks the levels after which the least variance of the threshold is to be expected.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import median

import numpy as np
from threadpoolctl import ThreadpoolController

from spot_diff_bench.scoring import curves
from spot_diff_bench.scoring.evidence import Observation, count_replies, split_doubtful, tally_by_level
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS, Scale
from spot_diff_bench.tracks import Axis
from spot_diff_bench.tracks.probes.series import PROBES

METHOD = 2
"""Stored with each trial. A change to the levels that this file chooses needs a new number.

Method 1 is method 2 for a model that always answers: it took every reply with no answer for a miss.
"""
ROUND = 4
"""Cases that are asked together."""
_CANDIDATES = 61
_SURE = 0.98
"""A limit that lies beyond the levels that can be asked, with this probability, is measured no further."""
_NEGLIGIBLE = 1e-7
_THREADS = ThreadpoolController()
# A limit is given up once this many of its replies, and this share of them, are doubtful.
_MOST_DOUBTFUL, _MOST_DOUBTFUL_SHARE = 12, 1 / 3
# After this many finished replies with no answer, the easiest level is asked up to this many times.
_UNPARSED_TO_CHECK, _EASY_CHECKS = 3, 10
# The share of replies that are doubtful beyond a cutoff, and the log likelihood ratio that shows one.
_BEYOND_CUTOFF, _CUTOFF_EVIDENCE = 0.9, 3
_LEAST_RUNG = 0.12
"""In log units, between two probes of one image. One level would not show how hard that image is."""
_FURTHEST_SPREADS = 5
"""A curve that never reaches the success that is steered for is asked this far from its threshold."""


def next_levels(axis: Axis, trials: Sequence[Observation], calls: int, success: float = 0.5) -> list[float]:
    """The next round's levels, after `calls` calls gave these trials. Empty once no more can be learned.

    `success` is as in `EyeChart`.
    """
    scale = Scale.of_axis(axis)
    known = [trial for trial in trials if trial.level > axis.origin]
    counted, doubtful = split_doubtful(axis, known)
    if count_replies(doubtful) >= max(_MOST_DOUBTFUL, _MOST_DOUBTFUL_SHARE * calls):
        return []
    if _needs_easy_checks(scale, counted, doubtful):
        return [axis.nearest(scale.easiest)] * ROUND

    chance = round(median(trial.chance for trial in counted), 1) if counted else 0.0
    sought = _sought(success, chance)
    cutoff = _cutoff(axis, [*counted, *doubtful]) if doubtful else -math.inf
    mass = _posterior(scale, counted)
    beyond = sought < max(cutoff, 0), np.broadcast_to(curves.THRESHOLDS > 1, mass.shape)
    if calls - count_replies(doubtful) >= LEAST_CLUSTERS and max(mass[side].sum() for side in beyond) > _SURE:
        return []

    # Taken as misses, the replies beyond a cutoff lead the search to the hardest level that gets an answer.
    if blocked := [trial for trial in doubtful if scale.position(trial.level) <= cutoff]:
        mass = _posterior(scale, [*counted, *blocked])
    levels, positions = _candidates(axis)
    allowed = np.array(positions) > min(cutoff, max(positions) - _NEGLIGIBLE)
    # How far beyond the axis a limit lies is of no interest.
    wanted = np.clip(sought, -0.05, 1.05).ravel()
    return [levels[best] for best in _plan_round(mass.ravel(), _success(positions, chance), wanted, allowed)]


def next_probes(axis: Axis, trials: Sequence[Observation], calls: int, success: float = 0.5) -> list[float]:
    """The levels of the probes that go on the next image together. Empty once its replies hold no answers."""
    scale = Scale.of_axis(axis)
    counted, doubtful = split_doubtful(axis, trials)
    if count_replies(doubtful) >= max(ROUND, _MOST_DOUBTFUL_SHARE * calls):
        return []
    chance = round(median(trial.chance for trial in counted), 1) if counted else 0.0
    levels, positions = _candidates(axis)
    wanted = np.clip(_sought(success, chance), -0.05, 1.05).ravel()
    logs = np.array(positions) * scale.length
    rivals = np.abs(logs[:, None] - logs) < _LEAST_RUNG
    mass, allowed = _posterior(scale, counted).ravel(), np.ones(len(levels), bool)
    chosen = _plan_round(mass, _success(positions, chance), wanted, allowed, PROBES, rivals)
    return sorted(levels[best] for best in chosen)


def _candidates(axis: Axis) -> tuple[list[float], tuple[float, ...]]:
    """The levels that may be asked, and their positions."""
    scale = Scale.of_axis(axis)
    levels = sorted({axis.nearest(scale.level(step / (_CANDIDATES - 1))) for step in range(_CANDIDATES)})
    return levels, tuple(map(scale.position, levels))


def _posterior(scale: Scale, trials: Sequence[Observation]) -> curves.Floats:
    cells = ((scale.position(trial.level), trial.chance, trial.success) for trial in trials)
    return curves.posterior(cells, scale.length)


def _sought(success: float, chance: float) -> curves.Floats:
    """The position that the chart is after, for each curve by shape and threshold."""
    offsets = np.zeros(len(curves.SPREADS))
    if success > (1 + chance) / 2:
        offsets = np.minimum(curves.offsets_to(success, chance), _FURTHEST_SPREADS * curves.SPREADS)
    return np.asarray(curves.THRESHOLDS + offsets[:, None])


def _needs_easy_checks(scale: Scale, counted: Sequence[Observation], doubtful: Sequence[Observation]) -> bool:
    """Only easy cases can tell a model that says "I cannot see" from one that answers out of form."""
    unparsed = [trial for trial in doubtful if trial.no_answer == "unparsed"]
    answered, unanswered = (
        count_replies(trial for trial in trials if scale.position(trial.level) > 0.99)
        for trials in (counted, doubtful)
    )
    return count_replies(unparsed) >= _UNPARSED_TO_CHECK and answered < _EASY_CHECKS and unanswered < 2


def _cutoff(axis: Axis, trials: Sequence[Observation]) -> float:
    """The position at and beyond which replies are nearly all doubtful, or minus infinity."""
    levels, replies, doubtful = tally_by_level(axis, trials)
    before, doubtful_before = (np.concatenate([[0], counts[:-1]]) for counts in (replies, doubtful))
    usual = (doubtful_before + 0.5) / (before + 2)
    lacking = doubtful[-1] - doubtful_before
    answered = replies[-1] - before - lacking
    evidence = lacking * np.log(_BEYOND_CUTOFF / usual) + answered * np.log(
        (1 - _BEYOND_CUTOFF) / (1 - usual)
    )
    evidence = np.where(usual < _BEYOND_CUTOFF, evidence, 0).round(9)
    if evidence.max() < _CUTOFF_EVIDENCE:
        return -math.inf
    return Scale.of_axis(axis).position(levels[evidence.argmax()])


def _plan_round(
    mass: curves.Floats,
    success: curves.Floats,
    wanted: curves.Floats,
    allowed: curves.Flags,
    count: int = ROUND,
    rivals: curves.Flags | None = None,
) -> list[int]:
    """The places of a round's candidates, each chosen for all the ways in which the earlier ones could go.

    A candidate's row of `rivals` marks those that may not be chosen with it.
    """
    kept = np.flatnonzero(mass > _NEGLIGIBLE)
    success, wanted = success[kept], wanted[kept]
    branches, chosen = mass[None, kept], []
    for _ in range(count):
        best = int(np.where(allowed, _information(branches, success, wanted), -np.inf).argmax())
        branches = np.concatenate([branches * success[:, best], branches * (1 - success[:, best])])
        chosen.append(best)
        allowed = allowed if rivals is None else allowed & ~rivals[best]
    return chosen


def _information(branches: curves.Floats, success: curves.Floats, wanted: curves.Floats) -> curves.Floats:
    """How far each candidate's result moves the posterior mean. The most leaves the least variance."""
    moments = branches * wanted
    # On a busy machine, as beside a local model, threads wait far longer for each other than they save.
    with _THREADS.limit(limits=1, user_api="blas"):
        won, won_moment = branches @ success, moments @ success
    lost, lost_moment = branches.sum(axis=1)[:, None] - won, moments.sum(axis=1)[:, None] - won_moment
    # Rounded, so that the last bits of a machine's arithmetic cannot decide a tie.
    return np.asarray((won_moment**2 / won + lost_moment**2 / lost).sum(axis=0).round(9))


@lru_cache(maxsize=20)
def _success(positions: tuple[float, ...], chance: float) -> curves.Floats:
    """A row for each curve of the grid, and a column for each position."""
    return np.ascontiguousarray(curves.success_rates(np.array(positions), np.full(len(positions), chance)).T)
