"""A split's cases: shipped with the package, or made in the user's cache on first use."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

from spot_diff_bench.case import Case
from spot_diff_bench.datasets.freeze import SHIPPED_FOLDER, FrozenCases, digest_of, load_freeze
from spot_diff_bench.datasets.generate import Recipe, generate_track
from spot_diff_bench.datasets.images import image_faults
from spot_diff_bench.datasets.load import load_cases
from spot_diff_bench.errors import InputError
from spot_diff_bench.parallel import Pool

CACHE_VARIABLE = "SPOT_DIFF_BENCH_CACHE"
_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("spot_diff_bench"))


def load_split(split: str, tracks: Sequence[str] = ()) -> list[Case]:
    freeze = load_freeze()
    frozen = freeze.split(split)
    if outside := [name for name in tracks if name not in frozen]:
        raise InputError(
            f"The split {split} has no cases of {', '.join(outside)}. "
            "Make some with `spot_diff_bench generate`, and pass their folder as --dataset."
        )
    cases = []
    for name in frozen:
        if tracks and name not in tracks:
            continue
        if name in freeze.splits[split]:
            cases += _cached(name, frozen[name], cache_folder() / freeze.version / split)
        else:
            cases += load_cases(SHIPPED_FOLDER / name)
    return cases


def _cached(track: str, frozen: FrozenCases, folder: Path) -> list[Case]:
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{track}.lock"):
        try:
            cases = load_cases(folder / track)
            if digest_of(cases) == frozen.digest and not image_faults(cases):
                return cases
        except InputError:
            pass  # Not made yet, or damaged. Either way it is made again.
        with Pool() as pool:
            generate_track(Recipe(track, load_freeze().seed), frozen.n, folder, pool, force=True)
        cases = load_cases(folder / track)
    if differing := [case.id for case in cases if not load_freeze().holds(case)]:
        _log.warning(
            f"This machine draws other pixels than the freeze in {len(differing)} of {frozen.n} {track} "
            f"cases (first: {differing[0]}). They can be run, but the score is not signed as frozen. "
            "The split lite ships its pixels and is the same everywhere."
        )
    return cases
