"""Write a trainer's file, from fresh cases or from a dataset that holds none of the benchmark's."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.api.freeze import load_freeze
from spot_diff_bench.api.training import Levels, draw_at, stream_recipes
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT, atomic_output
from spot_diff_bench.core.parallel import FEW_ITEMS, Pool
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.datasets.recipes import Recipe
from spot_diff_bench.interop.parquet.table import SUFFIX, write_rows
from spot_diff_bench.interop.parquet.trainers import SCHEMAS
from spot_diff_bench.runs.planning.options import RunOptions, refuse_others
from spot_diff_bench.tracks.grading import with_coords
from spot_diff_bench.tracks.making import make_case

DEFAULT_N = 100
_FILE = f"train{SUFFIX}"


def export_for_training(
    format: str, out: Path, settings: RunOptions, seed: int | None, n: int | None, levels: Levels | None
) -> tuple[Path, int]:
    """The file that was written, and the number of its rows."""
    if settings.split:
        raise InputError(
            "A split is the benchmark's own test cases. Leave out --split to train on fresh ones."
        )
    cases: Iterable[Case]
    if settings.dataset:
        refuse_others({"seed": seed, "n": n, "level": levels or None}, (), "An export of a --dataset")
        cases = _stored(settings)
        total = len(cases)
    else:
        if settings.limit:
            raise InputError("--limit is for a --dataset. Give the number of fresh cases with --n.")
        if n is not None and (type(n) is not int or n < 1):
            raise InputError(f"--n must be a whole number from 1 up, not {n!r}.")
        recipes = stream_recipes(settings.tracks, 0 if seed is None else seed, levels or ())
        total = (n or DEFAULT_N) * len(recipes)
        cases = _fresh(recipes, total)

    schema, one_file = SCHEMAS[format], out.suffix.lower() == SUFFIX
    shown = with_progress(cases, "Writing rows", total)
    rows = (schema.row(with_coords(case, settings.coords), index) for index, case in enumerate(shown))
    with atomic_output(out) as draft:
        file = draft if one_file else draft / _FILE
        file.parent.mkdir(exist_ok=True)
        with file.open("wb") as sink:
            write_rows(sink, schema.columns, rows, {"format": FORMAT})
    return out if one_file else out / _FILE, total


def _stored(settings: RunOptions) -> list[Case]:
    cases = load_dataset(settings.dataset, tracks=settings.tracks, limit=settings.limit)
    if frozen := list(filter(load_freeze().holds, cases)):
        raise InputError(
            f"{settings.dataset} holds the benchmark's own test cases, such as {frozen[0].id}. "
            "Leave out --dataset to train on fresh ones."
        )
    check_images(cases)
    return cases


def _fresh(recipes: Sequence[Recipe], total: int) -> Iterator[Case]:
    draws = (draw_at(position, recipes) for position in range(total))
    # A browser always gets a process of its own, so that it ends with the work.
    in_process = total < FEW_ITEMS and all(recipe.track.reproducible for recipe in recipes)
    with Pool() as pool:
        yield from map(make_case, draws) if in_process else pool.map(make_case, draws)
