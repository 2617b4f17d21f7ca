"""A stream of training cases that follows the learner."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from spot_diff_bench.api.rewards import CaseOrRow, Completion, cases_of_batch, score_reply
from spot_diff_bench.api.training import check_share, draw_at, stream_recipes
from spot_diff_bench.core.case import Case, Coords, plain_level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.following import MovingLimit
from spot_diff_bench.interop.parquet.rows import case_to_grade
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS
from spot_diff_bench.tracks import Grade, Outcome, track_of
from spot_diff_bench.tracks.grading import check_coords, with_coords
from spot_diff_bench.tracks.making import make_case


class Curriculum:
    """Like `stream`, but each track stays near the limit that the rewards of its last `memory` cases show.

    Each series of a track, such as a script of text_read, has its own limit. A track without a physical
    axis keeps its usual levels.
    """

    def __init__(
        self,
        tracks: Sequence[str] = (),
        *,
        seed: int,
        memory: int = 40,
        start: int = 0,
        step: int = 1,
        coords: Coords = "pixel",
    ) -> None:
        check_coords(coords)
        check_share(start, step)
        if type(memory) is not int or memory < LEAST_CLUSTERS:
            raise InputError(f"A curriculum's memory is at least {LEAST_CLUSTERS} cases, not {memory!r}.")
        self._recipes = stream_recipes(tracks, seed, ())
        self._coords, self._position, self._step = coords, start, step
        self._limits = {
            recipe.name: {series: MovingLimit(axis, memory) for series in recipe.track.series or [""]}
            for recipe in self._recipes
            if (axis := recipe.track.axis)
        }
        if not self._limits:
            raise InputError("None of these tracks has a physical axis to follow. Use `stream`.")

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Case:
        draw = draw_at(self._position, self._recipes)
        self._position += self._step
        if limits := self._limits.get(draw.track):
            series = draw.deal("curriculum series", list(limits))
            draw = replace(draw, level=plain_level(limits[series].next_level()), series=series or None)
        return with_coords(make_case(draw), self._coords)

    def tell(self, case: CaseOrRow, reward: float) -> None:
        """Record what a reply earned, from 0 to 1. Only full marks count as a success."""
        if reward is None or not 0 <= reward <= 1:
            raise InputError(f"A reward is a score from 0 to 1, as `score_reply` gives, not {reward!r}.")
        case = case_to_grade(case)
        limits = self._limits.get(case.track, {})
        # The track says whether the case bears on a limit, and where: an identical pair does not.
        trial = next(iter(track_of(case).trials(Outcome(case, None, Grade(0.0)))), None)
        if trial and (limit := limits.get(trial.series) or limits.get("")):
            limit.record(case.id, replace(trial, success=bool(reward == 1)))

    def trl_reward(
        self, prompts: Sequence[Completion] = (), completions: Sequence[Completion] = (), **columns: Any
    ) -> list[float | None]:
        """`trl_reward`, which also tells this curriculum each reward, those of other processes included."""
        cases = cases_of_batch(prompts, len(completions), columns)
        graded = [
            case and (case, score_reply(case, reply)) for case, reply in zip(cases, completions, strict=True)
        ]
        for case, reward in _of_all_processes([pair for pair in graded if pair]):
            self.tell(case, reward)
        return [pair[1] if pair else None for pair in graded]

    @property
    def limits(self) -> dict[str, float]:
        """The present limit of each "track" or "track:series" that has had a reward, in its axis's unit."""
        return {
            f"{track}:{series}".removesuffix(":"): level
            for track, limits in self._limits.items()
            for series, limit in limits.items()
            if (level := limit.estimate()) is not None
        }


def _of_all_processes(own: list[tuple[Case, float]]) -> list[tuple[Case, float]]:
    """Each of TRL's processes reads the whole stream and keeps a slice, so all need the same levels."""
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return own
    shares = [own] * distributed.get_world_size()
    distributed.all_gather_object(shares, own)
    return [pair for share in shares for pair in share]
