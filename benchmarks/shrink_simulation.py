"""Run the search of `shrink` on simulated observers whose true loss is known.

    python benchmarks/shrink_simulation.py [--runs 200] [--seed 1]

Each case has a size and a JPEG quality below which it is lost. "Smallest" is the least size that the same
cases show to be safe when every size is asked about every case, from the largest down to the first failure.
"""

import argparse
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from spot_diff_bench.core.sending import Sending
from spot_diff_bench.runs.size_search import ORIGINAL, Call, Search, sizes_below
from spot_diff_bench.scoring.loss import loss_of

LONGEST, MAX_LOSS, POPULATION = 2000, 0.05, 20_000


@dataclass(frozen=True)
class Observer:
    spread: float = 0.3
    """Of the cases' own limits, in natural log units."""
    blur: float = 0.01
    """How gradually one case is lost around its limit, anew at each size."""
    lapses: float = 0
    """The share of all replies that are wrong at random."""
    wrong: float = 0
    """The share of the cases that are wrong at every size."""
    dips: float = 0
    """The share that is lost at a third of the sizes, as where a tiling changes."""
    resampled: float = 0
    """The share that is lost at random at any other size than the original."""
    compressed: float = 0
    """The same at any JPEG quality."""


OBSERVERS = {
    "steep": Observer(spread=0.1),
    "gradual": Observer(spread=0.5),
    "a fifth always wrong": Observer(wrong=0.2, blur=0.05),
    "noisy near its limit": Observer(blur=0.15),
    "1% lapses": Observer(lapses=0.01, blur=0.05),
    "3% lapses": Observer(lapses=0.03, blur=0.05),
    "dips of 8%": Observer(dips=0.08, blur=0.05),
    "any resizing loses 3%": Observer(resampled=0.03),
    "any resizing loses 5.5%": Observer(resampled=0.055),
    "any JPEG loses 5.5%": Observer(compressed=0.055),
}


def one_run(observer: Observer, n: int, labelled: bool, rng: np.random.Generator) -> tuple[bool, bool, float]:
    """Whether the true loss is within the bound, whether the size is near the smallest, and calls a case."""
    limits = np.log(rng.uniform(200, 700)) + observer.spread * rng.standard_normal(POPULATION)
    qualities = np.log(rng.uniform(5, 40)) + 0.3 * rng.standard_normal(POPULATION)
    able = rng.random(POPULATION) >= observer.wrong * labelled
    dips = {side for side in sizes_below(LONGEST) if rng.random() < 1 / 3}

    @cache
    def chances(sending: Sending) -> np.ndarray:
        right = expit((np.log(sending.max_side or LONGEST) - limits) / observer.blur) * (1 - observer.lapses)
        if sending.max_side:
            right *= (1 - observer.resampled) * (1 - observer.dips * (sending.max_side in dips))
        if sending.jpeg_quality:
            right *= expit((np.log(sending.jpeg_quality) - qualities) / observer.blur)
            right *= 1 - observer.compressed
        return right * able

    @cache
    def replies(sending: Sending, repeat: int) -> list[bool]:
        return (rng.random(n) < chances(sending)[:n]).tolist()

    def score(call: Call) -> float:
        """Without labels, two wrong replies never agree."""
        right, reference = replies(call.sending, call.repeat)[call.case], replies(ORIGINAL, 0)[call.case]
        return float(right if labelled else call == Call(call.case, ORIGINAL) or (right and reference))

    search = Search(range(n), LONGEST, MAX_LOSS, score, labelled=labelled)
    for _ in search.rounds():
        pass
    smallest = LONGEST
    for side in reversed(sizes_below(LONGEST)):
        drops = {i: score(Call(i, ORIGINAL, 1 - labelled)) - score(Call(i, Sending(side))) for i in range(n)}
        if loss_of(drops, dict(enumerate(range(n)))).bound > MAX_LOSS:
            break
        smallest = side
    sending, bound = (search.choice.sending, search.choice.loss.bound) if search.choice else (ORIGINAL, 0)
    true_loss = np.mean((chances(ORIGINAL) - chances(sending)) * (1 if labelled else chances(ORIGINAL)))
    return true_loss <= bound, (sending.max_side or LONGEST) <= 1.3 * smallest, len(search.calls) / n


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200, help="for each observer, size and kind of reference")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    designs = [(n, labelled) for n in (80, 200) for labelled in (True, False)]
    heads = [f"{n} cases, {'labels' if labelled else 'none'}" for n, labelled in designs]
    print("Each cell: within the bound, within 1.3 times the smallest, and the mean calls a case.")
    print(f"| observer | {' | '.join(heads)} |\n|---|{'--:|' * len(designs)}")
    most = 0.0
    for name, observer in OBSERVERS.items():
        cells = []
        for design in designs:
            found = np.array([one_run(observer, *design, rng) for _ in range(arguments.runs)])
            cells.append("{:.0%}, {:.0%}, {:.1f}".format(*found.mean(axis=0)))
            most = max(most, found[:, 2].max())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"The most calls a case: {most:.2f}")


if __name__ == "__main__":
    main()
