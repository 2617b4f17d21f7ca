"""The part of an audit that looks at one case's pixels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PIL import ImageChops

from spot_diff_bench.core.case import Case, Reply
from spot_diff_bench.tracks import Variant, track_of
from spot_diff_bench.tracks.grading import grade_reply

FAINT = 8
"""A pair is too faint when no channel of any pixel differs by this much. Tracks set stricter limits."""


@dataclass(frozen=True)
class Inspection:
    cues: Mapping[str, float]
    flaw: str | None


def inspect_case(case: Case) -> Inspection:
    track = track_of(case)
    # Each file on its own: that an identical pair's two files are equal is the answer, not a shortcut to it.
    sizes = {
        "file size" if len(case.images) == 1 else f"file size of image {number}": len(image.png())
        for number, image in enumerate(case.images, 1)
    }
    return Inspection({**sizes, **track.cues(case)}, _pair_flaw(case) or track.flaw(case))


def _pair_flaw(case: Case) -> str | None:
    track = track_of(case)
    wording = track.wordings(case, Variant())[0]
    if wording.no_difference is None or len(case.images) != 2:
        return None
    said_same = grade_reply(case, wording, Reply(wording.no_difference)).grade.score == 1
    before, after = case.images
    if before == after:
        return None if said_same else "the truth names a change, and the images are identical"
    if said_same:
        return "the truth is no difference, and the images differ"
    if not track.must_be_visible(case):
        return None
    largest = int(np.asarray(ImageChops.difference(before.open(), after.open())).max())
    return f"the change is too faint to see: at most {largest} of 255" if largest < FAINT else None
