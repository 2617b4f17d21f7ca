"""From the box convention that a run declared to pixels."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from spot_diff_bench.core.case import COORDS, Coords, Size
from spot_diff_bench.core.errors import InputError


@dataclass(frozen=True)
class Frame:
    """The image that boxes lie in, and the convention that they are written in."""

    size: Size | None
    coords: Coords

    def __post_init__(self) -> None:
        if self.coords not in COORDS:
            raise InputError(f"There is no box convention {self.coords!r}. Use one of: {', '.join(COORDS)}.")
        size: Any = self.size
        if size is not None and not (
            isinstance(size, tuple | list)
            and len(size) == 2
            and all(isinstance(side, Real) and 0 < float(side) < math.inf for side in size)
        ):
            raise InputError(f"size must be the image's (width, height) in pixels, and is {size!r}.")

    def require_scale(self) -> None:
        if self.size is None and self.coords != "pixel":
            raise InputError(f"Boxes in {self.coords} need the image's size. Pass size=(width, height).")

    def pixels(self, edges: list[float], *, named: bool = False) -> list[float]:
        """A box in pixels, its corners in order, inside the image. `named` edges are always x first."""
        if self.coords == "norm1000_yx" and not named:
            edges = [edges[1], edges[0], edges[3], edges[2]]
        if self.size:
            sides = [*self.size, *self.size]
            if self.coords != "pixel":
                scale = 1 if self.coords == "norm1" else 1000
                edges = [round(edge * side / scale, 2) for edge, side in zip(edges, sides, strict=True)]
            edges = [min(max(edge, 0), side) for edge, side in zip(edges, sides, strict=True)]
        x1, y1, x2, y2 = (int(edge) if edge == int(edge) else edge for edge in edges)
        return [min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)]

    def point(self, first: float, second: float, *, named: bool = False) -> tuple[float, float]:
        x, y, _, _ = self.pixels([first, second, first, second], named=named)
        return x, y
