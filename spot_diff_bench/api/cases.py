"""Load cases, verify them against the freeze, and audit them."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.freeze import Verification, load_freeze, nearest_split, verify_cases
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.datasets.load import (
    cases_files,
    check_limit,
    first_of_each,
    holds_cases_files,
    load_cases,
    load_split,
    named_tracks,
)
from spot_diff_bench.datasets.records import read_cases
from spot_diff_bench.interop.parquet.load import HUB_PREFIX, hub_files, load_parquet
from spot_diff_bench.interop.parquet.table import parquet_files
from spot_diff_bench.tracks import Tracks

if TYPE_CHECKING:
    from spot_diff_bench.datasets.audit import TrackAudit


def load_dataset(
    path: str | PathLike[str] | None = None,
    *,
    split: str | None = None,
    tracks: Tracks = (),
    limit: int | None = None,
) -> list[Case]:
    """The cases at `path`, or of a split (`lite` by default).

    `path` is a dataset folder, a parquet file, a folder of them, or "hf:owner/name".
    `limit` keeps the first cases of each track, which are spread over its levels.
    """
    if path is not None and split is not None:
        raise InputError("Give a dataset or a split, not both.")
    check_limit(limit)
    names = [track.name for track in named_tracks(tracks)]
    if path is None:
        cases = load_split(load_freeze().split(split), names)
    elif files := _parquet_files(path):
        cases = load_parquet(files, str(path), names, limit)
    else:
        cases = load_cases(Path(path).expanduser(), names)
    return first_of_each(cases, limit)


def verify(path: str | PathLike[str] | None = None, *, split: str | None = None) -> Verification:
    """Compare a dataset (the shipped one by default) with the freeze. A named split must be whole."""
    freeze = load_freeze()
    named = freeze.split(split) if split or path is None else None
    if path is None:
        cases = load_split(freeze.split(split))
    elif shards := _parquet_files(path):
        cases = load_parquet(shards, str(path))
    else:
        cases = [case for file in cases_files(Path(path).expanduser()) for case in read_cases(file)]
    return verify_cases(cases, named or nearest_split(cases, freeze), whole=named is not None)


def audit(
    path: str | PathLike[str] | None = None, *, split: str | None = None, tracks: Tracks = ()
) -> list["TrackAudit"]:
    """Try to beat each track of a dataset (the shipped one by default) without doing its task."""
    from spot_diff_bench.datasets.audit import audit_cases

    cases = load_dataset(path, split=split, tracks=tracks)
    check_images(cases)
    return audit_cases(cases)


def _parquet_files(path: str | PathLike[str]) -> list[Path]:
    """Empty for a dataset folder, even if parquet files are kept in it."""
    if isinstance(path, str) and path.startswith(HUB_PREFIX):
        return hub_files(path)
    place = Path(path).expanduser()
    if str(path) in load_freeze().splits and not place.exists():
        raise InputError(
            f"There is no dataset at {path}. "
            f'For the split of that name, give --split {path}, or in Python split="{path}".'
        )
    return [] if holds_cases_files(place) else parquet_files(place)
