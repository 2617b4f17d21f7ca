"""Measuring a patch of a screenshot to a fraction of a pixel."""

from dataclasses import dataclass

import numpy as np

_BLUR_PASSES = 4


@dataclass(frozen=True)
class Ink:
    amount: float
    middle: float
    """How far down its centre is."""
    width: float
    height: float
    """The sides of an even block that is as spread out as the ink."""


def ink_measures(pixels: np.ndarray) -> Ink:
    """Of all that stands out from the patch's ground."""
    ink = np.abs(pixels - np.median(pixels, axis=(0, 1))).sum(axis=2) + 1e-9
    (_, width), (middle, height) = (_centre_and_length(ink.sum(axis=axis)) for axis in (0, 1))
    return Ink(float(ink.sum()), middle, width, height)


def fitted_shift(before: np.ndarray, after: np.ndarray, *, vertical: bool) -> tuple[float, float]:
    """The move of up to a pixel that best explains a change, and the share of the change that it explains.

    Once edges are blurred, a small move changes each pixel by the move times the slope there.
    """
    axis = 0 if vertical else 1
    old, new = (_blurred(image, axis) for image in (before, after))
    slope, step = np.gradient((old + new) / 2, axis=axis), old - new
    together = float((slope * step).sum())
    if not together:
        return 0.0, 0.0
    shift = together / float((slope**2).sum())
    return shift, shift * together / float((step**2).sum())


def _blurred(pixels: np.ndarray, axis: int) -> np.ndarray:
    lines = np.pad(pixels.swapaxes(0, axis), ((2 * _BLUR_PASSES,) * 2, (0, 0), (0, 0)), mode="edge")
    for _ in range(_BLUR_PASSES):
        lines = (lines[:-2] + 2 * lines[1:-1] + lines[2:]) / 4
    return lines.swapaxes(0, axis)


def _centre_and_length(profile: np.ndarray) -> tuple[float, float]:
    places = np.arange(len(profile))
    centre = np.average(places, weights=profile)
    return float(centre), float(np.sqrt(12 * np.average((places - centre) ** 2, weights=profile) + 1))
