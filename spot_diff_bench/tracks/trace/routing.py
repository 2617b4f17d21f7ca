"""Wires on a grid, as in a circuit diagram.

They run along the grid's lines and cross only at right angles. No two share a stretch, and no wire passes
through another's corner, so each can be followed in only one way.
"""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import TypeAlias

import numpy as np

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
    ends = sorted(range(low, high), key=lambda end: abs(end - aim))
    return (end for end in ends if abs(end - start) >= _SHORTEST and not across[end])
