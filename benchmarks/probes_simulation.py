"""Check 12 calls of several probes against 40 calls of one, on simulated observers and images.

    python benchmarks/probes_simulation.py [--runs 200] [--seed 0]

Each image is easier or harder by a factor of its own, and each call adds another, which all of its probes
share. The true limit is that of all the images that the run's could have been drawn from. The single probes
get 40 images, and the several only 12. It exits 1 if under 92% of an observer's intervals cover.
"""

import argparse
import math
import sys
from random import Random
from statistics import NormalDist, fmean

from eyechart_simulation import CURVES, LEAST_COVERAGE, Habit, Observer, Tally, tally

from spot_diff_bench.runs.chart_plan import CALLS_OF_SEVERAL_PROBES
from spot_diff_bench.runs.steering import next_probes
from spot_diff_bench.scoring.evidence import Observation
from spot_diff_bench.scoring.thresholds import Scale, fit_threshold
from spot_diff_bench.tracks import get_track

# The deviations, in log units, of the factors of an image and of a call.
SPREADS = {"alike": (0.0, 0.1), "mixed": (0.2, 0.1), "very mixed": (0.4, 0.15)}
CHANCES = {"text_read": 0.0, "tint": 0.03, "shift": 0.03}
_QUANTILES = [NormalDist().inv_cdf((step + 0.5) / 21) for step in range(21)]


class OnImages(Observer):
    def __init__(self, track: str, curve: str, spreads: tuple[float, float], middle: float, rng: Random):
        super().__init__(track, curve, Habit(), middle, rng)
        self.axis, self.chance = get_track(track).for_series("pages").axis, CHANCES[track]
        self.scale, self._middle = Scale.of_axis(self.axis), middle
        # Every call has an image of its own, so the two factors act as one.
        self._spread = math.hypot(*spreads)
        positions = (middle + step / 500 for step in range(-100, 500))
        self.limit = next(position for position in positions if self.sees(position) >= 0.5)

    def sees_on(self, position: float, harder: float) -> float:
        return self._curve((position - self._middle) * self.scale.length - harder)

    def sees(self, position: float) -> float:
        return fmean(self.sees_on(position, self._spread * each) for each in _QUANTILES)

    def call(self, levels: list[float], index: int) -> list[Observation]:
        harder, rng = self._rng.gauss(0, self._spread), self._rng
        rates = (self.sees_on(self.scale.position(level), harder) for level in levels)
        found = [rng.random() < rate or rng.random() < self.chance for rate in rates]
        return [
            Observation(level, right, self.chance, "pages", cluster=index, share=1 / len(levels))
            for level, right in zip(levels, found, strict=True)
        ]

    def reply(self, level: float, index: int) -> Observation:
        return self.call([level], index)[0]

    def ladders(self) -> list[Observation]:
        trials: list[Observation] = []
        for index in range(CALLS_OF_SEVERAL_PROBES):
            trials += self.call(next_probes(self.axis, trials, index), index)
        return trials


def simulate(track: str, spreads: tuple[float, float], several: bool, runs: int, seed: int) -> Tally:
    rng, found = Random(repr((track, spreads, several, seed))), []
    for run in range(runs):
        curve = list(CURVES)[run % len(CURVES)]
        observer = OnImages(track, curve, spreads, 0.1 + 0.6 * (run + 0.5) / runs, rng)
        trials = observer.ladders() if several else observer.chart(0.5)
        found.append((observer, fit_threshold(observer.axis, trials, steered=True)))
    return tally(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| track | images | error, 12 calls | 40 single | covers 50% | covers 90% | width | 40 single |")
    print("|---|---" + "|--:" * 6 + "|")
    covered = True
    for track in CHANCES:
        for name, spreads in SPREADS.items():
            ours, single = (simulate(track, spreads, way, arguments.runs, arguments.seed) for way in (1, 0))
            print(
                f"| {track} | {name} | {ours.error:.3f} | {single.error:.3f} | {ours.coverage:.1%} "
                f"| {ours.reliable_coverage:.1%} | {ours.width:.2f} | {single.width:.2f} |",
                flush=True,
            )
            covered &= min(ours.coverage, ours.reliable_coverage) >= LEAST_COVERAGE
    sys.exit(not covered)


if __name__ == "__main__":
    main()
