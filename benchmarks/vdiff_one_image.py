"""How often one image alone points to the answer of a low-level vdiff case.

    python benchmarks/vdiff_one_image.py DATASET

The guesser picks the option whose effect is most unusual in that image, in the stated place and direction.
"""

from collections import defaultdict

import click
import numpy as np

from spot_diff_bench import load_dataset
from spot_diff_bench.tracks.vdiff import TRACK
from spot_diff_bench.tracks.vdiff.measures import OPPOSITE, Claim, amount_of, read_claim


def measure(claim: Claim, pixels: np.ndarray) -> float:
    """A half is measured against the other half."""
    amount = amount_of(claim.effect, pixels, claim.place)
    if claim.place in OPPOSITE:
        amount -= amount_of(claim.effect, pixels, OPPOSITE[claim.place])
    return amount


def accuracy(views: list, knows_photos: bool) -> float:
    def kind(claim: Claim, source: str) -> tuple:
        return claim.effect, claim.place, knows_photos and source

    seen = defaultdict(list)
    for _, source, _, readings in views:
        for claim, amount in readings.values():
            seen[kind(claim, source)].append(amount)
    usual = {key: (np.mean(amounts), np.std(amounts) or 1.0) for key, amounts in seen.items()}
    right = 0
    for truth, source, way, readings in views:
        support = {}
        for letter, (claim, amount) in readings.items():
            mean, spread = usual[kind(claim, source)]
            support[letter] = way * claim.sign * (amount - mean) / spread
        right += max(support, key=support.get) == truth
    return right / len(views)


@click.command(help=__doc__)
@click.argument("dataset")
def main(dataset: str) -> None:
    cases, views = load_dataset(dataset, tracks=["vdiff"]), []
    for case in cases:
        claims = {
            letter: claim for letter, text in TRACK.options(case).items() if (claim := read_claim(text))
        }
        if claims:
            source = case.attributes["picture"].split()[0]
            for image, way in zip(case.images, (-1, 1), strict=True):
                pixels = np.asarray(image.open())
                readings = {letter: (claim, measure(claim, pixels)) for letter, claim in claims.items()}
                views.append((case.truth, source, way, readings))
    click.echo(f"{len(views) // 2} of {len(cases)} cases are about a whole image or a half. Chance is 0.250.")
    click.echo(f"One image alone: {accuracy(views, knows_photos=False):.3f}")
    click.echo(f"One image, and how its photo usually looks: {accuracy(views, knows_photos=True):.3f}")


if __name__ == "__main__":
    main()
