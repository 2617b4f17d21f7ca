"""The bundled objects, textures and photos. CREDITS.md gives their sources and licences."""

from functools import cache
from pathlib import Path

from PIL import Image

FOLDER = Path(__file__).parent
SIDE = 448
"""The width and the height of every image of the track."""


def object_path(name: str) -> Path:
    return FOLDER / "objects" / f"{name.lower().replace(' ', '_')}.png"


@cache
def load(path: Path) -> Image.Image:
    """A bundled image. Do not alter it."""
    with Image.open(path) as image:
        return image.copy()
