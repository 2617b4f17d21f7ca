"""From a reply's text to its outcome."""

from spot_diff_bench.case import Case, Coords
from spot_diff_bench.tracks import Grade, Variant, Wording, get_track
from spot_diff_bench.tracks.base import Outcome


def grade_reply(case: Case, wording: Wording, text: str) -> Outcome:
    answer = wording.read(text)
    return Outcome(case, answer, Grade(0.0) if answer is None else get_track(case.track).grade(case, answer))


def score_reply(case: Case, text: str, *, coords: Coords = "pixel") -> float:
    """The score, from 0 to 1, of a reply to `case.prompt`. A reply with no clear answer scores 0."""
    wording = get_track(case.track).wordings(case, Variant(coords=coords))[0]
    return grade_reply(case, wording, text).grade.score
