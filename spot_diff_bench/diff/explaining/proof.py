"""The one check behind every statement: apply it to one image, and see whether that gives the other."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Mask, Pixels, differs
from spot_diff_bench.diff.pixels import changed_mask
from spot_diff_bench.diff.result import Kind, PixelBox, Property, Region
from spot_diff_bench.diff.tolerance import Tolerance

_AROUND = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a part of an image would be if a claim were true, and what it is."""

    predicted: Pixels
    actual: Pixels
    slack: int
    """The difference, of 255, that rounding or the user's tolerance accounts for."""
    where: Mask | None = None
    redrawn: bool = False
    """Whether edges may be smoothed in another way, as they are after a move by a part of a pixel."""

    def holds(self) -> bool:
        if self.predicted.shape != self.actual.shape:
            return False
        misses = differs(self.predicted, self.actual, self.slack)
        if self.where is not None:
            misses &= self.where
        if not misses.any():
            return True
        if not self.redrawn:
            return False
        images = self.predicted, self.actual
        # Quick, and most that are wrong fail it.
        if not _is_within_a_pixel(*images, self.slack, _AROUND):
            return False
        if _letters_slid(*images, self.slack) and _letters_slid(self.actual, self.predicted, self.slack):
            return True
        return not changed_mask(*images, Tolerance(min(1, self.slack / 255), ignore_antialiasing=True)).any()


def _is_within_a_pixel(source: Pixels, target: Pixels, slack: int, neighbours: Pixels) -> bool:
    least, most = cv2.erode(source, neighbours), cv2.dilate(source, neighbours)
    # Where two strokes come to touch, a pixel is darker than either made it.
    blend = slack + cv2.norm(least, most, cv2.NORM_INF) / 3
    return cv2.norm(cv2.min(cv2.max(target, least), most), target, cv2.NORM_INF) <= blend


def _letters_slid(source: Pixels, target: Pixels, slack: int) -> bool:
    """Whether each column is one from at most a pixel away. Browsers round each letter's place by itself."""
    if not _is_within_a_pixel(source, target, slack, _AROUND[:1]):
        return False
    wider, width = cv2.copyMakeBorder(source, 0, 0, 1, 1, cv2.BORDER_REPLICATE), source.shape[1]
    new = np.all([differs(wider[:, x : x + width], target, slack).any(axis=0) for x in range(3)], axis=0)
    # A column or two may be a blend of two letters.
    blended = np.convolve(differs(wider[:, 2:], wider[:, :-2], 2 * slack).any(axis=0), np.ones(3))[1:-1] > 0
    return not ((new & ~blended).any() or (new[:-2] & new[1:-1] & new[2:]).any())


@dataclass(frozen=True, slots=True)
class Claim:
    kind: Kind
    details: Mapping[str, Any] = field(default_factory=dict)
    property: Property | None = None
    predictions: Sequence[Prediction] = ()

    def holds(self) -> bool:
        return all(prediction.holds() for prediction in self.predictions)

    def about(self, box: PixelBox, changed_pixels: int = 0) -> Region:
        return Region(box, self.kind, changed_pixels, self.details, self.property)


CONTENT_CHANGED = Claim("content_changed")


def proven(claims: Iterable[Claim]) -> Claim:
    """The first claim that holds, unless one of another kind does too. "Content changed" is always true."""
    found: dict[Kind, Claim] = {}
    for claim in claims:
        if claim.kind not in found and claim.holds():
            found[claim.kind] = claim
    return found.popitem()[1] if len(found) == 1 else CONTENT_CHANGED
