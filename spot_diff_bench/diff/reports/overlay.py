"""One picture of a difference: the image after, faded, with each cause marked and numbered."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from spot_diff_bench.diff.decoding.images import Source, decode_both, open_source, viewable
from spot_diff_bench.diff.geometry import area, intersection, padded
from spot_diff_bench.diff.reports.marking import (
    BOX_COLOUR,
    Cause,
    canvas_size,
    highlight,
    is_displaced,
    locate_causes,
)
from spot_diff_bench.diff.result import Difference, PixelBox

_MOST_SENTENCES = 3


def draw_overlay(before: Source, after: Source, difference: Difference) -> Image.Image:
    """The boxes' numbers are those of `Difference.describe`."""
    old, new = decode_both(open_source(before, "before"), open_source(after, "after"))
    causes, picture = locate_causes(difference), viewable(new)
    canvas = Image.new("RGB", canvas_size(difference), "white")
    canvas.paste(picture.convert("L").point(lambda grey: 255 - (255 - grey) * 2 // 5))
    for box in (box for cause in causes if is_displaced(cause.region) for box in cause.after):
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
    words = [region.describe()] * in_full + [name.replace("_", " ")]
    return [*(f"{cause.number} {text}" for text in words), str(cause.number)]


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
