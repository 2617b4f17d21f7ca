"""Claims about place and size: a thing was drawn elsewhere or larger, or a box was stretched."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from spot_diff_bench.diff.decoding import for_analysis
from spot_diff_bench.diff.explaining.proof import Claim, Prediction
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    bounds,
    contains,
    differs,
    distance,
    filled,
    frame_of,
    grown,
    intersection,
    padded,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.grouping import Patch, commonest_colour, flat, sample
from spot_diff_bench.diff.result import PixelBox, Property, move_details

_LARGEST_REDRAWN = 1_000_000
_LEAST_SCALE = 0.04
_LEAST_SIDE = 6
_LEAST_GLYPHS = 3
_BOX_REACH = 800, 400
_SHADOW = 16
_SAME_FILL = 3
_WIDEST_BORDER = 4


def redrawn(old: Pixels, new: Pixels, noise: int, offset: tuple[int, int] = (0, 0)) -> Iterator[Claim]:
    """For two crops of a thing on a plain ground. `offset` is from one crop's corner to the other's."""
    small = area(frame_of(new)) <= _LARGEST_REDRAWN
    ground = commonest_colour(np.concatenate((old[0], old[-1], old[:, 0], old[:, -1])))[0]
    inks = [distance(crop, flat(ground, frame_of(crop))) for crop in (old, new)]
    if not all(ink.max() > noise for ink in inks):
        return
    (old_mass, old_centre, old_spread), (new_mass, new_centre, new_spread) = map(_moments, inks)
    scale = float(new_spread.max() / old_spread.max())
    resized = abs(scale - 1) > _LEAST_SCALE
    scale = scale if resized else 1
    if abs(new_mass / old_mass / scale**2 - 1) > (0.2 if resized else 0.06):
        return
    shift = new_centre - scale * old_centre
    shift = np.where(np.abs(shift - shift.round()) < 0.06, shift.round(), shift)
    slack, size = noise + min(2, int(inks[0].max()) // 3), size_of(frame_of(new))
    if not resized:
        details = move_details(*(round(step, 1) for step in (shift + offset).tolist()))
        if np.abs(shift + offset).max() < 1.5 and not _beats_staying(old, new, shift, offset):
            return
        # Only what lies between pixels is drawn anew.
        between = small and any(step % 1 for step in details.values())
        for steps in (shift.round(), shift) if small and (shift % 1).any() else (shift.round(),):
            prediction = Prediction(moved_by(old, steps, size), new, slack, redrawn=between)
            yield Claim("moved", details, "position", [prediction])
        return
    predictions = [Prediction(moved_by(old, shift, size, scale), new, slack, redrawn=small)]
    solids = [ink > ink.max() / 2 for ink in inks]
    sizes = [list(size_of(bounds(solid))) for solid in solids]
    glyphs = cv2.connectedComponents(solids[0].view(np.uint8))[0] - 1
    is_text = glyphs >= _LEAST_GLYPHS and sizes[0][0] > 1.5 * sizes[0][1] and solids[0].mean() < 0.5
    # One letter is too like its capital.
    if min(*sizes[0], *sizes[1]) >= _LEAST_SIDE * (1 if is_text else 2) and sizes[0] != sizes[1]:
        name: Property | None = "font_size" if is_text else None
        yield Claim("resized", {"from": sizes[0], "to": sizes[1]}, name, predictions)


def _beats_staying(old: Pixels, new: Pixels, shift: Pixels, offset: tuple[int, int]) -> bool:
    """Smoothing can pass for a move of a pixel or less, so the rival of such a move is no move."""
    moved, stayed = (
        cv2.norm(moved_by(old, steps, size_of(frame_of(new))), new) for steps in (shift, np.negative(offset))
    )
    return moved < 0.85 * stayed


def moved_by(crop: Pixels, shift: Pixels, size: tuple[int, int], scale: float = 1) -> Pixels:
    matrix = np.column_stack((np.eye(2) * scale, shift))
    return cv2.warpAffine(crop, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _moments(ink: Pixels) -> tuple[float, Pixels, Pixels]:
    """How much there is, its centre, and its spread about that, the last two as x and y."""
    found = cv2.moments(ink)
    centre, variance = np.array([[found["m10"], found["m01"]], [found["mu20"], found["mu02"]]]) / found["m00"]
    return found["m00"], centre, np.sqrt(np.abs(variance) + 1 / 12)


@dataclass(frozen=True, slots=True)
class PlainBox:
    """An area of one colour, such as a button, or the outline of one."""

    box: PixelBox
    """With its border."""
    shape: Mask
    """The fill, without its holes."""
    crop: Pixels

    @classmethod
    def at(
        cls, image: Pixels, point: tuple[int, int], reach: tuple[int, int], noise: int
    ) -> "PlainBox | None":
        """None if the colour at this point runs on, or has another shape."""
        x, y = point
        field = intersection((x - reach[0], y - reach[1], x + reach[0], y + reach[1]), frame_of(image))
        crop, (width, height) = for_analysis(image[window(field)]), size_of(field)
        reached = np.zeros((height + 2, width + 2), np.uint8)
        near = (_SAME_FILL + noise,) * 3
        flags = 8 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE | 1 << 8
        colours = crop[..., :3].copy()
        x1, y1, across, down = cv2.floodFill(
            colours, reached, (x - field[0], y - field[1]), 0, near, near, flags
        )[3]
        box = x1, y1, x1 + across, y1 + down
        if not contains((1, 1, width - 1, height - 1), box) or min(across, down) < _LEAST_SIDE:
            return None
        shape = filled(reached[window(shifted(box, 1, 1))].astype(np.bool_))
        if shape.mean() <= 0.75:
            return None
        row, column = crop[y1 + down // 2], crop[:, x1 + across // 2]
        outwards = row[x1 - 1 :: -1], column[y1 - 1 :: -1], row[box[2] :], column[box[3] :]
        left, top, right, bottom = widths = [_border_width(line) for line in outwards]
        outer = (x1 - left, y1 - top, box[2] + right, box[3] + bottom) if all(widths) else box
        return cls(shifted(outer, *field[:2]), shape, crop[window(box)])

    def outline(self) -> Pixels:
        """Its shape without the rows and columns that repeat, which are all that stretching changes."""
        shape = self.shape
        for _ in range(2):
            shape = shape[np.concatenate(([True], (shape[1:] != shape[:-1]).any(axis=1)))].T
        return cv2.cvtColor(np.ascontiguousarray(shape).view(np.uint8) * np.uint8(255), cv2.COLOR_GRAY2RGB)

    def contents(self) -> Pixels:
        """Its label, with a margin of its fill."""
        inside = ~grown(np.pad(~self.shape, 1, constant_values=True), 2)[1:-1, 1:-1]
        fill = flat(
            commonest_colour(self.crop[inside] if inside.any() else self.crop[0])[0], frame_of(self.crop)
        )
        crop = np.where(inside[..., None], self.crop, fill)
        label = crop[window(bounds(differs(crop, fill, _SAME_FILL)))]
        if not label.size:
            return fill[:1, :1]
        return cv2.copyMakeBorder(label, 3, 3, 3, 3, cv2.BORDER_CONSTANT, value=fill[0, 0].tolist())


def _border_width(outwards: Pixels) -> int:
    """How many pixels have one colour before it clearly changes. A shadow fades, and so has none."""
    steps = np.abs(outwards[: _WIDEST_BORDER + 1].astype(int) - outwards[0]).max(axis=1)
    width = int((steps > 0).argmax())
    return width if steps[width] > 4 * _SAME_FILL else 0


def stretched(old: PlainBox | None, new: PlainBox | None, noise: int) -> Iterator[Claim]:
    """The same box at another size, with the same corners and the same label."""
    if not old or not new or size_of(old.box) == size_of(new.box):
        return
    labels = old.contents(), new.contents()
    same_label = next((c for c in redrawn(*labels, noise) if c.kind == "moved" and c.holds()), None)
    predictions = [Prediction(old.outline(), new.outline(), 0)]
    predictions += [] if same_label else [Prediction(*labels, noise + _SAME_FILL)]
    yield Claim("resized", {"from": list(size_of(old.box)), "to": list(size_of(new.box))}, None, predictions)


def stretched_at(patch: Patch) -> Iterator[Claim]:
    """For each box that has the piece's colour, and runs on into pixels that did not change."""
    if area(patch.box) > _LARGEST_REDRAWN:
        return
    ground = patch.background.at(*patch.piece.box[:2])
    # A bar that grows makes its track shorter, and stands out more.
    sides = sorted((0, 1), key=lambda side: -int(patch.inks[side][patch.strongest].sum()))
    tried = set()
    # What changed most may be the box's border, and what changed in most places its fill.
    for points, side in product((patch.strongest, sample(patch.mask)), sides):
        image = (patch.before, patch.after)[side]
        changed = image[points]
        changed = changed[np.abs(changed.astype(int) - ground).max(axis=1) > patch.slack]
        if not len(changed) or (colour := commonest_colour(changed)[0]).tobytes() in tried:
            continue
        tried.add(colour.tobytes())
        seeds = patch.rim & ~differs(image, flat(colour, patch.box), patch.slack)
        if np.count_nonzero(seeds) < 2:
            continue
        y, x = divmod(int(seeds.argmax()), seeds.shape[1])
        pair, point = patch.pair, (patch.box[0] + x, patch.box[1] + y)
        old = PlainBox.at(pair.before, point, _BOX_REACH, pair.noise)
        new = old and PlainBox.at(pair.after, point, _BOX_REACH, pair.noise)
        if old and new and contains(padded(union((old.box, new.box)), _SHADOW), patch.piece.box):
            yield from stretched(old, new, patch.pair.noise)
            return
