"""Making a track's cases from a `Recipe`, in a dataset folder, without harming what is there."""

import hashlib
import json
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from spot_diff_bench.core.case import Case, Level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import (
    FORMAT,
    LOCK_FILE,
    locked_folder,
    read_json,
    to_json,
    write_json,
    write_whole,
)
from spot_diff_bench.core.parallel import FEW_ITEMS, Pool
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.freeze import DATA_FOLDER, FIRST_VERSION, Freeze, Split
from spot_diff_bench.datasets.images import image_faults, store_images, stored_name
from spot_diff_bench.datasets.records import (
    CANARY,
    CASES_FILE,
    case_from_record,
    case_line,
    read_cases,
    write_cases,
)
from spot_diff_bench.tracks import Draw, Track, get_track
from spot_diff_bench.tracks.making import case_id, make_case

RECIPE_FILE = "recipe.json"
_JOURNAL_FILE = ".unfinished.jsonl"


@dataclass(frozen=True)
class Recipe:
    """All that a track's cases depend on, but their number."""

    name: str
    seed: int
    levels: tuple[Level, ...] = ()
    sources: tuple[Path, ...] = ()
    folder: Path | None = None
    series: str | None = None
    version: str = FIRST_VERSION
    frozen: bool = False
    """Its first cases are those of a split."""
    shipped_in: str | None = None
    """The folder of data/ that holds them."""

    @classmethod
    def of_split(cls, split: Split, name: str) -> Self:
        track = split.tracks[name]
        return cls(
            name,
            split.seed,
            () if split.default_levels else track.levels,
            series=track.series,
            version=split.version,
            frozen=True,
            shipped_in=track.shipped,
        )

    def resolved_against(self, freeze: Freeze) -> "Recipe":
        """The split's own recipe if this one makes a split's cases, and otherwise this one, not frozen."""
        if not self.sources:
            for split in freeze.splits.values():
                if self.name in split.tracks:
                    frozen = Recipe.of_split(split, self.name)
                    if (frozen.seed, frozen.levels, frozen.series) == (self.seed, self.levels, self.series):
                        return frozen
        return replace(self, frozen=False, shipped_in=None)

    @property
    def track(self) -> Track:
        return get_track(self.name)

    def draw(self, index: int) -> Draw:
        level = Draw(self.seed, self.name, index).deal("chosen level", self.levels) if self.levels else None
        return Draw(self.seed, self.name, index, level, self.sources, self.folder, self.series)

    def record(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": self.version,
            "track": self.name,
            "seed": self.seed,
            "levels": list(self.levels),
            "sources": [hashlib.sha256(path.read_bytes()).hexdigest() for path in self.sources],
            **({"series": self.series} if self.series else {}),
        }

    def shipped(self) -> list[Case]:
        """The split's shipped cases, for a track whose pixels differ between machines, as Chromium's do."""
        if self.track.reproducible or self.shipped_in is None:
            return []
        file = DATA_FOLDER / self.shipped_in / self.name / CASES_FILE
        return read_cases(file) if file.exists() else []


@dataclass(frozen=True)
class Generated:
    """What `generate` did for one track."""

    track: str
    folder: Path
    n: int
    unchanged: int
    """How many of the `n` cases were there already."""
    notes: Sequence[str] = ()


def generate_track(recipe: Recipe, n: int, out: Path, pool: Pool, *, force: bool = False) -> Generated:
    with track_folder(out / recipe.name):
        return _generate(recipe, n, out / recipe.name, force, pool)


@contextmanager
def track_folder(folder: Path) -> Iterator[None]:
    """Make a track's folder, and keep other commands from generating in it."""
    with locked_folder(folder, "`generate` command"):
        try:
            yield
        finally:
            # A dataset is copied and published, so the lock file does not stay in it.
            (folder / LOCK_FILE).unlink(missing_ok=True)
            # A command that failed at once leaves no empty folder.
            with suppress(OSError):
                folder.rmdir()


def make_cases(draws: Sequence[Draw], pool: Pool) -> Generator[Case, None, None]:
    """The cases in memory, one after another."""
    few = pool.workers == 1 or len(draws) < FEW_ITEMS
    # A browser always gets a process of its own, so that it ends with the work.
    if few and all(get_track(draw.track).reproducible for draw in draws):
        yield from map(make_case, draws)
    else:
        yield from pool.map(make_case, draws)


def _generate(recipe: Recipe, n: int, folder: Path, force: bool, pool: Pool) -> Generated:
    track, record = recipe.track, recipe.record()
    existing = _existing(folder, force)
    journal = _Journal(folder, record)
    ready = [*journal.cases()]
    if not track.reproducible and not force and _recipe_in(folder) == record:
        ready += existing
    known = {case.id: case for case in [*ready, *recipe.shipped()] if not image_faults([case])}
    ids = [case_id(recipe.name, index) for index in range(n)]

    cases, unchanged = [], 0
    draws = [recipe.draw(index) for index in range(n) if ids[index] not in known]
    with closing(make_cases(draws, pool)) as fresh:
        for index in with_progress(range(n), f"Making {recipe.name}", n):
            case = known.get(ids[index]) or next(fresh)
            same = index < len(existing) and existing[index].digest() == case.digest()
            if index < len(existing) and not same and not force:
                raise InputError(
                    f"{folder} holds other cases: '{existing[index].id}' is not what seed {recipe.seed} "
                    "makes. Nothing was changed. Choose another --out, or replace them with --force."
                )
            unchanged += same
            cases.append(store_images(case, folder))
            if not same and case.id not in known:
                journal.add(cases[-1])

    notes = track.generation_notes(cases)
    if len(existing) > n and not force:
        notes.append(f"The folder's {len(existing) - n} further cases were kept; --force removes them.")
    elif not unchanged == n == len(existing):
        canary = CANARY if recipe.frozen else None
        write_cases(folder / CASES_FILE, cases, with_images=True, canary=canary)
        write_json(folder / RECIPE_FILE, record)
        _remove_unused_images(folder, existing, cases)
    journal.remove()
    return Generated(recipe.name, folder, n, unchanged, notes)


def _existing(folder: Path, force: bool) -> list[Case]:
    try:
        return read_cases(folder / CASES_FILE) if (folder / CASES_FILE).exists() else []
    except InputError as error:
        if force:
            return []
        raise InputError(f"{error} Nothing was changed; --force replaces the file.") from error


def _recipe_in(folder: Path) -> dict[str, Any] | None:
    return read_json(folder / RECIPE_FILE) if (folder / RECIPE_FILE).exists() else None


def _remove_unused_images(folder: Path, old: Sequence[Case], new: Sequence[Case]) -> None:
    """Only files that we named are removed: a user's own images stay."""
    before, after = ({stored_name(image) for case in cases for image in case.images} for cases in (old, new))
    for name in before - after:
        (folder / name).unlink(missing_ok=True)


class _Journal:
    """The cases made so far, after a line with their recipe, so that a long generation resumes."""

    def __init__(self, folder: Path, recipe: dict[str, Any]) -> None:
        self._path = folder / _JOURNAL_FILE
        self._header = to_json(recipe).encode()
        lines = self._path.read_bytes().split(b"\n") if self._path.exists() else []
        # What follows the last line end is a torn line.
        self._lines = lines[1:-1] if lines[:1] == [self._header] else []
        self._started = False

    def cases(self) -> Generator[Case, None, None]:
        for line in self._lines:
            yield case_from_record(json.loads(line), self._path.parent, str(self._path))

    def add(self, case: Case) -> None:
        if not self._started:
            write_whole(self._path, b"\n".join([self._header, *self._lines, b""]))
            self._started = True
        with self._path.open("ab") as stream:
            stream.write(case_line(case, with_images=True).encode())

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
