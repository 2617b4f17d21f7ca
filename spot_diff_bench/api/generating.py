"""Make cases, in worker processes or on Ray."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path

from spot_diff_bench.core.case import Level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import listing
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.freeze import Freeze, Split, load_freeze
from spot_diff_bench.datasets.generate import Generated, Recipe, generate_track
from spot_diff_bench.datasets.load import holds_cases_files, named_tracks
from spot_diff_bench.interop.parquet.cluster import Cluster, generate_shards
from spot_diff_bench.interop.parquet.export import write_card
from spot_diff_bench.interop.parquet.shards import shard_path
from spot_diff_bench.tracks import (
    Track,
    Tracks,
    all_track_names,
    canonical_name,
    get_track,
    split_names,
    track_names,
)
from spot_diff_bench.tracks.making import check_level, check_series

DEFAULT_TRACK = "change_spot"
EXECUTORS = ("local", "ray")
_log = logging.getLogger(__name__)


def generate(
    out: str | PathLike[str],
    *,
    split: str | None = None,
    tracks: Tracks = (),
    n: int | None = None,
    seed: int | None = None,
    levels: Sequence[Level] = (),
    html: str | PathLike[str] | None = None,
    images: str | PathLike[str] | None = None,
    force: bool = False,
    workers: int | None = None,
    executor: str = "local",
    address: str | None = None,
    series: str | None = None,
) -> list[Generated]:
    """Make cases in `out`: a split's sizes and levels, or `n` of each track (change_spot if none is named).

    `seed` is the split's by default. `series` makes only cases of one threshold, such as text_read's
    "English"; so does the track name "text_read:English". Identical cases that are there are left alone;
    different ones are an error unless `force` is set. An interrupted call resumes.

    The executor "ray" writes the same cases as parquet shards. It uses the cluster at `address`, or the
    one that this process is connected to, or else a private one on this machine.
    """
    folder = Path(out).expanduser()
    _check_executor(executor, address, folder)
    if seed is not None and type(seed) is not int:
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be at least 1, not {workers}.")
    freeze = load_freeze()
    chosen = freeze.split(split)
    named = _named_series(tracks)
    sizes = _sizes(freeze, split, named_tracks(list(named)), n)
    series_of = {name: named.get(name) or series for name in sizes}
    recipes = [
        Recipe.of_split(chosen, name)
        if split
        else Recipe(name, chosen.seed, version=_home(freeze, name).version)
        for name in sizes
    ]
    folders = {kind: Path(path).expanduser() for kind, path in (("html", html), ("images", images)) if path}
    for kind in folders:
        if not any(recipe.track.source_kind == kind for recipe in recipes):
            takers = [name for name in track_names() if get_track(name).source_kind == kind]
            raise InputError(f"--{kind} needs --track {' or '.join(takers)}.")
    for recipe in recipes:
        check_series(recipe.track, series_of[recipe.name])
        for level in levels:
            check_level(recipe.track.for_series(series_of[recipe.name]), level)

    seed = chosen.seed if seed is None else seed
    tests = (other for other in freeze.splits.values() if other.seed == seed and sizes.keys() & other.tracks)
    if not folders and split is None and any(tests):
        _log.warning(
            f"Note: seed {seed} makes the benchmark's own test cases. "
            "For training or a check of contamination, give another --seed."
        )
    results = []
    with closing(Cluster(address, workers)) as cluster, Pool(workers) as pool:
        for usual, size in zip(recipes, sizes.values(), strict=True):
            own = folders.get(usual.track.source_kind or "")
            sources, skipped = _survey(usual.track, own)
            recipe = replace(
                usual,
                seed=seed,
                levels=tuple(levels) or usual.levels,
                series=series_of[usual.name] or usual.series,
                sources=sources,
                folder=own,
            ).resolved_against(freeze)
            if executor == "ray":
                result = generate_shards(recipe, size, folder, cluster, force=force)
            else:
                result = generate_track(recipe, size, folder, pool, force=force)
            results.append(replace(result, notes=[*skipped, *result.notes]))
    if executor == "ray":
        write_card(folder, chosen if split else _home(freeze, next(iter(sizes))))
    return results


def _named_series(tracks: Tracks) -> dict[str, str]:
    """Each track with the series that follows its name, as in "text_read:digits", if any."""
    named: dict[str, str] = {}
    for text in split_names(tracks):
        name, _, series = text.partition(":")
        if named.setdefault(canonical_name(name), series) != series:
            raise InputError(f"A dataset holds one series of {name}. Make each in a folder of its own.")
    return named


def _check_executor(executor: str, address: str | None, out: Path) -> None:
    if executor not in EXECUTORS:
        raise InputError(f"There is no executor {executor!r}. Choose {' or '.join(EXECUTORS)}.")
    if address is not None and executor != "ray":
        raise InputError("--address names a Ray cluster. Add --executor ray, or leave it out.")
    # A folder is read in one form, so the tracks in the other would be passed over.
    if executor == "ray" and holds_cases_files(out):
        raise InputError(f"{out} holds a dataset of image files, not parquet shards. Choose another --out.")
    if executor == "local" and any(shard_path(out / name, 0).exists() for name in all_track_names()):
        raise InputError(f"{out} holds parquet shards. Add --executor ray, or choose another --out.")


def _sizes(freeze: Freeze, split: str | None, tracks: Sequence[Track], n: int | None) -> dict[str, int]:
    if split is not None and n is not None:
        raise InputError("A split fixes the number of cases. Give --split or --n, not both.")
    if n is not None and n < 1:
        raise InputError(f"The number of cases must be at least 1, not {n}.")
    names = [track.name for track in tracks] or (
        list(freeze.split(split).tracks) if split else [DEFAULT_TRACK]
    )
    frozen = {
        name: (freeze.split(split) if split else _home(freeze, name)).tracks.get(name) for name in names
    }
    if n is None and (unsized := [name for name in names if frozen[name] is None]):
        holder = f"The split {split} does not hold" if split else "No split holds"
        raise InputError(f"{holder} {', '.join(unsized)}. Say how many cases to make with --n.")
    return {name: n or (own.n if own else 0) for name, own in frozen.items()}


def _home(freeze: Freeze, name: str) -> Split:
    """The first split that holds this track, or else the default one."""
    holding = (split for split in freeze.splits.values() if name in split.tracks)
    return next(holding, freeze.split())


def _survey(track: Track, folder: Path | None) -> tuple[tuple[Path, ...], list[str]]:
    if folder is None:
        return (), []
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    sources = track.survey(folder)
    skipped = [f"Skipped {path}: {reason}" for path, reason in sources.skipped.items()]
    if not sources.usable:
        raise InputError(f"{folder} holds no file that {track.name} can use.\n{listing(skipped)}".rstrip())
    return sources.usable, skipped
