"""Several runs, cut down to the cases that all of them have answered, and one mean over their tracks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, Profile
from spot_diff_bench.scoring.intervals import Estimate, estimate
from spot_diff_bench.scoring.results import grade_run
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.summary import sample_of
from spot_diff_bench.stored.run import StoredRun

INDEX, SAMPLE_MEAN = "index", "sample's mean"


def answered_cases(run: StoredRun) -> set[str]:
    """The digests of the cases that lack no reply and no verdict."""
    return {
        result.case.digest()
        for results in grade_run(run).values()
        for result in results
        if all(attempt.status != "error" for attempt in result.attempts)
    }


def only_cases(run: StoredRun, digests: Collection[str]) -> StoredRun:
    """Its calls stay whole, so that the total cost is still all that the run has spent."""
    cases = [case for case in run.cases if case.digest() in digests]
    ids = {case.id for case in cases}
    return replace(
        run,
        settings=run.settings.model_copy(update={"stopped_at_cap": None}),
        cases=cases,
        responses={key: line for key, line in run.responses.items() if key.case_id in ids},
        verdicts={key: line for key, line in run.verdicts.items() if key.case_id in ids},
    )


def overall_weights(runs: Sequence[ScoredRun], profile: Profile) -> tuple[str, Mapping[str, float]]:
    """What the runs' overall figure is called, and its weights: the profile's, on their shared tracks."""
    if all(run.score.vpi.get(profile.name) is not None for run in runs):
        return INDEX, profile.weights
    tracks = [name for name in runs[0].cases if all(name in run.cases for run in runs)]
    if profile.name == DEFAULT_PROFILE:
        # It weights its split's tracks alike, and knows nothing of a user's own.
        return SAMPLE_MEAN, dict.fromkeys(tracks, 1.0)
    if not (weights := {name: weight for name, weight in profile.weights.items() if name in tracks}):
        raise InputError(
            f"The profile {profile.name} weights none of the tracks that the runs share: {', '.join(tracks)}."
        )
    return SAMPLE_MEAN, weights


def overall(run: ScoredRun, weights: Mapping[str, float]) -> Estimate:
    return estimate([sample_of(run.track(name), run.cases[name]) for name in weights], list(weights.values()))
