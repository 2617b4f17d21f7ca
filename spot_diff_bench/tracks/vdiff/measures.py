"""Measurements of finished images: whether a change shows, and how much of an effect a picture holds."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.images import channel_gap
from spot_diff_bench.tracks.vdiff.low_level import EFFECT_WORDS, TINT_AXES

VISIBLE = ((48, 4), (8, 200))
"""A change shows if, for one of these pairs, it moves a channel by that many levels in that many pixels."""

OPPOSITE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
# Each half stops short of the seam, where the two fade into each other.
PLACES: dict[str, tuple[slice, slice]] = {
    "whole": np.s_[:, :],
    "left": np.s_[:, :192],
    "right": np.s_[:, 256:],
    "top": np.s_[:192, :],
    "bottom": np.s_[256:, :],
}


@dataclass(frozen=True)
class Claim:
    """What a low-level option says."""

    effect: str
    sign: int
    place: str


def is_visible(before: Image.Image, after: Image.Image) -> bool:
    if before.size != after.size:
        return True
    counts = channel_gap(before, after).histogram()
    return any(sum(counts[levels:]) >= pixels for levels, pixels in VISIBLE)


def read_claim(statement: str) -> Claim | None:
    """None for a statement about something in a scene."""
    place = next((half for half in OPPOSITE if f"Only the {half} half" in statement), "whole")
    for effect, phrases in EFFECT_WORDS.items():
        for sign, phrase in zip((-1, 1), phrases, strict=True):
            if phrase in statement:
                return Claim(effect, sign, place)
    return None


def amount_of(effect: str, pixels: NDArray[np.uint8], place: str) -> float:
    """How much of an effect a part of an image holds, on a log scale."""
    part = np.ascontiguousarray(pixels[PLACES[place]])
    red, green, blue = (math.log1p(mean) for mean in cv2.mean(part)[:3])
    if effect in ("light", *TINT_AXES):
        return {"light": green, "warmth": red - blue, "greenness": green - (red + blue) / 2}[effect]
    grey = cv2.cvtColor(part, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (
        math.log(0.01 + float(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), radius)).mean()))
        for radius in (1, 4)
    )
    return {"noise": fine, "texture": coarse, "blur": coarse - fine}[effect]


def one_image_cues(case: Case, statements: Iterable[str]) -> dict[str, float]:
    """What each image shows, on its own, of the effect that a low-level question is about."""
    claims = [claim for text in statements if (claim := read_claim(text))]
    if not claims:
        return {}
    effect = statistics.mode(claim.effect for claim in claims)
    half = "left" if any(claim.place in ("left", "right") for claim in claims) else "top"
    cues = {}
    for number, image in enumerate(case.images, 1):
        pixels = np.asarray(image.open())
        one, other = (amount_of(effect, pixels, place) for place in (half, OPPOSITE[half]))
        cues[f"amount of the effect in image {number}"] = one + other
        cues[f"imbalance of the halves of image {number}"] = one - other
    return cues
