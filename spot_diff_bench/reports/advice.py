"""What to run next when cases were too easy. It is no part of a stored score."""

from spot_diff_bench.datasets.freeze import FIRST_VERSION
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.tracks import FIRST_TRACKS, OWN

TOO_EASY = 0.95


def too_easy(score: Score) -> str | None:
    names = [
        name for name, track in score.tracks.items() if (track.score or 0) >= TOO_EASY and name not in OWN
    ]
    if not names:
        return None
    if score.dataset.version == FIRST_VERSION and set(names) & set(FIRST_TRACKS):
        remedy = "Run it with --split hard, or find its limits with `spot_diff_bench eyechart`."
    else:
        remedy = "`spot_diff_bench eyechart` follows each axis to its end."
    which = (
        "Every track is"
        if len(names) == len(score.tracks) > 1
        else f"{', '.join(names)} {'is' if len(names) == 1 else 'are'}"
    )
    return f"{which} too easy for this model ({TOO_EASY} or more), and may not show its limit. {remedy}"
