"""The differences that a user asks to have overlooked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from spot_diff_bench.errors import InputError

MAX_GAP = 500


@dataclass(frozen=True, slots=True)
class Tolerance:
    """What to overlook. The default overlooks nothing."""

    threshold: float = 0.0
    ignore_antialiasing: bool = False
    ignore: Sequence[Sequence[float]] = ()
    gap: int | None = None
    """Changes this near each other are one region. None groups them by what they belong to."""

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold is {self.threshold}. Give 0 (exact) to 1.")
        if self.gap is not None and not 0 <= self.gap <= MAX_GAP:
            raise InputError(f"The gap is {self.gap}. Give 0 to {MAX_GAP} pixels.")
        for box in self.ignore:
            if not _is_box(box):
                raise InputError(f"Cannot ignore {box!r}. Give [x1, y1, x2, y2], with x1 < x2 and y1 < y2.")


def _is_box(box: Sequence[float]) -> bool:
    try:
        return len(box) == 4 and all(map(math.isfinite, box)) and box[0] < box[2] and box[1] < box[3]
    except TypeError:
        return False
