"""Load, make and check cases."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from spot_diff_bench.case import Case, Level
from spot_diff_bench.datasets.freeze import SHIPPED_FOLDER, SHIPPED_SPLIT, by_track, load_freeze
from spot_diff_bench.datasets.generate import Generated, Recipe, generate_track
from spot_diff_bench.datasets.load import cases_files, load_cases
from spot_diff_bench.datasets.records import read_cases
from spot_diff_bench.datasets.splits import load_split
from spot_diff_bench.datasets.verify import Verification, verify_cases
from spot_diff_bench.errors import InputError, listing
from spot_diff_bench.tracks import Track, get_track, track_names
from spot_diff_bench.tracks.making import check_level

DEFAULT_TRACK = "change_spot"


def load_dataset(
    path: str | PathLike[str] | None = None,
    *,
    split: str | None = None,
    tracks: Sequence[str] = (),
    limit: int | None = None,
) -> list[Case]:
    """The cases at `path`, or of a split (`lite` by default).

    `limit` keeps the first cases of each track, which are spread over its levels.
    """
    if path is not None and split is not None:
        raise InputError("Give a dataset or a split, not both.")
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")
    names = [track.name for track in named_tracks(tracks)]
    if path is None:
        cases = load_split(split or SHIPPED_SPLIT, names)
    else:
        cases = load_cases(Path(path).expanduser(), names)
    return [case for group in by_track(cases).values() for case in group[:limit]]


def generate(
    out: str | PathLike[str],
    *,
    split: str | None = None,
    tracks: Sequence[str] = (),
    n: int | None = None,
    seed: int | None = None,
    levels: Sequence[Level] = (),
    html: str | PathLike[str] | None = None,
    images: str | PathLike[str] | None = None,
    force: bool = False,
    workers: int | None = None,
) -> list[Generated]:
    """Make cases in `out`: the sizes of a split, or `n` of each track (change_spot if none is named).

    `seed` is the frozen one by default. Identical cases that are there are left alone; different ones
    are an error unless `force` is set. An interrupted call resumes.
    """
    if seed is not None and type(seed) is not int:
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be at least 1, not {workers}.")
    sizes = _sizes(split, named_tracks(tracks), n)
    folders = {kind: Path(path).expanduser() for kind, path in (("html", html), ("images", images)) if path}
    for kind in folders:
        if not any(get_track(name).source_kind == kind for name in sizes):
            takers = [name for name in track_names() if get_track(name).source_kind == kind]
            raise InputError(f"--{kind} needs --track {' or '.join(takers)}.")
    for name in sizes:
        for level in levels:
            check_level(get_track(name), level)

    results = []
    for name, size in sizes.items():
        track = get_track(name)
        folder = folders.get(track.source_kind or "")
        sources, skipped = _survey(track, folder)
        recipe = Recipe(name, load_freeze().seed if seed is None else seed, tuple(levels), sources, folder)
        result = generate_track(recipe, size, Path(out).expanduser(), force=force, workers=workers)
        results.append(replace(result, notes=[*skipped, *result.notes]))
    return results


def verify(path: str | PathLike[str] | None = None, *, split: str | None = None) -> Verification:
    """Compare a dataset (the shipped one by default) with the freeze. A named split must be whole."""
    if path is None:
        split = split or SHIPPED_SPLIT
        if split != SHIPPED_SPLIT:
            return verify_cases(load_split(split), split)
    files = cases_files(SHIPPED_FOLDER if path is None else Path(path).expanduser())
    return verify_cases([case for file in files for case in read_cases(file)], split)


def named_tracks(names: Sequence[str]) -> list[Track]:
    """The tracks of these names, once each. A lone string is one name."""
    return [get_track(name) for name in dict.fromkeys([names] if isinstance(names, str) else names)]


def _sizes(split: str | None, tracks: Sequence[Track], n: int | None) -> dict[str, int]:
    if split is not None and n is not None:
        raise InputError("A split fixes the number of cases. Give --split or --n, not both.")
    if n is not None and n < 1:
        raise InputError(f"The number of cases must be at least 1, not {n}.")
    frozen = load_freeze().split(split or SHIPPED_SPLIT)
    names = [track.name for track in tracks] or (list(frozen) if split else [DEFAULT_TRACK])
    if n is None and (unsized := [name for name in names if name not in frozen]):
        raise InputError(f"No split holds {', '.join(unsized)}. Say how many cases to make with --n.")
    return {name: n or frozen[name].n for name in names}


def _survey(track: Track, folder: Path | None) -> tuple[tuple[Path, ...], list[str]]:
    if folder is None:
        return (), []
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    sources = track.survey(folder)
    skipped = [f"Skipped {path}: {reason}" for path, reason in sources.skipped.items()]
    if not sources.usable:
        raise InputError(f"{folder} holds no file that {track.name} can use.\n{listing(skipped)}".rstrip())
    return sources.usable, skipped
