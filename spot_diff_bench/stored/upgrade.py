"""What earlier releases stored, brought up to date. Every repair of an old file belongs here.

A field that a release adds needs no repair: give it a default, and an old file simply lacks it.
"""

import copy
import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks import track_of


def upgrade_score(
    stated: Mapping[str, Any], today: Mapping[str, Any], cases: Sequence[Case]
) -> dict[str, Any]:
    """A stored score.json, with the figures that its release got wrong replaced by `today`'s.

    A figure is replaced only if it is what that release computed, so a forged one still differs.
    """
    record = copy.deepcopy(dict(stated))
    # Every release after 0.1.0 writes this field, if only as null.
    if "eyechart" not in record:
        _raise_gated_floors(record, today, cases)
    return record


def _raise_gated_floors(record: dict[str, Any], today: Mapping[str, Any], cases: Sequence[Case]) -> None:
    """0.1.0 gave a tool-assisted run the chance levels of an unaided one."""
    tracks = record.get("tracks")
    for name, track in today["tracks"].items():
        stated = tracks.get(name) if isinstance(tracks, dict) else None
        if isinstance(stated, dict) and isinstance(stated.get("floor"), int | float) and today["tools"]:
            unaided = fmean(track_of(case).chance(case) for case in cases if case.track == name)
            if math.isclose(stated["floor"], unaided, abs_tol=1e-6):
                stated["floor"] = track["floor"]
