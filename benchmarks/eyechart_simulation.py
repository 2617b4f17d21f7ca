"""Check the eye chart on simulated observers whose limit is known.

    python benchmarks/eyechart_simulation.py curves [--runs 200] [--seed 0] [--success 0.9]
    python benchmarks/eyechart_simulation.py habits [--runs 200] [--seed 0] [--fixed]

It calls the functions that `eyechart` calls, on the tracks' own axes. Each run has a limit of its own, drawn
evenly along the axis. `curves` varies the psychometric curve, and `habits` why replies lack an answer.
With `--fixed` the observers get 120 cases at fixed levels instead. It exits 1 if under 92% of an observer's
statements hold its true limit, at 50% or at 90%.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import NormalDist, fmean, median

from spot_diff_bench.runs.steering import next_levels
from spot_diff_bench.scoring.curves import RELIABLE
from spot_diff_bench.scoring.evidence import Observation
from spot_diff_bench.scoring.model import Cause, FittedLevel, Threshold
from spot_diff_bench.scoring.thresholds import Scale, fit_threshold
from spot_diff_bench.tracks import get_track

CALLS, FIXED_CALLS, FIXED_LEVELS = 40, 120, 12
LEAST_COVERAGE = 0.92
# A short axis, one of whole numbers, a long one, and the longest with a choice of two.
CHANCES = {"text_read": 0.0, "tint": 1 / 12, "shift": 1 / 12, "relative_size": 0.5}
# Each takes the distance from the limit in log units, easier being positive, and is 0.5 there.
CURVES: dict[str, Callable[[float], float]] = {
    "steep logistic": lambda x: (1 + math.tanh(x / 0.2)) / 2,
    "shallow normal": lambda x: NormalDist().cdf(x / 0.6),
    "ramp, 3% lapses": lambda x: min(max(0.5 + x / 1.0, 0), 0.97),
    "Weibull, 15% lapses": lambda x: 0.85 * (1 - (1 - 0.5 / 0.85) ** math.exp(min(x / 0.35, 20))),
}


@dataclass(frozen=True)
class Habit:
    """How an observer's replies come to lack an answer."""

    fine: Cause | None = None
    """What becomes of replies at fine levels. Those begin anywhere on the axis, whatever the limit."""
    at_random: Cause | None = None
    share: float = 0.0
    """Of the replies, those that `at_random` befalls."""
    unseen: Cause | None = None
    """What becomes of a reply when the observer cannot see, in place of a guess."""
    unseen_share: float = 1.0


HABITS = {
    "token cap at fine levels": Habit(fine="truncated"),
    "token cap when it cannot see": Habit(unseen="truncated"),
    "filter, 10% at random": Habit(at_random="filtered", share=0.1),
    "unparsed, 15% at random": Habit(at_random="unparsed", share=0.15),
    "echoes, 40% at random": Habit(at_random="unparsed", share=0.4),
    "says that it cannot see": Habit(unseen="unparsed"),
    "says so half the time": Habit(unseen="unparsed", unseen_share=0.5),
    "token cap, and 15% unparsed": Habit(fine="truncated", at_random="unparsed", share=0.15),
    "says so, and 10% filtered": Habit(unseen="unparsed", at_random="filtered", share=0.1),
    "says so, and 25% echoes": Habit(unseen="unparsed", at_random="unparsed", share=0.25),
}


class Observer:
    def __init__(self, track: str, curve: str, habit: Habit, limit: float, rng: Random) -> None:
        self.axis, self.chance = get_track(track).axis, CHANCES[track]
        self.scale, self.limit = Scale.of_axis(self.axis), limit
        self._curve, self._habit, self._rng, self._fine = CURVES[curve], habit, rng, rng.random()

    def sees(self, position: float) -> float:
        return self._curve((position - self.limit) * abs(self.scale.length))

    def reply(self, level: float, index: int) -> Observation:
        habit, rng, position = self._habit, self._rng, self.scale.position(level)
        seen = rng.random() < self.sees(position)
        no_answer = habit.fine if position < self._fine else None
        no_answer = no_answer or (habit.at_random if rng.random() < habit.share else None)
        no_answer = no_answer or (habit.unseen if not seen and rng.random() < habit.unseen_share else None)
        right = not no_answer and (seen or rng.random() < self.chance)
        return Observation(level, right, self.chance, no_answer=no_answer, cluster=index)

    def reliable_from(self) -> float:
        """The position from which it is right 9 times in 10, were no reply lost. It may be infinite."""
        guesses = 1 - self._habit.unseen_share if self._habit.unseen == "unparsed" else 1
        luck = self.chance * guesses
        positions = (self.limit + step / 500 for step in range(500))
        return next((x for x in positions if luck + (1 - luck) * self.sees(x) >= RELIABLE), math.inf)

    def chart(self, success: float) -> list[Observation]:
        trials: list[Observation] = []
        while len(trials) < CALLS and (levels := next_levels(self.axis, trials, len(trials), success)):
            trials += [self.reply(level, index) for index, level in enumerate(levels, len(trials))]
        return trials

    def fixed(self) -> list[Observation]:
        levels = [self.axis.nearest(self.scale.level(n / (FIXED_LEVELS - 1))) for n in range(FIXED_LEVELS)]
        return [self.reply(levels[index % FIXED_LEVELS], index) for index in range(FIXED_CALLS)]

    def span(self, found: FittedLevel | None) -> tuple[float, float] | None:
        """The positions that a statement allows, or None where nothing is stated."""
        if found is None or found.ci95 is None:
            return None
        hard, easy = found.ci95 if self.axis.greater_is_easier else found.ci95[::-1]
        position = self.scale.position
        return -math.inf if hard is None else position(hard), math.inf if easy is None else position(easy)


@dataclass(frozen=True)
class Tally:
    coverage: float
    """Of the runs that state a limit or a bound, the share whose interval holds the truth."""
    reliable_coverage: float
    values: float
    bounds: float
    """These two are shares of all runs."""
    error: float
    """The root mean square of the values' errors, in log units."""
    width: float
    reliable_width: float
    """These two are medians in log units, with an open end taken as the end of the axis."""
    calls: float
    doubtful: float


def tally(runs: Sequence[tuple[Observer, Threshold]]) -> Tally:
    def judged(stated: list[tuple[Observer, FittedLevel | None, float]]) -> tuple[float, float]:
        spans = [(who, span, truth) for who, found, truth in stated if (span := who.span(found))]
        widths = [(min(high, 1) - max(low, 0)) * abs(who.scale.length) for who, (low, high), _ in spans]
        covered = [low <= truth <= high for _, (low, high), truth in spans]
        return fmean(covered or [1]), median(widths or [math.nan])

    coverage, width = judged([(who, found, who.limit) for who, found in runs])
    at_90 = judged([(who, found.reliable, who.reliable_from()) for who, found in runs])
    errors = [(who.scale.position(t.value) - who.limit) * who.scale.length for who, t in runs if t.value]
    return Tally(
        coverage=coverage,
        reliable_coverage=at_90[0],
        values=len(errors) / len(runs),
        bounds=fmean(found.bound is not None for _, found in runs),
        error=math.sqrt(fmean([error**2 for error in errors] or [math.nan])),
        width=width,
        reliable_width=at_90[1],
        calls=fmean(found.n for _, found in runs),
        doubtful=fmean(found.doubtful for _, found in runs),
    )


def simulate(
    kinds: Sequence[tuple[str, str]], habit: Habit, runs: int, seed: int, success: float | None = 0.5
) -> Tally:
    """`kinds` are pairs of a track and a curve, taken in turn. With no `success`, the levels are fixed."""
    rng, found = Random(repr((kinds, habit, seed))), []
    for run in range(runs):
        observer = Observer(*kinds[run % len(kinds)], habit, (run + 0.5) / runs, rng)
        trials = observer.fixed() if success is None else observer.chart(success)
        found.append((observer, fit_threshold(observer.axis, trials, steered=success is not None)))
    return tally(found)


KINDS = [(track, curve) for track in CHANCES for curve in CURVES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("vary", choices=["curves", "habits"])
    parser.add_argument("--runs", type=int, default=200, help="simulated runs of each observer")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--success", type=float, default=0.5, help="as for eyechart")
    parser.add_argument("--fixed", action="store_true", help="fixed levels in place of a chart")
    arguments = parser.parse_args()
    observers = {name: (KINDS, habit) for name, habit in HABITS.items()}
    if arguments.vary == "curves":
        observers = {", ".join(kind): ([kind], Habit()) for kind in KINDS}
    print(
        "| observer | covers 50% | covers 90% | values | bounds | error | width | at 90% | calls | doubtful |"
    )
    print("|---" + "|--:" * 9 + "|")
    passed = []
    for name, (kinds, habit) in observers.items():
        t = simulate(
            kinds, habit, arguments.runs, arguments.seed, None if arguments.fixed else arguments.success
        )
        shares = f"{t.coverage:.1%} | {t.reliable_coverage:.1%} | {t.values:.0%} | {t.bounds:.0%}"
        sizes = f"{t.error:.2f} | {t.width:.2f} | {t.reliable_width:.2f} | {t.calls:.0f} | {t.doubtful:.0f}"
        print(f"| {name} | {shares} | {sizes} |", flush=True)
        passed.append(min(t.coverage, t.reliable_coverage) >= LEAST_COVERAGE)
    print(f"\n{sum(passed)} of {len(passed)} observers meet the target. {time.process_time():.0f} s of CPU.")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
