"""Is the thing that changed this object? Its picture is tried at many sizes, angles and places."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spot_diff_bench.tracks.oracle.solvers.vdiff.pair import Fit, Pair, Pixels
from spot_diff_bench.tracks.vdiff import objects

_RADIUS = 10
"""Of a template, in its own pixels."""
_SLACK = 3
"""How far a template is slid each way."""
_SIZES = (0.72, 0.81, 0.9, 1.0, 1.11, 1.23, 1.36)
"""Radii to try, as shares of half the longer side of the changed area."""
_TOLERANCE = 3 * 27**2
"""The squared colour distance at which a pixel counts neither for a match nor against it."""
_SHADED_GROUND = 90

_Floats = NDArray[np.floating[Any]]


def find(name: str, pair: Pair) -> Fit:
    """The best match in either image."""
    if name not in pair.fits:
        fits = (_best_fit(name, image, pair) for image in (pair.before, pair.after))
        pair.fits[name] = max(fits, key=lambda fit: fit.score)
    return pair.fits[name]


def _best_fit(name: str, image: Pixels, pair: Pair) -> Fit:
    left, top, right, bottom = pair.box
    x, y, reach = (left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top) / 2
    alpha, colours = _templates(name)
    if name in objects.PAINTABLE:
        # Paint is linear in each channel, so any paint lies between the black and the white object.
        share = _paint(image[top:bottom, left:right]) / 255
        colours = colours * (1 - share) + _templates(name, (255, 255, 255))[1] * share
    steps = [reach * size / _RADIUS for size in _SIZES]
    windows = np.concatenate([_windows(image, x, y, step) for step in steps])
    weighted = (alpha[..., None] * colours).reshape(len(alpha), -1)
    scores = (
        2 * windows.reshape(len(windows), -1) @ weighted.T
        - np.einsum("wpc,wpc->wp", windows, windows) @ alpha.T
        + (alpha * (_TOLERANCE - (colours * colours).sum(axis=2))).sum(axis=1)
    )
    places = 2 * _SLACK + 1
    scores = scores.max(axis=1).reshape(len(steps), places, places)
    # A match counts for the area that it explains.
    scores = np.where(scores > 0, scores * np.square(steps)[:, None, None], scores)
    size, row, column = np.unravel_index(scores.argmax(), scores.shape)
    step = steps[size]
    return Fit(float(scores.max()), x + int(column - _SLACK) * step, y + int(row - _SLACK) * step)


def _windows(image: Pixels, x: float, y: float, step: float) -> _Floats:
    """Each template-sized view near (x, y), with `step` pixels to one of the template's."""
    side = 2 * (_RADIUS + _SLACK)
    patch = cv2.getRectSubPix(image, (max(1, round(side * step)),) * 2, (x - 0.5, y - 0.5))
    small = cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    return sliding_window_view(small, (2 * _RADIUS, 2 * _RADIUS, 3)).reshape(-1, 4 * _RADIUS**2, 3)


@cache
def _templates(name: str, paint: objects.Color = (0, 0, 0)) -> tuple[_Floats, _Floats]:
    """Weights and colours, for each angle that the object may lie at."""
    angles = range(0, 360, 10) if name in objects.POINTED else range(-30, 31, 10)
    drawn = [
        objects.draw_object(name, _RADIUS, angle, paint if name in objects.PAINTABLE else None)
        for angle in angles
    ]
    pixels = np.array(drawn, np.float32).reshape(len(angles), -1, 4)
    # Edge pixels are part shadow, and count for less.
    alpha = pixels[..., 3:] / 255
    return alpha[..., 0] ** 3, alpha * pixels[..., :3] + (1 - alpha) * _SHADED_GROUND


def _paint(patch: Pixels) -> _Floats:
    """The paint that most pixels are close to."""
    hues = list(objects.HUES)
    paints = np.array(
        [
            objects.mix(hues[place - 1], hue, step / 16)
            for place, hue in enumerate(hues)
            for step in range(16)
        ],
        np.float32,
    )
    pixels = patch[::3, ::3].reshape(-1, 3).astype(np.float32)
    squares = (pixels**2).sum(axis=1)[:, None] - 2 * pixels @ paints.T + (paints**2).sum(axis=1)
    return np.asarray(paints[(squares < 16**2).sum(axis=0).argmax()])
