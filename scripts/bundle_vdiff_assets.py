"""Cut the vdiff track's pictures out of their sources. Other pixels here mean a new suite version.

python scripts/bundle_vdiff_assets.py NotoColorEmoji.ttf SITE_PACKAGES/skimage/data
"""

import io
from pathlib import Path

import click
import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image

from spot_diff_bench.tracks.vdiff.assets import FOLDER, SIDE, object_path

EMOJI = {
    "hammer": "🔨", "wrench": "🔧", "scissors": "✂", "key": "🔑", "pencil": "✏", "paintbrush": "🖌",
    "guitar": "🎸", "carrot": "🥕", "spoon": "🥄", "toothbrush": "🪥", "airplane": "✈", "flashlight": "🔦",
    "trumpet": "🎺", "screwdriver": "🪛", "feather": "🪶", "shoe": "👟", "fish": "🐟",
    "teddy bear": "🧸", "alarm clock": "⏰", "camera": "📷", "pineapple": "🍍", "pizza slice": "🍕",
    "balloon": "🎈", "T-shirt": "👕", "cap": "🧢", "backpack": "🎒", "book": "📕", "umbrella": "☂",
    "dress": "👗", "car": "🚗", "bucket": "🪣",
    "apple": "🍎", "tomato": "🍅", "lemon": "🍋", "pear": "🍐", "basketball": "🏀", "orange": "🍊",
    "soccer ball": "⚽", "baseball": "⚾", "doughnut": "🍩", "cookie": "🍪", "strawberry": "🍓",
    "ladybug": "🐞", "butterfly": "🦋", "bee": "🐝", "star": "⭐", "bell": "🔔", "mushroom": "🍄",
    "cupcake": "🧁",
}  # fmt: skip
PHOTO_CROPS = {
    "astronaut.png": (0, 0, 448, 448),
    "coffee.png": (95, 0, 495, 400),
    "chelsea.png": (95, 0, 395, 300),
    "rocket.jpg": (110, 0, 537, 427),
}
# Brick's is the part with the least perspective.
TEXTURE_CROPS = {"brick": (32, 64, 480, 512), "grass": (0, 0, 320, 320), "gravel": (0, 0, SIDE, SIDE)}


def centred(png: bytes) -> Image.Image:
    """The object on the square around its enclosing circle, so that it can turn without being cut."""
    image = Image.open(io.BytesIO(png)).convert("RGBA")
    (x, y), radius = cv2.minEnclosingCircle(cv2.findNonZero(np.asarray(image.getchannel("A"))))
    x, y, radius = round(x + 0.5), round(y + 0.5), round(radius) + 2
    return image.crop((x - radius, y - radius, x + radius, y + radius))


def save(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.info.clear()
    image.save(path, optimize=True)


@click.command(help=__doc__)
@click.argument("emoji_font", type=click.Path(exists=True, path_type=Path))
@click.argument("skimage_data", type=click.Path(exists=True, path_type=Path))
def main(emoji_font: Path, skimage_data: Path) -> None:
    font = TTFont(emoji_font)
    for name, emoji in EMOJI.items():
        save(centred(font["CBDT"].strikeData[0][font.getBestCmap()[ord(emoji)]].imageData), object_path(name))
    for file, box in PHOTO_CROPS.items():
        save(Image.open(skimage_data / file).crop(box), FOLDER / "photos" / f"{Path(file).stem}.png")
    for name, box in TEXTURE_CROPS.items():
        save(Image.open(skimage_data / f"{name}.png").crop(box), FOLDER / "textures" / f"{name}.png")


if __name__ == "__main__":
    main()
