"""What guessing earns: on a case, and in an index."""

from collections.abc import Collection

from spot_diff_bench.core.case import Case
from spot_diff_bench.scoring.index import weighted_mean
from spot_diff_bench.scoring.model import Interval, Score, rounded
from spot_diff_bench.tracks import Variant, track_of


def case_floor(case: Case, tools: Collection[str]) -> float:
    """The diff gate raises it: it answers an identical pair, and rules out "no difference" on any other."""
    track = track_of(case)
    if is_gated(case, tools):
        if answered_by_diff(case, tools):
            return 1.0
        wording, options = track.wordings(case, Variant())[0], track.options(case)
        if len(options) > 1 and wording.no_difference and wording.read(wording.no_difference) in [*options]:
            return 1 / (len(options) - 1)
    return track.chance(case)


def is_gated(case: Case, tools: Collection[str]) -> bool:
    return "diff" in tools and len(case.images) == 2


def answered_by_diff(case: Case, tools: Collection[str]) -> bool:
    """The gate gave the reply, and no model was asked."""
    return (
        is_gated(case, tools)
        and case.images[0] == case.images[1]
        and track_of(case).wordings(case, Variant())[0].no_difference is not None
    )


def index_floor(score: Score, profile: str) -> float | None:
    """None where the index is."""
    if score.vpi[profile] is None:
        return None
    floors = {name: track.floor for name, track in score.tracks.items()}
    return float(rounded(weighted_mean(floors, score.vpi_details[profile].weights)))


def could_be_guessing(ci95: Interval | None, floor: float | None) -> bool:
    """The interval reaches down to the floor."""
    return ci95 is not None and floor is not None and ci95[0] <= floor
