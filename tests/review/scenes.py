from PIL import Image, ImageDraw

from spot_diff_bench.core.images import encode_png


def scene(*corners, size=(400, 300), side=20):
    """A PNG with a blue square at each corner."""
    image = Image.new("RGB", size, "white")
    for x, y in corners:
        ImageDraw.Draw(image).rectangle((x, y, x + side - 1, y + side - 1), "blue")
    return encode_png(image)


BEFORE, MOVED = scene((100, 60)), scene((104, 60))
CROWDED = scene((100, 60), *((x, y) for x in range(10, 390, 75) for y in (130, 200, 270)))
