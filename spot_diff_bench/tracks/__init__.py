"""The registry of tracks: ours, those of installed packages' entry points, and those passed as objects.

base, values and prompts say what a track is. making, grading and oracle put one to work. kit/ and drawing/
hold parts that tracks share, simple/ their simple forms, probes/ their forms on real images, and own the
tracks of imported cases. Every other module and package here is a track.
"""

import pickle
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeAlias

from spot_diff_bench.core.case import Case, track_names_in
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.parallel import GIVEN_TRACKS
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.prompts import Slot, Task, read_task
from spot_diff_bench.tracks.values import (
    CANVAS,
    Axis,
    Draft,
    Draw,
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
    "Slot",
    "Sources",
    "Task",
    "Track",
    "Trial",
    "Variant",
    "Verdict",
    "Wording",
    "get_track",
    "track_names",
]

ENTRY_POINT_GROUP = "spot_diff_bench.tracks"

FIRST_TRACKS = (
    "change_spot",
    "text_read",
    "text_confusable",
    "count",
    "color",
    "relative_size",
    "diffspot",
    "vdiff",
)
"""The tracks of `lite` and `standard`."""
LATER_TRACKS = (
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
"""The others. `stream` leaves them out unless they are named."""
BUILT_IN = FIRST_TRACKS + LATER_TRACKS
"""Each is a module or a package here that defines TRACK."""
OWN = ("own_choice", "own_yes_no", "own_number", "own_date", "own_text", "own_boxes", "own_point")
"""The tracks of users' imported cases. They make none themselves."""
OUR_MARK = {"made_by": "spot_diff_bench"}
"""Among the attributes of imported cases and those of `LATER_TRACKS`. Their digests depend on it."""

Tracks: TypeAlias = str | Track | Sequence[str | Track]
"""As users choose them."""
_NOT_SENT = (
    "Cases are drawn in worker processes, and the track '{}' cannot be sent to them: {}. Move what that "
    "names into a module that the track imports, or make it inside `make`."
)


def track_names() -> list[str]:
    """The installed tracks that make cases. One that was passed as an object is asked only when named."""
    return [name for name in _entries() if name not in OWN]


def all_track_names() -> list[str]:
    """Every track that a dataset or a run can hold, in the order of tables."""
    return [*BUILT_IN, *sorted({*_entries(), *GIVEN_TRACKS}.difference(BUILT_IN, OWN)), *OWN]


def canonical_name(name: str) -> str:
    """A track's name as it is registered, from any letter case. An unknown name stays as it is."""
    name = name.strip()
    if name in GIVEN_TRACKS or name in _entries():
        return name
    return next((known for known in all_track_names() if known.lower() == name.lower()), name)


def split_names(tracks: Tracks) -> list[str]:
    """Each name comes back once."""
    return list(dict.fromkeys(map(canonical_name, track_names_in(tracks))))


def add_track(track: Track) -> str:
    """It replaces an earlier track of its name, as when a notebook's cell is run again."""
    from loky.backend.reduction import dumps

    kind, name = type(track).__name__, getattr(track, "name", None)
    if name in BUILT_IN + OWN and track is _installed_track(name):
        return track.name
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)):
        raise InputError(f"The track {kind} needs a `name` of letters, digits and underscores, not {name!r}.")
    if name.lower() in BUILT_IN + OWN:
        raise InputError(f"The track {kind} has the name of a built-in track, '{name}'. Rename it.")
    if lacking := [field for field in ("summary", "marker") if not getattr(track, field, None)]:
        raise InputError(f"The track {kind} needs a `{lacking[0]}`. The class Track says what that holds.")
    try:
        dumps(track)
    except Exception as error:
        raise InputError(_NOT_SENT.format(name, error)) from error
    GIVEN_TRACKS[name] = track
    return name


def get_track(name: str) -> Track:
    if name not in GIVEN_TRACKS:
        return _installed_track(name)
    if isinstance(GIVEN_TRACKS[name], bytes):
        try:
            GIVEN_TRACKS[name] = pickle.loads(GIVEN_TRACKS[name])
        except Exception as error:
            raise InputError(_NOT_SENT.format(name, error)) from error
    track: Track = GIVEN_TRACKS[name]
    return track


@cache
def _installed_track(name: str) -> Track:
    entry = _entries().get(name)
    if entry is None:
        raise InputError(
            f"There is no track '{name}'. The tracks are: {', '.join([*track_names(), *GIVEN_TRACKS])}. "
            "If it is your own, install its package, or in Python first call `YourTrack().register()`."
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
    return get_track(case.track).for_case(case)


def track_of_prompt(prompt: str) -> Track | None:
    """The track that words its prompts like this one. The baselines get nothing else to go by."""
    forms = (form for track in map(get_track, all_track_names()) for form in (track, *track.other_forms))
    return next((form for form in forms if form.marker in prompt), None)


def task_of_prompt(prompt: str) -> Task:
    """What a prompt asks, for those who get no case. One of no track may still state its coordinates."""
    track = track_of_prompt(prompt)
    return track.task_in(prompt) if track else read_task(prompt, {})


@cache
def _entries() -> dict[str, EntryPoint]:
    entries = {name: _our_entry(name, f"{name}:TRACK") for name in BUILT_IN}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        if entry.name in BUILT_IN + OWN:
            raise InputError(
                f"The installed track '{entry.name}' ({entry.value}) has the name of a built-in track. "
                "Rename it, in its class and in its entry point, and install its package again."
            )
        entries.setdefault(entry.name, entry)
    return entries | {name: _our_entry(name, f"own:{name.upper()}") for name in OWN}


def _our_entry(name: str, place: str) -> EntryPoint:
    return EntryPoint(name, f"{__name__}.{place}", ENTRY_POINT_GROUP)
