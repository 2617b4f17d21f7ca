"""Whether a guessed shift accounts for a piece, pixel by pixel."""

import numpy as np

from spot_diff_bench.diff.geometry import (
    Mask,
    Shift,
    area,
    connected,
    differs,
    filled,
    grown,
    intersection,
    shifted,
    size_of,
    window,
)
from spot_diff_bench.diff.grouping.patch import Pair, Patch
from spot_diff_bench.diff.grouping.pieces import Piece
from spot_diff_bench.diff.result import PixelBox

_LARGEST_OVER_CLUTTER = 160 * 160


def follows(pair: Pair, piece: Piece, shift: Shift, likeliest: bool) -> bool:
    """Whether a shift accounts for all of a piece, so that a move hides no other change."""
    return all(
        patch.contrast and not stray_pixels(patch, shift, likeliest).any() for patch in pair.patches(piece)
    )


def stray_pixels(patch: Patch, shift: Shift, likeliest: bool = False) -> Mask:
    """The changed pixels that neither arrived by this shift nor were left by it."""
    pair, (dx, dy) = patch.pair, shift
    background = patch.background
    slope = float(np.abs(background.plane[1] * dx + background.plane[2] * dy).max())
    # A whole number, or numpy would compare in floating point, ten times as slowly.
    tolerance = int(min(min(background.tolerance + slope, 16) + 4 + pair.noise, patch.contrast / 3))
    old_ink, new_ink = (ink > max(tolerance, pair.noise) for ink in patch.inks)
    came, from_outside = matches(pair, patch.box, 1, (-dx, -dy), tolerance)
    went, to_outside = matches(pair, patch.box, 0, shift, tolerance)
    changed = patch.mask & (patch.change > tolerance)
    strays: Mask = changed & ((new_ink & ~(came | from_outside)) | (old_ink & ~(went | to_outside)))
    if not likeliest or area(patch.box) > _LARGEST_OVER_CLUTTER or not strays.any():
        return strays
    # A small thing may cover or uncover others, which run on past the piece. That excuses so much that a
    # near miss can pass, so only the likeliest shift gets it.
    arrived, departed = came & new_ink, went & old_ink
    others = (new_ink & ~came) | (old_ink & ~went)
    behind = connected(others, patch.frame) if background.plain else others
    unexcused = strays & ~(behind & (arrived | departed))
    # Its soft edges then blend with something else in each place. All within its outline has to go with it.
    if (unexcused & ~grown(behind)).any() or patch.change[unexcused].sum() > 0.15 * patch.change.sum():
        return strays
    if not background.plain:
        # A texture matches itself here and there by chance, so only a gross mismatch counts.
        came, _ = matches(pair, patch.box, 1, (-dx, -dy), patch.contrast // 3)
        went, _ = matches(pair, patch.box, 0, shift, patch.contrast // 3)
    return changed & ((filled(arrived) & ~came) | (filled(departed) & ~went))


def matches(pair: Pair, box: PixelBox, side: int, shift: Shift, tolerance: int) -> tuple[Mask, Mask]:
    """Where one image equals the other a shift away, and where that place is outside the image."""
    found, outside = np.zeros(size_of(box)[::-1], np.bool_), np.ones(size_of(box)[::-1], np.bool_)
    there = intersection(shifted(box, *shift), pair.box)
    if area(there):
        here = shifted(there, -shift[0], -shift[1])
        found[window(here, box)] = ~differs(pair.crop(side, here), pair.crop(1 - side, there), tolerance)
        outside[window(here, box)] = False
    return found, outside
