"""Marking a difference on the image after.

`highlight` tints the changed pixels, for the page too. `draw_overlay` makes one picture of it: the image,
faded, with each cause boxed and numbered.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spot_diff_bench.diff.decoding import Source, decode_both, open_source, viewable
from spot_diff_bench.diff.geometry import Mask, Pixels, area, intersection, padded, shifted, window
from spot_diff_bench.diff.pixels import changed_mask, ignored_mask
from spot_diff_bench.diff.result import Difference, PixelBox, Region

BOX_COLOUR = "#1d4ed8"

_STRONG, _WASH, _FAINT, _IGNORED = range(1, 5)
_RGBA = (0, 0, 0, 0), (225, 29, 72, 200), (225, 29, 72, 70), (245, 158, 11, 28), (100, 116, 139, 110)

_MOST_SENTENCES = 3


@dataclass(frozen=True, slots=True)
class Cause:
    """A region, with its places in each image. A row is a box of no height in the image that lacks it."""

    number: int
    region: Region
    before: list[PixelBox]
    after: list[PixelBox]


def locate_causes(difference: Difference) -> list[Cause]:
    causes: list[Cause] = []
    for number, region in enumerate(difference.causes, 1):
        if region.pushes:
            before, after = _both_places(region)
            causes.append(Cause(number, region, [before], [after]))
        else:
            came_from = [shifted(box, 0, -region.details.get("shifted", 0)) for box in region.places]
            causes.append(Cause(number, region, came_from, region.places))
    return causes


def _both_places(region: Region) -> tuple[PixelBox, PixelBox]:
    """The box before and after of a cause that pushed what is below it or beside it.

    A region's own box is in the image before if it was taken out, and otherwise in the image after.
    """
    across, down = (region.details.get(name, 0) for name in ("pushed_sideways", "pushed"))
    taken_out = region.kind == "disappeared" or (across + down < 0 and region.is_displacement)
    x1, y1, x2, y2 = region.box
    if region.kind in ("appeared", "disappeared"):
        other = (x1, y1, x2, y1) if down else (x1, y1, x1, y2)
    else:
        way = 1 if taken_out else -1
        other = x1, y1, max(x1, x2 + way * across), max(y1, y2 + way * down)
    return (region.box, other) if taken_out else (other, region.box)


def canvas_size(difference: Difference) -> tuple[int, int]:
    (old_width, old_height), (new_width, new_height) = difference.before_size, difference.after_size
    return max(old_width, new_width), max(old_height, new_height)


def highlight(before: Pixels, after: Pixels, difference: Difference) -> Image.Image:
    """A see-through layer for the image after: causes are red, what follows faint amber, ignored grey."""
    width, height = canvas_size(difference)
    shared = changed_mask(before, after, difference.tolerance)
    changed: Mask = np.ones((height, width), np.bool_)
    changed[: shared.shape[0], : shared.shape[1]] = shared
    layer = np.zeros((height, width), np.uint8)
    for region in difference.regions:
        if region.consequence:
            layer[_index(region.box)] = _FAINT
    whole = any(area(region.box) == width * height for region in difference.causes)
    for cause in locate_causes(difference):
        for box in cause.after:
            place = _index(box)
            if not area(box):
                layer[_index(padded(box, 2))] = _STRONG
            elif _is_displaced(cause.region):
                # Here the changed pixels would show a ghost of whatever used to be in this place.
                layer[place] = _WASH
            else:
                # A change to the whole image is light, to leave it legible.
                light = whole or cause.region.kind == "image_size"
                layer[place][changed[place]] = _WASH if light else _STRONG
    if difference.tolerance.ignore:
        layer[ignored_mask((height, width), difference.tolerance)] = _IGNORED
    image = Image.fromarray(layer)
    image.putpalette([value for colour in _RGBA for value in colour], "RGBA")
    return image


def _index(box: PixelBox) -> tuple[slice, slice]:
    x1, y1, x2, y2 = (max(0, edge) for edge in box)
    return window((x1, y1, x2, y2))


def _is_displaced(region: Region) -> bool:
    """Whether other content stands at its place in the other image."""
    whole_element = region.wording and region.kind in ("appeared", "disappeared", "moved")
    return bool(whole_element or region.is_a_step or region.details.get("shifted"))


def draw_overlay(before: Source, after: Source, difference: Difference) -> Image.Image:
    """The boxes' numbers are those of `Difference.describe`."""
    old, new = decode_both(open_source(before, "before"), open_source(after, "after"))
    causes, picture = locate_causes(difference), viewable(new)
    canvas = Image.new("RGB", canvas_size(difference), "white")
    canvas.paste(picture.convert("L").point(lambda grey: 255 - (255 - grey) * 2 // 5))
    for box in (box for cause in causes if _is_displaced(cause.region) for box in cause.after):
        canvas.paste(picture.crop(box), box)

    draw, scale = ImageDraw.Draw(canvas), max(1, round(min(canvas.size) / 900))
    frame = (0, 0, *canvas.size)
    boxes = [[intersection(padded(box, 4 * scale), frame) for box in cause.after] for cause in causes]
    for x1, y1, x2, y2 in (box for places in boxes for box in places if area(box)):
        draw.rectangle((x1, y1, x2 - 1, y2 - 1), outline=BOX_COLOUR, width=2 * scale)
    # After the outlines, which at the image's edge would cover changed pixels.
    marks = highlight(old, new, difference).convert("RGBA")
    canvas.paste(marks, mask=marks)

    font = ImageFont.load_default(13 * scale)
    taken = [box for places in boxes for box in places]
    for cause, places in zip(causes, boxes, strict=True):
        for text in _labels(cause, len(causes)):
            size = int(font.getlength(text)) + 8 * scale, 18 * scale
            if place := _free_place(places[0], size, canvas.size, taken):
                taken.append(place)
                draw.rectangle((place[0], place[1], place[2] - 1, place[3] - 1), fill=BOX_COLOUR)
                draw.text((place[0] + 4 * scale, place[1] + scale), text, "white", font)
                break
    return canvas


def _labels(cause: Cause, count: int) -> list[str]:
    """From the longest to the shortest."""
    region = cause.region
    in_full = count <= _MOST_SENTENCES or region.kind == "moved"
    name = (region.kind == "content_changed" and region.property) or region.kind
    sentence = region.describe().replace("→", "to").replace("…", "...")
    # The font has few letters beyond these, and a page may be in any language.
    words = [sentence] if in_full and (sentence.isascii() or not region.wording) else []
    words.append(name.replace("_", " "))
    # A page's cause can start with a count.
    number = f"{cause.number}." if region.wording else cause.number
    return [*(f"{number} {text}" for text in words), str(cause.number)]


def _free_place(
    box: PixelBox, label: tuple[int, int], size: tuple[int, int], taken: Sequence[PixelBox]
) -> PixelBox | None:
    """Above, below, to the right or to the left: in the picture, and hiding no change or label."""
    width, height = label
    if width > size[0] or height > size[1]:
        return None
    # A label hides nothing that matters of a change that is far larger than itself, and fills the picture.
    obstacles = [other for other in taken if area(other) < max(size[0] * size[1] / 2, 20 * width * height)]
    for x, y in ((box[0], box[1] - height), (box[0], box[3]), (box[2], box[1]), (box[0] - width, box[1])):
        left, top = max(0, min(x, size[0] - width)), max(0, min(y, size[1] - height))
        place = left, top, left + width, top + height
        if not any(area(intersection(place, other)) for other in obstacles):
            return place
    return None
