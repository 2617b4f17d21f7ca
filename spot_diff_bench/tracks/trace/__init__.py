"""trace: at which terminal does the wire from the red dot end?"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from PIL import Image

from spot_diff_bench.answers import LABELS
from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import fill_polygon, outline, placed
from spot_diff_bench.tracks.kit.labels import BADGE, LAST_LINES, LabelTrack, draw_badge, extremes
from spot_diff_bench.tracks.trace.routing import COLUMNS, TERMINALS, Node, route_wires
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft

PITCH = 6
DOT: RGB = (225, 25, 35)
_WIRE: RGB = (40, 52, 72)
_PAPER: RGB = (250, 250, 247)
_CORNER = (34, 12)


class Trace(LabelTrack):
    name = "trace"
    summary = "Follow one of twelve wires to its terminal."
    marker = "Follow the wire that starts at the red dot"
    axis = Axis(
        "turns",
        "turns",
        (1, 2, 4, 8, 16, 32, 64, 120),
        (1, 120),
        "follows a wire through {level}",
        shown_unit=" turns",
        singular_unit=" turn",
        step=1,
        title="Longest wire followed",
        lead="follows a wire through {times} as many turns",
    )

    def make(self, draw: Draw) -> Draft:
        turns, label = self.level_and_label(draw)
        wires = route_wires(round(turns), LABELS.index(label), draw.rng())
        image = Image.new("RGB", CANVAS, _PAPER)
        for wire in wires:
            for ends in pairwise(map(pixel_of, wire)):
                (left, top), (right, bottom) = sorted(ends)
                image.paste(_WIRE, (left - 1, top - 1, right + 1, bottom + 1))
        for letter, wire in zip(LABELS, wires, strict=True):
            x, y = pixel_of(wire[0])
            draw_badge(image, x if wire[0][0] == COLUMNS - 1 else x - BADGE, y - BADGE // 2, letter)
            width, color = (14, DOT) if letter == label else (8, _WIRE)
            box = fill_polygon(image, placed(outline("circle", width), pixel_of(wire[-1])), color)
            if letter == label:
                dot = box
        prompt = (
            "The image shows twelve wires. Each runs from a dot to a terminal with a letter, at the left or "
            "the right edge. Wires never join or branch: where two cross, both go straight on. "
            f"{self.marker}. At which terminal does it end?\n{LAST_LINES}"
        )
        return Draft([image], prompt, label, turns, {"box": dot})

    def cues(self, case: Case) -> Mapping[str, float]:
        dot = dot_in(np.asarray(case.images[0].open()))
        if dot is None:
            return {}
        across, down = np.abs(np.array([pixel_of(terminal) for terminal in TERMINALS]) - dot).T
        return extremes("distance from the dot", np.hypot(across, down).tolist()) | {
            "the dot's height": dot[1]
        }


def pixel_of(node: Node) -> tuple[int, int]:
    return _CORNER[0] + node[0] * PITCH, _CORNER[1] + node[1] * PITCH


def dot_in(pixels: np.ndarray) -> tuple[int, int] | None:
    """The centre of the red dot."""
    ys, xs = np.nonzero((pixels[..., 0] == DOT[0]) & (pixels[..., 1] == DOT[1]))
    return (round(xs.mean() + 0.5), round(ys.mean() + 0.5)) if len(xs) else None


TRACK = Trace()
