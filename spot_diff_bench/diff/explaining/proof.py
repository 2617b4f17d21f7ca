"""The one check behind every statement: apply it to one image, and see whether that gives the other."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    bounds,
    differs,
    frame_of,
    grey_of,
    intersection,
    padded,
    window,
)
from spot_diff_bench.diff.pixels import changed_mask
from spot_diff_bench.diff.result import Kind, PixelBox, Property, Region
from spot_diff_bench.diff.smoothing import REACH, beyond_smoothing
from spot_diff_bench.diff.tolerance import Tolerance

_FAINT = 24
_BESIDE = np.ones((1, 3), np.uint8)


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
        near = window(intersection(padded(bounds(misses), REACH), frame_of(self.actual)))
        old, new = self.predicted[near], self.actual[near]
        contrast = int(np.ptp(grey_of(old)))
        # From afar, the two look the same. This is quick, and most that are wrong fail it.
        if (
            cv2.norm(cv2.blur(old, (9, 9)), cv2.blur(new, (9, 9)), cv2.NORM_INF)
            > self.slack + 8 + contrast / 6
        ):
            return False
        if _letters_slid(old, new, self.slack) and _letters_slid(new, old, self.slack):
            return True
        # An underline moves by whole pixels, even under text that moves by fractions.
        if (lines := _underlines(old) & _underlines(new)).any():
            lines &= ~differs(cv2.blur(old, (9, 1)), cv2.blur(new, (9, 1)), contrast // 4)
            old = np.where(lines[..., None], new, old)
        if beyond_smoothing(old, new, differs(old, new, self.slack))[0].any():
            return False
        # Slower, and it also finds one letter that changed among letters that stayed.
        return not changed_mask(old, new, Tolerance(min(1, self.slack / 255), ignore_antialiasing=True)).any()


def _underlines(image: Pixels) -> Mask:
    """Around runs of ink, solid or dotted, that are longer than a stroke of a small letter."""
    grey = grey_of(image)
    inked = cv2.absdiff(grey, np.full_like(grey, np.median(grey[:, 0]))) > _FAINT
    dots_joined = cv2.dilate(inked.view(np.uint8), np.ones((1, 2), np.uint8))
    repeats = dots_joined & (grey == np.roll(grey, 2, axis=1))
    runs = cv2.erode(repeats, np.ones((1, 9), np.uint8), borderValue=(0,))
    return cv2.dilate(runs, np.ones((1, 25), np.uint8)).view(np.bool_)


def _letters_slid(source: Pixels, target: Pixels, slack: int) -> bool:
    """Whether each column is one from at most a pixel away. Browsers round each letter's place by itself."""
    least, most = cv2.erode(source, _BESIDE), cv2.dilate(source, _BESIDE)
    # Where two strokes come to touch, a pixel is darker than either made it.
    blend = slack + cv2.norm(least, most, cv2.NORM_INF) / 3
    if cv2.norm(cv2.min(cv2.max(target, least), most), target, cv2.NORM_INF) > blend:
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
