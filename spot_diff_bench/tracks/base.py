"""What a track is: it makes cases, words them, reads replies and grades answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.case import Box, Case, Coords, Level, Question
from spot_diff_bench.errors import InputError
from spot_diff_bench.tracks.draw import Draw

if TYPE_CHECKING:
    from PIL import Image

CANVAS = (896, 672)
"""The core tracks' image size at every level. OpenAI and Claude do not shrink it."""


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
    levels: tuple[float, ...]
    """The frozen levels, easiest first."""
    bounds: tuple[float, float]
    """The least and the greatest level that the generator can draw."""
    phrase: str
    """A threshold in words, such as "reads {series} text down to {level}"."""
    origin: float = 0.0
    """Curves are fitted on log(level - origin): 1 for a ratio."""
    show: Callable[[float], str] = lambda level: f"{level:.2g}" if level < 10 else f"{level:.0f}"
    """A level as the number that people read, before `shown_unit`."""
    shown_unit: str = " px"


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


class Track(ABC):
    """Subclass this, fill in the names, write `make`, and register an instance. The rest has defaults."""

    name: str
    summary: str
    """The task in one line."""
    marker: str
    """Words that every prompt of this track holds, and no other track's."""
    kind: str = "text"
    """What `parse_reply` looks for in a reply."""
    primary_metric: str = "accuracy"
    image_count: int = 1
    axis: Axis | None = None
    named_levels: tuple[str, ...] = ()
    """The levels of a track without an axis, easiest first."""
    reproducible: bool = True
    """False if other machines draw other pixels. The shipped pixels are then the freeze."""
    source_kind: str | None = None
    """The `generate` option, "html" or "images", that gives this track a user's own material."""
    captions: Mapping[str, str] = MappingProxyType({})
    """What tables call each of `metrics`."""
    cue_floors: Mapping[str, float] = MappingProxyType({})
    """For each of `cues` that must say something about the answer, the documented score that it may reach."""

    # Making cases

    @abstractmethod
    def make(self, draw: Draw) -> Draft:
        """One case, from `draw` alone."""

    def survey(self, folder: Path) -> Sources:
        """Sort a user's files, once, into those that become `Draw.sources` and those that are skipped."""
        raise InputError(f"The track {self.name} is not made from files of your own.")

    def generation_notes(self, cases: Sequence[Case]) -> list[str]:
        """Lines to print after these cases were made."""
        return []

    # Asking and grading

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        """Each way that the case is asked. With several (rotations), it earns the least of their scores."""
        return [Wording(case.prompt, lambda text: parse_reply(self.kind, text), "Answer: {}".format)]

    def grade(self, case: Case, answer: Any) -> Grade:
        """Grade an answer, which is never None."""
        return Grade(float(answer == case.truth))

    def judge_record(self, case: Case) -> Mapping[str, Any]:
        """What a judge is told of the truth: a sentence as `description`, and records as `mutations`."""
        raise InputError(f"The track {self.name} has no open protocol.")

    def grade_verdict(self, case: Case, verdict: Verdict) -> Grade:
        raise InputError(f"The track {self.name} has no open protocol.")

    def check(self, case: Case) -> str | None:
        """Why a case from a user's file cannot be scored, or None."""
        for wording in self.wordings(case, Variant()):
            answer = wording.read(wording.write(case.truth))
            if answer is None or self.grade(case, answer).score < 1:
                return "no reply can earn full marks against its truth"
        return None

    # Summing up

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        """Figures beside the score: a number, `{label: number}` or `{row: {column: number}}` each.

        A number is None where no case measures it. An int is a count, and a float a share or a mean.
        """
        return {}

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        """What this outcome adds to the threshold fits."""
        if self.axis:
            case = outcome.case
            yield Trial(float(case.level), outcome.grade.score == 1, self.chance(case))

    def why_no_threshold(self, cases: Sequence[Case]) -> str | None:
        """Why a curve over these cases would mislead, or None."""
        return None

    def cluster(self, case: Case) -> str:
        """Cases that share a scene or photo share this key, and count as one in intervals."""
        return case.id

    def boxes(self, value: Any) -> Sequence[Box]:
        """The boxes in a truth or an answer, for drawing."""
        return []

    # Floors and shortcuts

    def chance(self, case: Case) -> float:
        """What `guess` earns on this case on average. Its mean over the cases is the track's floor."""
        return 0.0

    def guess(self, prompt: str, rng: Random) -> str:
        """A reply from the prompt alone, where the prompt offers no "no difference"."""
        return "I cannot tell."

    def options(self, case: Case) -> Mapping[str, str]:
        """Each truth that the prompt offers, with the words that it offers it in."""
        return {}

    def cues(self, case: Case) -> Mapping[str, float]:
        """Measurements that skip the task and should not give the answer away. `audit` tries each."""
        return {}

    def flaw(self, case: Case) -> str | None:
        """Why this case is unfair, from its pixels, or None. `audit` reports it."""
        return None


def share(flags: Iterable[float]) -> float | None:
    """The mean, or None where nothing was measured."""
    values = list(flags)
    return sum(values) / len(values) if values else None


def mean_by(outcomes: Iterable[Outcome], key: Callable[[Case], str]) -> dict[str, float | None]:
    """The mean score of each group of cases, in the order of the groups' names."""
    groups: dict[str, list[float]] = {}
    for outcome in outcomes:
        groups.setdefault(key(outcome.case), []).append(outcome.grade.score)
    return {name: share(groups[name]) for name in sorted(groups)}


def confusion(outcomes: Iterable[Outcome], known: Callable[[Outcome], bool]) -> dict[str, dict[str, int]]:
    """Counts by truth, then by answer. Answers that are not `known` share one column."""
    table: dict[str, dict[str, int]] = {}
    for outcome in outcomes:
        said = "(none)" if outcome.answer is None else str(outcome.answer) if known(outcome) else "(other)"
        row = table.setdefault(str(outcome.case.truth), {})
        row[said] = row.get(said, 0) + 1
    return {truth: dict(sorted(table[truth].items())) for truth in sorted(table)}
