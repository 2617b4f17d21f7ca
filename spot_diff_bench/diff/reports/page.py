"""One HTML file that shows every difference. It holds its images.

Each cause has a close-up: the part of each image around it, at a size at which it can be read.
"""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import visible
from spot_diff_bench.diff.decoding import decode_both, load_image, open_source, viewable
from spot_diff_bench.diff.folders import FileDifference, by_status, map_files, short_name, summarise
from spot_diff_bench.diff.geometry import Pixels, area, intersection, size_of, window
from spot_diff_bench.diff.reports.embedding import data_url, patch_to_before
from spot_diff_bench.diff.reports.overlay import BOX_COLOUR, Cause, canvas_size, highlight, locate_causes
from spot_diff_bench.diff.result import WHOLE_IMAGE_KINDS, Difference, PixelBox

_MOST_CLOSE_UPS = 24
_ENLARGE_TO = 300

_NARROWEST, _WIDEST = 300, 640
"""In CSS pixels. A phone has room for about 300, and shrinks a wider one to fit."""
_LOWEST, _TALLEST = 96, 240
_LARGEST_ZOOM = 5
_MARGIN = 12


def render_page(
    sources: Sequence[Path], files: Sequence[FileDifference], jobs: int | None, problem: str | None
) -> str:
    source = package_files(__package__).joinpath("page.html.j2").read_text("utf-8")
    script = package_files(__package__).joinpath("page.js").read_text("utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["visible"] = visible
    return environment.from_string(source).render(
        sources=[short_name(path) for path in sources],
        summary=summarise(files, problem),
        problem=problem,
        sections=map_files(_section, [file for file in by_status(files) if file.status != "same"], jobs),
        same=[file.label for file in files if file.status == "same"],
        script=script,
        # The page's policy lets only this script run.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        box_colour=BOX_COLOUR,
    )


def _section(file: FileDifference) -> dict[str, Any]:
    section: dict[str, Any] = {"file": file, "error": file.error}
    try:
        if file.difference and file.before and file.after:
            section |= _comparison(file.before, file.after, file.difference)
        elif not file.error and (path := file.before or file.after):
            section["image"] = data_url(load_image(path))
    except InputError as error:
        section["error"] = replace(file, error=str(error)).shareable().error
    return section


def _comparison(before: Path, after: Path, difference: Difference) -> dict[str, Any]:
    old, new = decode_both(open_source(before, "before"), open_source(after, "after"))
    picture = viewable(new)
    size, causes = canvas_size(difference), locate_causes(difference)
    return {
        "size": size,
        "zoom": max(1, _ENLARGE_TO // max(size)),
        "after": data_url(picture),
        "patch": patch_to_before(viewable(old), picture, difference),
        "marks": data_url(highlight(old, new, difference)),
        "causes": causes,
        "ignored": difference.tolerance.ignore,
        "close_ups": {
            cause.number: _close_up(cause, old, new)
            for cause in causes[:_MOST_CLOSE_UPS]
            if cause.region.kind not in WHOLE_IMAGE_KINDS
        },
    }


@dataclass(frozen=True, slots=True)
class CloseUp:
    before: tuple[int, int]
    """The top left corner in that image."""
    after: tuple[int, int]
    size: tuple[int, int]
    zoom: int
    partial: bool


def _close_up(cause: Cause, old: Pixels, new: Pixels) -> CloseUp:
    """Of its first place. A large one is cut: shrunk to fit, a thin line or small text would vanish."""
    was, now = cause.before[0], cause.after[0]
    image, box = (old, was) if area(was) > area(now) else (new, now)
    needed = [side + 2 * _MARGIN for side in size_of(box)]
    zoom = max(1, min(_LARGEST_ZOOM, _NARROWEST // needed[0], _TALLEST // needed[1]))
    width = min(max(needed[0], _NARROWEST // zoom), _WIDEST, max(old.shape[1], new.shape[1]))
    height = min(max(needed[1], _LOWEST // zoom), _TALLEST, max(len(old), len(new)))
    too_wide, too_tall = (side > room for side, room in zip(size_of(box), (width, height), strict=True))
    if too_wide:
        left = min(box[0] + _first_detail(image, box), box[2] + 2 * _MARGIN - width) - _MARGIN
    else:
        left = (box[0] + box[2] - width) // 2
    above = _MARGIN if too_tall else (height - size_of(box)[1]) // 2
    size = width, height
    corners = _within(old, left, was[1] - above, size), _within(new, left, now[1] - above, size)
    return CloseUp(*corners, size, zoom, too_wide or too_tall)


def _within(image: Pixels, left: int, top: int, size: tuple[int, int]) -> tuple[int, int]:
    return max(0, min(left, image.shape[1] - size[0])), max(0, min(top, len(image) - size[1]))


def _first_detail(image: Pixels, box: PixelBox) -> int:
    """How far into a wide box its content starts, such as a banner's centred text."""
    top = intersection(box, (0, 0, image.shape[1], min(len(image), box[1] + _TALLEST)))
    # The margin skips the box's own border and corners.
    part = image[window(top)][:, _MARGIN:-_MARGIN] if area(top) else image[:0, :0]
    edges = np.abs(np.diff(part.astype(np.int32), axis=1)) > np.iinfo(image.dtype).max // 8
    columns = np.flatnonzero(edges.any(axis=(0, 2)))
    return int(columns[0]) if len(columns) else 0
