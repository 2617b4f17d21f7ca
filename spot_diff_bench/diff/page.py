"""One HTML file that shows every difference. It holds its images, and has no script."""

import base64
from collections.abc import Mapping, Sequence
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from PIL import Image, ImageColor

from spot_diff_bench.diff.folders import FILE_STATUSES, FileDifference, summarise
from spot_diff_bench.diff.geometry import Pixels, size_of
from spot_diff_bench.diff.loading import ImageFile, decode, decode_both, open_source, viewable
from spot_diff_bench.diff.mask import changed_mask
from spot_diff_bench.diff.overlay import BOX_COLOUR, CHANGED_COLOUR, canvas_size, highlight
from spot_diff_bench.diff.result import WHOLE_IMAGE_KINDS, Difference, PixelBox
from spot_diff_bench.errors import InputError
from spot_diff_bench.pictures import encode_png

_MOST_CROPS = 24
_CROP_SIZE = (260, 130)
_LARGEST_ZOOM = 5


def render_page(
    before: Path, after: Path, files: Sequence[FileDifference], notes: Mapping[str, str] | None = None
) -> str:
    """`notes` holds a text to show with a file, by its name."""
    source = package_files(__package__).joinpath("page.html.j2").read_text("utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    ordered = sorted(files, key=lambda file: FILE_STATUSES.index(file.status))
    return environment.from_string(source).render(
        before=str(before),
        after=str(after),
        summary=summarise(files),
        sections=[_section(file) for file in ordered if file.status != "same"],
        same=[file.name for file in files if file.status == "same"],
        notes=notes or {},
        box_colour=BOX_COLOUR,
    )


def _section(file: FileDifference) -> dict[str, Any]:
    section: dict[str, Any] = {"file": file, "error": file.error}
    try:
        if file.difference and file.before and file.after:
            section |= _comparison(file.before, file.after, file.difference)
        elif not file.error and (path := file.before or file.after):
            image = open_source(path, "given")
            section["image"] = _embedded(image, decode(image))
    except InputError as error:
        section["error"] = str(error)
    return section


def _comparison(before: Path, after: Path, difference: Difference) -> dict[str, Any]:
    first, second = open_source(before, "before"), open_source(after, "after")
    old, new = decode_both(first, second)
    marks = highlight(changed_mask(old, new, difference.tolerance), difference).convert("P")
    marks.putpalette(
        [value for alpha in range(256) for value in (*ImageColor.getrgb(CHANGED_COLOUR), alpha)], "RGBA"
    )
    size = canvas_size(difference)
    return {
        "size": size,
        "images": {
            "before": (_embedded(first, old), difference.before_size),
            "after": (_embedded(second, new), difference.after_size),
            "marks": (_address(marks), size),
        },
        "crops": {
            n: _crop(region.box)
            for n, region in enumerate(difference.regions[:_MOST_CROPS])
            if region.kind not in WHOLE_IMAGE_KINDS
        },
    }


def _crop(box: PixelBox) -> tuple[str, float]:
    """The view box that shows a region enlarged, with some of its surroundings, and its zoom."""
    zoom = min(
        _LARGEST_ZOOM, *(room / (side + 16) for room, side in zip(_CROP_SIZE, size_of(box), strict=True))
    )
    width, height = (room / zoom for room in _CROP_SIZE)
    left, top = (box[0] + box[2] - width) / 2, (box[1] + box[3] - height) / 2
    return f"{left:.1f} {top:.1f} {width:.1f} {height:.1f}", zoom


def _embedded(image: ImageFile | Pixels, pixels: Pixels) -> str:
    """The file itself where browsers are sure to show it as it was compared."""
    if isinstance(image, ImageFile) and image.png and image.png.is_simple:
        return _address(image.data)
    return _address(viewable(pixels))


def _address(png: bytes | Image.Image) -> str:
    data = png if isinstance(png, bytes) else encode_png(png)
    return "data:image/png;base64," + base64.b64encode(data).decode()
