"""Whether the pixels of a fine edit show the amount that it states.

Chromium rounds lengths, glyphs and colours, so a slight edit may be drawn as a jump, or as something else.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.diffspot.edits import Edit
from spot_diff_bench.tracks.diffspot.edits.fine import amount_of, colors_in, is_vertical, numbers_in
from spot_diff_bench.tracks.diffspot.grounding import PixelChange
from spot_diff_bench.tracks.diffspot.operators import FINE_TIERS
from spot_diff_bench.tracks.diffspot.shades import SHADE_STEP, contrast, lightness_gap
from spot_diff_bench.tracks.diffspot.subpixel import fitted_shift, ink_measures

TOLERANCE = math.sqrt(2)
"""Within this factor, a change is nearer to its own tier than to either neighbour."""
_MARGIN = 2
_LEAST_FIT = 0.9
_LEAST_TONE_PIXELS = 150
_LEAST_SPAN = 0.8
_LEAST_ALIKE = 0.98
_LEAST_CORNER_CONTRAST = 32
_INK_PER_WEIGHT = 0.75
"""A weight that is 1% higher has about this many percent more ink."""
_STEADY_PX = 0.1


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
    right, bottom = min(before.width, x2 + _MARGIN), min(before.height, y2 + _MARGIN)
    around = (max(0, x1 - _MARGIN), max(0, y1 - _MARGIN), right, bottom)
    first, second = (np.asarray(image.crop(around), dtype=float) for image in (before, after))
    return _CHECKS[operator](_Drawn(edit, tier, change, first, second))


def _position(drawn: _Drawn) -> bool:
    shift, fit = fitted_shift(drawn.before, drawn.after, vertical=is_vertical(drawn.edit))
    return fit >= _LEAST_FIT and _is_about(shift, amount_of(drawn.edit)) and _spans_element(drawn)


def _shade(drawn: _Drawn) -> bool:
    ends = zip(colors_in(drawn.edit.old), colors_in(drawn.edit.new), strict=True)
    old, new = next((old, new) for old, new in ends if old != new)
    # A level's leeway upwards is for the dither of a gradient.
    reached = 0 <= int(drawn.change.levels.max()) - contrast(old, new) <= 1
    stated = SHADE_STEP / FINE_TIERS[drawn.tier]
    return reached and _is_about(lightness_gap(old, new), stated) and drawn.change.count >= _LEAST_TONE_PIXELS


def _opacity(drawn: _Drawn) -> bool:
    stated = amount_of(drawn.edit) / float(drawn.edit.old)
    standing_out = drawn.before - drawn.edit.element.backdrop[:3]
    step = drawn.after - drawn.before
    fade = float((step * standing_out).sum() / max(1, (standing_out**2).sum()))
    even = np.abs(step - stated * standing_out).max() <= 2 and not _has_seam(drawn)
    wide = drawn.change.count >= _LEAST_TONE_PIXELS and _spans_element(drawn)
    return bool(even) and wide and _is_about(fade, stated)


def _rounded(drawn: _Drawn) -> bool:
    element = drawn.edit.element
    if contrast(element.surface, element.backdrop) < _LEAST_CORNER_CONTRAST:
        return False
    uncovering = np.subtract(element.backdrop[:3], element.surface[:3])
    uncovered = float((drawn.after - drawn.before).sum(axis=(0, 1)) @ uncovering / (uncovering @ uncovering))
    old, new = numbers_in(f"{drawn.edit.old} {drawn.edit.new}")
    # Four corners of radius r cut off a square of side 2r, less a circle.
    return _is_about(uncovered, (4 - math.pi) * (new**2 - old**2)) and _spans_element(drawn)


def _font_weight(drawn: _Drawn) -> bool:
    old, new = ink_measures(drawn.before), ink_measures(drawn.after)
    stated = _INK_PER_WEIGHT * amount_of(drawn.edit) / float(drawn.edit.old)
    return _is_about(new.amount / old.amount - 1, stated) and abs(new.middle - old.middle) < _STEADY_PX


def _font_size(drawn: _Drawn) -> bool:
    old, new = ink_measures(drawn.before), ink_measures(drawn.after)
    stated = amount_of(drawn.edit) / numbers_in(drawn.edit.old)[0]
    return _is_about(new.width / old.width - 1, stated) and _is_about(new.height / old.height - 1, stated)


def _letter_spacing(drawn: _Drawn) -> bool:
    element = drawn.edit.element
    stated = amount_of(drawn.edit) * (element.pixels("font-size") or 0) * len(element.text)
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
    "font_weight": _font_weight,
    "font_size": _font_size,
    "letter_spacing": _letter_spacing,
    "color": _shade,
    "opacity": _opacity,
    "gradient": _shade,
    "position": _position,
    "rounded": _rounded,
}
