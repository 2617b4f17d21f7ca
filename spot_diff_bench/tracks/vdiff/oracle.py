"""The oracle: weigh each statement against the two images, and pick the best supported."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spot_diff_bench.core.case import Question
from spot_diff_bench.diff import load_image
from spot_diff_bench.diff.geometry import distance
from spot_diff_bench.tracks.drawing.text import text_mask
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.vdiff import objects
from spot_diff_bench.tracks.vdiff.measures import OPPOSITE, PLACES, Claim, amount_of, read_claim
from spot_diff_bench.tracks.vdiff.scene import PAPERS, SURFACES, TINTS
from spot_diff_bench.tracks.vdiff.semantic import DIRECTIONS, TEXT_SIZES
from spot_diff_bench.tracks.vdiff.wording import NO_DIFFERENCE, no_difference_letter


def answer(question: Question, task: Task) -> str:
    options = task.options
    before, after = (np.asarray(load_image(image)) for image in question.images[:2])
    if before.shape != after.shape:
        return "I cannot compare images of different sizes."
    if np.array_equal(before, after):
        return f"Answer: {no_difference_letter(task)}"
    pair = Pair(before, after)
    changes = [letter for letter, text in options.items() if text != NO_DIFFERENCE]
    return f"Answer: {max(changes, key=lambda letter: support(options[letter], pair))}"


Pixels: TypeAlias = NDArray[np.uint8]


@dataclass(frozen=True)
class Fit:
    """Where a known object best matches an image, and how well."""

    score: float
    x: float
    y: float


class Pair:
    def __init__(self, before: Pixels, after: Pixels) -> None:
        self.before, self.after = before, after
        self.gap = distance(before, after)
        self.changed = self.gap > 0
        left, top, width, height = cv2.boundingRect(self.gap)
        self.box = left, top, left + width, top + height
        self.fits: dict[str, Fit] = {}
        """Of the objects looked for so far."""


Support: TypeAlias = tuple[float, float]

_OBJECT = "({})".format(
    "|".join((*objects.POINTED, *objects.UPRIGHT, *objects.PAINTABLE, *np.ravel(objects.LOOKALIKES)))
)
_SAME_COLOUR = 12


def support(statement: str, pair: Pair) -> Support:
    if claim := read_claim(statement):
        return _low_level(claim, pair)
    for pattern, weigh in _READERS.items():
        if match := re.fullmatch(pattern, statement):
            return weigh(pair, *match.groups())
    return -np.inf, 0.0


def _low_level(claim: Claim, pair: Pair) -> Support:
    quiet = [half for half in OPPOSITE if not pair.changed[PLACES[half]].any()]
    place = OPPOSITE[quiet[0]] if quiet else "whole"
    before, after = (amount_of(claim.effect, image, claim.place) for image in (pair.before, pair.after))
    return place == claim.place, claim.sign * (after - before)


def _surface(pair: Pair, name: str, direction: str) -> Support:
    mask = pair.changed.astype(np.uint8)
    (mean, before), (_, after) = (cv2.meanStdDev(image, mask=mask) for image in (pair.before, pair.after))
    tints = np.array(next(TINTS[texture] for texture in SURFACES if SURFACES[texture] == name))
    # By direction in colour space, since the light dims every channel alike.
    likeness = (tints @ mean.ravel() / np.linalg.norm(tints, axis=1)).max()
    return likeness, (after - before).sum() * (1 if direction == "stronger" else -1)


def _moved(pair: Pair, name: str, direction: str) -> Support:
    dx, dy = DIRECTIONS[direction]
    shifts = (np.array([[1.0, 0, dx * step], [0, 1, dy * step]]) for step in range(1, 25))
    return find(name, pair).score, _explained(pair, shifts) + _flow_match(pair, dx, dy)


def _rotated(pair: Pair, name: str, direction: str) -> Support:
    fit, sign = find(name, pair), -1 if direction == "clockwise" else 1
    turns = (cv2.getRotationMatrix2D((fit.x, fit.y), sign * degrees, 1) for degrees in range(4, 36, 2))
    x, y = _from_centre(pair, fit)
    return fit.score, _explained(pair, turns) + _flow_match(pair, sign * y, -sign * x)


def _resized(pair: Pair, name: str, direction: str) -> Support:
    fit, sign = find(name, pair), 1 if direction == "larger" else -1
    zooms = (cv2.getRotationMatrix2D((fit.x, fit.y), 0, 1.03 ** (sign * step)) for step in range(2, 10))
    x, y = _from_centre(pair, fit)
    return fit.score, _explained(pair, zooms) + _flow_match(pair, sign * x, sign * y)


def _explained(pair: Pair, warps: Iterable[NDArray[Any]]) -> float:
    """The greatest share of the changed pixels that one of these warps of the first image puts right."""
    left, top, right, bottom = pair.box
    target, counted = pair.after[top:bottom, left:right], pair.gap[top:bottom, left:right] > _SAME_COLOUR
    warped = (
        cv2.warpAffine(pair.before, warp - [[0, 0, left], [0, 0, top]], (right - left, bottom - top))
        for warp in warps
    )
    most = max(int((counted & (distance(image, target) <= _SAME_COLOUR)).sum()) for image in warped)
    return most / int(pair.changed.sum())


def _from_centre(pair: Pair, fit: Fit) -> tuple[NDArray[Any], NDArray[Any]]:
    """How far right of the object's centre, and how far below it, each pixel of the changed box lies."""
    left, top, right, bottom = pair.box
    rows, columns = np.mgrid[top:bottom, left:right]
    return columns[..., None] + 0.5 - fit.x, rows[..., None] + 0.5 - fit.y


def _flow_match(pair: Pair, dx: float | NDArray[Any], dy: float | NDArray[Any]) -> float:
    """From -1 to 1, how like the difference is to that of a slight motion along (dx, dy).

    A motion of under a pixel is too small to try as a warp. It changes each pixel by the slope under it.
    """
    left, top, right, bottom = pair.box
    box = np.s_[top:bottom, left:right]
    both = cv2.add(pair.before, pair.after, dtype=cv2.CV_32F)
    across, down = (cv2.Sobel(both, -1, *order)[box] for order in ((1, 0), (0, 1)))
    # The ground has slopes too, and it stays still.
    expected = -(dx * across + dy * down) * pair.changed[box][..., None]
    seen = pair.after[box].astype(np.float32) - pair.before[box]
    return float((expected * seen).sum() / (np.linalg.norm(expected) * np.linalg.norm(seen) or 1))


def _repainted(pair: Pair, name: str, hue: str) -> Support:
    before, after = (image[pair.changed].mean(axis=0) for image in (pair.before, pair.after))
    towards = objects.HUES[hue] - np.mean(list(objects.HUES.values()), axis=0)
    return find(name, pair).score, (after - before) @ towards


def _came_or_went(pair: Pair, *names: str) -> Support:
    return sum(find(name, pair).score for name in names), 0.0


def _number(pair: Pair, label: str, direction: str) -> Support:
    if paper(pair) != label or not is_on_lower_line(pair):
        return 0.0, 0.0
    return 1.0, number_change(pair) * (1 if direction == "increased" else -1)


def _word(pair: Pair, label: str) -> Support:
    return paper(pair) == label and not is_on_lower_line(pair), 0.0


_READERS: dict[str, Callable[..., Support]] = {
    rf"The texture of the ({'|'.join(SURFACES.values())}) became (stronger|weaker) .*": _surface,
    rf"The {_OBJECT} moved ({'|'.join(DIRECTIONS)})\.": _moved,
    rf"The {_OBJECT} rotated (clockwise|counterclockwise)\.": _rotated,
    rf"The {_OBJECT} became (larger|smaller)\.": _resized,
    rf"The colour of the {_OBJECT} shifted towards ({'|'.join(objects.HUES)})\.": _repainted,
    rf"An? {_OBJECT} appeared or disappeared\.": _came_or_went,
    rf"One image has an? {_OBJECT} where the other has an? {_OBJECT}\.": _came_or_went,
    r"The number on the (\w+ label) (increased|decreased)\.": _number,
    r"The word on the (\w+ label) changed\.": _word,
}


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


_MARGIN = 3


def paper(pair: Pair) -> str:
    """The label whose colour surrounds the change."""
    around = _around(pair.before, pair)
    return max(PAPERS, key=lambda name: int((around == PAPERS[name]).all(axis=2).sum()))


def is_on_lower_line(pair: Pair) -> bool:
    _, top, _, bottom = pair.box
    colour = np.array(PAPERS[paper(pair)], np.uint8)
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(cv2.inRange(pair.before, colour, colour))
    card = max(np.unique(_around(pieces, pair)), key=lambda piece: piece and boxes[piece, cv2.CC_STAT_AREA])
    return bool(top + bottom > 2 * boxes[card, cv2.CC_STAT_TOP] + boxes[card, cv2.CC_STAT_HEIGHT])


def number_change(pair: Pair) -> int:
    """How much the first digit that differs grew."""
    left, top, _, bottom = pair.box
    pad = max(TEXT_SIZES)
    darkening = pair.before[..., 1].astype(np.float32) - pair.after[..., 1]
    band = np.pad(darkening, pad)[top : bottom + 2 * pad]
    matches = {}
    for em in TEXT_SIZES:
        for (old, new), template in _digit_changes(em).items():
            # Only places where the digit holds the first changed column.
            width = template.shape[1]
            near = band[:, pad + left - width + 1 : pad + left + width]
            matches[em, old, new] = float(cv2.matchTemplate(near, template, cv2.TM_CCORR_NORMED).max())
    _, old, new = max(matches, key=matches.__getitem__)
    return new - old


@cache
def _digit_changes(em: int) -> dict[tuple[int, int], NDArray[np.float32]]:
    """The ink gained when a digit goes one up or down, as the first to differ does."""
    inks = [np.asarray(text_mask(str(digit), "mono", em), np.float32) for digit in range(10)]
    return {
        (old, new): inks[new] - inks[old] for old in range(10) for new in range(10) if abs(new - old) == 1
    }


def _around(image: NDArray[Any], pair: Pair) -> NDArray[Any]:
    left, top, right, bottom = pair.box
    return image[max(0, top - _MARGIN) : bottom + _MARGIN, max(0, left - _MARGIN) : right + _MARGIN]
