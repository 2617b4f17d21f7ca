"""The comparison of two folders, file by file."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import cv2
import numpy as np

from spot_diff_bench.diff.compare import compare
from spot_diff_bench.diff.loading import SUFFIXES
from spot_diff_bench.diff.result import Difference
from spot_diff_bench.diff.tolerance import Tolerance
from spot_diff_bench.errors import BenchError, InputError

FileStatus: TypeAlias = Literal["changed", "added", "removed", "unreadable", "same"]
FILE_STATUSES: tuple[FileStatus, ...] = get_args(FileStatus)

# Listed, so that a folder of these is refused file by file, and does not pass as unchanged.
_UNSUPPORTED_SUFFIXES = frozenset({".tif", ".tiff", ".avif", ".heic", ".jxl"})
_PAIRS_A_PROCESS = 4
_MOST_PROCESSES = 16


@dataclass(frozen=True, slots=True)
class FileDifference:
    name: str
    before: Path | None
    after: Path | None
    difference: Difference | None = None
    error: str | None = None

    @property
    def status(self) -> FileStatus:
        if self.difference is not None:
            return "same" if self.difference.same else "changed"
        if self.error is not None:
            return "unreadable"
        return "added" if self.before is None else "removed"

    def describe(self) -> str:
        return f"{self.name}: {self.difference.describe() if self.difference else self.error or self.status}"

    def to_dict(self) -> dict[str, Any]:
        found = self.difference.to_dict() if self.difference else {"error": self.error} if self.error else {}
        return {"name": self.name, "status": self.status, **found}


def compare_folders(
    before: Path, after: Path, tolerance: Tolerance, jobs: int | None = None
) -> list[FileDifference]:
    """Every image under either folder, by name. One that cannot be read does not stop the others."""
    old, new = _images_under(before), _images_under(after)
    if not old and not new:
        raise InputError(f"Neither {before} nor {after} holds an image ({', '.join(sorted(SUFFIXES))}).")
    files = [FileDifference(name, old.get(name), new.get(name)) for name in sorted(old | new)]
    # Once glibc has freed a block this large, it reuses one pair's memory for the next, without page faults.
    np.empty(30 << 20, np.uint8)
    work = partial(_compare_file, tolerance)
    jobs = min(
        jobs or min(cv2.getNumberOfCPUs(), _MOST_PROCESSES), len(old.keys() & new.keys()) // _PAIRS_A_PROCESS
    )
    if jobs < 2:
        return list(map(work, files))
    # Processes, since the quickest decoder holds the GIL. Not loky's: a forked worker is ready at
    # once, while a fresh one spends as long on imports as on thirty pairs.
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    pool = ProcessPoolExecutor(jobs)
    try:
        return list(pool.map(work, files, chunksize=2))
    except BrokenProcessPool as error:
        raise BenchError("A worker was killed, most likely for lack of memory. Try --jobs 1.") from error
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(threads)


def tally(files: Sequence[FileDifference]) -> dict[FileStatus, int]:
    counts = Counter(file.status for file in files)
    return {status: counts[status] for status in FILE_STATUSES}


def summarise(files: Sequence[FileDifference]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in tally(files).items() if count)


def _compare_file(tolerance: Tolerance, file: FileDifference) -> FileDifference:
    if file.before is None or file.after is None:
        return file
    try:
        return replace(file, difference=compare(file.before, file.after, tolerance))
    except InputError as error:
        return replace(file, error=str(error))


def _images_under(folder: Path) -> dict[str, Path]:
    paths = {path.relative_to(folder).as_posix(): path for path in _walk(folder, frozenset())}
    # macOS spells accented names another way than Linux and Windows do.
    composed = {unicodedata.normalize("NFC", name): path for name, path in paths.items()}
    return composed if len(composed) == len(paths) else paths


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return
    try:
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not entry.name.startswith(".")]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    for entry in entries:
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, above | {real})
        elif path.suffix.lower() in SUFFIXES | _UNSUPPORTED_SUFFIXES:
            yield path
