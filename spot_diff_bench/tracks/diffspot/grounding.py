"""The grounding check: something visible changed inside the target's box, and no pixel outside it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops

from spot_diff_bench.core.case import Box, Case, Level
from spot_diff_bench.tracks.diffspot.operators import FINE_TIERS

# The least number of pixels that must change, and by how many levels of 255 in some channel.
_VISIBLE_SHAPE = (16, 24)
_VISIBLE_BORDER = (48, 14)
_VISIBLE_TONE = (150, 16)
_TONES = ("color", "opacity", "gradient")


@dataclass(frozen=True)
class PixelChange:
    box: tuple[int, int, int, int]
    levels: np.ndarray
    """For each pixel in the box, its largest change in any channel."""

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.levels))

    def is_visible(self, operator: str) -> bool:
        """A wide, even change shows at a lower contrast than a sliver along an edge."""
        if operator in _TONES:
            pixels, levels = _VISIBLE_TONE
            strong = self.levels >= levels
            # In blocks of 2x2, since the tone of a hairline cannot be judged.
            strong = strong[1:, 1:] & strong[1:, :-1] & strong[:-1, 1:] & strong[:-1, :-1]
        else:
            pixels, levels = _VISIBLE_BORDER if operator == "border" else _VISIBLE_SHAPE
            strong = self.levels >= levels
        return int(strong.sum()) >= pixels

    def is_within(self, box: Box, slack: float = 0) -> bool:
        x1, y1, x2, y2 = self.box
        return box[0] - slack <= x1 and box[1] - slack <= y1 and x2 <= box[2] + slack and y2 <= box[3] + slack

    def joined_with(self, box: Box) -> list[int]:
        """Whole pixels around both the box and the change."""
        low = [max(0, min(math.floor(box[axis]), self.box[axis])) for axis in (0, 1)]
        return low + [max(math.ceil(box[axis]), self.box[axis]) for axis in (2, 3)]


def pixel_change(before: Image.Image, after: Image.Image) -> PixelChange | None:
    difference = ImageChops.difference(before, after)
    box = difference.getbbox()
    return PixelChange(box, np.asarray(difference.crop(box)).max(axis=2)) if box else None


def rejection(
    change: PixelChange | None, operator: str, tier: Level, box: Box, slack: float = 0
) -> str | None:
    """Why this change is refused, or None. The fine tiers are meant to be faint."""
    if change is None:
        return "no_effect"
    if not change.is_within(box, slack):
        return "outside"
    return None if tier in FINE_TIERS or change.is_visible(operator) else "faint"


def flaw_in(case: Case) -> str | None:
    before, after = (image.open() for image in case.images)
    if before.size != after.size:
        return "its images differ in size"
    change = pixel_change(before, after)
    if case.truth is None:
        return f"it is called identical, but {change.count} pixels differ" if change else None
    box = case.truth.get("box") or (0, 0, *before.size)
    flaws = {
        "no_effect": "its images are identical",
        "outside": "pixels changed outside its box",
        "faint": "its change is too faint to see",
    }
    return flaws.get(rejection(change, case.truth["operator"], case.level, box) or "")


def first_image_cues(case: Case) -> dict[str, float]:
    """What the first image shows alone: how light, how colourful and how busy the page is."""
    pixels = np.asarray(case.images[0].open().reduce(4), dtype=np.int16)
    return {
        "page lightness": float(pixels.mean()),
        "page colourfulness": float(np.ptp(pixels, axis=2).mean()),
        "page detail": float(np.abs(np.diff(pixels, axis=1)).mean()),
    }
