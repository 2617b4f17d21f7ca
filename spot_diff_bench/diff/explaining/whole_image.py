"""Changes to the whole image: brightness, tint, blur and noise. They are judged on a sample of tiles."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.geometry import Mask, Pixels, distance, likeness, rms
from spot_diff_bench.diff.grouping import Pair, edges
from spot_diff_bench.diff.result import Kind

_TILE = 32
_TILES_A_SIDE = 10
_FAINT = 4
_SAME_FROM_AFAR = 24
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
    if min(pair.changed.shape) < _TILE or changed_pixels < 0.002 * pair.changed.size:
        return None
    changed = _mosaic(pair.changed)
    touched = _per_tile(changed) > 0
    if touched.mean() < 0.1:
        return None
    old, new = (for_analysis(_mosaic(image)) for image in (pair.before, pair.after))
    # Whatever touches the whole image touches nearly every part that has some detail.
    busy = _per_tile(_tile_centres(old, 1) & (np.maximum(edges(old), edges(new)) > 16)) > 8
    if changed.mean() < 0.5 and touched[busy].sum() < max(0.9 * busy.sum(), 4):
        # Saving a JPEG once more leaves some of its blocks as they were.
        return _noise(old, new) if touched.mean() > 0.6 and _is_faint(old, new) else None
    return _tone(old, new, pair) or _blur(old, new) or _noise(old, new)


def _mosaic(image: Pixels) -> Pixels:
    """Tiles from all over an image, side by side: a sample that keeps each pixel's neighbours."""
    down, across = (min(_TILES_A_SIDE, length // _TILE) for length in image.shape[:2])
    # Each at its own height, or a page of repeating rows could show every tile the same part of a row.
    tops = np.linspace(0, len(image) - _TILE, down * across).astype(int).reshape(down, across).tolist()
    lefts = np.linspace(0, image.shape[1] - _TILE, across).astype(int).tolist()
    tiles = ([image[y : y + _TILE, x : x + _TILE] for y, x in zip(row, lefts, strict=True)] for row in tops)
    return np.vstack([np.hstack(row) for row in tiles])


def _per_tile(values: Pixels) -> Pixels:
    return np.asarray(values.reshape(-1, _TILE, values.shape[1] // _TILE, _TILE).sum(axis=(1, 3)))


def _tile_centres(mosaic: Pixels, margin: int) -> Mask:
    """The pixels that a filter of this radius computes from their own tile alone."""
    centre = np.zeros((_TILE, _TILE), np.bool_)
    centre[margin:-margin, margin:-margin] = True
    return np.tile(centre, (len(mosaic) // _TILE, mosaic.shape[1] // _TILE))


def _tone(old: Pixels, new: Pixels, pair: Pair) -> WholeChange | None:
    """Each new colour follows from the old one, by a smooth curve."""
    channels = old.shape[2]
    was, now = (image.reshape(-1, channels)[::7].astype(np.float64) for image in (old, new))
    step, terms = now - was, _tone_terms(was)
    change = _typical(step)
    # A curve can fit a page's few colours whatever happened to them, so a straight line has to come close.
    line, error = _fit(terms[:, : 1 + channels], was, now)
    if error > 0.3 * change + 0.6 or np.abs(line[1:]).max() > 1.5 * 255:
        return None
    weights, error = _fit(terms, was, now)
    inverted = likeness(was - was.mean(axis=0), now - now.mean(axis=0)) < 0
    if error > 0.15 * change + 0.6 or error >= 0.6 * change or inverted:
        return None

    def cancel(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
        colours = before.reshape(-1, channels).astype(np.float32)
        colours += _tone_terms(colours) @ weights.astype(np.float32) + 0.5
        return colours.clip(0, 255).astype(np.uint8).reshape(before.shape), after

    # Of every pixel, since a sample may miss a dark banner.
    before, after = (np.array(cv2.mean(crop)[:3]) for crop in pair.crops(pair.box))
    shifts, levels = after - before, before + 1
    # Brightness moves the channels by one amount, or each in proportion to its value.
    if min(np.ptp(shifts), np.ptp(shifts / levels) * levels.mean()) < 0.35 * abs(shifts.mean()):
        return WholeChange("brightness", {"change": round(float(shifts.mean()), 2)}, cancel, error)
    return WholeChange(
        "tint", dict(zip(("red", "green", "blue"), shifts.round(1).tolist(), strict=True)), cancel, error
    )


def _fit(terms: Pixels, was: Pixels, now: Pixels) -> tuple[Pixels, float]:
    """The weights that best give each colour's step, and their typical error."""
    weights = np.zeros((terms.shape[1], was.shape[1]))
    for channel, (old, new) in enumerate(zip(was.T, now.T, strict=True)):
        # A clipped value says nothing of the curve.
        free = (new > 0) & (new < 255)
        rows = free if free.mean() > 0.02 else slice(None)
        weights[:, channel] = np.linalg.lstsq(terms[rows], (new - old)[rows], rcond=1e-6)[0]
    return weights, _typical((was + terms @ weights).clip(0, 255) - now)


def _tone_terms(colours: Pixels) -> Pixels:
    unit = colours / 255
    return np.hstack((np.ones_like(unit[:, :1]), unit, unit * unit, np.sqrt(unit)))


def _typical(steps: Pixels) -> float:
    """The size of these steps in colour, without the largest, which a change in one place would set."""
    return rms(np.sort(np.abs(steps).max(axis=1))[: math.ceil(0.98 * len(steps))])


def _blur(old: Pixels, new: Pixels) -> WholeChange | None:
    inner = _tile_centres(old, _TILE // 4)
    softer = rms(edges(new)[inner]) < rms(edges(old)[inner])
    sharp, soft = (old, new) if softer else (new, old)
    # Blurring a noisy image also gives the clean one. But what a blur removes follows the curvature.
    if (
        likeness((soft.astype(np.float32) - sharp)[inner], cv2.Laplacian(soft, cv2.CV_32F, ksize=3)[inner])
        < 0.2
    ):
        return None
    error, sigma = min((rms(distance(cv2.GaussianBlur(sharp, (0, 0), s), soft)[inner]), s) for s in _BLURS)
    if error >= 0.7 * rms(distance(sharp, soft)[inner]):
        return None

    def cancel(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
        if softer:
            return cv2.GaussianBlur(before, (0, 0), sigma), after
        return before, cv2.GaussianBlur(after, (0, 0), sigma)

    return WholeChange(
        "blur", {"sigma": sigma, "blurrier": "after" if softer else "before"}, cancel, 2 * error
    )


def _noise(old: Pixels, new: Pixels) -> WholeChange | None:
    """Differences that cancel out over a few pixels, as from a sensor or from lossy compression."""
    step = (new.astype(np.float32) - old)[..., :3]
    # The tiles that changed most are left out, since something else may have happened there.
    energy = _per_tile(np.square(step).sum(axis=2))
    usual = (energy <= np.sort(energy, axis=None)[int(0.9 * energy.size)]).repeat(_TILE, 0).repeat(_TILE, 1)
    sigma, offset = rms(step[usual]), step[usual].mean(axis=0)
    if not sigma or rms(offset) > 0.8 * sigma:
        return None
    broad = cv2.blur(step, (9, 9))[usual]
    cancels = rms(broad - offset) <= 0.85 * rms(step[usual] - offset)
    # Seen from afar, a noisy picture is still the same picture.
    if rms(broad) > _SAME_FROM_AFAR or not (cancels or (_is_faint(old, new) and rms(offset) < 0.3 * sigma)):
        return None
    change = distance(old, new)
    calm = _tile_centres(old, 1) & (min(edges(old), edges(new), key=np.sum) <= 8)
    # Text that reflowed also cancels out, but it leaves the space around it alone and its steps are large.
    fills_space = (edges(change)[calm] > 0).sum() > 0.6 * calm.sum() > 0.05 * calm.size
    large = (change[usual] > max(64, 4 * sigma * fills_space)).sum()
    if large > (0.005 if fills_space else 0.02) * (change[usual] > 0).sum():
        return None

    def cancel(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
        return _with_soft_hues(before), _with_soft_hues(after)

    return WholeChange("noise", {"sigma": round(sigma, 2)}, cancel, 1.5 * sigma)


def _is_faint(old: Pixels, new: Pixels) -> bool:
    change = distance(old, new)
    return bool(np.count_nonzero(change > _FAINT) < 0.1 * np.count_nonzero(change))


def _with_soft_hues(pixels: Pixels) -> Pixels:
    """Lossy formats keep hue at half the resolution, so it bleeds far at each coloured edge."""
    if pixels.shape[2] == 4:
        return pixels
    parts = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)
    soft = cv2.blur(parts, (5, 5))
    soft[..., 0] = parts[..., 0]
    return cv2.cvtColor(soft, cv2.COLOR_YCrCb2RGB)
