"""Find what a user names as a run: a run's folder, a sweep's, a leaderboard entry's, or `board:NAME`.

An entry holds no cases. They are a split's, or follow from an eye chart's seed.
"""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Case, Usage
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_json, validate
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.freeze import Freeze, Split
from spot_diff_bench.datasets.load import load_split
from spot_diff_bench.datasets.records import CASES_FILE
from spot_diff_bench.runs.replaying import replay_cases
from spot_diff_bench.runs.staircase import read_steps
from spot_diff_bench.scoring.model import DatasetRecord
from spot_diff_bench.stored.journal import read_journal
from spot_diff_bench.stored.records import Response, RunSettings, total_usage
from spot_diff_bench.stored.run import RESPONSES_FILE, SCORE_FILE, StoredRun, read_settings
from spot_diff_bench.stored.sweep import listed_runs

ENTRY_FILE, RUNS_FOLDER = "entry.json", "runs"
BOARD_PREFIX = "board:"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the repository's entries inside the package.
_SHIPPED = (_PACKAGE / "_leaderboard", _PACKAGE.parent / "leaderboard")


def run_folder(name: str | PathLike[str]) -> Path:
    folder = Path(name).expanduser()
    if not str(name).startswith(BOARD_PREFIX) or folder.is_dir():
        return folder
    entries, slug = shipped_entries(), str(name).removeprefix(BOARD_PREFIX)
    if slug not in entries:
        raise InputError(f"The leaderboard has no entry '{slug}'. Its entries are: {', '.join(entries)}.")
    return entries[slug]


def run_folders(names: str | PathLike[str] | Sequence[str | PathLike[str]]) -> list[Path]:
    """Each once. A sweep's folder stands for its runs."""
    folders: dict[Path, Path] = {}
    for folder in map(run_folder, [names] if isinstance(names, str | PathLike) else names):
        listed = listed_runs(folder)
        for each in [folder] if listed is None else listed:
            folders.setdefault(each.resolve(), each)
    if not folders:
        raise InputError("There is no run here. Give the --out of a run, or of a sweep that has begun.")
    return list(folders.values())


def is_entry(folder: Path) -> bool:
    return (folder / ENTRY_FILE).is_file() and not (folder / CASES_FILE).exists()


def shipped_entries() -> dict[str, Path]:
    """The folders of the public board's entries at this release, by name."""
    root = next(filter(Path.is_dir, _SHIPPED), _SHIPPED[0])
    return {file.parent.name: file.parent for file in sorted(root.glob(f"{RUNS_FOLDER}/*/{ENTRY_FILE}"))}


def shown_folder(folder: Path) -> str:
    """What a user would type for it."""
    return BOARD_PREFIX + folder.name if folder == shipped_entries().get(folder.name) else str(folder)


def read_entry(
    folder: Path,
    freeze: Freeze,
    choose: Callable[[list[Case]], list[Case]],
    tracks: Sequence[str],
    images: bool,
) -> StoredRun:
    """`choose` picks among the cases of `tracks`. `images` says that most images will be read."""
    settings = read_settings(folder)
    if settings.eyechart:
        chart, steps = settings.eyechart, read_steps(folder)
        if tracks and set(tracks) <= {limit.track for limit in chart.limits}:
            chart = chart.model_copy(
                update={"limits": [each for each in chart.limits if each.track in tracks]}
            )
            steps = [step for step in steps if step.track in tracks]
        with Pool() as pool:
            held = replay_cases(chart, steps, pool, encode=images)
    else:
        claimed = read_json(folder / SCORE_FILE)
        split, names = claimed_split(claimed, freeze, str(folder / SCORE_FILE)), list(claimed["tracks"])
        held = load_split(split, tracks if tracks and set(tracks) <= set(names) else names)
    cases = choose(held)
    ids = {case.id for case in cases}
    responses = [line for line in read_journal(folder / RESPONSES_FILE) if line.case_id in ids]
    return entry_as_run(folder, settings, cases, responses)


def entry_as_run(
    folder: Path, settings: RunSettings, cases: list[Case], responses: Iterable[Response]
) -> StoredRun:
    """An entry holds only the replies that count, so its tokens and cost are theirs."""
    counted = {response.key: response for response in responses}
    usage = total_usage(counted[key].usage for key in sorted(counted))
    return StoredRun(
        folder, settings, cases, counted, verdicts={}, calls={}, usage=usage, judge_usage=Usage(), doubled=[]
    )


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
