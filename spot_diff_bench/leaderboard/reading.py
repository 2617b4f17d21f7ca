"""An entry, read back as a run. It holds no cases: they are a split's, or follow from an eye chart's seed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_json, validate
from spot_diff_bench.datasets.freeze import Freeze, Split
from spot_diff_bench.datasets.splits import load_split
from spot_diff_bench.leaderboard.entries import entry_as_run
from spot_diff_bench.leaderboard.replaying import replay_cases
from spot_diff_bench.runs.staircase import read_steps
from spot_diff_bench.scoring.model import DatasetRecord
from spot_diff_bench.stored.journal import read_journal
from spot_diff_bench.stored.run import RESPONSES_FILE, SCORE_FILE, StoredRun, read_settings


def read_entry(
    folder: Path, freeze: Freeze, choose: Callable[[list[Case]], list[Case]], tracks: Sequence[str]
) -> StoredRun:
    settings = read_settings(folder)
    if settings.eyechart:
        held = replay_cases(settings.eyechart, read_steps(folder))
    else:
        claimed = read_json(folder / SCORE_FILE)
        split, names = claimed_split(claimed, freeze, str(folder / SCORE_FILE)), list(claimed["tracks"])
        held = load_split(split, tracks if tracks and set(tracks) <= set(names) else names)
    cases = choose(held)
    ids = {case.id for case in cases}
    responses = [line for line in read_journal(folder / RESPONSES_FILE) if line.case_id in ids]
    return entry_as_run(folder, settings, cases, responses)


def claimed_split(claimed: dict[str, Any], freeze: Freeze, where: str) -> Split:
    """The split that an entry's score names. It holds each of the score's tracks."""
    dataset = validate(DatasetRecord, claimed.get("dataset"), f"{where}: dataset")
    split, tracks = freeze.splits.get(dataset.split), claimed.get("tracks")
    if split is None:
        fault = (
            f"dataset.split: it is on another dataset, {dataset.split}. Boards: {', '.join(freeze.splits)}"
        )
    elif dataset.version != split.version:
        fault = f"dataset.version: it is on another dataset, {dataset.version}, not {split.version}"
    elif not isinstance(tracks, dict) or not tracks:
        fault = "tracks: it is missing"
    elif strays := [name for name in tracks if name not in split.tracks]:
        fault = f"tracks.{strays[0]}: it is not in the frozen set"
    else:
        return split
    raise InputError(f"{where}: {fault}")
