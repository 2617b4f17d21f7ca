"""Random places for things that must not touch."""

from random import Random

import numpy as np

from spot_diff_bench.core.case import Size
from spot_diff_bench.tracks.drawing.shapes import Rect

_TRIES = 100_000


class FreeSpace:
    """An area that is given out box by box. Each box keeps `gap` clear to its right and below it."""

    def __init__(self, area: Rect, gap: int) -> None:
        self._area, self._gap = area, gap
        self._taken = np.zeros((area[3], area[2]), bool)

    def take(self, size: Size, rng: Random) -> tuple[int, int]:
        """The top left corner of a free box of this size."""
        left, top, right, bottom = self._area
        width, height = size[0] + self._gap, size[1] + self._gap
        for _ in range(_TRIES):
            x, y = rng.randint(left, right - width), rng.randint(top, bottom - height)
            box = self._taken[y : y + height, x : x + width]
            if not box.any():
                box[:] = True
                return x, y
        raise RuntimeError("The scene has no room for another object.")
