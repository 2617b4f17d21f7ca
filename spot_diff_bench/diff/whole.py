"""Changes to the whole image: brightness, tint, blur and noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from spot_diff_bench.diff.geometry import Pixels, distance
from spot_diff_bench.diff.patch import Pair, edges
from spot_diff_bench.diff.result import Kind

_TILE = 32
_TILES_A_SIDE = 10
_SMALLEST_SIDE = 16
_BLURS = (0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0)


@dataclass(frozen=True, slots=True)
class WholeChange:
    kind: Kind
    details: dict[str, Any]
    cancel: Callable[[Pixels, Pixels], tuple[Pixels, Pixels]]
    """Brings two images into line, so that what else changed can be found."""
    error: float
    """The typical difference, of 255, that is left after that."""


def whole_change(pair: Pair, changed_pixels: int) -> WholeChange | None:
    if min(pair.changed.shape) < _SMALLEST_SIDE or changed_pixels < 0.002 * pair.changed.size:
        return None
    changed = _mosaic(pair.changed)
    side = min(_TILE, *pair.changed.shape)
    if changed.reshape(-1, side, changed.shape[1] // side, side).any(axis=(1, 3)).mean() < 0.1:
        return None
    old, new = (_mosaic(image) for image in (pair.before, pair.after))
    old, new = Pair(old, new, changed).crops((0, 0, old.shape[1], old.shape[0]))
    inner = np.zeros((side, side), np.bool_)
    inner[1:-1, 1:-1] = True
    inner = np.tile(inner, (len(old) // side, old.shape[1] // side))
    old_edges, new_edges = edges(old), edges(new)
    # Whatever touches the whole image touches nearly all of its detail, in every part.
    detail = inner & (np.maximum(old_edges, new_edges) > 16)
    touched, busy = (
        mask.reshape(-1, side, old.shape[1] // side, side).sum(axis=(1, 3)) for mask in (changed, detail)
    )
    if changed.mean() < 0.5 and (touched[busy > 8] > 0).sum() < max(0.9 * (busy > 8).sum(), 4):
        return None
    return _tone(old, new) or _blur(old, new, side) or _noise(old, new, inner, old_edges, new_edges)


def _mosaic(image: Pixels) -> Pixels:
    """Tiles from all over an image, side by side: a sample that keeps each pixel's neighbours."""
    side = min(_TILE, *image.shape[:2])
    tops, lefts = (
        np.linspace(0, length - side, min(_TILES_A_SIDE, length // side)).astype(int).tolist()
        for length in image.shape[:2]
    )
    return np.vstack([np.hstack([image[y : y + side, x : x + side] for x in lefts]) for y in tops])


def _tone(old: Pixels, new: Pixels) -> WholeChange | None:
    """Each new colour follows from the old one: by a matrix, then a curve for each channel."""
    channels = old.shape[2]
    was, now = (image.reshape(-1, channels)[::7].astype(np.float64) for image in (old, new))
    step = now - was
    if not step.any():
        return None
    terms = _tone_terms(was)
    weights = np.zeros((terms.shape[1], channels))
    for channel in range(channels):
        # A clipped value says nothing of the curve.
        free = (now[:, channel] > 0) & (now[:, channel] < 255)
        rows = free if free.mean() > 0.02 else slice(None)
        weights[:, channel] = np.linalg.lstsq(terms[rows], step[rows, channel], rcond=1e-6)[0]
    misses = np.abs((was + terms @ weights).clip(0, 255) - now).max(axis=1)
    error = _trimmed_rms(misses)
    if (
        error > 0.15 * _trimmed_rms(np.abs(step).max(axis=1)) + 0.6
        or (np.abs(step).max(axis=1) > 0).mean() < 0.02
    ):
        return None
    if _trimmed_rms(np.abs(terms @ weights).max(axis=1)) < 1.5 * error:
        return None

    def cancel(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
        colours = before.reshape(-1, channels).astype(np.float32)
        colours += _tone_terms(colours) @ weights.astype(np.float32) + 0.5
        return colours.clip(0, 255).astype(np.uint8).reshape(before.shape), after

    red, green, blue = (round(float(mean), 1) for mean in step[:, :3].mean(axis=0))
    # A change of exposure moves each channel in proportion to its value, so it is judged on greys.
    grey = np.repeat(np.median(was[:, :3]).reshape(1, 1), channels, axis=1)
    mean = was.mean(axis=0)
    spreads = (
        np.ptp(step[:, :3].mean(axis=0)),
        np.ptp(step[:, :3].mean(axis=0) / (mean[:3] + 1)) * grey[0, 0],
    )
    change = float(step[:, :3].mean())
    if min(spreads) <= 0.35 * abs(change):
        return WholeChange("brightness", {"change": round(change, 1) or change}, cancel, error)
    return WholeChange("tint", {"red": red, "green": green, "blue": blue}, cancel, error)


def _tone_terms(colours: Pixels) -> Pixels:
    unit = colours / 255
    return np.hstack((np.ones_like(unit[:, :1]), unit, unit * unit, np.sqrt(unit)))


def _blur(old: Pixels, new: Pixels, side: int) -> WholeChange | None:
    inner = np.zeros((side, side), np.bool_)
    inner[side // 4 : -side // 4, side // 4 : -side // 4] = True
    inner = np.tile(inner, (len(old) // side, old.shape[1] // side))
    softer = float(edges(new)[inner].astype(np.float32).var() + edges(new)[inner].mean() ** 2) < float(
        np.square(edges(old)[inner], dtype=np.float32).mean()
    )
    sharp, soft = (old, new) if softer else (new, old)
    change = _trimmed_rms(distance(sharp, soft)[inner], keep=1)
    error, sigma = change, 0.0
    for trial in _BLURS:
        miss = _trimmed_rms(distance(cv2.GaussianBlur(sharp, (0, 0), trial), soft)[inner], keep=1)
        if miss > 1.1 * error:
            break
        error, sigma = min((error, sigma), (miss, trial))
    if error >= 0.6 * change:
        return None

    def cancel(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
        if softer:
            return cv2.GaussianBlur(before, (0, 0), sigma), after
        return before, cv2.GaussianBlur(after, (0, 0), sigma)

    return WholeChange(
        "blur", {"sigma": sigma, "blurrier": "after" if softer else "before"}, cancel, 2 * error
    )


def _noise(
    old: Pixels, new: Pixels, inner: Pixels, old_edges: Pixels, new_edges: Pixels
) -> WholeChange | None:
    """Small differences that cancel out over a few pixels, as from a sensor or from lossy compression."""
    step = new.astype(np.float32) - old
    sigma = float(np.sqrt(np.square(step[..., :3]).mean()))
    smooth = cv2.blur(step - step.mean(axis=(0, 1)), (7, 7))
    if not sigma or np.sqrt(np.square(smooth[..., :3]).mean()) > 0.6 * sigma:
        return None
    change = distance(old, new)
    calm = inner & ((old_edges if old_edges.sum() < new_edges.sum() else new_edges) <= 8)
    # Text that reflowed also cancels out, but it leaves the space around it alone and its steps are large.
    if (change[calm] > 0).sum() < 0.4 * calm.sum() and (change > 48).sum() > 0.02 * (change > 0).sum():
        return None
    if not calm.any() and sigma > 40:
        return None
    return WholeChange(
        "noise", {"sigma": round(sigma, 1)}, lambda before, after: (before, after), 1.5 * sigma
    )


def _trimmed_rms(values: Pixels, keep: float = 0.98) -> float:
    """Without the largest values, which a change in one place would set."""
    kept = np.sort(values)[: math.ceil(keep * len(values))]
    return float(np.sqrt(np.square(kept, dtype=np.float64).mean()))
