"""Loading cases that are fit to be asked: from a dataset folder, or from a split.

A split's cases are shipped with the package, or made in the user's cache on first use.
"""

import json
import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import platformdirs
from filelock import FileLock

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.freeze import (
    DATA_FOLDER,
    Split,
    by_track,
    digest_of,
)
from spot_diff_bench.datasets.generate import Recipe, generate_track
from spot_diff_bench.datasets.images import image_faults
from spot_diff_bench.datasets.records import CASES_FILE, import_advice, read_cases
from spot_diff_bench.tracks import Track, Tracks, all_track_names, get_track, split_names, track_of

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")

CACHE_VARIABLE = "SPOT_DIFF_BENCH_CACHE"
_log = logging.getLogger(__name__)


def load_cases(path: Path, tracks: Sequence[str] = ()) -> list[Case]:
    """The cases of a dataset folder, of one track's folder or of one cases file, ready to be asked."""
    origins: dict[str, Path] = {}
    cases = []
    for file in cases_files(path):
        if tracks and file.parent != path and file.parent.name in set(all_track_names()) - set(tracks):
            continue
        for case in read_cases(file):
            if (first := origins.setdefault(case.id, file)) != file:
                raise InputError(
                    f"The id '{case.id}' is in both {first} and {file}. Each case needs its own."
                )
            if any(image.source is None for image in case.images):
                raise InputError(f"{file} names no image files. A run folder is not a dataset.")
            if not tracks or case.track in tracks:
                cases.append(checked(case, str(file)))
    return select(cases, tracks, str(path))


def load_split(split: Split, tracks: Sequence[str] = ()) -> list[Case]:
    if outside := [name for name in tracks if name not in split.tracks]:
        raise InputError(
            f"The split {split.name} has no cases of {', '.join(outside)}. Choose another --split, or "
            "make some with `spot_diff_bench generate` and pass their folder as --dataset."
        )
    cases = []
    with Pool() as pool:
        for name, track in split.tracks.items():
            if tracks and name not in tracks:
                continue
            if track.shipped:
                cases += read_cases(DATA_FOLDER / track.shipped / name / CASES_FILE)
            else:
                cases += _cached_track(split, name, pool)
    return cases


def _cached_track(split: Split, name: str, pool: Pool) -> list[Case]:
    folder, frozen = cache_folder() / split.version / split.name, split.tracks[name]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock"):
        try:
            cases = read_cases(folder / name / CASES_FILE)
            if digest_of(cases) == frozen.digest and not image_faults(cases):
                return cases
        except InputError:
            pass  # Not made yet, or damaged. Either way it is made again.
        generate_track(Recipe.of_split(split, name), frozen.n, folder, pool, force=True)
        cases = read_cases(folder / name / CASES_FILE)
    if differing := [case.id for case in cases if not split.holds(case)]:
        _log.warning(
            f"This machine draws other pixels than the freeze in {len(differing)} of {frozen.n} {name} "
            f"cases (first: {differing[0]}). They can be run, but the score is not signed as frozen. "
            "The split lite ships its pixels and is the same everywhere."
        )
    return cases


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("spot_diff_bench"))


def cases_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(
            f"There is no dataset at {path}. Make one with `spot_diff_bench generate --out DIR`."
        )
    if path.is_file():
        if path.suffix.lower() in SHEET_SUFFIXES:
            raise InputError(f"{path} is a sheet, not a dataset. {import_advice(path)}")
        return [path]
    for pattern in ("*", "*/*"):
        if files := sorted(file for file in path.glob(pattern) if file.name.lower() == CASES_FILE):
            return files
    sheets = sorted(file for file in path.iterdir() if file.suffix.lower() in SHEET_SUFFIXES)
    advice = f" {import_advice(sheets[0])}" if sheets else ""
    raise InputError(
        f"{path} is not a dataset: neither it nor any folder in it holds a {CASES_FILE}.{advice}"
    )


def holds_cases_files(folder: Path) -> bool:
    try:
        return folder.is_dir() and bool(cases_files(folder))
    except InputError:
        return False


def named_tracks(names: Tracks) -> list[Track]:
    """The tracks of these names, once each. A string may hold several, between commas."""
    return [get_track(name) for name in split_names(names)]


def select(cases: Sequence[Case], tracks: Sequence[str], where: str) -> list[Case]:
    """The cases of the wanted tracks (all, if none is named), in the registry's order."""
    found = by_track(cases)
    if missing := [name for name in tracks if name not in found]:
        raise InputError(f"{where} has no cases of {', '.join(missing)}.")
    if not found:
        raise InputError(f"{where} holds no cases.")
    return [
        case for name in all_track_names() if not tracks or name in tracks for case in found.get(name, [])
    ]


def first_of_each(cases: Sequence[Case], limit: int | None) -> list[Case]:
    """The first `limit` cases of each track, or all."""
    check_limit(limit)
    return [case for group in by_track(cases).values() for case in group[:limit]]


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")


def checked(case: Case, where: str) -> Case:
    """The case, fit to be scored. A number or a list that a spreadsheet turned into text is read back."""
    try:
        check_case(case, where)
    except InputError as fault:
        try:
            case = replace(case, truth=json.loads(case.truth))
            check_case(case, where)
        except (ValueError, TypeError, RecursionError):
            raise fault from None
    return case


def check_case(case: Case, where: str) -> None:
    """Refuse a case that could be paid for and then not be scored."""
    where = f"{where}, case '{case.id}'"
    try:
        track = track_of(case)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    if len(case.images) != track.image_count:
        raise InputError(
            f"{where} has {counted(len(case.images), 'image')}, and {track.name} takes {track.image_count}."
        )
    if track.axis and isinstance(case.level, str) and case.level not in track.named_levels:
        raise InputError(f"{where} has the level '{case.level}'. Give its {track.axis.name} as a number.")
    try:
        fault = track.check(case)
    except KeyError as error:
        fault = f"its truth or attributes lack {error}"
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        fault = f"its truth or attributes have the wrong shape for {track.name} ({error})"
    if fault:
        raise InputError(f"{where} cannot be scored: {fault}.")
