"""One limit of an eye chart: its graded cases so far, and the cases that follow from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from statistics import median_low

from pydantic import BaseModel, Field

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_jsonl, to_json, validate, write_whole
from spot_diff_bench.runs.steering import METHOD, ROUND, next_levels, next_probes
from spot_diff_bench.scoring.evidence import observe, why_no_answer
from spot_diff_bench.scoring.model import Cause
from spot_diff_bench.scoring.signing import chart_version
from spot_diff_bench.stored.records import EyeChart, Limit
from spot_diff_bench.stored.run import TRIALS_FILE
from spot_diff_bench.tracks import Draw, Outcome, Trial, get_track
from spot_diff_bench.tracks.making import make_case


class Step(BaseModel, extra="forbid", frozen=True):
    """A line of trials.jsonl: one case, as it was graded when the next levels were chosen."""

    track: str
    series: str
    index: int = Field(ge=0)
    level: int | float
    probes: list[int | float] = Field(default_factory=list)
    """On a real image, the level that was chosen for each."""
    method: int
    score: float
    trials: list[Trial]
    no_answer: Cause | None = None
    """Why the reply held no answer. Method 1 did not record it."""
    counts_from: int = 0
    """Set where a case was asked again: the first index whose level was chosen knowing this grade."""

    @cached_property
    def line(self) -> str:
        return to_json(self.model_dump(exclude_defaults=True)) + "\n"


class Staircase:
    def __init__(
        self, limit: Limit, chart: EyeChart, steps: Iterable[Step], files: Sequence[Path] = ()
    ) -> None:
        """`files` are the user's images that the limit's probes go on."""
        chart_version(chart)  # Refuses the method of a later release.
        self.limit, self.chart, self._files = limit, chart, tuple(files)
        self.round = 1 if limit.probes > 1 else ROUND
        """Its cases."""
        self.track = get_track(limit.track).for_series(limit.series)
        self.steps = [step for step in steps if (step.track, step.series) == (limit.track, limit.series)]

    def next_draws(self) -> list[Draw]:
        """What is left of the first round that is not graded yet. Empty when the limit is measured."""
        graded = {step.index for step in self.steps}
        start = next(index for index in count() if index not in graded) // self.round * self.round
        return [draw for draw in self._round(start) if draw.index not in graded]

    def graded_draws(self) -> list[Draw]:
        levels = {step.index: step.probes or [step.level] for step in self.steps}
        return [self._draw(index, levels[index]) for index in sorted(levels)]

    def replay(self) -> Iterator[Draw]:
        """Each case that the stored grades lead to, whatever levels the steps claim."""
        for start in count(0, self.round):
            if not (draws := self._round(start)):
                return
            yield from draws

    def record(self, draw: Draw, outcome: Outcome, counts_from: int = 0) -> None:
        assert isinstance(draw.level, int | float)
        step = Step(
            track=draw.track,
            series=self.limit.series,
            index=draw.index,
            level=draw.level,
            probes=list(draw.probes),
            method=self.chart.method,
            score=outcome.grade.score,
            trials=list(self.track.trials(outcome)),
            no_answer=why_no_answer(outcome) if self.chart.method > 1 else None,
            counts_from=counts_from,
        )
        self.steps.append(step)

    def _round(self, start: int) -> list[Draw]:
        assert self.track.axis is not None
        if start >= self.limit.calls or self.limit.unable:
            return []
        known = {step.index: step for step in self.steps if step.index < start and step.counts_from <= start}
        trials = [each for _, step in sorted(known.items()) for each in observe(step.trials, step.no_answer)]
        # A track that cannot be asked for one series may mix several. The first one seen is followed.
        trials = [trial for trial in trials if trial.series == trials[0].series]
        if self.limit.probes > 1:
            probes = next_probes(self.track.axis, trials, start, self.chart.success)
            return [self._draw(start, probes)] if probes else []
        levels = next_levels(self.track.axis, trials, start, self.chart.success)[: self.limit.calls - start]
        return [self._draw(index, [level]) for index, level in enumerate(levels, start)]

    def _draw(self, index: int, levels: Sequence[float]) -> Draw:
        return draw_of(self.limit, self.chart.seed, index, levels, self._files)


def draw_of(limit: Limit, seed: int, index: int, levels: Sequence[float], files: Sequence[Path]) -> Draw:
    """`levels` has one for each probe, or one for a case that we draw."""
    plain = tuple(int(level) if level == int(level) else level for level in levels)
    probes = plain if limit.probes else ()
    return Draw(seed, limit.track, index, median_low(plain), tuple(files), series=limit.series, probes=probes)


def case_id(draw: Draw) -> str:
    """With the levels, since one index is another case at another level."""
    levels = "_".join(map(str, draw.probes or [draw.level]))
    return "-".join(filter(None, (draw.track, draw.series, f"{draw.index:04d}@{levels}")))


def make_chart_case(draw: Draw, *, encode: bool = True) -> Case:
    return replace(make_case(draw, encode=encode), id=case_id(draw))


def read_steps(folder: Path) -> list[Step]:
    path = folder / TRIALS_FILE
    lines = read_jsonl(path) if path.exists() else ()
    steps = [validate(Step, line, f"{path}, line {number}") for number, line in lines]
    if others := {step.method for step in steps} - set(range(1, METHOD + 1)):
        raise InputError(
            f"{path} was steered by method {max(others)}, from another release. Upgrade spot-diff-bench."
        )
    return steps


def write_steps(folder: Path, steps: Iterable[Step]) -> None:
    write_whole(folder / TRIALS_FILE, "".join(step.line for step in steps))
