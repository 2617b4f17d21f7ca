"""A small sample of what a level looks like, cut from a case that a run was asked."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spot_diff_bench.core.case import Box, Case
from spot_diff_bench.core.images import Picture, channel_gap, decode_png
from spot_diff_bench.reports.chart.rows import Charted, Row
from spot_diff_bench.stored.images import checked_png
from spot_diff_bench.tracks import track_of
from spot_diff_bench.tracks.probes.series import is_image_set

if TYPE_CHECKING:
    from PIL import Image

SIZE = WIDTH, HEIGHT = 136, 52
_GAP = 4
_MARGIN = 6
_MOST_COUNTABLE = 50
"""A reader may count up to this many things in a sample, so none is cropped away."""


@dataclass(frozen=True)
class Sample:
    image: Image.Image
    level: float
    run: int
    """The place of the run whose limit it shows."""


def sample_of(row: Row, runs: Sequence[Charted], pictures: Mapping[str, Picture]) -> Sample | None:
    """The case nearest to the first limit that lies within the axis. None if no pixels are at hand."""
    limits = [(place, limit) for place, limit in enumerate(row.limits) if limit and limit.level]
    for place, limit in sorted(limits, key=lambda pair: pair[1].value is None):
        wanted = row.scale.position(limit.level or row.scale.easiest)
        shown = [
            (trial.level, outcome.case)
            for result in runs[place].cases.get(row.track.name, ())
            for outcome in result.outcomes
            for trial in track_of(outcome.case).trials(outcome)
            if trial.series == row.series and trial.level > row.axis.origin
            if all(image.digest in pictures for image in outcome.case.images)
        ]
        if shown:
            level, case = min(shown, key=lambda pair: abs(row.scale.position(pair[0]) - wanted))
            pngs = [png for image in case.images if (png := checked_png(pictures[image.digest]))]
            if len(pngs) < len(case.images):
                continue
            images = [decode_png(png) for png in pngs]
            if _counts_things(row) and level <= _MOST_COUNTABLE:
                return Sample(_whole(images[0]), level, place)
            return Sample(_side_by_side(_views(row, case, level, images)), level, place)
    return None


def _counts_things(row: Row) -> bool:
    """No close-up shows such a level."""
    return bool(row.axis.step) and not row.axis.greater_is_easier


def _whole(image: Image.Image) -> Image.Image:
    from PIL import Image, ImageOps

    sheet = image.crop((0, 0, 1, 1)).resize(SIZE)
    small = ImageOps.contain(image, SIZE, Image.Resampling.LANCZOS)
    sheet.paste(small, ((WIDTH - small.width) // 2, (HEIGHT - small.height) // 2))
    return sheet


def _views(
    row: Row, case: Case, level: float, images: Sequence[Image.Image]
) -> list[tuple[Image.Image, Box]]:
    """The one or two places that make the case what it is."""
    first = images[0]
    if _counts_things(row):
        return [(first, (0, 0, *first.size))]
    if is_image_set(row.series):
        probe = case.attributes["boxes"][case.attributes["levels"].index(level)]
        return [(image, probe) for image in images]
    box = case.attributes.get("box") or next(iter(row.track.boxes(case.truth)), None)
    if box is None:
        left, top, right, bottom = box = _drawn_area(first)
        if row.axis.unit == "px":
            # Shrinking the area to fit would misstate a size in pixels.
            x, y = (left + right) // 2, (top + bottom) // 2
            box = x, y, x + 1, y + 1
    if other := case.attributes.get("other_box"):
        return [(first, other), (first, box)]
    return [(image, box) for image in images[:2]]


def _drawn_area(image: Image.Image) -> Box:
    background = image.crop((0, 0, 1, 1)).resize(image.size)
    return channel_gap(image, background).getbbox() or (0, 0, *image.size)


def _side_by_side(views: Sequence[tuple[Image.Image, Box]]) -> Image.Image:
    from PIL import Image, ImageOps

    width = (WIDTH - _GAP * (len(views) - 1)) // len(views)
    # One zoom for both views, which are there to be compared. It is 1 wherever they fit.
    zoom = max(
        1,
        *((box[2] - box[0] + _MARGIN) / width for _, box in views),
        *((box[3] - box[1] + _MARGIN) / HEIGHT for _, box in views),
    )
    sheet = Image.new("RGB", SIZE, "white")
    for place, (image, (left, top, right, bottom)) in enumerate(views):
        across, down = min(math.ceil(width * zoom), image.width), min(math.ceil(HEIGHT * zoom), image.height)
        x = int(min(max((left + right - across) // 2, 0), image.width - across))
        y = int(min(max((top + bottom - down) // 2, 0), image.height - down))
        view = image.crop((x, y, x + across, y + down))
        sheet.paste(
            ImageOps.fit(view, (width, HEIGHT), Image.Resampling.LANCZOS), (place * (width + _GAP), 0)
        )
    return sheet
