"""The freeze: which cases make up this version of the suite, and whether given cases are those."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from spot_diff_bench.case import Case
from spot_diff_bench.errors import InputError
from spot_diff_bench.files import FORMAT
from spot_diff_bench.files.reading import read_json, validate
from spot_diff_bench.tracks.making import case_id

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the repository's data/ inside the package.
DATA_FOLDER = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent / "data"
SHIPPED_FOLDER = DATA_FOLDER / "synthetic"
FREEZE_FILE = DATA_FOLDER / "VPB_VERSION.json"
CASE_DIGESTS_FILE = DATA_FOLDER / "case_digests.json"
SHIPPED_SPLIT = "lite"
CASE_DIGEST_LENGTH = 16


class FrozenCases(BaseModel, frozen=True):
    n: int
    digest: str


class FrozenTrack(FrozenCases, frozen=True):
    primary_metric: str


@dataclass(frozen=True)
class Identity:
    """What a set of cases is, for a signature."""

    version: str
    split: str
    """A split's name; "sample" for part of the frozen cases; "custom" if any case is not frozen."""
    digest: str
    frozen: frozenset[str]
    """The tracks that are whole and frozen, all in one split."""
    sampled: frozenset[str]
    """The other tracks that hold only frozen cases."""


class Freeze(BaseModel, frozen=True):
    format: int = FORMAT
    version: str
    seed: int
    canary: str
    tracks: dict[str, FrozenTrack]
    """The shipped cases."""
    splits: dict[str, dict[str, FrozenCases]]
    """For each split, the tracks in which it goes beyond the shipped cases."""
    profiles: dict[str, dict[str, float]]

    def split(self, name: str) -> dict[str, FrozenCases]:
        if name not in self.splits:
            raise InputError(f"There is no split '{name}'. The splits are: {', '.join(self.splits)}.")
        return {**self.tracks, **self.splits[name]}

    def holds(self, case: Case) -> bool:
        """Whether this very case is in some split."""
        return _case_digests().get(case.id) == case.digest()[:CASE_DIGEST_LENGTH]

    def identify(self, cases: Iterable[Case]) -> Identity:
        tracks = by_track(cases)
        digests = {name: digest_of(group) for name, group in tracks.items()}
        matches = {
            split: {name for name, frozen in self.split(split).items() if digests.get(name) == frozen.digest}
            for split in self.splits
        }
        split = max(matches, key=lambda name: len(matches[name]))
        frozen = matches[split]
        sampled = {name for name in tracks.keys() - frozen if all(map(self.holds, tracks[name]))}
        if not tracks or tracks.keys() - frozen - sampled:
            split = "custom"
        elif sampled:
            split = "sample"
        return Identity(self.version, split, _joined(digests.values()), frozenset(frozen), frozenset(sampled))


@cache
def load_freeze() -> Freeze:
    return validate(Freeze, read_json(FREEZE_FILE), str(FREEZE_FILE))


def digest_of(cases: Iterable[Case]) -> str:
    """One hash for a track's cases, in any order."""
    return _joined(case.digest() for case in cases)


def by_track(cases: Iterable[Case]) -> dict[str, list[Case]]:
    tracks: dict[str, list[Case]] = {}
    for case in cases:
        tracks.setdefault(case.track, []).append(case)
    return tracks


def _joined(digests: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()


@cache
def _case_digests() -> Mapping[str, str]:
    tracks: dict[str, list[str]] = read_json(CASE_DIGESTS_FILE)["cases"]
    return {case_id(name, index): digest for name in tracks for index, digest in enumerate(tracks[name])}
