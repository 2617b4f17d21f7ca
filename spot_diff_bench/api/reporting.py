"""Write report.html."""

import logging
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.api.opening import open_run, score_stored
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.reports.chart.drawing import PICTURE_SUFFIXES
from spot_diff_bench.reports.html.page import IMAGE_MEGABYTES, write_picture, write_report
from spot_diff_bench.reports.html.runs import MOST_RUNS
from spot_diff_bench.reports.steps.page import write_course
from spot_diff_bench.reports.steps.series import read_steps, trace_course
from spot_diff_bench.runs.opening import is_entry, run_folders
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, ProfileSource
from spot_diff_bench.stored.images import find_images
from spot_diff_bench.stored.run import REPORT_FILE

_Place: TypeAlias = str | PathLike[str]
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    path: Path
    embedded: int
    """Cases whose images are inside the file."""
    linked: int
    """Cases whose images it reads from their files, which only works where it was written."""
    left_out: int
    missing: int
    """Cases whose images were not found."""


def report(
    folders: _Place | Sequence[_Place],
    out: _Place | None = None,
    *,
    dataset: _Place | Iterable[Case] | None = None,
    images: float | str = IMAGE_MEGABYTES,
    public: bool = False,
    profile: ProfileSource = DEFAULT_PROFILE,
    steps: str | Sequence[float] | None = None,
) -> Report:
    """Write one run, or several side by side, as a single HTML file. Nothing else is written.

    `out` is by default report.html: in the run's folder, or for several runs or a leaderboard
    entry in the current one.
    A name that ends in .svg, .png or .pdf gets the picture of the runs' limits alone.
    `dataset` holds the pixels of cases that are in no split. `images` is how many megabytes of them to
    embed, or "all" or "none". A `public` report links to no file and names no folder.

    With `steps`, a training step for each of any number of runs, it draws their scores and limits against
    the step instead. "names" reads each step from its folder's name.
    """
    named = [folders] if isinstance(folders, str | PathLike) else folders
    paths = [path for folder in named for path in run_folders(folder)]
    if steps is not None and paths:
        path = _destination(out, ())
        _report_steps(path, list(zip(read_steps(steps, paths), paths, strict=True)), profile)
        return Report(path, embedded=0, linked=0, left_out=0, missing=0)
    if not 1 <= len(paths) <= MOST_RUNS:
        raise InputError(
            f"A report holds 1 to {MOST_RUNS} runs, not {len(paths)}. `compare` ranks any number, "
            "and --steps draws any number of checkpoints."
        )
    path = _destination(out, paths)
    budget = _image_bytes(images)
    cases = load_dataset(dataset) if isinstance(dataset, str | PathLike) else dataset or ()
    runs, profiles = zip(
        *(score_stored(open_run(folder, images=True), profile) for folder in paths), strict=True
    )
    if path.suffix.lower() in PICTURE_SUFFIXES:
        found = find_images([run.stored for run in runs], cases) if budget else {}
        write_picture(path, runs, profiles[0], found, public)
        return Report(path, embedded=0, linked=0, left_out=0, missing=0)
    shown = write_report(path, runs, profiles[0], cases=cases, image_bytes=budget, public=public)
    return Report(path, shown.embedded, shown.linked, shown.left_out, shown.missing)


def _report_steps(path: Path, folders: Sequence[tuple[float, Path]], profile: ProfileSource) -> None:
    scored = [(step, *score_stored(open_run(folder), profile)) for step, folder in folders]
    # An eye chart's profile is of no use, and may be another split's.
    weights = min(scored, key=lambda each: bool(each[1].score.eyechart))[2]
    course = trace_course([(step, run) for step, run, _ in scored], weights)
    for note in course.notes:
        _log.warning("Warning: %s", note)
    write_course(path, course)


def _destination(out: _Place | None, folders: Sequence[Path]) -> Path:
    if out is None:
        return (folders[0] if len(folders) == 1 and not is_entry(folders[0]) else Path()) / REPORT_FILE
    path = Path(out).expanduser()
    if path.is_dir():
        return path / REPORT_FILE
    if path.suffix.lower() not in (".html", ".htm", *PICTURE_SUFFIXES):
        raise InputError(
            f"{path} is neither a folder nor a name that ends in .html, .svg, .png or .pdf. Give --out one."
        )
    return path


def _image_bytes(images: float | str) -> float:
    word = str(images).strip().lower()
    with suppress(ValueError):
        megabytes = float({"all": math.inf, "none": 0}.get(word, word.removesuffix("mb")))
        if megabytes >= 0:
            return megabytes * 1e6
    raise InputError(f"--images is '{images}'. Give a number of megabytes, all or none.")
