"""The edits of the fine tiers: those of `hard`, taken only part of the way.

Chromium rounds lengths, glyphs and colours, so a slight edit may be drawn as a jump, or as something else.
`shows_amount` therefore measures the pixels, to a fraction of one, against the amount that the edit states.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.diffspot.edits import SOME_SHIFT, Edit
from spot_diff_bench.tracks.diffspot.grounding import PixelChange
from spot_diff_bench.tracks.diffspot.operators import FINE_TIERS
from spot_diff_bench.tracks.diffspot.shades import SHADE_STEP, Color, contrast, lightness_gap, to_hex

_HEX = re.compile(r"#[0-9a-f]{6}")
_NUMBER = re.compile(r"-?[\d.]+")
_SLIGHT_SHIFT = (0.01, 10_000.0)
_GLYPH_GRID = 0.25
"""Chromium places a letter on quarters of a pixel across the page, and on whole pixels down it."""
_LEAST_RADIUS = 4
_LIGATURE = re.compile("f[bfhijklt]|tt")

TOLERANCE = math.sqrt(2)
"""Within this factor, a change is nearer to its own tier than to either neighbour."""
_CROP_MARGIN = 2
_LEAST_FIT = 0.9
_LEAST_TONE_PIXELS = 150
_LEAST_SPAN = 0.8
_LEAST_ALIKE = 0.98
_LEAST_CORNER_CONTRAST = 32
_INK_PER_WEIGHT = 0.75
"""A weight that is 1% higher has about this many percent more ink."""
_STEADY_PX = 0.1

_BLUR_PASSES = 4


def shrink(edits: Iterable[Edit], operator: str, tier: str) -> Iterator[Edit]:
    """Each `hard` edit that can be drawn at the tier's size, at that size."""
    for edit in edits:
        share = _share(edit, operator, tier)
        if not _can_shrink(edit, operator, share):
            continue
        smaller = replace(
            edit,
            new=_part_way(edit.old, edit.new, share),
            effect=re.sub(r"\d+ px", "slightly", edit.effect),
            shift=_SLIGHT_SHIFT if edit.shift == SOME_SHIFT else edit.shift,
        )
        if smaller.new != smaller.old:
            yield smaller


def _numbers_in(css: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(css)]


def _colors_in(css: str) -> list[Color]:
    return [list(bytes.fromhex(color[1:])) for color in _HEX.findall(css)]


def _amount_of(edit: Edit) -> float:
    """By how much an edit of a length or a number raises it."""
    return sum(_numbers_in(edit.new)) - sum(_numbers_in(edit.old))


def _is_vertical(move: Edit) -> bool:
    return move.property == "top" or any(_numbers_in(move.new)[1:])


def _share(edit: Edit, operator: str, tier: str) -> float:
    if operator == "line_height":
        # Lines sit on whole pixels, so one pixel is the only even change below a step.
        return 1 / abs(_amount_of(edit))
    # A move is far easier to see than a tone. Halved once more, the two fade from sight at the same tier.
    return 1 / FINE_TIERS[tier] / (2 if operator in ("position", "spacing") else 1)


def _can_shrink(edit: Edit, operator: str, share: float) -> bool:
    element = edit.element
    if operator == "position":
        least = 1 if _is_vertical(edit) else _GLYPH_GRID if element.lines else 0
        return abs(_amount_of(edit)) * share >= least
    if operator == "opacity":
        # A fill that fades by under a level stays as it is, and only the contents seem to fade.
        shown = element.ink if element.is_bare_text else element.surface
        return element.picture or contrast(shown, element.backdrop) * abs(_amount_of(edit)) * share >= 1
    if operator == "gradient":
        return _colors_in(edit.old) != _colors_in(edit.new)
    if operator == "rounded":
        # A slight change to a corner that is nearly square, or to a circle, does not read as a radius.
        radii = _numbers_in(f"{edit.old} {edit.new}")
        return min(radii) >= _LEAST_RADIUS and max(radii) < min(element.width, element.height) / 2
    # Any letter spacing splits ligatures, which is a larger change than the spacing itself.
    if operator == "letter_spacing" and _LIGATURE.search(element.text):
        return False
    if operator in ("font_weight", "font_size", "letter_spacing"):
        # Only on one bare line can the ink be measured.
        return element.is_bare_text and element.rows == 1
    return True


def _part_way(old: str, new: str, share: float) -> str:
    """A CSS value between two that differ only in their colours, or only in their numbers."""

    def between(start: float, end: float) -> float:
        return start + (end - start) * share

    if colors := _colors_in(old):
        mixed = (list(map(between, *ends)) for ends in zip(colors, _colors_in(new), strict=True))
        return _HEX.sub(lambda _: to_hex(next(mixed)), old)
    numbers = map(between, _numbers_in(old), _numbers_in(new))
    return _NUMBER.sub(lambda _: f"{next(numbers):g}", old)


@dataclass(frozen=True)
class _Drawn:
    """An edit, with the pixels around its element."""

    edit: Edit
    tier: str
    change: PixelChange
    before: np.ndarray
    after: np.ndarray


def shows_amount(
    edit: Edit, operator: str, tier: str, change: PixelChange, before: Image.Image, after: Image.Image
) -> bool:
    # Their edits are of one whole pixel, which is drawn as it is.
    if operator in ("line_height", "spacing"):
        return True
    x1, y1, x2, y2 = change.joined_with(edit.element.box)
    right, bottom = min(before.width, x2 + _CROP_MARGIN), min(before.height, y2 + _CROP_MARGIN)
    around = (max(0, x1 - _CROP_MARGIN), max(0, y1 - _CROP_MARGIN), right, bottom)
    first, second = (np.asarray(image.crop(around), dtype=float) for image in (before, after))
    return _CHECKS[operator](_Drawn(edit, tier, change, first, second))


def _shows_position(drawn: _Drawn) -> bool:
    shift, fit = fitted_shift(drawn.before, drawn.after, vertical=_is_vertical(drawn.edit))
    return fit >= _LEAST_FIT and _is_about(shift, _amount_of(drawn.edit)) and _spans_element(drawn)


def _shows_shade(drawn: _Drawn) -> bool:
    ends = zip(_colors_in(drawn.edit.old), _colors_in(drawn.edit.new), strict=True)
    old, new = next((old, new) for old, new in ends if old != new)
    # A level's leeway upwards is for the dither of a gradient.
    reached = 0 <= int(drawn.change.levels.max()) - contrast(old, new) <= 1
    stated = SHADE_STEP / FINE_TIERS[drawn.tier]
    return reached and _is_about(lightness_gap(old, new), stated) and drawn.change.count >= _LEAST_TONE_PIXELS


def _shows_opacity(drawn: _Drawn) -> bool:
    stated = _amount_of(drawn.edit) / float(drawn.edit.old)
    standing_out = drawn.before - drawn.edit.element.backdrop[:3]
    step = drawn.after - drawn.before
    fade = float((step * standing_out).sum() / max(1, (standing_out**2).sum()))
    even = np.abs(step - stated * standing_out).max() <= 2 and not _has_seam(drawn)
    wide = drawn.change.count >= _LEAST_TONE_PIXELS and _spans_element(drawn)
    return bool(even) and wide and _is_about(fade, stated)


def _shows_rounded(drawn: _Drawn) -> bool:
    element = drawn.edit.element
    if contrast(element.surface, element.backdrop) < _LEAST_CORNER_CONTRAST:
        return False
    uncovering = np.subtract(element.backdrop[:3], element.surface[:3])
    uncovered = float((drawn.after - drawn.before).sum(axis=(0, 1)) @ uncovering / (uncovering @ uncovering))
    old, new = _numbers_in(f"{drawn.edit.old} {drawn.edit.new}")
    # Four corners of radius r cut off a square of side 2r, less a circle.
    return _is_about(uncovered, (4 - math.pi) * (new**2 - old**2)) and _spans_element(drawn)


def _shows_font_weight(drawn: _Drawn) -> bool:
    old, new = ink_measures(drawn.before), ink_measures(drawn.after)
    stated = _INK_PER_WEIGHT * _amount_of(drawn.edit) / float(drawn.edit.old)
    return _is_about(new.amount / old.amount - 1, stated) and abs(new.middle - old.middle) < _STEADY_PX


def _shows_font_size(drawn: _Drawn) -> bool:
    old, new = ink_measures(drawn.before), ink_measures(drawn.after)
    stated = _amount_of(drawn.edit) / _numbers_in(drawn.edit.old)[0]
    return _is_about(new.width / old.width - 1, stated) and _is_about(new.height / old.height - 1, stated)


def _shows_letter_spacing(drawn: _Drawn) -> bool:
    element = drawn.edit.element
    stated = _amount_of(drawn.edit) * (element.pixels("font-size") or 0) * len(element.text)
    return _is_about(ink_measures(drawn.after).width - ink_measures(drawn.before).width, stated)


def _is_about(measured: float, stated: float) -> bool:
    return 1 / TOLERANCE <= measured / stated <= TOLERANCE


def _has_seam(drawn: _Drawn) -> bool:
    """Chromium may round a fade differently in each tile that it draws, which cuts a flat fill in two."""
    old, new = (pixels.reshape(-1, 3) @ (1 << 16, 1 << 8, 1) for pixels in (drawn.before, drawn.after))
    colors, counts = np.unique(old, return_counts=True)
    for flat in colors[counts >= _LEAST_TONE_PIXELS]:
        outcomes = np.unique(new[old == flat], return_counts=True)[1]
        if outcomes.max() < _LEAST_ALIKE * outcomes.sum():
            return True
    return False


def _spans_element(drawn: _Drawn) -> bool:
    """If a card's own faint edges round to no change, it is its contents that seem to change."""
    element = drawn.edit.element
    height, width = drawn.change.levels.shape
    # The box of bare words is taller than their ink.
    return element.is_bare_text or min(width / element.width, height / element.height) >= _LEAST_SPAN


_CHECKS: dict[str, Callable[[_Drawn], bool]] = {
    "font_weight": _shows_font_weight,
    "font_size": _shows_font_size,
    "letter_spacing": _shows_letter_spacing,
    "color": _shows_shade,
    "opacity": _shows_opacity,
    "gradient": _shows_shade,
    "position": _shows_position,
    "rounded": _shows_rounded,
}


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
    old, new = (_blurred_along(image, axis) for image in (before, after))
    slope, step = np.gradient((old + new) / 2, axis=axis), old - new
    together = float((slope * step).sum())
    if not together:
        return 0.0, 0.0
    shift = together / float((slope**2).sum())
    return shift, shift * together / float((step**2).sum())


def _blurred_along(pixels: np.ndarray, axis: int) -> np.ndarray:
    lines = np.pad(pixels.swapaxes(0, axis), ((2 * _BLUR_PASSES,) * 2, (0, 0), (0, 0)), mode="edge")
    for _ in range(_BLUR_PASSES):
        lines = (lines[:-2] + 2 * lines[1:-1] + lines[2:]) / 4
    return lines.swapaxes(0, axis)


def _centre_and_length(profile: np.ndarray) -> tuple[float, float]:
    places = np.arange(len(profile))
    centre = np.average(places, weights=profile)
    return float(centre), float(np.sqrt(12 * np.average((places - centre) ** 2, weights=profile) + 1))
