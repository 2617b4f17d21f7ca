"""Check the nightly recipe of docs/own-images.md on simulated observers, whose text limit may get worse.

    python benchmarks/nightly_simulation.py [--seed 0] [--calls 40] [--images 40] [--charts 12]

An observer has a curve, a limit from 5 to 20 px, and a folder in which each image is easier or harder by a
factor of its own. Each call adds another factor. The observer takes `--charts` charts as it is, and half as
many with a limit that is 1.5 times worse. Each of the first serves as the baseline for every other chart, so
the pairs are not independent. A night with no verdict counts against the check: as an alarm if nothing
changed, and otherwise as a miss. It exits 1 if under 90% of the losses are caught, or over 2% of the other
nights raise an alarm.
"""

import argparse
import math
import sys
import time
from collections import Counter
from itertools import permutations, product
from random import Random
from statistics import median

from eyechart_simulation import CURVES
from probes_simulation import SPREADS

from spot_diff_bench.runs.steering import next_probes
from spot_diff_bench.scoring.evidence import Observation
from spot_diff_bench.scoring.limits import Fitted
from spot_diff_bench.scoring.regression import Finding, check_limit
from spot_diff_bench.scoring.thresholds import fit_threshold
from spot_diff_bench.tracks import get_track

AXIS = get_track("text_read").for_series("pages").axis
LOSS, LEAST_CAUGHT, MOST_FALSE_ALARMS = 1.5, 0.9, 0.02
LIMITS = ((5, 10), (10, 20))
"""In pixels. Each curve and kind of folder gets an observer in each range."""


def chart(curve: str, limits: list[float], call_spread: float, calls: int, rng: Random) -> Fitted:
    """`limits` has the observer's limit on each image, in log units."""
    trials: list[Observation] = []
    for index in range(calls):
        image, levels = index % len(limits), next_probes(AXIS, trials, index)
        limit = rng.gauss(limits[image], call_spread)
        for level in levels:
            read = rng.random() < CURVES[curve](math.log(level) - limit)
            trials.append(Observation(level, read, 0.0, "pages", cluster=image, share=1 / len(levels)))
    return Fitted(fit_threshold(AXIS, trials, steered=True), trials)


def nights(
    curve: str, folder: str, pixels: tuple[int, int], arguments: argparse.Namespace
) -> tuple[list[Finding], list[Finding]]:
    """One observer's findings on the nights when nothing changed, and on those when it got worse."""
    rng, (image_spread, call_spread) = Random(repr((curve, folder, pixels, arguments.seed))), SPREADS[folder]
    middle = rng.uniform(*map(math.log, pixels))
    limits = [rng.gauss(middle, image_spread) for _ in range(arguments.images)]
    worse_limits = [limit + math.log(LOSS) for limit in limits]
    usual = [chart(curve, limits, call_spread, arguments.calls, rng) for _ in range(arguments.charts)]
    worse = [chart(curve, worse_limits, call_spread, arguments.calls, rng) for _ in usual[::2]]
    return (
        [check_limit("text", AXIS, *pair) for pair in permutations(usual, 2)],
        [check_limit("text", AXIS, *pair) for pair in product(usual, worse)],
    )


def print_row(name: str, unchanged: list[Finding], changed: list[Finding]) -> bool:
    """Whether the row meets the target."""
    caught = Counter(each.status for each in changed)["worse"] / len(changed)
    false = 1 - Counter(each.status for each in unchanged)["passed"] / len(unchanged)
    missed = median(each.most_loss or math.inf for each in unchanged if each.status == "passed")
    print(f"| {name} | {caught:.1%} of {len(changed):,} | {false:.2%} of {len(unchanged):,} | {missed:.2f} |")
    return caught >= LEAST_CAUGHT and false <= MOST_FALSE_ALARMS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--calls", type=int, default=40, help="of each chart")
    parser.add_argument("--images", type=int, default=40, help="in the folder, from 12 to 40")
    parser.add_argument("--charts", type=int, default=12, help="of each observer as it is")
    arguments = parser.parse_args()
    found = {kind: nights(*kind, arguments) for kind in product(CURVES, SPREADS, LIMITS)}

    def row(name: str, kinds: list[tuple]) -> bool:
        return print_row(name, *([each for kind in kinds for each in found[kind][side]] for side in (0, 1)))

    print("| observers | caught | false alarms | a pass could miss, median |\n|---|--:|--:|--:|")
    for name in (*CURVES, *SPREADS):
        row(f"{name} images" if name in SPREADS else name, [kind for kind in found if name in kind])
    met = row("all", list(found))
    print(f"\n{time.process_time():.0f} s of CPU.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
