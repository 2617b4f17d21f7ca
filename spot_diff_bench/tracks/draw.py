"""The randomness of one case."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TypeVar

from spot_diff_bench.core.case import Level

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Draw:
    """All that a case may depend on. So a small set is a prefix of a large one, on any worker."""

    seed: int
    track: str
    index: int
    level: Level | None = None
    """A level that the caller chose. None leaves it to the track."""
    sources: tuple[Path, ...] = ()
    """A user's own pages or photos, for a track that takes them."""
    folder: Path | None = None
    """The folder that `sources` were found in."""
    series: str | None = None
    """One of `Track.series`, or "" for any. The case must then count towards that series' threshold."""

    def rng(self, purpose: str = "") -> Random:
        """This case's own random numbers. Each purpose is an independent stream."""
        return self.shared_rng(purpose, "case", self.index)

    def shared_rng(self, *key: str | int) -> Random:
        """Random numbers that are the same in every case of this seed and track that gives this key."""
        text = repr((self.seed, self.track, *key))
        return Random(int.from_bytes(hashlib.sha256(text.encode()).digest()))

    def deal(self, purpose: str, deck: Sequence[_Item], turn: int | None = None) -> _Item:
        """A balanced random choice: `deck` is shuffled anew for each block of `len(deck)` cases.

        Every item comes once in each block, and the index says nothing about which. `turn` replaces
        the index, to balance one choice among only those cases that share another.
        """
        block, place = divmod(self.index if turn is None else turn, len(deck))
        order = list(range(len(deck)))
        self.shared_rng(purpose, "block", block).shuffle(order)
        return deck[order[place]]

    def level_and_turn(self, levels: Sequence[float]) -> tuple[float, int]:
        """The caller's level or one of `levels`, and the `turn` that balances within that level."""
        if isinstance(self.level, int | float):
            return self.level, self.index
        return self.deal("level", levels), self.index // len(levels)
