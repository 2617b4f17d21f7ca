"""A split's cases: shipped with the package, or made in the user's cache on first use."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.freeze import DATA_FOLDER, Split, digest_of
from spot_diff_bench.datasets.generate import generate_track
from spot_diff_bench.datasets.images import image_faults
from spot_diff_bench.datasets.recipes import Recipe
from spot_diff_bench.datasets.records import CASES_FILE, read_cases

CACHE_VARIABLE = "SPOT_DIFF_BENCH_CACHE"
_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("spot_diff_bench"))


def load_split(split: Split, tracks: Sequence[str] = ()) -> list[Case]:
    if outside := [name for name in tracks if name not in split.tracks]:
        raise InputError(
            f"The split {split.name} has no cases of {', '.join(outside)}. Choose another --split, or "
            "make some with `spot_diff_bench generate` and pass their folder as --dataset."
        )
    cases = []
    with Pool() as pool:
        for name, track in split.tracks.items():
            if tracks and name not in tracks:
                continue
            if track.shipped:
                cases += read_cases(DATA_FOLDER / track.shipped / name / CASES_FILE)
            else:
                cases += _cached(split, name, pool)
    return cases


def _cached(split: Split, name: str, pool: Pool) -> list[Case]:
    folder, frozen = cache_folder() / split.version / split.name, split.tracks[name]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock"):
        try:
            cases = read_cases(folder / name / CASES_FILE)
            if digest_of(cases) == frozen.digest and not image_faults(cases):
                return cases
        except InputError:
            pass  # Not made yet, or damaged. Either way it is made again.
        generate_track(Recipe.of_split(split, name), frozen.n, folder, pool, force=True)
        cases = read_cases(folder / name / CASES_FILE)
    if differing := [case.id for case in cases if not split.holds(case)]:
        _log.warning(
            f"This machine draws other pixels than the freeze in {len(differing)} of {frozen.n} {name} "
            f"cases (first: {differing[0]}). They can be run, but the score is not signed as frozen. "
            "The split lite ships its pixels and is the same everywhere."
        )
    return cases
