"""Claims about paint: a thing came or went, a colour became another, or a border was drawn."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from spot_diff_bench.diff.explaining.proof import Claim, Prediction, proven
from spot_diff_bench.diff.geometry import (
    Mask,
    Pixels,
    area,
    connected,
    differs,
    filled,
    grown,
    likeness,
    window,
)
from spot_diff_bench.diff.grouping import Patch, commonest_colour, edges, flat, sample
from spot_diff_bench.diff.result import Kind

_LARGEST_RULED_GROUND = 250_000
_LEAST_SOLID_SHARE = 0.25
_FEW_PIXELS = 20
_SMALLEST_FILL = 14
_LABEL_CONTRAST = 16
_WIDEST_BORDER = 8


def came_or_went(patch: Patch) -> Iterator[Claim]:
    """Erased from one image, the thing leaves the other."""
    sides: tuple[tuple[Kind, Pixels, Pixels], ...] = (
        ("appeared", patch.after, patch.before),
        ("disappeared", patch.before, patch.after),
    )
    slack = max(patch.slack, min(patch.background.tolerance, patch.contrast // 3))
    for kind, full, empty in sides:
        # All of it is erased. So a bar that grew, or an F that became an E, did not appear.
        thing = patch.mask | _rim_like(patch, full, commonest_colour(full[patch.strongest])[0])
        for ground in _grounds(patch):
            yield Claim(kind, predictions=[Prediction(ground, empty, slack, thing)])


def _grounds(patch: Patch) -> Iterator[Pixels]:
    """A plain one, and one on which the rules and bands that enter the box run straight through it."""
    yield patch.backdrop
    left, top = patch.before[:, :1].astype(np.int16), patch.before[:1]
    ruled = (left != left[0]).any() or (top != top[0, 0]).any()
    if ruled and area(patch.box) <= _LARGEST_RULED_GROUND and not (patch.frame & patch.mask).any():
        yield (left + top - top[:, :1]).clip(0, 255).astype(np.uint8)


def _rim_like(patch: Patch, image: Pixels, colour: Pixels) -> Mask:
    return patch.rim & ~differs(image, flat(colour, patch.box), min(patch.contrast // 4, 24))


def recoloured(patch: Patch) -> Iterator[Claim]:
    """Each is applied both ways, since painting everything in one colour would turn any shape into a blot."""
    if (claim := proven(refilled(patch))).property:
        # Both say that the same pixels took a colour, so the other is no rival of this one.
        yield replace(claim, predictions=())
    elif patch.piece.count >= _FEW_PIXELS:
        yield from _remixed(patch)


def _remixed(patch: Patch) -> Iterator[Claim]:
    """Each new colour is one linear function of the old, as for thin text in a new colour, or a fade."""
    # A sheet laid over a page ends in the middle of things. Anything else ends where its colour does.
    sheet = patch.piece.count > 0.95 * area(patch.piece.box) and bool(_label(patch, patch.before).any())
    where = patch.mask if sheet else patch.mask | patch.rim
    points = sample(where)
    was, now = (image[points].astype(np.float64) for image in (patch.before, patch.after))
    # With a few flat colours any function fits, so all have to go one way, or else fade alike.
    steps = now - was
    one_way = np.linalg.norm(steps.sum(axis=0)) > 0.9 * np.linalg.norm(steps, axis=1).sum()
    if not one_way and likeness(was - was.mean(axis=0), now - now.mean(axis=0)) < 0.99:
        return
    # Browsers draw dark text a little heavier than pale text.
    slack, predictions = patch.slack + patch.contrast // (12 if sheet else 5), []
    for source, target in ((patch.before, patch.after), (patch.after, patch.before)):
        terms = np.hstack((source[points], np.full((len(was), 1), 255.0)))
        mixture = np.linalg.lstsq(terms, target[points].astype(np.float64), rcond=1e-4)[0]
        if np.abs(terms @ mixture - target[points]).max() > slack + 1:
            return
        mixture[-1] *= 255
        predictions.append(Prediction(cv2.transform(source, mixture.T), target, slack, where))
    yield Claim("recoloured", _colours(patch, patch.strongest), "color", predictions)


def refilled(patch: Patch) -> Iterator[Claim]:
    """One colour became another, and what only partly had it changed the same way by less."""
    points = sample(patch.mask)
    (old, share), (new, _) = (commonest_colour(image[points]) for image in (patch.before, patch.after))
    if share < _LEAST_SOLID_SHARE or share * patch.piece.count < _FEW_PIXELS / 2:
        return
    behind = _is_behind_a_label(patch)
    kind: Kind = "recoloured"
    details = _colours(patch, points)
    # A white button on a white page was there before it took a colour, as its label shows.
    outside = patch.rim & ~filled(patch.mask)
    around = [
        (_rim_like(patch, patch.before, colour) & outside).sum() > outside.sum() / 4 for colour in (old, new)
    ]
    if behind and around[0]:
        kind, details = "appeared", {"fill": details["to"]}
    elif behind and around[1]:
        kind, details = "disappeared", {"fill": details["from"]}
    predictions = []
    # A fill's outermost pixels may blend with a border that keeps the old colour.
    edge = patch.mask & grown(outside) & behind
    for source, target, was, now, edgeless in (
        (patch.before, patch.after, old, new, kind == "appeared"),
        (patch.after, patch.before, new, old, kind == "disappeared"),
    ):
        step = now.astype(int) - was
        least = cv2.subtract(source, flat(np.maximum(-step, 0).astype(np.uint8), patch.box))
        most = cv2.add(source, flat(np.maximum(step, 0).astype(np.uint8), patch.box))
        # Only an edge is a blend. An area of another colour stays as it is.
        predicted = source.copy()
        cv2.copyTo(
            cv2.min(cv2.max(target, least), most), ((edges(source) > 0) | edge).view(np.uint8), predicted
        )
        solid = ~differs(source, flat(was, patch.box), patch.pair.noise) & ~edge
        cv2.copyTo(flat(now, patch.box), solid.view(np.uint8), predicted)
        where = patch.mask if edgeless else patch.mask | patch.rim
        predictions.append(Prediction(predicted, target, patch.slack + patch.contrast // 10, where))
    yield Claim(kind, details, "color", predictions)


def _is_behind_a_label(patch: Patch) -> bool:
    """Whether the piece is a box, with something in it that both images show."""
    if min(patch.piece.mask.shape) < _SMALLEST_FILL or filled(patch.piece.mask).mean() < 0.85:
        return False
    label = _label(patch, patch.before) & _label(patch, patch.after)
    # A fade changes the label as much as the fill.
    return bool((label & (patch.change < patch.contrast / 4)).any())


def _label(patch: Patch, image: Pixels) -> Mask:
    """What stands out from the piece's commonest colour, and lies wholly within the piece."""
    inside = ~grown(~filled(patch.mask), 2)
    ink = differs(image, flat(commonest_colour(image[sample(patch.mask)])[0], patch.box), _LABEL_CONTRAST)
    return ink & ~connected(ink, ~inside)


def border(patch: Patch) -> Iterator[Claim]:
    """A thin, closed frame was painted around something that stayed."""
    height, width = patch.piece.mask.shape
    if min(width, height) < 2 * _WIDEST_BORDER or patch.piece.count > 2 * (width + height) * _WIDEST_BORDER:
        return
    whole = filled(patch.mask)
    core = ~grown(~whole | patch.frame, _WIDEST_BORDER)
    # With nothing in it, it is only a hollow shape.
    holds = (patch.inks[0][core] > patch.background.tolerance).any()
    if np.count_nonzero(whole) < 0.85 * width * height or (core & patch.mask).any() or not holds:
        return
    # The middle of each side, since rounded corners are blends.
    sides = np.zeros_like(patch.mask)
    sides[height // 2 : height // 2 + 3] = sides[:, width // 3 : 2 * width // 3] = True
    painted = []
    for image in (patch.before, patch.after):
        colour = commonest_colour(image[sample(sides & patch.mask)])[0]
        frame = Prediction(flat(colour, patch.box), image, patch.slack, sides & patch.mask)
        # The rim of a box that grew has the colour of the box, or of what is around it.
        own_colour = not (sides & _rim_like(patch, image, colour)).any()
        painted.append([frame] if own_colour and frame.holds() else [])
    if all(painted):
        yield Claim("recoloured", _colours(patch, patch.strongest), "border", painted[0] + painted[1])
    elif any(painted):
        # It may have been drawn over a border that was there already.
        bare = not (sides & patch.mask & ~_beside_its_colour(patch, not painted[0])).any()
        kind: Kind = ("appeared" if painted[1] else "disappeared") if bare else "content_changed"
        yield Claim(kind, {}, "border", painted[0] + painted[1])


def _beside_its_colour(patch: Patch, before: bool) -> Mask:
    """The pixels of one image whose colour is also that of the rim, inside the frame or outside it."""
    image, inside = patch.before if before else patch.after, filled(patch.mask)
    found = np.zeros_like(patch.mask)
    for rim in (patch.rim & inside, patch.rim & ~inside):
        if rim.any():
            found |= ~differs(image, flat(commonest_colour(image[sample(rim)])[0], patch.box), patch.slack)
    return found


def _colours(patch: Patch, points: tuple[Pixels, Pixels]) -> dict[str, str]:
    was, now = (image[window(patch.box)][points] for image in (patch.pair.before, patch.pair.after))
    colour, _ = commonest_colour(was)
    return {"from": _hex(colour), "to": _hex(commonest_colour(now[(was == colour).all(axis=1)])[0])}


def _hex(colour: Pixels) -> str:
    """As in CSS, but with four digits a channel where 8 bits cannot hold the value."""
    values = colour.tolist()
    if colour.itemsize == 2 and not any(value % 257 for value in values):
        return _hex((colour // 257).astype(np.uint8))
    if values[3:] == [np.iinfo(colour.dtype).max]:
        values.pop()
    return "#" + "".join(f"{value:0{2 * colour.itemsize}x}" for value in values)
