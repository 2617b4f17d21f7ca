"""The registry of tracks: ours, and those that installed packages add through an entry point.

base, values and prompts say what a track is. making, grading and oracle put one to work. kit/ and drawing/
hold parts that tracks share, simple/ their simple forms, probes/ their forms on real images, and own the
tracks of imported cases. Every other module and package here is a track.
"""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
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


def track_names() -> list[str]:
    """The tracks that make cases."""
    return [name for name in _entries() if name not in OWN]


def all_track_names() -> list[str]:
    """Every track that a dataset or a run can hold, in the order of tables."""
    return list(_entries())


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
def get_track(name: str) -> Track:
    entry = _entries().get(name)
    if entry is None:
        raise InputError(
            f"There is no track '{name}'. The tracks are: {', '.join(track_names())}. "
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
    return get_track(case.track).for_case(case)


def track_of_prompt(prompt: str) -> Track | None:
    """The track that words its prompts like this one. The baselines get nothing else to go by."""
    forms = (form for track in map(get_track, _entries()) for form in (track, *track.other_forms))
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
