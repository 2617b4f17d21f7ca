"""Can a track be beaten without doing its task, and is each of its cases fair?"""

from collections.abc import Sequence
from dataclasses import dataclass

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.parallel import FEW_ITEMS, Pool
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.audit.inspection import Inspection, inspect_case
from spot_diff_bench.datasets.audit.shortcuts import shortcut_scores
from spot_diff_bench.datasets.freeze import by_track
from spot_diff_bench.tracks import track_of

MARGIN = 0.05
"""By how much a shortcut must beat its floor to count."""
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Shortcut:
    name: str
    score: float
    floor: float
    p_value: float
    """Of doing this well at the floor, multiplied by the number of shortcuts tried in the whole audit."""

    @property
    def leaks(self) -> bool:
        return self.score >= self.floor + MARGIN and self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class TrackAudit:
    track: str
    n: int
    shortcuts: list[Shortcut]
    flaws: list[str]
    """Duplicates and unfair cases, each with its id."""

    def __repr__(self) -> str:
        return f"TrackAudit(track={self.track!r}, n={self.n}, ok={self.ok})"

    @property
    def ok(self) -> bool:
        return not self.flaws and not any(shortcut.leaks for shortcut in self.shortcuts)


def audit_cases(cases: Sequence[Case]) -> list[TrackAudit]:
    from scipy.special import betainc

    with Pool() as pool:
        found = map(inspect_case, cases) if len(cases) < FEW_ITEMS else pool.map(inspect_case, cases)
        shown = with_progress(found, "Auditing", len(cases))
        inspections = {case.id: inspection for case, inspection in zip(cases, shown, strict=True)}
    tracks = by_track(cases)
    scores = {
        name: shortcut_scores(group, [inspections[case.id].cues for case in group])
        for name, group in tracks.items()
    }
    tried = sum(map(len, scores.values()))

    audits = []
    for name, group in tracks.items():
        track, n = track_of(group[0]), len(group)
        chance = sum(map(track.chance, group)) / n
        shortcuts = []
        for shortcut, score in scores[name].items():
            floor = max(chance, track.cue_floors.get(shortcut, 0))
            # Answers are dealt in blocks that hold each once. So a guess from the index that is right for one
            # of two sides is right for the other too, and the two cases count as one.
            count = n * (1 - chance) if shortcut.startswith("index") else n
            # The binomial tail. For scores between 0 and 1 it errs on the side of passing.
            tail = float(betainc(score * count, count * (1 - score) + 1, floor)) if score > floor else 1.0
            shortcuts.append(Shortcut(shortcut, score, floor, min(1.0, tail * tried)))
        audits.append(TrackAudit(name, n, shortcuts, _flaws(group, inspections)))
    return audits


def _flaws(cases: Sequence[Case], inspections: dict[str, Inspection]) -> list[str]:
    flaws = []
    first_with: dict[object, str] = {}
    for case in cases:
        if (first := first_with.setdefault((case.images, case.prompt), case.id)) != case.id:
            flaws.append(f"{case.id}: a duplicate of {first}")
        if flaw := inspections[case.id].flaw:
            flaws.append(f"{case.id}: {flaw}")
    return flaws
