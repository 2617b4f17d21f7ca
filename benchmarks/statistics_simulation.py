"""Check the intervals, the thresholds and `compare` on simulated observers whose truth is known.

    python benchmarks/statistics_simulation.py [--runs 1000] [--seed 0]

It calls the functions that `score` and `compare` call, and prints the table in README.md. It exits
1 if any observer's intervals cover its truth under 92% of the time, or equal observers are told apart over 6%
of the time.
"""

import argparse
import itertools
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import betaincinv, expit, ndtr, ndtri

from spot_diff_bench.scoring.curves import Design, Floats, fit_curve
from spot_diff_bench.scoring.intervals import Sample, estimate
from spot_diff_bench.scoring.lineup import find_gaps

LEAST_COVERAGE = 0.92
MOST_FALSE_CALLS = 0.06
SPLITS = ("lite", "standard")


@dataclass(frozen=True)
class Layout:
    """The cases of a simulated track."""

    name: str
    cases: tuple[int, int]
    """In each split."""
    cluster_sizes: tuple[int, ...] = (1,)
    """Taken in turn."""
    correlation: float = 0.0
    """Of the hidden difficulty of the trials in one cluster."""
    repeats: int = 1
    scores: str = "right or wrong"
    chance: float = 0.0
    levels: int = 8

    def clusters(self, split: str) -> np.ndarray:
        n = self.cases[SPLITS.index(split)]
        return np.repeat(np.arange(n), np.resize(self.cluster_sizes, n))[:n]


# The grid of observers.

ACCURACIES = (0.0, 0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 0.7, 0.9, 0.95, 0.98, 0.995, 1.0)
SCORE_LAYOUTS = (
    Layout("right or wrong, fewest cases", (33, 495)),
    Layout("right or wrong", (128, 512)),
    Layout("fractional, mostly near 0 or 1", (128, 512), scores="spread"),
    Layout("fractional, steady with rare misses", (126, 504), scores="steady"),
    Layout("3 repeats", (48, 480), repeats=3),
    Layout("clusters of 4", (120, 480), (4,), 0.6),
    Layout("clusters of 1 to 16", (120, 480), (16, 1, 4, 1, 1, 8, 1, 4), 0.6),
)
SUITE = (
    Layout("change_spot", (128, 512), scores="spread"),
    Layout("text_read", (126, 504), scores="steady"),
    Layout("text_confusable", (128, 512)),
    Layout("count", (48, 480)),
    Layout("color", (33, 495)),
    Layout("relative_size", (48, 480)),
    Layout("diffspot", (176, 176)),
    Layout("vdiff", (120, 480), (4,), 0.6),
)
SUITE_OBSERVERS = (
    (0.02,) * 8,
    (0.5,) * 8,
    (0.98,) * 8,
    (0.05, 0.87, 0.63, 0.99, 0.99, 0.92, 0.4, 0.6),
)
WEIGHTS = ((1,) * 8, (2, 1, 1, 1, 1, 1, 2, 2), (1, 1, 1, 1, 20, 1, 1, 1))
SHARED_DIFFICULTIES = (0.0, 0.9)
"""How alike two observers find each case."""
TRUE_LEAD = 0.05
"""Of the better observer, as a share of the way from the other's score to 1."""

CURVE_LAYOUTS = (
    Layout("text, one script", (21, 84), levels=7),
    Layout("text, 3 repeats", (63, 252), (3,), 0.9, levels=7),
    Layout("count, chance 0.2", (48, 480), chance=0.2),
    Layout("two-way choice", (48, 480), chance=0.5),
    Layout("1 to 3 changes a case", (224, 896), (1, 2, 3), 0.5),
)
THRESHOLDS = (-0.3, 0.03, 0.25, 0.5, 0.71, 0.97, 1.3)
"""On an axis from 0, the hardest level, to 1, the easiest."""
# Each takes the distance from the threshold, and is 0.5 there.
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "steep logistic": lambda x: expit(x / 0.03),
    "shallow normal": lambda x: ndtr(x / 0.35),
    "Weibull, 10% lapses": lambda x: 0.9 * (1 - (1 - 0.5 / 0.9) ** np.exp(x / 0.15)),
    "ramp, 3% lapses": lambda x: np.clip(0.5 + x / 0.4, 0, 0.97),
}


@dataclass(frozen=True)
class Tally:
    """How the intervals fared for one observer."""

    observer: str
    coverage: float
    width: float
    no_fit: float = 0.0


def hidden_luck(rng: Generator, runs: int, clusters: np.ndarray, correlation: float) -> Floats:
    """A standard normal number for each run and trial, correlated within clusters."""
    shared = rng.standard_normal((runs, clusters[-1] + 1))[:, clusters]
    return mixed(shared, rng.standard_normal(shared.shape), correlation)


def mixed(shared: Floats, own: Floats, correlation: float) -> Floats:
    return correlation**0.5 * shared + (1 - correlation) ** 0.5 * own


def scores_of(rng: Generator, layout: Layout, luck: Floats, accuracy: float) -> Floats:
    """Case scores whose expectation is `accuracy`."""
    if layout.repeats > 1:
        tries = mixed(luck, rng.standard_normal((layout.repeats, *luck.shape)), 0.8)
        return (tries < ndtri(accuracy)).mean(axis=0)
    if layout.scores == "right or wrong" or accuracy in (0, 1):
        return (luck < ndtri(accuracy)).astype(float)
    if layout.scores == "steady":
        usual = accuracy**0.5
        return usual * (luck < ndtri(usual))
    steps = 2000
    quantiles = betaincinv(accuracy, 1 - accuracy, (np.arange(steps) + 0.5) / steps)
    return quantiles[np.minimum(ndtr(-luck) * steps, steps - 1).astype(int)]


def samples_of(values: Floats, clusters: np.ndarray) -> list[Sample]:
    totals = np.add.reduceat(values, np.flatnonzero(np.diff(clusters, prepend=-1)), axis=1)
    sizes = np.bincount(clusters).astype(float)
    return [Sample(row, sizes) for row in totals]


def observe(rng: Generator, runs: int, layout: Layout, split: str, accuracy: float) -> list[Sample]:
    clusters = layout.clusters(split)
    luck = hidden_luck(rng, runs, clusters, layout.correlation)
    return samples_of(scores_of(rng, layout, luck, accuracy), clusters)


def tally(observer: str, truth: float, intervals: Sequence[tuple[float, float]], runs: int) -> Tally:
    low, high = np.array(intervals).T
    covered = (low <= truth + 1e-12) & (truth - 1e-12 <= high)
    widths = np.clip(high, 0, 1) - np.clip(low, 0, 1)
    return Tally(observer, covered.mean(), np.median(widths), 1 - len(intervals) / runs)


def score_tallies(rng: Generator, runs: int, layout: Layout, split: str) -> Iterator[Tally]:
    for accuracy in ACCURACIES:
        found = [estimate([sample]) for sample in observe(rng, runs, layout, split, accuracy)]
        yield tally(f"accuracy {accuracy}", accuracy, [(each.low, each.high) for each in found], runs)


def index_tallies(rng: Generator, runs: int, split: str) -> Iterator[Tally]:
    for accuracies, weights in itertools.product(SUITE_OBSERVERS, WEIGHTS):
        tracks = [observe(rng, runs, t, split, a) for t, a in zip(SUITE, accuracies, strict=True)]
        found = [estimate(samples, weights) for samples in zip(*tracks, strict=True)]
        truth = np.average(accuracies, weights=weights)
        yield tally(f"index {truth:.2f}", truth, [(each.low, each.high) for each in found], runs)


def threshold_tallies(rng: Generator, runs: int, layout: Layout, split: str) -> Iterator[Tally]:
    """Coverage is among the runs that state a threshold or a bound: "no fit" earns no credit."""
    clusters = layout.clusters(split)
    positions = (clusters % layout.levels) / (layout.levels - 1)
    design = Design.of(positions, np.full(len(clusters), layout.chance), clusters)
    for threshold, (shape, curve) in itertools.product(THRESHOLDS, SHAPES.items()):
        success = layout.chance + (1 - layout.chance) * curve(positions - threshold)
        trials = (hidden_luck(rng, runs, clusters, layout.correlation) < ndtri(success)).astype(float)
        fits = (fit_curve(design, row) for row in trials)
        stated = [(fit.low, fit.high) for fit in fits if fit.crossing != "no_fit"]
        yield tally(f"{shape} at {threshold}", threshold, stated, runs)


def comparisons(
    rng: Generator, runs: int, split: str, accuracies: Sequence[float], shared: float, lead: float
) -> tuple[float, float, float]:
    """How often any gap is called, how often all intervals cover together, and the index's median width."""
    truths = [lead * (1 - accuracy) for accuracy in accuracies]
    tracks = []
    for layout, accuracy, truth in zip(SUITE, accuracies, truths, strict=True):
        clusters = layout.clusters(split)
        common, *own = (hidden_luck(rng, runs, clusters, layout.correlation) for _ in range(3))
        a = scores_of(rng, layout, mixed(common, own[0], shared), accuracy + truth)
        b = scores_of(rng, layout, mixed(common, own[1], shared), accuracy)
        tracks.append(samples_of(a - b, clusters))
    names = [layout.name for layout in SUITE]
    called, covered, widths = [], [], []
    for samples in zip(*tracks, strict=True):
        by_track, index = find_gaps(dict(zip(names, samples, strict=True)), dict.fromkeys(names, 1.0))
        assert index is not None
        gaps = list(zip([*by_track.values(), index], [*truths, np.mean(truths)], strict=True))
        called.append(any(gap.verdict != "too close to call" for gap, _ in gaps))
        covered.append(all(gap.ci[0] <= truth <= gap.ci[1] for gap, truth in gaps))
        widths.append(index.ci[1] - index.ci[0])
    return np.mean(called), np.mean(covered), np.median(widths)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def report(name: str, split: str, n: int, tallies: Sequence[Tally], curves: bool = False) -> bool:
    worst = min(tallies, key=lambda each: each.coverage)
    coverage = f"{np.mean([each.coverage for each in tallies]):.1%}"
    width = f"{np.median([each.width for each in tallies]):.3f}"
    no_fit = [f"{np.mean([each.no_fit for each in tallies]):.1%}"] if curves else []
    print_row(name, split, n, coverage, f"{worst.coverage:.1%}", worst.observer, width, *no_fit)
    return worst.coverage >= LEAST_COVERAGE


def simulate(runs: int, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    passed = []
    columns = ("mean coverage", "least coverage", "where", "median width")
    print_head("Scores", "track", "split", "cases", *columns)
    for layout, split in itertools.product(SCORE_LAYOUTS, SPLITS):
        tallies = list(score_tallies(rng, runs, layout, split))
        passed.append(report(layout.name, split, len(layout.clusters(split)), tallies))
    for split in SPLITS:
        n = sum(len(layout.clusters(split)) for layout in SUITE)
        passed.append(report("the index", split, n, list(index_tallies(rng, runs, split))))

    print_head("Thresholds", "track", "split", "trials", *columns, "no fit")
    for layout, split in itertools.product(CURVE_LAYOUTS, SPLITS):
        tallies = list(threshold_tallies(rng, runs, layout, split))
        passed.append(report(layout.name, split, len(layout.clusters(split)), tallies, curves=True))

    columns = ("most false calls", "least joint coverage", "median width, index")
    print_head("Comparisons", "split", "shared difficulty", *columns)
    for split, shared in itertools.product(SPLITS, SHARED_DIFFICULTIES):
        equal, unequal = (
            np.array([comparisons(rng, times, split, each, shared, lead) for each in SUITE_OBSERVERS])
            for lead, times in ((0, 2 * runs), (TRUE_LEAD, runs))
        )
        false_calls, coverage = equal[:, 0].max(), unequal[:, 1].min()
        print_row(split, shared, f"{false_calls:.1%}", f"{coverage:.1%}", f"{np.median(equal[:, 2]):.3f}")
        passed.append(false_calls <= MOST_FALSE_CALLS and coverage >= LEAST_COVERAGE)
    return all(passed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=1000, help="simulated runs of each observer")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    passed = simulate(arguments.runs, arguments.seed)
    print(
        f"\n{'Every target is met' if passed else 'A target is missed'}. {time.process_time():.0f} s of CPU."
    )
    sys.exit(not passed)


if __name__ == "__main__":
    main()
