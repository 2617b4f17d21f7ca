"""The registry of tracks: ours, and those that installed packages add through an entry point.

base, values and draw say what a track is. making and grading put one to work. kit/ holds parts that tracks
share. Every other module and package here is a track.
"""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from spot_diff_bench.errors import InputError
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.values import (
    CANVAS,
    Axis,
    Draft,
    Grade,
    Outcome,
    Sources,
    Trial,
    Variant,
    Verdict,
    Wording,
)

__all__ = [
    "CANVAS",
    "Axis",
    "Draft",
    "Draw",
    "Grade",
    "Outcome",
    "Sources",
    "Track",
    "Trial",
    "Variant",
    "Verdict",
    "Wording",
    "get_track",
    "track_names",
]

ENTRY_POINT_GROUP = "spot_diff_bench.tracks"

# Each is a module here that defines TRACK.
BUILT_IN = (
    "change_spot",
    "text_read",
    "text_confusable",
    "count",
    "color",
    "relative_size",
    "diffspot",
    "vdiff",
)


def track_names() -> list[str]:
    return list(_entries())


def spelt_name(name: str) -> str:
    """A track's name as it is registered, from any letter case. An unknown name stays as it is."""
    name = name.strip()
    alike = (known for known in _entries() if known.lower() == name.lower())
    return name if name in _entries() else next(alike, name)


def split_names(names: str | Iterable[str]) -> list[str]:
    """Names as people give them: one, a list, or several between commas. Each comes back once."""
    texts = [names] if isinstance(names, str) else names
    return list(dict.fromkeys(spelt_name(name) for text in texts for name in str(text).split(",")))


@cache
def get_track(name: str) -> Track:
    entry = _entries().get(name)
    if entry is None:
        raise InputError(
            f"There is no track '{name}'. The tracks are: {', '.join(_entries())}. "
            "If it comes from another package, install that package."
        )
    try:
        loaded = entry.load()
        track = loaded() if isinstance(loaded, type) else loaded
    except (ImportError, AttributeError, TypeError) as error:
        raise InputError(f"Cannot load the track '{name}' from {entry.value}: {error}") from error
    if not isinstance(track, Track) or getattr(track, "name", None) != name:
        raise InputError(f"{entry.value} must be a spot_diff_bench.tracks.Track whose name is '{name}'.")
    return track


def track_of_prompt(prompt: str) -> Track | None:
    """The track that words its prompts like this one. The baselines get nothing else to go by."""
    tracks = (get_track(name) for name in track_names())
    return next((track for track in tracks if track.marker in prompt), None)


@cache
def _entries() -> dict[str, EntryPoint]:
    entries = {name: EntryPoint(name, f"{__name__}.{name}:TRACK", ENTRY_POINT_GROUP) for name in BUILT_IN}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        # A package cannot replace a frozen track.
        entries.setdefault(entry.name, entry)
    return entries
