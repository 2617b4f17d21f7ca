"""From a reply's text to its outcome."""

from dataclasses import replace

from spot_diff_bench.case import COORDS, Case, Coords
from spot_diff_bench.tracks import Grade, Variant, Wording, track_of
from spot_diff_bench.tracks.values import Outcome


def grade_reply(case: Case, wording: Wording, text: str) -> Outcome:
    answer = wording.read(text)
    return Outcome(case, answer, Grade(0.0) if answer is None else track_of(case).grade(case, answer))


def asks_for_boxes(case: Case, variant: Variant) -> bool:
    """It does if its prompt changes with their convention."""
    track = track_of(case)
    return len({track.wordings(case, replace(variant, coords=coords))[0].prompt for coords in COORDS}) > 1


def score_reply(case: Case, text: str, *, coords: Coords = "pixel") -> float:
    """The score, from 0 to 1, of a reply to `case.prompt`. A reply with no clear answer scores 0."""
    wording = track_of(case).wordings(case, Variant(coords=coords))[0]
    return grade_reply(case, wording, text).grade.score
