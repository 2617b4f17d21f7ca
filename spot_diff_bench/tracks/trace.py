"""trace: at which terminal does the wire from the red dot end?

Wires run along a grid's lines and cross only at right angles. No two share a stretch, and no wire passes
through another's corner, so each can be followed in only one way.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from random import Random
from typing import TypeAlias

import numpy as np
from PIL import Image

from spot_diff_bench.answers import LABELS
from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Rect, fill_polygon, outline, placed
from spot_diff_bench.tracks.kit.panels import BADGE, LabelTrack, draw_badge, extremes, label_wordings
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw

Node: TypeAlias = tuple[int, int]

COLUMNS, ROWS = 139, 109
TERMINALS: tuple[Node, ...] = (
    *((0, 6 + 18 * place) for place in range(6)),
    *((COLUMNS - 1, 13 + 18 * place) for place in range(6)),
)
_SHORTEST = 3
_LEAD = 4
"""The nodes in front of a terminal that are kept for its wire."""
_CLEAR = 2
"""The nodes around a dot that no other wire comes within."""
_STEPS_A_TURN = 4
_TRIES_A_WIRE = 60


def route_wires(turns: int, asked: int, rng: Random) -> list[list[Node]]:
    """For each terminal, its wire's corners, from the terminal to the dot.

    The dot of the wire that is asked about is drawn first, anywhere on the grid, and the wire is then led to
    it. So its place says nothing about its terminal.
    """
    others = [place for place in range(len(TERMINALS)) if place != asked]
    while True:
        # Indexed by axis, x and y: whether a wire may no longer pass through a node along that axis.
        used = np.zeros((2, COLUMNS, ROWS), bool)
        used[:, :_LEAD] = used[:, -_LEAD:] = True
        wires = {}
        for place in [asked, *rng.sample(others, len(others))]:
            tries = (_try_wire(TERMINALS[place], turns, used, rng) for _ in range(_TRIES_A_WIRE))
            if (wire := next(filter(None, tries), None)) is None:
                break
            wires[place] = wire
        else:
            return [wires[place] for place in range(len(TERMINALS))]


def _try_wire(terminal: Node, turns: int, used: np.ndarray, rng: Random) -> list[Node] | None:
    """A wire to a new random dot, found by backtracking. It is added to `used`."""
    x, y = dot = rng.randrange(COLUMNS), rng.randint(_CLEAR, ROWS - 1 - _CLEAR)
    around = used[:, max(0, x - _CLEAR) : x + _CLEAR + 1, y - _CLEAR : y + _CLEAR + 1]
    if around.any():
        return None
    # Only the last stretch may come near the dot, along the dot's own line.
    around[:] = True
    approach = np.s_[turns % 2, :, _CLEAR] if turns % 2 == 0 else np.s_[turns % 2, _CLEAR, :]
    # Many turns take shorter stretches, or twelve wires would not fit.
    reach = max(12, 1100 // (turns + 12))
    steps = 0

    def extend(start: Node, stretch: int) -> list[Node] | None:
        nonlocal steps
        axis, further = stretch % 2, (turns - stretch) // 2
        here, goal = start[axis], dot[axis]
        along, across = (used[a, :, start[1]] if axis == 0 else used[a, start[0]] for a in (axis, 1 - axis))
        if stretch == turns:
            around[approach] = False
            reached = abs(goal - here) > _CLEAR and not along[_between(here, goal)].any()
            along[_between(here, goal)] |= reached
            around[approach] = True
            return [dot] if reached else None
        # The wire drifts towards its dot, and wanders about that line.
        aim = here + (goal - here) / (further + 1) + rng.uniform(-reach, reach)
        ends = (end for end in _corners(here, along, across, aim) if (end == goal) != bool(further))
        for end in list(islice(ends, 2)):
            if (steps := steps + 1) > _STEPS_A_TURN * turns:
                return None
            corner = (end, start[1]) if axis == 0 else (start[0], end)
            along[_between(here, end)] = across[end] = True
            if (rest := extend(corner, stretch + 1)) is not None:
                return [corner, *rest]
            along[_between(here, end)] = across[end] = False
        return None

    corners = extend((_LEAD - 1 if terminal[0] == 0 else COLUMNS - _LEAD, terminal[1]), 0)
    if corners is None:
        around[:] = False
        return None
    return [terminal, *corners]


def _between(start: int, end: int) -> slice:
    """The nodes after `start`, up to and including `end`."""
    return slice(start + 1, end + 1) if start < end else slice(end, start)


def _corners(start: int, along: np.ndarray, across: np.ndarray, aim: float) -> Iterator[int]:
    """Where on its line a stretch from `start` could turn, nearest to `aim` first."""
    line = along.tobytes()
    low, high = line.rfind(1, 0, start) + 1, (line + b"\1").find(1, start + 1)
    ends = (low + np.abs(np.arange(low, high) - aim).argsort(kind="stable")).tolist()
    return (end for end in ends if abs(end - start) >= _SHORTEST and not across[end])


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
            draw_badge(image, *self.marks(letter)[0][:2], letter)
            width, color = (14, DOT) if letter == label else (8, _WIRE)
            box = fill_polygon(image, placed(outline("circle", width), pixel_of(wire[-1])), color)
            if letter == label:
                dot = box
        return Draft([image], self.prompt_for(Task()), label, turns, {"box": dot})

    def marks(self, value: str) -> list[Rect]:
        """The terminal's badge."""
        terminal = TERMINALS[LABELS.index(value)]
        x, y = pixel_of(terminal)
        left, top = x if terminal[0] else x - BADGE, y - BADGE // 2
        return [(left, top, left + BADGE, top + BADGE)]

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
