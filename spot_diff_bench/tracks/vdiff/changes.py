"""What every category makes: three changes to one picture, of which any one may be applied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from PIL import Image

_Subject = TypeVar("_Subject")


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
