"""The registry of tracks: ours, and those that installed packages add through an entry point.

base, values and draw say what a track is. making and grading put one to work. kit/ holds parts that tracks
share, and own/ the tracks of imported cases. Every other module and package here is a track.
"""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from itertools import chain

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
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

# Each name here and below is a module that defines TRACK. No package can replace one of these eight.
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
# These came after packages could add tracks, so a package may already use one of the names, and keeps it.
YIELDING = (
    "shift",
    "tint",
    "table_cell",
    "text_faint",
    "text_noisy",
    "odd_color",
    "odd_tilt",
    "trace",
    "screen",
    "point",
)
OWN = ("own_choice", "own_yes_no", "own_number", "own_text", "own_boxes", "own_point")
"""The tracks of users' imported cases. They make none themselves."""
OUR_MARK = {"made_by": "spot_diff_bench"}
"""Among the attributes of each case that one of `YIELDING` made, and of each imported one."""


def track_names() -> list[str]:
    """The tracks that make cases."""
    return list(_entries())


def all_track_names() -> list[str]:
    """Every track that a dataset or a run can hold, in the order of tables."""
    return list(dict.fromkeys([*_entries(), *OWN]))


def canonical_name(name: str) -> str:
    """A track's name as it is registered, from any letter case. An unknown name stays as it is."""
    name = name.strip()
    alike = (known for known in all_track_names() if known.lower() == name.lower())
    return name if name in _entries() else next(alike, name)


def split_names(names: str | Iterable[str]) -> list[str]:
    """Names as people give them: one, a list, or several between commas. Each comes back once."""
    texts = [names] if isinstance(names, str) else names
    return list(dict.fromkeys(canonical_name(name) for text in texts for name in str(text).split(",")))


@cache
def get_track(name: str, *, built_in: bool = False) -> Track:
    """With `built_in`, ours even if an installed package has a track of this name."""
    ours = (built_in or name not in _entries()) and name in YIELDING + OWN
    entry = _our_entry(name) if ours else _entries().get(name)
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


def track_of(case: Case) -> Track:
    """The track that reads and grades the replies to this case."""
    marked = all(case.attributes.get(name) == value for name, value in OUR_MARK.items())
    return get_track(case.track, built_in=marked).for_case(case)


def is_built_in(track: Track) -> bool:
    return track.name in BUILT_IN + YIELDING and track is get_track(track.name, built_in=True)


def track_of_prompt(prompt: str) -> Track | None:
    """The track that words its prompts like this one. The baselines get nothing else to go by."""
    ours = (get_track(name, built_in=True) for name in BUILT_IN + YIELDING)
    own = (get_track(name, built_in=True) for name in OWN)
    tracks = chain(ours, map(get_track, track_names()), own)
    return next((track for track in tracks if track.marker in prompt), None)


@cache
def _entries() -> dict[str, EntryPoint]:
    entries = {name: _our_entry(name) for name in BUILT_IN}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        entries.setdefault(entry.name, entry)
    return entries | {name: _our_entry(name) for name in YIELDING if name not in entries}


def _our_entry(name: str) -> EntryPoint:
    place = f"own:{name.upper()}" if name in OWN else f"{name}:TRACK"
    return EntryPoint(name, f"{__name__}.{place}", ENTRY_POINT_GROUP)
