"""From a seed and an index to a whole case, in memory."""

import json
from functools import partial

from spot_diff_bench.core.case import Case, Level, plain_level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture, pixel_digest
from spot_diff_bench.tracks import LATER_TRACKS, OUR_MARK, Draw, Track, get_track


def make_case(draw: Draw, *, encode: bool = True) -> Case:
    """Encoding is half of the work. Without it, an image is drawn again if its PNG is ever asked for."""
    track = get_track(draw.track)
    check_series(track, draw.series)
    track = track.for_series(draw.series)
    if draw.level is not None:
        check_level(track, draw.level)
    draft = track.make(draw)
    mark = OUR_MARK if draw.track in LATER_TRACKS else {}
    # Through JSON, so that a case is the same before and after it is stored.
    truth, attributes = json.loads(json.dumps([draft.truth, {**draft.attributes, **mark}], allow_nan=False))
    # An identical pair is often one object twice.
    distinct = {id(image): (place, image) for place, image in enumerate(draft.images)}
    pictures = {
        key: Picture.from_image(image) if encode else Picture(pixel_digest(image), partial(_png, draw, place))
        for key, (place, image) in distinct.items()
    }
    return Case(
        id=case_id(draw.track, draw.index),
        track=draw.track,
        prompt=draft.prompt,
        images=tuple(pictures[id(image)] for image in draft.images),
        size=draft.images[0].size,
        truth=truth,
        level=plain_level(draft.level),
        attributes=attributes,
    )


def _png(draw: Draw, place: int) -> bytes:
    return make_case(draw).images[place].png()


def case_id(track: str, index: int) -> str:
    return f"{track}-{index:04d}"


def series_names(track: Track) -> list[str]:
    return [name for form in (track, *track.other_forms) for name in form.series]


def check_series(track: Track, series: str | None) -> None:
    names = series_names(track)
    if series and series not in names and track.for_series(series) is track:
        known = f"It has: {', '.join(names)}." if names else "It has only one."
        raise InputError(f"{track.name} has no series {series!r}. {known}")


def check_level(track: Track, level: Level) -> None:
    if level in track.named_levels:
        return
    if track.axis is None:
        known = ", ".join(track.named_levels) or "not yours to choose"
        raise InputError(f"{track.name} has no level {level!r}. Its levels are {known}.")
    low, high = track.axis.bounds
    if isinstance(level, str) or not low <= level <= high:
        raise InputError(
            f"{track.name} cannot draw the level {level!r}. "
            f"Give a {track.axis.name} from {low:.10g} to {high:.10g}."
        )
