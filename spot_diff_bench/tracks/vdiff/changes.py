"""What every category makes: three changes to one picture, of which any one may be applied.

`diluted` takes a small part of a change of tone or colour, which may be far less than one level of 255.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

import numpy as np
from PIL import Image

from spot_diff_bench.tracks.vdiff.assets import SIDE

_Subject = TypeVar("_Subject")

DIVISORS = (2, 5, 12, 30, 75)
"""What each fine strength divides a faint change by."""

_PARTS = 300
"""A change is cut into this many parts, which is a multiple of each divisor."""


@dataclass(frozen=True)
class Change:
    statement: str
    amount: str
    """How great the change is, for people."""
    draw: Callable[[int], Image.Image]
    """0 gives the picture, 1 what the change makes of it, and -1 what the change would turn into it."""


def near_misses(rng: Random, subjects: Sequence[_Subject]) -> list[tuple[_Subject, int]]:
    """The first subject in both directions, and the second in one."""
    return [(subjects[0], 1), (subjects[0], -1), (subjects[1], rng.choice((1, -1)))]


def scaled(value: float, ratio: float, steps: int) -> float:
    """`value * ratio ** steps` for one step either way, without the platform's `pow`."""
    return value * ratio if steps > 0 else value / ratio if steps < 0 else value


def diluted(rng: Random, changes: list[Change], divisor: int) -> list[Change]:
    """The same statements, each with one `divisor`th of its change.

    Each pixel rounds at a threshold of its own, so a tenth of a level moves one pixel in ten by one level.
    That leaves a grain, which would mark the changed image. So the shared picture starts a random way along
    all three changes, and has the same grain.
    """
    # From one step back to one step on, so that opposite statements are exact opposites.
    spans = [np.asarray(change.draw(1), np.int32) - np.asarray(change.draw(-1)) for change in changes]
    one_level = 2 * _PARTS
    thresholds = np.frombuffer(rng.randbytes(2 * SIDE * SIDE), "<u2").reshape(SIDE, SIDE, 1) % one_level
    start = np.asarray(changes[0].draw(0), np.int32) * one_level + thresholds
    for span in spans:
        start += span * rng.randint(-_PARTS // 4, _PARTS // 4)

    def dilute(change: Change, place: int) -> Change:
        def draw(way: int) -> Image.Image:
            pixels = (start + spans[place] * (way * _PARTS // divisor)) // one_level
            return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))

        return Change(change.statement, f"1/{divisor} of {change.amount}", draw)

    return [dilute(change, place) for place, change in enumerate(changes)]
