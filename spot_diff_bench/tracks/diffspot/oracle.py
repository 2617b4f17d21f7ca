"""The oracle: the changed pixels give the place, and their look is a guess at the property."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops

from spot_diff_bench.core.case import Question
from spot_diff_bench.diff import load_image
from spot_diff_bench.tracks.diffspot.asking import reply_in_words, structured_reply
from spot_diff_bench.tracks.diffspot.fine import fitted_shift, ink_measures
from spot_diff_bench.tracks.diffspot.guessing import likeliest_property
from spot_diff_bench.tracks.prompts import Task

_MARGIN = 3
_WHOLE_MOVE = 0.9
_ONE_WAY = 0.97
_STRONGEST_TONE = 45
_EVEN_TONE = 0.85
_CORNER_SHARE = 0.45
_SAME_INK = 0.005
_SAME_HEIGHT = 0.02


def answer(question: Question, task: Task) -> str:
    before, after = (load_image(image) for image in question.images[:2])
    change = None
    if box := ImageChops.difference(before, after).getbbox():
        if task.fine:
            operator = _slight_property(before, after, box)
        else:
            operator = likeliest_property(np.asarray(before), np.asarray(after), box)
        change = {"operator": operator, "box": list(box)}
    if not task.options:
        return reply_in_words(change)
    return structured_reply(change, task.coords, before.size)


def _slight_property(before: Image.Image, after: Image.Image, box: Sequence[int]) -> str:
    """For a change under a pixel. The rules for larger ones compare outlines, which it leaves the same."""
    x1, y1 = (max(0, edge - _MARGIN) for edge in box[:2])
    around = (x1, y1, min(before.width, box[2] + _MARGIN), min(before.height, box[3] + _MARGIN))
    old, new = (np.asarray(image.crop(around), dtype=float) for image in (before, after))
    if any(fitted_shift(old, new, vertical=vertical)[1] >= _WHOLE_MOVE for vertical in (False, True)):
        return "position"
    if _keeps_to_corners((old != new).any(axis=2)):
        return "rounded"
    return _tone(old, new) or _whole_pixel_moves(old, new) or _typography(old, new)


def _keeps_to_corners(changed: np.ndarray) -> bool:
    rows, columns = np.nonzero(changed)
    down, across = (np.minimum(at - at.min(), at.max() - at) for at in (rows, columns))
    reach = _CORNER_SHARE * min(np.ptp(rows), np.ptp(columns)) + 1
    return bool(np.mean(np.maximum(down, across) <= reach) > 0.98 and np.mean(down + across <= reach) > 0.9)


def _tone(old: np.ndarray, new: np.ndarray) -> str | None:
    """A weak change that goes the same way all over."""
    changed = (old != new).any(axis=2)
    steps = (new - old)[changed]
    one_way = np.abs(steps.sum(axis=0)).sum() / np.abs(steps).sum()
    standing_out = old[changed] - np.median(old[0], axis=0)
    fade = (steps * standing_out).sum() / max(1, (standing_out**2).sum())
    if np.abs(steps).max() > _STRONGEST_TONE:
        return None
    if np.mean((steps == np.median(steps, axis=0)).all(axis=1)) > _EVEN_TONE and changed.mean() > 0.5:
        return "color"
    if fade < 0 and np.abs(steps - fade * standing_out).max() <= 2:
        return "opacity"
    # "color" is right for a gradient too, while "gradient" is wrong for a text's colour.
    return "color" if one_way >= _ONE_WAY else None


def _whole_pixel_moves(old: np.ndarray, new: np.ndarray) -> str | None:
    """Changes after which the rows, or else the columns, of pixels are all found again."""
    for name, axis in (("line_height", 0), ("spacing", 1)):
        first, second = ([line.tobytes() for line in image.swapaxes(0, axis)] for image in (old, new))
        known = set(first)
        if np.mean([line in known for line, was in zip(second, first, strict=True) if line != was]) > 0.8:
            return name
    return None


def _typography(old: np.ndarray, new: np.ndarray) -> str:
    first, second = ink_measures(old), ink_measures(new)
    if abs(second.height / first.height - 1) > _SAME_HEIGHT:
        return "font_size"
    return "font_weight" if abs(second.amount / first.amount - 1) > _SAME_INK else "letter_spacing"
