"""Wires on a grid, as in a circuit diagram.

They run along the grid's lines and cross only at right angles. No two share a stretch, and no wire passes
through another's corner, so each can be followed in only one way.
"""

from random import Random
from typing import TypeAlias

Node: TypeAlias = tuple[int, int]

COLUMNS, ROWS = 70, 55
TERMINALS: tuple[Node, ...] = (
    *((0, 3 + 9 * place) for place in range(6)),
    *((COLUMNS - 1, 6 + 9 * place) for place in range(6)),
)
_SHORTEST = 2
_STEPS_A_TRY = 150
_TRIES_A_WIRE = 60
_Used: TypeAlias = set[tuple[Node, int]]
"""Each node with each axis, 0 or 1, along which no further wire may pass through it."""


def route_wires(turns: int, asked: int, rng: Random) -> list[list[Node]]:
    """For each terminal, its wire's corners, from the terminal to the dot.

    The dot of the wire that is asked about is drawn first, anywhere on the grid, and the wire is then led to
    it. So its place says nothing about its terminal.
    """
    others = [place for place in range(len(TERMINALS)) if place != asked]
    while True:
        used = {(node, axis) for terminal in TERMINALS for node in _lead(terminal) for axis in (0, 1)}
        wires = {}
        for place in [asked, *rng.sample(others, len(others))]:
            tries = (_try_wire(TERMINALS[place], turns, used, rng) for _ in range(_TRIES_A_WIRE))
            if (wire := next(filter(None, tries), None)) is None:
                break
            wires[place] = wire
        else:
            return [wires[place] for place in range(len(TERMINALS))]


def _lead(terminal: Node) -> list[Node]:
    """The nodes in front of a terminal, which are kept for its wire."""
    x, y = terminal
    return [(x + step if x == 0 else x - step, y) for step in range(_SHORTEST + 1)]


def _try_wire(terminal: Node, turns: int, used: _Used, rng: Random) -> list[Node] | None:
    """A wire to a new random dot, by backtracking. It is added to `used`."""
    dot = rng.randint(3, COLUMNS - 4), rng.randint(1, ROWS - 2)
    around = [(dot[0] + x, dot[1] + y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    if any((node, axis) in used for node in around for axis in (0, 1)):
        return None
    # Many turns take shorter stretches, or twelve wires would not fit.
    reach = max(8, 150 // (turns + 1))
    steps = 0

    def extend(start: Node, stretch: int) -> list[Node] | None:
        nonlocal steps
        if stretch > turns:
            return []
        axis, further = stretch % 2, (turns - stretch) // 2
        # The wire drifts towards its dot, and wanders about that line.
        aim = start[axis] + (dot[axis] - start[axis]) / (further + 1) + rng.uniform(-reach, reach)
        paths = [
            path
            for path in _free_paths(start, axis, used, around if stretch < turns else [])
            if (path[-1][axis] == dot[axis] if not further else abs(path[-1][axis] - dot[axis]) >= _SHORTEST)
        ]
        for path in sorted(paths, key=lambda path: abs(path[-1][axis] - aim))[:3]:
            if (steps := steps + 1) > _STEPS_A_TRY:
                return None
            marks = {(node, axis) for node in path} | {(path[-1], 1 - axis)}
            used.update(marks)
            if (rest := extend(path[-1], stretch + 1)) is not None:
                return [path[-1], *rest]
            used.difference_update(marks)
        return None

    corners = extend(_lead(terminal)[-1], 0)
    if corners is None:
        return None
    used.update((node, axis) for node in around for axis in (0, 1))
    return [terminal, *corners]


def _free_paths(start: Node, axis: int, used: _Used, avoided: list[Node]) -> list[list[Node]]:
    """Each straight run from `start` that could end in a corner."""
    paths = []
    for way in (-1, 1):
        path: list[Node] = []
        x, y = start
        while True:
            x, y = (x, y + way) if axis else (x + way, y)
            if not (1 < x < COLUMNS - 2 and 0 <= y < ROWS) or ((x, y), axis) in used or (x, y) in avoided:
                break
            path = [*path, (x, y)]
            if len(path) >= _SHORTEST and ((x, y), 1 - axis) not in used:
                paths.append(path)
    return paths
