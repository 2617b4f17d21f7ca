"""The comparison of two folders, or of the pairs that Playwright Test leaves in one, file by file."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import cv2
import numpy as np

from spot_diff_bench.core.errors import BenchError, InputError
from spot_diff_bench.core.messages import visible
from spot_diff_bench.diff.compare import compare
from spot_diff_bench.diff.decoding import SUFFIXES
from spot_diff_bench.diff.result import Difference
from spot_diff_bench.diff.tolerance import Tolerance

FileStatus: TypeAlias = Literal["changed", "added", "removed", "unreadable", "flaky", "tolerated", "same"]
FILE_STATUSES: tuple[FileStatus, ...] = get_args(FileStatus)

# Listed, so that a folder of these is refused file by file, and does not pass as unchanged.
_UNSUPPORTED_SUFFIXES = frozenset({".avif", ".heic", ".jxl"})
_PAIRS_A_PROCESS = 4
_MOST_PROCESSES = 16
_Result = TypeVar("_Result")

_SCREENSHOT = re.compile(r"(.*)-(expected|actual)(\.\w+)", re.DOTALL)
_RETRY = re.compile(r"-retry(\d+)(?=(?:-repeat\d+)?/)")
_LAST_RUN = ".last-run.json"
ASSERTED = ".assert_same_image"
"""Marks a folder with our own failures in it, of which Playwright's record of its run knows nothing."""


@dataclass(frozen=True, slots=True)
class FileDifference:
    name: str
    before: Path | None
    after: Path | None
    tolerance: Tolerance = field(default_factory=Tolerance)
    difference: Difference | None = None
    error: str | None = None
    review: str | None = None
    """What a model said of the difference."""
    acceptable: bool = False
    """Whether the model let it pass."""
    in_a_passed_run: bool = False
    """Whether its test passed in the end, so that only an earlier try left this pair."""

    @property
    def status(self) -> FileStatus:
        if self.difference is not None:
            if self.difference.passed:
                return "same" if self.difference.same else "tolerated"
            return "flaky" if self.in_a_passed_run else "changed"
        if self.error is not None:
            return "unreadable"
        return "added" if self.before is None else "removed"

    @property
    def passed(self) -> bool:
        return self.acceptable or self.status in ("same", "tolerated", "flaky")

    @property
    def label(self) -> str:
        """The name, safe to show."""
        return visible(self.name)

    def headline(self) -> str:
        return self.difference.headline() if self.difference else visible(self.error or self.status)

    def describe(self) -> str:
        """Where some regions only follow from others, the cause stands above the count and the list."""
        if not self.difference:
            return self.headline()
        follows = any(region.consequence for region in self.difference.regions)
        cause = f"{self.headline()}\n  " if follows else ""
        return cause + self.difference.describe()

    def shareable(self) -> "FileDifference":
        """With no path of this machine in its error, since reports are passed on."""
        error = self.error
        for path in filter(None, (self.before, self.after)):
            error = error and error.replace(visible(str(path)), visible(short_name(path)))
        return replace(self, error=error)

    def to_dict(self) -> dict[str, Any]:
        error = self.shareable().error
        found = self.difference.to_dict() if self.difference else {"error": error} if error else {}
        return {"name": self.name, "status": self.status, **found, "passed": self.passed}


def pair_folders(before: Path, after: Path) -> list[FileDifference]:
    """Every image under either folder, by name, not yet compared. `before` need not exist."""
    old, new = _images_under(before) if before.exists() else {}, _images_under(after)
    if not old and not new:
        raise InputError(f"Neither {before} nor {after} holds an image ({', '.join(sorted(SUFFIXES))}).")
    return [FileDifference(name, old.get(name), new.get(name)) for name in sorted(old | new)]


def pair_results(folder: Path) -> list[FileDifference]:
    """NAME-expected.png and NAME-actual.png are the pair NAME.png. Of a test's retries, the last counts."""
    attempts: dict[str, dict[int, dict[str, Path]]] = {}
    for name, path in _images_under(folder).items():
        if found := _SCREENSHOT.fullmatch(name):
            stem, side, suffix = found.groups()
            attempt = int(retry[1]) if (retry := _RETRY.search(stem)) else 0
            attempts.setdefault(_RETRY.sub("", stem, 1) + suffix, {}).setdefault(attempt, {})[side] = path
    # A run in which every screenshot matched leaves no pair, only this record of itself.
    status = last_run_status(folder)
    if not attempts and status is None:
        raise InputError(
            f"{folder} holds no *-expected.png or *-actual.png. Give a second folder to compare it with."
        )
    last = {name: tries[max(tries)] for name, tries in sorted(attempts.items())}
    passed = status == "passed" and not (folder / ASSERTED).exists()
    return [
        FileDifference(name, sides.get("expected"), sides.get("actual"), in_a_passed_run=passed)
        for name, sides in last.items()
    ]


def last_run_status(folder: Path) -> str | None:
    """How Playwright Test says that its run ended, such as "passed" or "timedout". None if it does not."""
    if not (path := folder / _LAST_RUN).is_file():
        return None
    try:
        return str(json.loads(path.read_bytes())["status"])
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{visible(str(path))} does not say whether the tests passed. Run them again."
        ) from error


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
        raise InputError(f"Cannot read {visible(str(folder))}: {error.strerror}.") from error
    for entry in entries:
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, above | {real})
        elif path.suffix.lower() in SUFFIXES | _UNSUPPORTED_SUFFIXES:
            yield path


def compare_files(files: Sequence[FileDifference], jobs: int | None = None) -> list[FileDifference]:
    """One that cannot be read does not stop the others."""
    return map_files(_compare_file, files, jobs)


def _compare_file(file: FileDifference) -> FileDifference:
    if file.before is None or file.after is None:
        return file
    try:
        return replace(file, difference=compare(file.before, file.after, file.tolerance))
    except InputError as error:
        return replace(file, error=str(error))


def map_files(
    work: Callable[[FileDifference], _Result], files: Sequence[FileDifference], jobs: int | None
) -> list[_Result]:
    """In several processes, if there are enough pairs to repay starting them."""
    # Freeing a block this large makes glibc keep such memory, so each pair reuses it without page faults.
    np.empty(30 << 20, np.uint8)
    pairs = sum(bool(file.before and file.after) for file in files)
    jobs = min(jobs or min(cv2.getNumberOfCPUs(), _MOST_PROCESSES), pairs // _PAIRS_A_PROCESS)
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


def short_name(path: Path) -> str:
    """A lone file's name in patterns and reports. By its whole path, the pattern `home` would fit /home."""
    whole, here = path.resolve(), Path.cwd()
    return whole.relative_to(here).as_posix() if whole.is_relative_to(here) else path.name


def summarise(files: Sequence[FileDifference], problem: str | None = None) -> str:
    counts = ", ".join(f"{count:,} {status}" for status, count in tally(files).items() if count)
    return counts or ("nothing was compared" if problem else "no screenshot failed")


def by_status(files: Sequence[FileDifference]) -> list[FileDifference]:
    """Those that need a look come first."""
    return sorted(files, key=lambda file: (file.passed, FILE_STATUSES.index(file.status)))
