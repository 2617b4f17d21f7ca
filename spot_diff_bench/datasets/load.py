"""Reading a dataset folder."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted
from spot_diff_bench.datasets.freeze import by_track
from spot_diff_bench.datasets.records import CASES_FILE, import_advice, read_cases
from spot_diff_bench.tracks import all_track_names, track_of

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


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
