"""trace: at which terminal does the wire from the red dot end?"""

import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from PIL import Image

from spot_diff_bench.answers import LABELS
from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import fill_polygon, outline, placed
from spot_diff_bench.tracks.kit.labels import BADGE, LabelTrack, draw_badge, extremes, label_wordings
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.trace.routing import COLUMNS, ROWS, TERMINALS, Node, route_wires
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft

PITCH = 6
DOT: RGB = (225, 25, 35)
_WIRE: RGB = (40, 52, 72)
_PAPER: RGB = (250, 250, 247)
_CORNER = (34, 12)
_DARK = 128


class Trace(LabelTrack):
    name = "trace"
    summary = "Follow one of twelve wires to its terminal."
    marker = "Follow the wire that starts at the red dot"
    prompt_templates = label_wordings(
        "The image shows twelve wires. Each runs from a dot to a terminal with a letter, at the left or "
        "the right edge. Wires never join or branch: where two cross, both go straight on. "
        f"{marker}. At which terminal does it end?"
    )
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
        return Draft([image], self.prompt_for(Task()), label, turns, {"box": dot})

    def cues(self, case: Case) -> Mapping[str, float]:
        dot = dot_in(np.asarray(case.images[0].open()))
        if dot is None:
            return {}
        across, down = np.abs(np.array([pixel_of(terminal) for terminal in TERMINALS]) - dot).T
        return extremes("distance from the dot", np.hypot(across, down).tolist()) | {
            "the dot's height": dot[1]
        }

    def oracle_reply(self, question: Question) -> str:
        """Walk the dark pixels from the red dot, straight on wherever that is possible."""
        pixels = np.asarray(decode_png(question.images[0]))
        dot = dot_in(pixels)
        if dot is None:
            return "I see no red dot."
        dark = np.pad(pixels[..., 1] < _DARK, (0, 2 * PITCH))
        # The dot hides the start of its wire, which shows just outside it.
        (x, y), out = dot, 2 * PITCH
        ways = [(dx, dy) for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)) if dark[y + dy * out, x + dx * out]]
        for _ in range(2 * COLUMNS * ROWS):
            for label, terminal in zip(LABELS, TERMINALS, strict=True):
                if math.dist((x, y), pixel_of(terminal)) < PITCH / 2:
                    return f"Answer: {label}"
            # Halfway to the next grid point, where no other wire can be.
            way = next(((dx, dy) for dx, dy in ways if dark[y + dy * PITCH // 2, x + dx * PITCH // 2]), None)
            if way is None:
                break
            x, y = x + way[0] * PITCH, y + way[1] * PITCH
            ways = [way, (way[1], way[0]), (-way[1], -way[0])]
        return "I lost the wire."


def pixel_of(node: Node) -> tuple[int, int]:
    return _CORNER[0] + node[0] * PITCH, _CORNER[1] + node[1] * PITCH


def dot_in(pixels: np.ndarray) -> tuple[int, int] | None:
    """The centre of the red dot."""
    ys, xs = np.nonzero((pixels[..., 0] == DOT[0]) & (pixels[..., 1] == DOT[1]))
    return (round(xs.mean() + 0.5), round(ys.mean() + 0.5)) if len(xs) else None


TRACK = Trace()
