"""Endless fresh cases to train on: a fixed `stream`, or a `Curriculum` that follows the learner."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, Self, TypeAlias

from spot_diff_bench.core.case import Case, Coords, Level, plain_level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.datasets.generate import Recipe, make_cases
from spot_diff_bench.datasets.load import named_tracks
from spot_diff_bench.interop.following import MovingLimit
from spot_diff_bench.interop.trainers import (
    CaseOrRow,
    Completion,
    case_to_grade,
    cases_of_batch,
    rewards_of_batch,
)
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS
from spot_diff_bench.tracks import (
    LATER_TRACKS,
    Draw,
    Grade,
    Outcome,
    Track,
    Tracks,
    split_names,
    track_names,
    track_of,
)
from spot_diff_bench.tracks.grading import check_coords, with_coords
from spot_diff_bench.tracks.making import check_level, make_case

Levels: TypeAlias = Sequence[Level] | Mapping[str, Sequence[Level]] | Mapping[Track, Sequence[Level]]


def stream(
    tracks: Tracks = (),
    *,
    seed: int,
    levels: Levels = (),
    start: int = 0,
    step: int = 1,
    coords: Coords = "pixel",
) -> Iterator[Case]:
    """Cases made one at a time, in memory, with the tracks taking turns. `score_reply` is their reward.

    `tracks` defaults to those of `lite` that need no browser, and your own.
    `levels` are for every track, or by track.
    `start` resumes a stream; `start=rank, step=workers` gives each worker its own share of one.
    `coords` is the convention in which the prompts ask for boxes and points.
    """
    check_coords(coords)
    _check_start_and_step(start, step)
    recipes = stream_recipes(tracks, seed, levels)
    cases = (make_case(_draw_at(position, recipes)) for position in count(start, step))
    return cases if coords == "pixel" else (with_coords(case, coords) for case in cases)


class Curriculum:
    """Like `stream`, but each track stays near the limit that the rewards of its last `memory` cases show.

    Each series of a track, such as a script of text_read, has its own limit. A track without a physical
    axis keeps its usual levels.
    """

    def __init__(
        self,
        tracks: Tracks = (),
        *,
        seed: int,
        memory: int = 40,
        start: int = 0,
        step: int = 1,
        coords: Coords = "pixel",
    ) -> None:
        check_coords(coords)
        _check_start_and_step(start, step)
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
        draw = _draw_at(self._position, self._recipes)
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
        # The track gives the case's series and level. An identical pair has none, and gives no trial.
        trial = next(iter(track_of(case).trials(Outcome(case, None, Grade(0.0)))), None)
        if trial and (limit := limits.get(trial.series) or limits.get("")):
            limit.record(case.id, replace(trial, success=bool(reward == 1)))

    def trl_reward(
        self, prompts: Sequence[Completion] = (), completions: Sequence[Completion] = (), **columns: Any
    ) -> list[float | None]:
        """`trl_reward`, which also tells this curriculum each reward, those of other processes included."""
        cases = cases_of_batch(prompts, len(completions), columns)
        rewards = rewards_of_batch(cases, completions, columns)
        pairs = zip(cases, rewards, strict=True)
        graded = [(case, reward) for case, reward in pairs if case and reward is not None]
        for case, reward in _gathered_from_processes(graded):
            self.tell(case, reward)
        return rewards

    @property
    def limits(self) -> dict[str, float]:
        """The present limit of each "track" or "track:series" that has had a reward, in its axis's unit."""
        return {
            f"{track}:{series}".removesuffix(":"): level
            for track, limits in self._limits.items()
            for series, limit in limits.items()
            if (level := limit.estimate()) is not None
        }


def _check_start_and_step(start: int, step: int) -> None:
    if start < 0 or step < 1:
        raise InputError("A stream's start must be at least 0, and its step at least 1.")


def first_cases(recipes: Sequence[Recipe], total: int) -> Iterator[Case]:
    """The start of a stream, made on every core."""
    with Pool() as pool:
        yield from make_cases([_draw_at(position, recipes) for position in range(total)], pool)


def stream_recipes(tracks: Tracks, seed: int, levels: Levels) -> list[Recipe]:
    if type(seed) is not int:
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    if any(seed == split.seed for split in load_freeze().splits.values()):
        raise InputError(f"Seed {seed} makes the benchmark's own test cases. Train on any other seed.")
    keyed = levels.items() if isinstance(levels, Mapping) else ()
    by_track = {name: own for track, own in keyed for name in split_names(track)}
    chosen = named_tracks(tracks or list(by_track))
    chosen = chosen or [track for track in named_tracks(track_names()) if _streams_by_default(track)]
    if not isinstance(levels, Mapping):
        by_track = {track.name: levels for track in chosen}
    if unused := by_track.keys() - {track.name for track in chosen}:
        raise InputError(f"Levels are given for {', '.join(sorted(unused))}, which the stream does not hold.")
    recipes = [Recipe(track.name, seed, tuple(by_track.get(track.name, ()))) for track in chosen]
    for track, recipe in zip(chosen, recipes, strict=True):
        for level in recipe.levels:
            check_level(track, level)
    return recipes


def _streams_by_default(track: Track) -> bool:
    # A track that we add must not change the stream that a seed already gives.
    return track.reproducible and track.name not in LATER_TRACKS


def _draw_at(position: int, recipes: Sequence[Recipe]) -> Draw:
    # The order of each round is drawn, or a worker whose step is the number of tracks would see one track.
    recipe = Draw(recipes[0].seed, "stream", position).deal("track", recipes)
    return recipe.draw(position // len(recipes))


def _gathered_from_processes(own: list[tuple[Case, float]]) -> list[tuple[Case, float]]:
    """Each of TRL's processes reads the whole stream and keeps a slice, so all need the same levels."""
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return own
    shares = [own] * distributed.get_world_size()
    distributed.all_gather_object(shares, own)
    return [pair for share in shares for pair in share]
