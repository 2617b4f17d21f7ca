"""The differences that a user asks to have overlooked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from spot_diff_bench.core.errors import InputError

MAX_GAP = 500


@dataclass(frozen=True, slots=True)
class Tolerance:
    """What to overlook. The default overlooks nothing."""

    threshold: float = 0.0
    ignore_antialiasing: bool = False
    ignore: Sequence[Sequence[float]] = ()
    gap: int | None = None
    """Changes this near each other are one region. None groups them by what they belong to."""
    delta_e: float = 0.0
    ignore_shifts: bool = False
    max_pixels: int | None = None
    max_ratio: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold is {self.threshold}. Give 0 (exact) to 1.")
        if not 0 <= self.delta_e <= 100:
            raise InputError(f"The delta E is {self.delta_e}. Give 0 (exact) to 100; 2 can just be seen.")
        if self.gap is not None and not 0 <= self.gap <= MAX_GAP:
            raise InputError(f"The gap is {self.gap}. Give 0 to {MAX_GAP} pixels.")
        if self.max_pixels is not None and not self.max_pixels >= 0:
            raise InputError(f"The most pixels to allow is {self.max_pixels}. Give 0 or more.")
        if self.max_ratio is not None and not 0 <= self.max_ratio <= 1:
            raise InputError(f"The ratio to allow is {self.max_ratio}. Give 0 to 1, such as 0.01 for 1%.")
        for box in self.ignore:
            if not _is_box(box):
                raise InputError(f"Cannot ignore {box!r}. Give [x1, y1, x2, y2], with x1 < x2 and y1 < y2.")

    @property
    def noise(self) -> int:
        """About the step in grey, of 255, that is overlooked."""
        return min(255, round(max(255 * self.threshold, 3 * self.delta_e)))

    @property
    def overlooks_pixels(self) -> bool:
        """Whether a pixel can differ, outside the ignored boxes, and not count."""
        return bool(self.threshold or self.delta_e or self.ignore_antialiasing)

    def allows(self, changed_pixels: int, all_pixels: int) -> bool:
        """Whether a limit is set, and the change is within each one that is."""
        limits = (self.max_pixels, None if self.max_ratio is None else self.max_ratio * all_pixels)
        return 0 < changed_pixels <= min((limit for limit in limits if limit is not None), default=0)


def _is_box(box: Sequence[float]) -> bool:
    try:
        return len(box) == 4 and all(map(math.isfinite, box)) and box[0] < box[2] and box[1] < box[3]
    except TypeError:
        return False
