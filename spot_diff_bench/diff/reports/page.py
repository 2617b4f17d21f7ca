"""One HTML file that shows every difference. It holds its images, and has no script."""

import base64
from collections.abc import Sequence
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from PIL import Image

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import encode_png
from spot_diff_bench.core.messages import visible
from spot_diff_bench.diff.decoding.images import ImageFile, decode, decode_both, open_source, viewable
from spot_diff_bench.diff.folders import FileDifference, by_status, summarise
from spot_diff_bench.diff.geometry import Pixels
from spot_diff_bench.diff.reports.close_ups import close_up
from spot_diff_bench.diff.reports.marking import BOX_COLOUR, canvas_size, highlight, locate_causes
from spot_diff_bench.diff.result import WHOLE_IMAGE_KINDS, Difference

_MOST_CLOSE_UPS = 24
_ENLARGE_TO = 300


def render_page(sources: Sequence[Path], files: Sequence[FileDifference]) -> str:
    source = package_files(__package__).joinpath("page.html.j2").read_text("utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["visible"] = visible
    return environment.from_string(source).render(
        sources=[str(path) for path in sources],
        summary=summarise(files),
        sections=[_section(file) for file in by_status(files) if file.status != "same"],
        same=[file.label for file in files if file.status == "same"],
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
    size, causes = canvas_size(difference), locate_causes(difference)
    return {
        "size": size,
        "zoom": max(1, _ENLARGE_TO // max(size)),
        "images": {
            "before": (_embedded(first, old), difference.before_size),
            "after": (_embedded(second, new), difference.after_size),
            "marks": (_address(highlight(old, new, difference)), size),
        },
        "causes": causes,
        "close_ups": {
            cause.number: close_up(cause, old, new)
            for cause in causes[:_MOST_CLOSE_UPS]
            if cause.region.kind not in WHOLE_IMAGE_KINDS
        },
    }


def _embedded(image: ImageFile | Pixels, pixels: Pixels) -> str:
    """The file itself where browsers are sure to show it as it was compared."""
    if isinstance(image, ImageFile) and image.png and image.png.is_simple:
        return _address(image.data)
    return _address(viewable(pixels))


def _address(png: bytes | Image.Image) -> str:
    data = png if isinstance(png, bytes) else encode_png(png)
    return "data:image/png;base64," + base64.b64encode(data).decode()
