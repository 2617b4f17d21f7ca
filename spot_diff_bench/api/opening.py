"""Read what a user names as a run: a run's folder, a leaderboard entry's, or `board:NAME`."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

from spot_diff_bench.api.freeze import load_freeze
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.leaderboard.entries import BOARD_PREFIX, is_entry, shipped_entries
from spot_diff_bench.leaderboard.reading import read_entry
from spot_diff_bench.runs.sweeping.folder import listed_runs
from spot_diff_bench.stored.run import StoredRun, read_run


def run_folder(name: str | PathLike[str]) -> Path:
    folder = Path(name).expanduser()
    if not str(name).startswith(BOARD_PREFIX) or folder.is_dir():
        return folder
    entries, slug = shipped_entries(), str(name).removeprefix(BOARD_PREFIX)
    if slug not in entries:
        raise InputError(f"The leaderboard has no entry '{slug}'. Its entries are: {', '.join(entries)}.")
    return entries[slug]


def run_folders(names: str | PathLike[str] | Sequence[str | PathLike[str]]) -> list[Path]:
    """Each once. A sweep's folder stands for its runs."""
    folders: dict[Path, Path] = {}
    for folder in map(run_folder, [names] if isinstance(names, str | PathLike) else names):
        listed = listed_runs(folder)
        for each in [folder] if listed is None else listed:
            folders.setdefault(each.resolve(), each)
    if not folders:
        raise InputError("There is no run here. Give the --out of a run, or of a sweep that has begun.")
    return list(folders.values())


def open_run(
    name: str | PathLike[str], choose: Callable[[list[Case]], list[Case]] = list, tracks: Sequence[str] = ()
) -> StoredRun:
    """`choose` picks a part of the cases. If it keeps only some `tracks`, an entry's others are not made."""
    folder = run_folder(name)
    return read_entry(folder, load_freeze(), choose, tracks) if is_entry(folder) else read_run(folder, choose)
