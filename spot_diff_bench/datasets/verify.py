"""Comparing a dataset with the freeze, case by case."""

from collections.abc import Sequence
from dataclasses import dataclass

from spot_diff_bench.case import Case
from spot_diff_bench.datasets.freeze import SHIPPED_FOLDER, by_track, digest_of, load_freeze
from spot_diff_bench.datasets.images import image_faults
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.progress import with_progress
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


def verify_cases(cases: Sequence[Case], split: str | None = None) -> Verification:
    """Every image is decoded. With `split` None, the cases are held against the split nearest in size."""
    freeze, tracks = load_freeze(), by_track(cases)
    required = split is not None
    split = split or min(
        freeze.splits,
        key=lambda name: sum(abs(len(tracks[t]) - f.n) for t, f in freeze.split(name).items() if t in tracks),
    )
    frozen = freeze.split(split)
    absent = [name for name in frozen if name not in tracks]
    faults = [f"{name}: the track is missing" for name in absent if required]
    for name, group in tracks.items():
        if name not in frozen:
            faults.append(f"{name}: the freeze has no such track")
        elif digest_of(group) != frozen[name].digest:
            faults += _track_faults(name, group, frozen[name].n) or [
                f"{name}: the digest is not the freeze's"
            ]
    faults += image_faults(with_progress(cases, "Decoding images", len(cases)), decode=True)
    return Verification(split, {name: len(group) for name, group in tracks.items()}, absent, faults)


def _track_faults(track: str, cases: Sequence[Case], n: int) -> list[str]:
    freeze = load_freeze()
    if len(cases) > 1 and not any(map(freeze.holds, cases)):
        return [f"{track}: none of its {len(cases):,} cases is frozen. Were they made from another seed?"]
    shipped = {
        case.id: case for case in read_cases(SHIPPED_FOLDER / track / CASES_FILE) if freeze.holds(case)
    }
    expected = {case_id(track, index) for index in range(n)}
    faults = [f"{name}: missing" for name in expected - {case.id for case in cases}]
    for case in cases:
        if case.id not in expected:
            faults.append(f"{case.id}: not a case of this split")
        elif not freeze.holds(case):
            fields = ("images", "prompt", "truth", "level", "attributes")
            original = shipped.get(case.id, case)
            changed = [name for name in fields if getattr(case, name) != getattr(original, name)]
            faults.append(
                f"{case.id}: differs from the freeze" + (f" in {', '.join(changed)}" if changed else "")
            )
    return sorted(faults)
