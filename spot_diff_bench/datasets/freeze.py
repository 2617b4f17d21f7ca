"""The freeze: the cases that make up each split, and whether given cases are those.

It only grows. Code that scores is handed its `Split`, so that a new split changes no earlier result.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import BaseModel, Field

from spot_diff_bench.core.case import Case, Level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_json, validate
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.images import image_faults
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.tracks import BUILT_IN, Track, get_track
from spot_diff_bench.tracks.making import case_id

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the repository's data/ inside the package.
DATA_FOLDER = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent / "data"
FREEZE_FILE = "VPB_VERSION.json"
CASE_DIGESTS_FILE = "case_digests.json"
CASE_DIGEST_LENGTH = 16
DEFAULT_SPLIT = "lite"
FIRST_VERSION = "0.1.0"


class FrozenTrack(BaseModel, frozen=True):
    n: int
    digest: str
    primary_metric: str
    levels: tuple[Level, ...]
    """Easiest first. One that is listed twice gets twice as many cases."""
    series: str | None = None
    shipped: str | None = None
    """The folder of data/ that holds these cases. None if they are made on first use."""


class Split(BaseModel, frozen=True):
    name: str
    version: str
    """The suite version that introduced it, and that it signs as for ever."""
    seed: int
    default_levels: bool = False
    """Its cases are what each track makes when it is given no level, so `levels` only describes them."""
    tracks: dict[str, FrozenTrack]
    profiles: dict[str, dict[str, float]]
    case_digests: frozenset[str] = Field(default=frozenset(), exclude=True, repr=False)
    """The digests of all cases of its version, not only its own: one split may be the start of another."""

    def holds(self, case: Case) -> bool:
        return case.digest()[:CASE_DIGEST_LENGTH] in self.case_digests

    def track(self, name: str) -> Track:
        return get_track(name)


@dataclass(frozen=True)
class Identity:
    """What a set of cases is, for a signature."""

    split: Split
    """The split that holds most of them. It gives the version and the profiles."""
    label: str
    """The split's name; "sample" for part of the frozen cases; "custom" if any case is not frozen."""
    digest: str
    frozen: frozenset[str]
    """The tracks that are whole and frozen, all in that split."""
    sampled: frozenset[str]
    """The other tracks that hold only frozen cases."""


@dataclass(frozen=True)
class Freeze:
    splits: Mapping[str, Split]
    """Oldest first."""

    def split(self, name: str | None = None) -> Split:
        if (split := self.splits.get(name or DEFAULT_SPLIT)) is None:
            raise InputError(f"There is no split '{name}'. The splits are: {', '.join(self.splits)}.")
        return split

    def holds(self, case: Case) -> bool:
        """Whether this very case is in some split."""
        return any(split.holds(case) for split in self.splits.values())

    def identify(self, cases: Iterable[Case]) -> Identity:
        """Of splits that fit equally well, the oldest is taken, so that earlier runs keep their signature."""
        tracks = by_track(cases)
        digests = {name: [case.digest() for case in group] for name, group in tracks.items()}
        whole = {name: _joined_digest(own) for name, own in digests.items()}
        ours = tracks.keys() & BUILT_IN

        def frozen_in(split: Split) -> set[str]:
            return {name for name, track in split.tracks.items() if whole.get(name) == track.digest}

        def held_in(split: Split) -> dict[str, int]:
            return {
                name: sum(digest[:CASE_DIGEST_LENGTH] in split.case_digests for digest in own)
                for name, own in digests.items()
            }

        split = max(
            self.splits.values(),
            key=lambda split: (
                len(frozen_in(split)),
                sum(held_in(split).values()),
                len(ours & set(split.tracks)),
            ),
        )
        frozen = frozen_in(split)
        sampled = {name for name, held in held_in(split).items() if held == len(tracks[name])} - frozen
        if not tracks or tracks.keys() - frozen - sampled:
            label = "custom"
        else:
            label = "sample" if sampled else split.name
        return Identity(split, label, _joined_digest(whole.values()), frozenset(frozen), frozenset(sampled))


@cache
def load_freeze() -> Freeze:
    versions: dict[str, dict[str, Sequence[str]]] = read_json(DATA_FOLDER / CASE_DIGESTS_FILE)["versions"]
    splits = {}
    for name, record in read_json(DATA_FOLDER / FREEZE_FILE)["splits"].items():
        digests = frozenset(digest for own in versions.get(record["version"], {}).values() for digest in own)
        splits[name] = validate(Split, {**record, "name": name, "case_digests": digests}, FREEZE_FILE)
    return Freeze(splits)


def by_track(cases: Iterable[Case]) -> dict[str, list[Case]]:
    tracks: dict[str, list[Case]] = {}
    for case in cases:
        tracks.setdefault(case.track, []).append(case)
    return tracks


def digest_of(cases: Iterable[Case]) -> str:
    """One hash for a track's cases, in any order."""
    return _joined_digest(case.digest() for case in cases)


def _joined_digest(digests: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()


@dataclass(frozen=True)
class Verification:
    split: str
    """The split that the cases were compared with."""
    tracks: dict[str, int]
    """How many cases each track has."""
    absent: list[str]
    """The split's tracks that the dataset does not hold at all."""
    faults: list[str]

    @property
    def ok(self) -> bool:
        return not self.faults


def verify_cases(cases: Sequence[Case], split: Split, *, whole: bool) -> Verification:
    """Every image is decoded. With `whole`, a track of the split that is missing is a fault."""
    tracks = by_track(cases)
    absent = [name for name in split.tracks if name not in tracks]
    faults = [f"{name}: the track is missing" for name in absent if whole]
    for name, group in tracks.items():
        if name not in split.tracks:
            faults.append(f"{name}: the split has no such track")
        elif digest_of(group) != split.tracks[name].digest:
            faults += _track_faults(name, group, split) or [f"{name}: the digest is not the freeze's"]
    faults += image_faults(with_progress(cases, "Decoding images", len(cases)), decode=True)
    return Verification(split.name, {name: len(group) for name, group in tracks.items()}, absent, faults)


def nearest_split(cases: Sequence[Case], freeze: Freeze) -> Split:
    """Among the splits of the version that the cases seem to be of, the one nearest in size."""
    version, tracks = freeze.identify(cases).split.version, by_track(cases)
    return min(
        (split for split in freeze.splits.values() if split.version == version),
        key=lambda split: sum(
            abs(len(tracks[name]) - own.n) for name, own in split.tracks.items() if name in tracks
        ),
    )


def _track_faults(track: str, cases: Sequence[Case], split: Split) -> list[str]:
    if len(cases) > 1 and not any(map(split.holds, cases)):
        return [f"{track}: none of its {len(cases):,} cases is frozen. Were they made from another seed?"]
    files = DATA_FOLDER.glob(f"*/{track}/{CASES_FILE}")
    shipped = {case.id: case for file in files for case in read_cases(file) if split.holds(case)}
    expected = {case_id(track, index) for index in range(split.tracks[track].n)}
    faults = [f"{name}: missing" for name in expected - {case.id for case in cases}]
    for case in cases:
        if case.id not in expected:
            faults.append(f"{case.id}: not a case of this split")
        elif not split.holds(case):
            fields = ("images", "prompt", "truth", "level", "attributes")
            original = shipped.get(case.id, case)
            changed = [name for name in fields if getattr(case, name) != getattr(original, name)]
            faults.append(
                f"{case.id}: differs from the freeze" + (f" in {', '.join(changed)}" if changed else "")
            )
    return sorted(faults)
