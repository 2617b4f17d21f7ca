"""Endless fresh cases to train on."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import TypeAlias

from spot_diff_bench.api.cases import named_tracks
from spot_diff_bench.api.freeze import load_freeze
from spot_diff_bench.core.case import Case, Coords, Level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.recipes import Recipe
from spot_diff_bench.tracks import LATER_TRACKS, Draw, Track, track_names
from spot_diff_bench.tracks.grading import check_coords, with_coords
from spot_diff_bench.tracks.making import check_level, make_case

Levels: TypeAlias = Sequence[Level] | Mapping[str, Sequence[Level]]


def stream(
    tracks: Sequence[str] = (),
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
    check_share(start, step)
    recipes = stream_recipes(tracks, seed, levels)
    cases = (make_case(draw_at(position, recipes)) for position in count(start, step))
    return cases if coords == "pixel" else (with_coords(case, coords) for case in cases)


def check_share(start: int, step: int) -> None:
    if start < 0 or step < 1:
        raise InputError("A stream's start must be at least 0, and its step at least 1.")


def stream_recipes(tracks: Sequence[str], seed: int, levels: Levels) -> list[Recipe]:
    if type(seed) is not int:
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    if any(seed == split.seed for split in load_freeze().splits.values()):
        raise InputError(f"Seed {seed} makes the benchmark's own test cases. Train on any other seed.")
    chosen = named_tracks(tracks or (list(levels) if isinstance(levels, Mapping) else ()))
    chosen = chosen or [track for track in named_tracks(track_names()) if _streams_by_default(track)]
    by_track = levels if isinstance(levels, Mapping) else {track.name: levels for track in chosen}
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


def draw_at(position: int, recipes: Sequence[Recipe]) -> Draw:
    # The order of each round is drawn, or a worker whose step is the number of tracks would see one track.
    recipe = Draw(recipes[0].seed, "stream", position).deal("track", recipes)
    return recipe.draw(position // len(recipes))
