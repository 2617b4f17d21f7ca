"""One picture of a difference: the image after, faded, with each region marked and numbered."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spot_diff_bench.diff.geometry import Mask, area, intersection, padded
from spot_diff_bench.diff.loading import Source, decode_both, open_source, viewable
from spot_diff_bench.diff.mask import changed_mask
from spot_diff_bench.diff.result import Difference, PixelBox, Region

CHANGED_COLOUR = "#e11d48"
BOX_COLOUR = "#1d4ed8"


def draw_overlay(before: Source, after: Source, difference: Difference) -> Image.Image:
    """Changed pixels are red. The boxes' numbers are those of `Difference.describe`."""
    old, new = decode_both(open_source(before, "before"), open_source(after, "after"))
    canvas = Image.new("RGB", canvas_size(difference), "white")
    canvas.paste(viewable(new).convert("L").point(lambda grey: 255 - (255 - grey) * 2 // 5))
    canvas.paste(CHANGED_COLOUR, mask=highlight(changed_mask(old, new, difference.tolerance), difference))
    draw = ImageDraw.Draw(canvas)
    scale = max(1, round(min(canvas.size) / 900))
    font = ImageFont.load_default(13 * scale)
    frame = (0, 0, *canvas.size)
    boxes = [intersection(padded(region.box, 4 * scale), frame) for region in difference.regions]
    for x1, y1, x2, y2 in boxes:
        draw.rectangle((x1, y1, x2 - 1, y2 - 1), outline=BOX_COLOUR, width=2 * scale)
    taken = list(boxes)
    for number, (region, box) in enumerate(zip(difference.regions, boxes, strict=True), 1):
        # The words go in only where they hide no other region.
        for text in (f"{number} {_caption(region)}", str(number)):
            places = _label_places(box, int(font.getlength(text)) + 8 * scale, 18 * scale, canvas.size)
            obstacles = [other for other in taken if area(other) < area(frame) / 2]
            free = [place for place in places if not any(area(intersection(place, o)) for o in obstacles)]
            if free:
                break
        x1, y1, x2, y2 = place = (free or places)[0]
        taken.append(place)
        draw.rectangle((x1, y1, x2 - 1, y2 - 1), fill=BOX_COLOUR)
        draw.text((x1 + 4 * scale, y1 + scale), text, "white", font)
    return canvas


def canvas_size(difference: Difference) -> tuple[int, int]:
    (old_width, old_height), (new_width, new_height) = difference.before_size, difference.after_size
    return max(old_width, new_width), max(old_height, new_height)


def highlight(changed: Mask, difference: Difference) -> Image.Image:
    """How strongly to colour each pixel. A change to the whole image is light, to leave it legible."""
    width, height = canvas_size(difference)
    strength = np.full((height, width), 70, np.uint8)
    light = any(area(region.box) == width * height for region in difference.regions)
    strength[: changed.shape[0], : changed.shape[1]] = changed * np.uint8(70 if light else 200)
    return Image.fromarray(strength)


def _caption(region: Region) -> str:
    return region.describe() if region.kind == "moved" else region.kind.replace("_", " ")


def _label_places(box: PixelBox, width: int, height: int, size: tuple[int, int]) -> list[PixelBox]:
    """Above, below, to the right and to the left, each pushed into the picture."""
    corners = ((box[0], box[1] - height), (box[0], box[3]), (box[2], box[1]), (box[0] - width, box[1]))
    inside = ((max(0, min(x, size[0] - width)), max(0, min(y, size[1] - height))) for x, y in corners)
    return [(x, y, x + width, y + height) for x, y in inside]
