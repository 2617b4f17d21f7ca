"""Check the eye chart on simulated observers whose limit is known, beside fixed levels with more calls.

    python benchmarks/eyechart_simulation.py [--runs 400] [--seed 0]

It calls the functions that `eyechart` calls, on the tracks' own axes. Each run has a limit of its own, drawn
evenly along the axis. It exits 1 if an observer's intervals cover its limit under 92% of the time, or its
error is larger than that of 120 fixed calls.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable, Sequence
from random import Random
from statistics import NormalDist, fmean

from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.runs.steering import next_levels
from spot_diff_bench.scoring.model import Threshold
from spot_diff_bench.scoring.thresholds import Scale, fit_threshold
from spot_diff_bench.tracks import Axis, Trial, get_track

CALLS, FIXED_CALLS, FIXED_LEVELS = 40, 120, 12
LEAST_COVERAGE = 0.92
# A short axis, one of whole numbers, a long one, and the longest with a choice of two.
CHANCES = {"text_read": 0.0, "tint": 1 / 12, "shift": 1 / 12, "relative_size": 0.5}
# Each takes the distance from the limit in log units, easier being positive, and is 0.5 there.
SHAPES: dict[str, Callable[[float], float]] = {
    "steep logistic": lambda x: (1 + math.tanh(x / 0.2)) / 2,
    "shallow normal": lambda x: NormalDist().cdf(x / 0.6),
    "Weibull, 10% lapses": lambda x: 0.9 * (1 - (1 - 0.5 / 0.9) ** math.exp(min(x / 0.35, 20))),
    "ramp, 3% lapses": lambda x: min(max(0.5 + x / 1.0, 0), 0.97),
}


def chart(axis: Axis, see: Callable[[float], Trial]) -> list[Trial]:
    trials: list[Trial] = []
    while len(trials) < CALLS and (levels := next_levels(axis, trials, len(trials))):
        trials += map(see, levels)
    return trials


def judged(found: Threshold, scale: Scale, truth: float) -> tuple[bool, float]:
    """Whether the interval covers the truth, and the error in log units. No fit is a miss, at mid-axis."""
    stated = found.value or found.bound
    error = ((0.5 if stated is None else scale.position(stated)) - truth) * abs(scale.length)
    low, high = found.ci95 or (math.inf, -math.inf)
    return (low or -math.inf) <= scale.level(truth) <= (high or math.inf), error


def rms(errors: Sequence[float]) -> float:
    return math.sqrt(fmean(error**2 for error in errors))


def simulate(job: tuple[str, str, int, int]) -> tuple[float, float, float, float]:
    """The coverage, the mean calls, and the error of the chart and of fixed levels."""
    name, shape, runs, _ = job
    axis, chance, rng = get_track(name).axis, CHANCES[name], Random(repr(job))
    scale = Scale.of_axis(axis)
    fixed = [axis.nearest(scale.level(step / (FIXED_LEVELS - 1))) for step in range(FIXED_LEVELS)]
    fixed *= FIXED_CALLS // FIXED_LEVELS

    def observer(truth: float) -> Callable[[float], Trial]:
        def see(level: float) -> Trial:
            seen = SHAPES[shape]((scale.position(level) - truth) * abs(scale.length))
            return Trial(level, rng.random() < chance + (1 - chance) * seen, chance)

        return see

    def fit(trials: Sequence[Trial], truth: float, steered: bool) -> tuple[bool, float]:
        return judged(fit_threshold(axis, trials, range(len(trials)), steered=steered), scale, truth)

    truths = [(run + 0.5) / runs for run in range(runs)]
    charts = [chart(axis, observer(truth)) for truth in truths]
    covered, errors = zip(
        *(fit(own, truth, True) for own, truth in zip(charts, truths, strict=True)), strict=True
    )
    # The fixed design gets the same fit, so that it is never charged for declining to give one.
    others = [fit(list(map(observer(truth), fixed)), truth, True)[1] for truth in truths]
    return fmean(covered), fmean(map(len, charts)), rms(errors), rms(others)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=400, help="simulated runs of each observer")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    jobs = [(name, shape, arguments.runs, arguments.seed) for name in CHANCES for shape in SHAPES]
    print(
        f"| axis | curve | coverage | calls | error | error of {FIXED_CALLS} fixed calls |\n"
        "|---|---|--:|--:|--:|--:|"
    )
    passed, began = [], time.monotonic()
    with Pool() as pool:
        for (name, shape, *_), (coverage, calls, error, other) in zip(
            jobs, pool.map(simulate, jobs), strict=True
        ):
            print(
                f"| {name} | {shape} | {coverage:.1%} | {calls:.0f} | {error:.3f} | {other:.3f} |", flush=True
            )
            passed.append(coverage >= LEAST_COVERAGE and error <= other)
    print(f"\n{sum(passed)} of {len(passed)} observers meet both targets. {time.monotonic() - began:.0f} s.")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
