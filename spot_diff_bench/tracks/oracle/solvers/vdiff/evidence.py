"""How well the pixels support a statement: first whether its subject changed, then whether in that way."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.diff.geometry import distance
from spot_diff_bench.tracks.oracle.solvers.vdiff import labels
from spot_diff_bench.tracks.oracle.solvers.vdiff.finding import find
from spot_diff_bench.tracks.oracle.solvers.vdiff.pair import Fit, Pair
from spot_diff_bench.tracks.vdiff import objects
from spot_diff_bench.tracks.vdiff.measures import OPPOSITE, PLACES, Claim, amount_of, read_claim
from spot_diff_bench.tracks.vdiff.scene import SURFACES, TINTS
from spot_diff_bench.tracks.vdiff.semantic import DIRECTIONS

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
    if labels.paper(pair) != label or not labels.is_on_lower_line(pair):
        return 0.0, 0.0
    return 1.0, labels.number_change(pair) * (1 if direction == "increased" else -1)


def _word(pair: Pair, label: str) -> Support:
    return labels.paper(pair) == label and not labels.is_on_lower_line(pair), 0.0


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
