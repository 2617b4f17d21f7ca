"""Ask a model, keep its replies, and score them."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.api.scoring import score
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.load import check_case, first_of_each, select
from spot_diff_bench.models.base import Answerer
from spot_diff_bench.models.money.budget import Budget
from spot_diff_bench.models.registry import HUMAN
from spot_diff_bench.runs.asking.estimate import Estimate, estimate_plan
from spot_diff_bench.runs.asking.runner import run_plan
from spot_diff_bench.runs.planning.options import RunOptions, gather_options
from spot_diff_bench.runs.planning.plan import Plan, new_plan, with_cases
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.folder import earlier_run, open_folder
from spot_diff_bench.stored.records import GIVEN_UP, Response
from spot_diff_bench.stored.run import read_run, read_settings
from spot_diff_bench.tracks import Track, track_of

NO_FOLDER = "A run needs a folder for its replies. Give --out, or in Python out=."
_log = logging.getLogger(__name__)


def run(
    adapter: str | Answerer | None = None,
    dataset: str | Path | Iterable[Case] | None = None,
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    budget: Budget | None = None,
    **options: Any,
) -> Score:
    """Ask each case, store the replies in `out`, and score them. The same call resumes.

    `adapter` is a name such as "openai", "package.module:name", or a function, plain or async, from a
    `Question` to text or a `Reply`. `dataset` is a path or cases; the default is the `lite` split. The
    options are the flags of `spot_diff_bench run`, such as `model`, `tracks`, `limit` and `max_tokens`,
    and override those in the YAML file `config`.

    A case that gets no reply raises nothing: the score counts it as an error, and is not complete. Nor does
    reaching `max_cost`, or a `budget` that runs share, once there is a reply: see `Score.stopped_at_cap`.
    With `batch=True, wait=False` it raises `BatchPending` until every batch has been collected.
    """
    if out is None and config is None:
        raise InputError(NO_FOLDER)
    plan, cases = _prepare(adapter, dataset, out, config, options)
    if plan.options.out is None:
        raise InputError(NO_FOLDER)
    with open_folder(plan.options.out) as folder:
        run_plan(with_cases(plan, cases, earlier_run(folder.path)), folder, budget)
        return score(folder.path, cases=cases)


def estimate(
    adapter: str | Answerer | None = None,
    dataset: str | Path | Iterable[Case] | None = None,
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    **options: Any,
) -> Estimate:
    """What `run` would ask with these arguments. It asks nothing, writes nothing and needs no key."""
    plan, cases = _prepare(adapter, dataset, out, config, options)
    found = earlier_run(plan.options.out) if plan.options.out else None
    return estimate_plan(with_cases(plan, cases, found))


def give_up(folder: str | Path) -> Score:
    """Count each question whose last call failed as unanswered, at 0, and score the run.

    It is for cases that a provider always rejects. The folder records it, and the score has a warning.
    """
    path = Path(folder).expanduser()
    read_settings(path)
    with open_folder(path) as opened:
        run = read_run(path)
        if not run.model_replied:
            raise InputError(f"The model has replied to nothing in {path}, so its cases are not the fault.")
        queued = {key for batch in run.batches for key in batch.questions}
        for journal, lines in ((opened.responses, run.responses), (opened.verdicts, run.verdicts)):
            if failed := [line for line in lines.values() if line.failed and line.key not in queued]:
                journal.extend(
                    Response(**line.key._asdict(), reply="", finish_reason=GIVEN_UP, judged=line.judged)
                    for line in failed
                )
        return score(path)


def _prepare(
    adapter: str | Answerer | None,
    dataset: str | Path | Iterable[Case] | None,
    out: str | Path | None,
    config: str | Path | None,
    options: dict[str, Any],
) -> tuple[Plan, list[Case]]:
    in_memory = None if dataset is None or isinstance(dataset, str | PathLike) else list(dataset)
    path = None if in_memory is not None else dataset
    settings = run_options(adapter, config, {"dataset": path, "out": out, **options})
    plan = new_plan(settings, adapter)
    if in_memory is not None:
        cases = _select(in_memory, settings)
    else:
        cases = load_dataset(
            settings.dataset, split=settings.split, tracks=settings.tracks, limit=settings.limit
        )
    kept = answerable(plan, map(track_of, cases))
    return plan, [case for case in cases if track_of(case) in kept]


def run_options(
    adapter: str | Answerer | None, config: str | Path | None, given: dict[str, Any]
) -> RunOptions:
    return gather_options(config, {"adapter": "function" if callable(adapter) else adapter} | given)


def answerable(plan: Plan, tracks: Iterable[Track]) -> list[Track]:
    """The adapter `human` cannot draw a box, so it loses the tracks that need one. Others keep all."""
    every = list(dict.fromkeys(tracks))
    boxed = [track for track in every if plan.model.name == HUMAN and track.kind in ("boxes", "ui_change")]
    if boxed:
        names = " and ".join(track.name for track in boxed)
        said = f"the adapter {HUMAN} cannot give the boxes that {names} would need"
        if boxed == every:
            raise InputError(f"Nothing is left to ask: {said}. Choose other tracks.")
        _log.warning(f"Note: {said}, so those cases are left out.")
    return [track for track in every if track not in boxed]


def _select(cases: Sequence[Case], settings: RunOptions) -> list[Case]:
    if not all(isinstance(case, Case) for case in cases):
        raise InputError("The dataset must be a path, or cases as `load_dataset` returns them.")
    if repeated := [name for name, count in Counter(case.id for case in cases).items() if count > 1]:
        raise InputError(f"The id {repeated[0]} belongs to several cases. Give each case once.")
    for case in cases:
        check_case(case, "The dataset")
    return first_of_each(select(cases, settings.tracks, "The dataset"), settings.limit)
