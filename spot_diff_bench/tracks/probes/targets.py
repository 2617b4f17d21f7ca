"""Magenta squares to click."""

from collections.abc import Sequence
from random import Random

import numpy as np

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.probes.form import PointedForm, Probe
from spot_diff_bench.tracks.probes.places import (
    MAGENTA,
    calm_box,
    cells_of,
    crop,
    grown,
    holds_magenta,
    magenta_pixels,
    size_of,
)
from spot_diff_bench.tracks.probes.series import PROBES

_CLEARANCE, _CALM = 4, 32
"""A square stands this many pixels clear of any detail that spans more levels than this, where it can."""
_LEAST_SIDE = 128


class Targets(PointedForm):
    summary = "Click small squares on a real image."
    questions = (
        "The image has one magenta square on it. Give one point inside that square.",
        f"The image has {PROBES} magenta squares on it. Give a list of {PROBES} points, one inside each.",
    )
    marker = "A magenta square may be as small as one pixel"
    axis_changes = {
        "phrase": "on {series}, clicks a target of {level}",
        "advice": "a target of {level} or more is hit",
    }

    def why_unfit(self, pixels: np.ndarray) -> str | None:
        if min(size_of(pixels)) < _LEAST_SIDE:
            return "it is too small"
        return "it holds magenta, the colour of our probes" if holds_magenta(pixels) else None

    def plant(
        self, pixels: np.ndarray, levels: Sequence[float], rng: Random
    ) -> tuple[list[np.ndarray], list[Probe]]:
        probes = []
        for level, cell in zip(levels, cells_of(size_of(pixels), len(levels), 1), strict=True):
            side = min(round(level), (cell[2] - cell[0]) // 2, (cell[3] - cell[1]) // 2)
            room = side + 2 * _CLEARANCE
            box = grown(calm_box(pixels, cell, (room, room), _CALM, rng), -_CLEARANCE, -_CLEARANCE)
            crop(pixels, box)[:] = MAGENTA
            probes.append(Probe(side, box, box))
        return [pixels], probes

    def flaw(self, case: Case) -> str | None:
        stray = np.count_nonzero(magenta_pixels(np.asarray(case.images[0].open())))
        stray -= sum(level**2 for level in case.attributes["levels"])
        return f"{stray} magenta pixels belong to no square" if stray else None

    def oracle_reply(self, question: Question) -> str:
        image = decode_png(question.images[0])
        return self.largest_regions(
            magenta_pixels(np.asarray(image)), self.task_in(question.prompt), image.size
        )
