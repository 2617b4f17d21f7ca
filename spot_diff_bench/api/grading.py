"""Score a stored run against the split that its cases are of."""

from dataclasses import replace

from spot_diff_bench.api.freeze import load_freeze
from spot_diff_bench.datasets.freeze import Split
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, Profile, ProfileSource, load_profile
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.scorer import ScoredRun, score_run
from spot_diff_bench.stored.run import StoredRun


def score_stored(run: StoredRun, profile: ProfileSource | None = None) -> tuple[ScoredRun, Profile]:
    """The run, scored, and the profile: its name means the weights of the run's own split."""
    identity = load_freeze().identify(run.cases)
    weights = load_profile(DEFAULT_PROFILE if profile is None else profile, identity.split)
    scored = score_run(run, identity, weights)
    return replace(scored, split=split_of(scored.score)), weights


def split_of(score: Score) -> Split | None:
    """For a sample, the first split of its version that is large enough: one may be the start of another."""
    splits = load_freeze().splits
    if score.dataset.split != "sample":
        return splits.get(score.dataset.split)
    for split in splits.values():
        if split.version == score.dataset.version and all(
            name in split.tracks and track.n <= split.tracks[name].n for name, track in score.tracks.items()
        ):
            return split
    return None
