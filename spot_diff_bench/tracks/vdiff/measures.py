"""Measurements of finished images: whether a change shows, and how much of an effect a picture holds."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from spot_diff_bench.case import Case
from spot_diff_bench.tracks.vdiff.low_level import EFFECT_WORDS, TINT_AXES
from spot_diff_bench.tracks.vdiff.wording import NO_DIFFERENCE, options_in

VISIBLE = ((48, 4), (8, 200), (3, 10_000))
"""A change shows if, for one of these pairs, it moves a channel by that many levels in that many pixels."""

OPPOSITE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
# Each half stops short of the seam, where the two fade into each other.
PLACES = {
    "whole": np.s_[:, :],
    "left": np.s_[:, :192],
    "right": np.s_[:, 256:],
    "top": np.s_[:192],
    "bottom": np.s_[256:],
}
# What `amount_of` gives for an ordinary picture.
_USUAL = {"noise": 1.2, "blur": 1.2, "light": 4.6, "texture": 1.9, "orange": 0.3, "green": 0.0}


@dataclass(frozen=True)
class Claim:
    """What a low-level option says."""

    effect: str
    sign: int
    place: str


def is_visible(before: Image.Image, after: Image.Image) -> bool:
    if before.size != after.size:
        return True
    red, green, blue = ImageChops.difference(before, after).split()
    counts = ImageChops.lighter(ImageChops.lighter(red, green), blue).histogram()
    return any(sum(counts[levels:]) >= pixels for levels, pixels in VISIBLE)


def read_claim(statement: str) -> Claim | None:
    """None for a statement about something in a scene."""
    place = next((half for half in OPPOSITE if f"Only the {half} half" in statement), "whole")
    tints = {axis[1]: tuple(f"image shifted towards {end}" for end in axis) for axis in TINT_AXES}
    for effect, phrases in (EFFECT_WORDS | tints).items():
        for sign, phrase in zip((-1, 1), phrases, strict=True):
            if phrase in statement:
                return Claim(effect, sign, place)
    return None


def amount_of(effect: str, pixels: NDArray[np.uint8], place: str) -> float:
    """How much of an effect a part of an image holds, on a log scale."""
    part = np.ascontiguousarray(pixels[PLACES[place]])
    red, green, blue = (math.log1p(mean) for mean in cv2.mean(part)[:3])
    if effect in ("light", "orange", "green"):
        return {"light": green, "orange": red - blue, "green": green - (red + blue) / 2}[effect]
    grey = cv2.cvtColor(part, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (
        math.log(0.01 + float(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), radius)).mean()))
        for radius in (1, 4)
    )
    return {"noise": fine, "texture": coarse, "blur": coarse - fine}[effect]


def one_image_cues(case: Case) -> dict[str, float]:
    """The place of the option that each image suggests when it is seen alone.

    An image that is noisy, dark or tinted, above all in one half, looks like the edited one.
    """
    options = list(options_in(case.prompt).values())
    claims = {place: claim for place, text in enumerate(options) if (claim := read_claim(text))}
    cues = {}
    for name, image, way in zip(("first", "second"), case.images, (-1, 1), strict=True):
        pixels = np.asarray(image.open()) if claims else np.empty(0, np.uint8)
        support = {place: way * claim.sign * _excess(claim, pixels) for place, claim in claims.items()}
        support[options.index(NO_DIFFERENCE)] = 0.0
        cues[f"option suggested by the {name} image alone"] = float(max(support, key=support.__getitem__))
    return cues


def _excess(claim: Claim, pixels: NDArray[np.uint8]) -> float:
    here = amount_of(claim.effect, pixels, claim.place)
    if claim.place == "whole":
        return here - _USUAL[claim.effect]
    return here - amount_of(claim.effect, pixels, OPPOSITE[claim.place])
