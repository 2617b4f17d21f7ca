"""What a score comes to, in the few sentences that lead every report."""

from collections import Counter
from collections.abc import Iterable, Iterator

from spot_diff_bench.messages.phrasing import counted
from spot_diff_bench.scoring.floors import could_be_guessing, index_floor
from spot_diff_bench.scoring.model import Score

GUESSING = "no better than guessing"
GATE_NOTE = (
    "The floors count the diff's answers to identical pairs, and the options that it rules out. It also "
    "tells the model where the change is, so a score above the floor is no proof of the model's own sight."
)
_NAMED_TRACKS = 3


def are_own_cases(tracks: Iterable[str]) -> bool:
    """Nobody looks for an index in a run of the user's own cases, so its absence needs no reason."""
    return all(name.startswith("own_") for name in tracks)


def index_is_guessing(score: Score, profile: str) -> bool:
    return could_be_guessing(score.vpi_details[profile].ci95, index_floor(score, profile))


def findings(score: Score) -> Iterator[str]:
    """What a reader would otherwise have to find in the table of tracks."""
    if score.eyechart:
        yield _limits_found(score)
        return
    scores = {name: track.score for name, track in score.tracks.items() if track.score is not None}
    guessed = [
        name for name in scores if could_be_guessing(score.tracks[name].ci95, score.tracks[name].floor)
    ]
    others = sorted((name for name in scores if name not in guessed), key=scores.__getitem__)
    if len(guessed) == len(score.tracks) > 1:
        yield "No track can be told from guessing."
    elif 0 < len(others) < len(guessed) and len(scores) == len(score.tracks):
        yield f"No track can be told from guessing, except {', '.join(others)}."
    elif guessed:
        yield f"It cannot be told from guessing on {', '.join(guessed)}."
    elif len(others) > _NAMED_TRACKS and (low := [name for name in others if scores[name] < 0.995]):
        yield f"Lowest on {', '.join(f'{name} ({scores[name]:.2f})' for name in low[:_NAMED_TRACKS])}."


def _limits_found(score: Score) -> str:
    kinds = Counter(limit.crossing for track in score.tracks.values() for limit in track.threshold or ())
    calls = sum(track.n for track in score.tracks.values())
    words = (
        f"Found {kinds['within']} of {counted(kinds.total(), 'limit')}, from {counted(calls, 'fresh case')}."
    )
    rest = {
        "It passes the hardest level of {}.": kinds["better_than"],
        "It fails the easiest level of {}.": kinds["worse_than"],
        "{} could not be measured.": kinds["no_fit"] + kinds["unreadable"],
    }
    return " ".join([words, *(sentence.format(count) for sentence, count in rest.items() if count)])
