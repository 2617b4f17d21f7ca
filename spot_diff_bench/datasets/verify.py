"""Comparing a dataset with the freeze, case by case."""

from collections.abc import Sequence
from dataclasses import dataclass

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.freeze import DATA_FOLDER, Freeze, Split, by_track, digest_of
from spot_diff_bench.datasets.images import image_faults
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.tracks.making import case_id


@dataclass(frozen=True)
class Verification:
    split: str
    """The split that the cases were held against."""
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
