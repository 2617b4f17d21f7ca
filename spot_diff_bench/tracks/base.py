"""What a track is: it makes cases, words them, reads replies and grades answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from spot_diff_bench.answers import opening_answer, parse_reply
from spot_diff_bench.core.case import Box, Case, Question
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks.probes.series import is_image_set
from spot_diff_bench.tracks.prompts import Slot, Task, Templates, read_task, write_prompt
from spot_diff_bench.tracks.values import (
    Axis,
    Draft,
    Draw,
    Grade,
    Outcome,
    Sources,
    Trial,
    Variant,
    Verdict,
    Wording,
    WordingName,
)


class Track(ABC):
    """Subclass this, fill in the names and write `make`. The rest has defaults.

    An instance can be passed wherever a track's name can. The command line needs an entry point for it.
    """

    name: str
    summary: str
    """The task in one line."""
    marker: str
    """Words that every prompt of this track holds, in every wording, and no other track's."""
    prompt_templates: Templates = {}
    """The prompt in each wording. Without them, a case's own prompt serves for all."""
    prompt_slots: Mapping[str, Slot] = {}
    """How each {slot} of the templates is read and written."""
    kind: str = "text"
    """What `parse_reply` looks for in a reply."""
    primary_metric: str = "accuracy"
    image_count: int = 1
    axis: Axis | None = None
    named_levels: tuple[str, ...] = ()
    """The levels of a track without an axis, easiest first."""
    series: tuple[str, ...] = ()
    """The values that `Draw.series` may take, if `trials` fits several curves. The first is the usual one."""
    simple_form: Track | None = None
    """A track of the same name that shows the axis with the least task. Its one series is not in `series`."""
    probe_form: Track | None = None
    """A track of the same name that plants the axis on real images. Each set of images is a series of it."""
    reproducible: bool = True
    """False if other machines draw other pixels. The shipped pixels are then the freeze."""
    source_kind: str | None = None
    """The `generate` option, "html" or "images", that gives this track a user's own material."""
    captions: Mapping[str, str] = {}
    """What tables call each of `metrics`."""
    cue_floors: Mapping[str, float] = {}
    """For each of `cues` that must say something about the answer, the documented score that it may reach."""

    def register(self) -> str:
        """Make this process and its workers know the track by its name, which is returned."""
        from spot_diff_bench.tracks import add_track

        return add_track(self)

    def for_case(self, case: Case) -> Track:
        """This track as it holds for one case. Imported cases bring their own axis and number of images."""
        return self.for_series(case.attributes.get("series"))

    @property
    def simple_series(self) -> str | None:
        return self.simple_form.series[0] if self.simple_form else None

    @property
    def other_forms(self) -> list[Track]:
        return [form for form in (self.simple_form, self.probe_form) if form]

    def for_series(self, series: str | None) -> Track:
        """The track that makes, grades and measures this series: one of `other_forms`, or else this one."""
        if self.probe_form and is_image_set(series):
            return self.probe_form.for_series(series)
        return self.simple_form if self.simple_form and series == self.simple_series else self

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

    def task(self, case: Case) -> Task:
        """What the case asks, as data."""
        return replace(self.task_in(case.prompt), size=case.size)

    def task_in(self, prompt: str) -> Task:
        """What a prompt of this track asks, in any wording. Nothing else reads a prompt."""
        return read_task(prompt, self.prompt_slots)

    def prompt_for(self, task: Task, wording: WordingName = "standard") -> str:
        """The prompt that asks this task. One that a user has edited keeps its words."""
        return write_prompt(task, wording, self.prompt_templates, self.prompt_slots)

    def wording_for(
        self,
        task: Task,
        variant: Variant,
        read: Callable[[str], Any],
        write: Callable[[Any], str] = "Answer: {}".format,
        no_difference: str | None = None,
    ) -> Wording:
        """The task in the variant's wording, for `wordings` to return."""
        prompt = self.prompt_for(task, variant.wording)
        if variant.wording != "plain" or prompt == self.prompt_for(task):
            return Wording(prompt, read, write, no_difference)
        return Wording(prompt, partial(read_bare, read), write, no_difference, bare=True)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        """Each way that the case is asked. With several (rotations), it earns the least of their scores."""
        return [self.wording_for(self.task(case), variant, partial(parse_reply, self.kind))]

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
                read = "no answer" if answer is None else f"{answer!r:.80}"
                return f"no reply can earn full marks against its truth, which reads as {read}"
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

    def marks(self, value: Any) -> Sequence[Box]:
        """Where a report marks a truth or an answer: its boxes, or the place that it names."""
        return self.boxes(value)

    # Baselines and shortcuts

    def chance(self, case: Case) -> float:
        """What `guess` earns on this case on average. Reports call its mean over the cases the floor."""
        return 0.0

    def guess(self, prompt: str, rng: Random) -> str:
        """A reply from the prompt alone, where the prompt offers no "no difference".

        Where any value could be the answer, the guess is a far-fetched one, since the floor there is 0.
        """
        if self.kind == "date":
            return f"Answer: {rng.randint(1700, 1799)}-01-01"
        if self.kind in ("integer", "number", "text", "phrase"):
            return f"Answer: {rng.randrange(10**8, 10**9)}"
        return "I cannot tell."

    def oracle_reply(self, question: Question) -> str:
        """The reply of `pixel_oracle`: classical vision, on the prompt and the pixels alone."""
        return "I have no method for this question."

    def options(self, case: Case) -> Mapping[str, str]:
        """Each truth that the prompt offers, with the words that it offers it in."""
        return {}

    def cues(self, case: Case) -> Mapping[str, float]:
        """Measurements that skip the task and should not give the answer away. `audit` tries each."""
        return {}

    def must_be_visible(self, case: Case) -> bool:
        """Whether `audit` demands a least strength of this pair's change. Else pixels need only differ."""
        return True

    def flaw(self, case: Case) -> str | None:
        """Why this case is unfair, from its pixels, or None. `audit` reports it."""
        return None


def read_bare(read: Callable[[str], Any], reply: str) -> Any:
    """Asked for the answer alone, a small model often gives it and talks on. The talk must not disagree."""
    opening = opening_answer(reply)
    if opening is None or (answer := read(opening)) is None:
        return read(reply)
    talk = reply.partition(opening)[2].partition("\n")[2]
    return answer if read(talk) in (None, answer) else None
