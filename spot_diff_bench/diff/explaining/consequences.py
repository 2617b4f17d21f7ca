"""Moves that only follow from a change beside them, as the rest of a line follows a longer word."""

from collections.abc import Sequence
from dataclasses import replace

from spot_diff_bench.diff.geometry import gaps
from spot_diff_bench.diff.result import Region

_REACH = 64


def with_consequences(regions: Sequence[Region]) -> list[Region]:
    # A new colour, corner or shadow does not change the layout, so it pushes nothing.
    pushers = [
        region
        for region in regions
        if region.kind not in ("moved", "recoloured") and region.property not in ("rounded", "shadow")
    ]
    moves = [region for region in regions if region.kind == "moved"]
    pushed: list[Region] = []
    while more := [m for m in moves if m not in pushed and any(_pushes(p, m) for p in (*pushers, *pushed))]:
        pushed += more
    return [replace(r, property=None, consequence=True) if r in pushed else r for r in regions]


def _pushes(cause: Region, move: Region) -> bool:
    """Whether the move is along a row or a column that holds the cause, and close to it."""
    dx, dy = move.details["dx"], move.details["dy"]
    across, down = gaps(cause.box, move.box)
    if dx and dy:
        return False
    if dx:
        return down < 0 <= across <= _REACH
    return cause.kind != "content_changed" and across < 0 <= down <= _REACH and cause.box[1] < move.box[1]
