"""Score a stored run against the split that its cases are of."""

from spot_diff_bench.api.freeze import load_freeze
from spot_diff_bench.runs.storage.stored import StoredRun
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, Profile, ProfileSource, load_profile
from spot_diff_bench.scoring.scorer import ScoredRun, score_run


def score_stored(run: StoredRun, profile: ProfileSource | None = None) -> tuple[ScoredRun, Profile]:
    """The run, scored, and the profile: its name means the weights of the run's own split."""
    identity = load_freeze().identify(run.cases)
    weights = load_profile(DEFAULT_PROFILE if profile is None else profile, identity.split)
    return score_run(run, identity, weights), weights
