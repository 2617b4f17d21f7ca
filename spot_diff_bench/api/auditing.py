"""Audit a dataset."""

from collections.abc import Sequence
from os import PathLike

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.datasets.audit import TrackAudit, audit_cases
from spot_diff_bench.datasets.images import check_images


def audit(
    path: str | PathLike[str] | None = None, *, split: str | None = None, tracks: Sequence[str] = ()
) -> list[TrackAudit]:
    """Try to beat each track of a dataset (the shipped one by default) without doing its task."""
    cases = load_dataset(path, split=split, tracks=tracks)
    check_images(cases)
    return audit_cases(cases)
