"""What a track takes and gives: a draw, a draft, a wording, a grade and the rest."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from spot_diff_bench.core.case import Case, Coords, Level, Question
from spot_diff_bench.core.sending import Sending

if TYPE_CHECKING:
    from PIL import Image

WordingName: TypeAlias = Literal["standard", "described", "plain"]

CANVAS = (896, 672)
"""The core tracks' image size at every level. OpenAI and Claude do not shrink it."""
_FROM_UNIT = "{unit}"
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Draw:
    """All that a case may depend on, with its random numbers. So any worker makes the same case."""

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
    probes: tuple[float, ...] = ()
    """For a series of real images, the level of each probe. Without them, all are at `level`."""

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


@dataclass(frozen=True)
class Draft:
    """A case as its track makes it, before it has an id or a file. All but the images is JSON."""

    images: Sequence[Image.Image]
    prompt: str
    truth: Any
    level: Level
    attributes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Variant:
    """The settings of a run that change how a case is worded. A track ignores those it has no use for."""

    coords: Coords = "pixel"
    circular: bool = False
    protocol: Literal["structured", "open"] = "structured"
    prompt: str | None = None
    """A user's own prompt for the open protocol."""
    wording: WordingName = "standard"
    """"standard" is the stored prompt. "described" gives the form of the answer in words, with no
    placeholder. "plain" is for weak models: short words, and the bare answer."""
    sending: Sending = field(default_factory=Sending)
    """A track need not look at it: `grading.wordings_of` gives it the case at the size that is sent."""


@dataclass(frozen=True)
class Wording:
    """One way to ask a case. Nothing in it may depend on the truth."""

    prompt: str
    read: Callable[[str], Any]
    """Reply text -> an answer for `Track.grade`, or None if it holds no single clear answer."""
    write: Callable[[Any], str]
    """A value shaped like `Case.truth` -> a reply that says it."""
    no_difference: str | None = None
    judged: bool = False
    """The reply is free text: a judge reads it, and `Track.grade_verdict` grades what the judge found."""
    bare: bool = False
    """The prompt asks for the answer alone, so a reply may open with it and need not declare it."""
    items: int = 1
    """Where the answer is a list of so many, one that was cut off with fewer is not finished."""

    def question(self, case: Case) -> Question:
        return Question(self.prompt, tuple(image.png() for image in case.images), self.no_difference)


@dataclass(frozen=True)
class Grade:
    score: float
    """From 0 to 1."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON that the track's own `metrics` and `trials` need."""


@dataclass(frozen=True)
class Outcome:
    """One graded reply. An unparsed or truncated one has the answer None and the grade `Grade(0.0)`."""

    case: Case
    answer: Any
    grade: Grade
    status: Literal["answered", "unparsed", "truncated"] = "answered"
    """"truncated" where the token cap fell before the reply had finished giving an answer."""
    filtered: bool = False
    """The provider withheld the reply, or the call was given up. The status is then "unparsed"."""
    from_prose: bool = False
    """The answer was read from sentences, and not from a declared value."""


@dataclass(frozen=True)
class Verdict:
    """What a judge found in a free description."""

    found: bool
    """It describes the true change."""
    invented: bool
    """It claims a change that is not there."""


@dataclass(frozen=True)
class Axis:
    """A track's physical measure of difficulty."""

    name: str
    unit: str
    """Empty for a plain number."""
    levels: tuple[float, ...]
    """The levels used unless the caller chooses others, easiest first."""
    bounds: tuple[float, float]
    """The least and the greatest level that the generator can draw."""
    phrase: str
    """A threshold in words, such as "reads {series} text down to {level}"."""
    origin: float = 0.0
    """Curves are fitted on log(level - origin): 1 for a ratio."""
    show: Callable[[float], str] = lambda level: f"{level:.2g}" if level < 10 else f"{level:.0f}"
    """A level as the number that people read, before `shown_unit`."""
    shown_unit: str = _FROM_UNIT
    """What follows that number. By default it is `unit`, after a space unless it is a sign such as %."""
    step: float | None = None
    """Levels are drawn only at multiples of this, such as 1 for a count. None if any value can be."""

    singular_unit: str = ""
    """`shown_unit` after 1, where that differs."""
    title: str = ""
    """The limit as a heading, such as "Smallest shift seen"."""
    lead: str = ""
    """One model's lead over another in words, such as "sees a shift {times} smaller"."""
    advice: str = ""
    """What holds from a level on, such as "text of {level} or more is read"."""

    def __post_init__(self) -> None:
        if self.shown_unit == _FROM_UNIT:
            object.__setattr__(self, "shown_unit", f" {self.unit}" if self.unit[:1].isalpha() else self.unit)

    @property
    def greater_is_easier(self) -> bool:
        return self.levels[0] > self.levels[-1]

    def in_words(self, level: float) -> str:
        """With its unit, as in "4.7 px" or "1 turn"."""
        number = self.show(level)
        return number + (self.singular_unit if number == "1" and self.singular_unit else self.shown_unit)

    def nearest(self, level: float) -> float:
        """The level closest to this one that can be drawn."""
        low, high = self.bounds
        return min(max(round(level / self.step) * self.step if self.step else level, low), high)

    def level_for(self, draw: Draw) -> float:
        """The level to draw: the caller's, or the next of `levels` in shuffled order."""
        return self.nearest(draw.level_and_turn(self.levels)[0])


@dataclass(frozen=True)
class Trial:
    """One yes-or-no observation for a psychometric curve."""

    level: float
    success: bool
    chance: float
    """How often a guess would succeed."""
    series: str = ""
    """Trials of different series are never pooled."""


@dataclass(frozen=True)
class Sources:
    """What a track can use of a user's folder."""

    usable: tuple[Path, ...]
    skipped: Mapping[Path, str]
    """Each file left out, with the reason."""
