"""Open what a user names as a run, and score it against the split that its cases are of."""

from dataclasses import replace
from os import PathLike

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.freeze import Split, by_track, load_freeze
from spot_diff_bench.datasets.load import first_of_each, named_tracks
from spot_diff_bench.interop.parquet.published import is_published
from spot_diff_bench.runs.opening import is_entry, read_entry, run_folder
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, Profile, ProfileSource, load_profile
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.scorer import ScoredRun, score_run
from spot_diff_bench.stored.run import StoredRun, read_run
from spot_diff_bench.tracks import Tracks


def open_run(
    name: str | PathLike[str], tracks: Tracks = (), limit: int | None = None, *, images: bool = False
) -> StoredRun:
    """`tracks` and `limit` pick a part of the run, as they choose cases in `run`.

    `images` says that most of its images will be read, so an entry's are best made at once.
    """

    names = [track.name for track in named_tracks(tracks)]

    def choose(cases: list[Case]) -> list[Case]:
        held = by_track(cases)
        if missing := [track for track in names if track not in held]:
            raise InputError(f"{name} has no cases of '{missing[0]}'. It has cases of: {', '.join(held)}.")
        chosen = [case for track in names or held for case in held[track]]
        if limit and any(map(is_published, chosen)):
            raise InputError(
                "--limit cannot pick from a run on the published DiffSpot data: its first rows may all be of "
                "one tier. Leave it out, or run with --limit into a new folder."
            )
        return first_of_each(chosen, limit)

    folder = run_folder(name)
    run = (
        read_entry(folder, load_freeze(), choose, names, images)
        if is_entry(folder)
        else read_run(folder, choose)
    )
    if run.settings.shrink:
        raise InputError(f"{name} holds a search, which has no score. The same `shrink` shows its result.")
    if limit and run.settings.eyechart:
        raise InputError(f"{name} is an eye chart, whose first cases are no sample of it. Leave out --limit.")
    return run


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
