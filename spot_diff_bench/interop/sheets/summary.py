"""What an import decided, in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.images import Picture
from spot_diff_bench.core.messages import counted
from spot_diff_bench.datasets.freeze import by_track
from spot_diff_bench.interop.sheets.photos import Photo
from spot_diff_bench.interop.sheets.truths import Truths
from spot_diff_bench.interop.sheets.values import quoted
from spot_diff_bench.tracks import OWN, track_of

LARGE_IMAGE_BYTES = 3_750_000
"""5 MB in base64, which is the most that some providers take."""
_LOPSIDED = 0.15


@dataclass(frozen=True)
class Imported:
    path: Path
    cases: int
    notes: list[str]
    """What was decided, a line each."""


def describe_tracks(cases: Sequence[Case], truths: Truths) -> Iterator[str]:
    tracks = by_track(cases)
    for name in (name for name in OWN if name in tracks):
        own, track = tracks[name], track_of(tracks[name][0])
        loose = sum("tolerance" in case.attributes for case in own)
        grading = {
            "choice": f"each answer names an option by {' or '.join(sorted(truths.ways))}",
            "yes_no": "true and false count as yes and no",
            "number": f"{loose:,} with a tolerance" if loose else "they must match exactly (see --tolerance)",
            "phrase": "letter case, end punctuation and a leading article do not count",
            "boxes": f"given as {'xywh' if truths.extents else 'corners'}, scored by F1 at IoU 0.5",
            "point": "a click counts inside that box",
        }[track.kind]
        yield f"{name}: {counted(len(own), 'case')}, such as {quoted(own[0].truth)}; {grading}."
        commonest, times = Counter(str(case.truth) for case in own).most_common(1)[0]
        floor = sum(map(track.chance, own)) / len(own)
        if len(own) >= 10 and times / len(own) > max(floor + _LOPSIDED, 0.4):
            yield f"  Always answering {quoted(commonest)} earns {times / len(own):.2f} there."
    if "own_number" in tracks and truths.numbers.decimal == ",":
        yield "Numbers are read with a decimal comma."


def describe_photos(
    pictures: Mapping[Photo, Picture], max_side: int | None, frame: str | None
) -> Iterator[str]:
    turned = sum(photo.is_turned for photo in pictures)
    shrunk = sum(photo.size_within(max_side) != photo.size for photo in pictures)
    parts = [f"{len(pictures):,} stored as PNG"]
    parts += [f"{turned:,} turned upright"] if turned else []
    parts += [f"boxes read on the {frame} photos"] if frame else []
    parts += [f"{shrunk:,} shrunk to {max_side} px"] if shrunk else []
    yield f"Images: {', '.join(parts)}."
    files = [picture.source for picture in pictures.values() if isinstance(picture.source, Path)]
    if large := sum(file.stat().st_size > LARGE_IMAGE_BYTES for file in files):
        yield f"Some providers refuse images as large as {large:,} of these. --max-side 1200 shrinks them."
