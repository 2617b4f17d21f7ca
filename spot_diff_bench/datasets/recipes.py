"""All that a track's cases depend on, but their number."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from spot_diff_bench.core.case import Case, Level
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.datasets.freeze import DATA_FOLDER, FIRST_VERSION, Freeze, Split
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.tracks import Draw, Track, get_track


@dataclass(frozen=True)
class Recipe:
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

    def held_against(self, freeze: Freeze) -> "Recipe":
        """The recipe of the split whose cases this one makes, if there is one."""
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
        """The first cases, where shipped pixels stand in for a generator that machines disagree on."""
        if self.track.reproducible or self.shipped_in is None:
            return []
        file = DATA_FOLDER / self.shipped_in / self.name / CASES_FILE
        return read_cases(file) if file.exists() else []
