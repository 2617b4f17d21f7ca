"""How many answers one way of sending images loses against another, on the same cases."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from math import ceil, log, sqrt

RISK = 0.05
"""How often the true loss may lie above its bound."""


@dataclass(frozen=True)
class Loss:
    lost: int
    gained: int
    """These two count cases."""
    bound: float
    """The share that it loses at most, with 95% confidence."""


def loss_of(drops: Mapping[int, float], images: Mapping[int, Hashable]) -> Loss:
    """`drops` is how far the scores of some cases fell, and `images` has the image of every case.

    The cases of one image count as one. The exact bounds of the shares that were lost and gained are
    combined as in Newcombe's interval for paired shares, so with no gains this is Clopper and Pearson's.
    """
    from scipy.special import betaincinv

    questions, by_image = Counter(images.values()), defaultdict[Hashable, float](float)
    for case, drop in drops.items():
        by_image[images[case]] += drop / questions[images[case]]
    n = len(questions)
    lost, gained = (sum(max(sign * drop, 0) for drop in by_image.values()) for sign in (1, -1))
    above = (betaincinv(lost + 1, n - lost, 1 - RISK) if lost < n else 1) - lost / n
    below = gained / n - (betaincinv(gained, n - gained + 1, RISK) if gained else 0)
    # An image cannot be both lost and gained, which makes the two shares vary against each other.
    opposed = sqrt(lost * gained / ((n - lost) * (n - gained))) if lost and gained else 0
    bound = (lost - gained) / n + sqrt(above**2 + below**2 + 2 * opposed * above * below)
    return Loss(
        sum(drop > 0 for drop in drops.values()), sum(drop < 0 for drop in drops.values()), float(bound)
    )


def least_images(max_loss: float) -> int:
    """The fewest that can show a loss this small, if none of them is lost."""
    return ceil(log(RISK) / log(1 - max_loss))


def least_loss(images: int) -> float:
    """The smallest loss that so many can show."""
    return 1 - float(RISK ** (1 / images))
