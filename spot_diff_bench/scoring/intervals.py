"""Intervals for a mean of bounded scores, for a weighted sum of such means, and for paired differences.

One method serves all three. A few pseudo-observations are added at each end of the scale, and the interval is
the mean plus and minus a multiple of its cluster-robust standard error. On independent right-or-wrong cases
this is the Agresti-Coull interval. The pseudo-observations are what give a perfect score an honest width.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05
SCORES = (0.0, 1.0)
DIFFERENCES = (-1.0, 1.0)


@dataclass(frozen=True)
class Sample:
    """The values of one track, summed within each cluster."""

    totals: NDArray[np.float64]
    sizes: NDArray[np.float64]

    @classmethod
    def of(cls, values: ArrayLike, clusters: Sequence[Hashable]) -> "Sample":
        numbers = number_clusters(clusters)
        totals = np.bincount(numbers, np.asarray(values, float)).astype(float)
        return cls(totals, np.bincount(numbers).astype(float))

    @property
    def mean(self) -> float:
        return float(self.totals.sum() / self.sizes.sum())

    @property
    def effective_clusters(self) -> float:
        """How many clusters of one size would carry as much information (Kish)."""
        return float(self.sizes.sum() ** 2 / (self.sizes**2).sum())


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    variance: float
    """Of the mean, as the interval takes it."""
    observed_variance: float
    """The same without the pseudo-observations."""


def number_clusters(clusters: Sequence[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in clusters], np.intp)


def estimate(
    samples: Sequence[Sample],
    weights: Sequence[float] | None = None,
    *,
    scale: tuple[float, float] = SCORES,
    alpha: float = ALPHA,
) -> Estimate:
    """The weighted mean of independent samples' means. Its interval misses `alpha` of the time."""
    from scipy.special import stdtrit

    weights = weights or [1.0] * len(samples)
    shares = [weight / math.fsum(weights) for weight in weights]
    bottom, top = scale
    # Half of z² at each end for a proportion (Agresti and Coull), a quarter for a paired difference
    # (Bonett and Price). The samples share them by how much each can sway the sum.
    pseudo_count = NormalDist().inv_cdf(alpha / 2) ** 2 / (2 * (top - bottom))
    counts = [sample.effective_clusters for sample in samples]
    sways = [share**2 / count for share, count in zip(shares, counts, strict=True)]
    mean = centre = variance = observed = spread_of_variance = 0.0
    for sample, share, count, sway in zip(samples, shares, counts, sways, strict=True):
        added = pseudo_count * sway / sum(sways)
        own_centre, own_variance = _padded(sample, added, added * sample.sizes.sum() / count, scale)
        mean += share * sample.mean
        centre += share * own_centre
        variance += share**2 * own_variance
        observed += share**2 * _padded(sample, 0, 0, scale)[1]
        spread_of_variance += (share**2 * own_variance) ** 2 / max(count + 2 * added - 1, 1)
    # Welch and Satterthwaite's degrees of freedom.
    reach = float(stdtrit(variance**2 / spread_of_variance, 1 - alpha / 2)) * math.sqrt(variance)
    low, high = max(bottom, min(mean, centre - reach)), min(top, max(mean, centre + reach))
    return Estimate(mean, low, high, variance, observed)


def _padded(sample: Sample, clusters: float, cases: float, scale: tuple[float, float]) -> tuple[float, float]:
    """The mean and its variance, once `clusters` clusters holding `cases` cases stand at each end."""
    size = sample.sizes.sum() + 2 * cases
    centre = (sample.totals.sum() + cases * sum(scale)) / size
    squares = ((sample.totals - centre * sample.sizes) ** 2).sum()
    if clusters:
        squares += cases**2 / clusters * sum((end - centre) ** 2 for end in scale)
    return float(centre), float(squares / size**2)
