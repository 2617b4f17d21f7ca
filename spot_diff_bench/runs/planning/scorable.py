"""Try the scorer on each case before a reply is paid for. A user's own attributes can hold anything."""

from collections.abc import Sequence

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks import Grade, Outcome, track_of


def check_scorable(cases: Sequence[Case]) -> None:
    for case in cases:
        track, outcome = track_of(case), Outcome(case, None, Grade(0.0))
        try:
            track.metrics([outcome])
            track.why_no_threshold([case])
            fits = all(isinstance(trial.series, str) for trial in track.trials(outcome))
        except (KeyError, TypeError, ValueError, IndexError, AttributeError):
            fits = False
        if not fits:
            raise InputError(
                f"The case '{case.id}' cannot be scored: its attributes have the wrong shape for "
                f"{track.name}. Write them as `spot_diff_bench generate` does, or leave them out."
            )
