"""Ask a model, keep its replies, and score them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.api.scoring import score
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.config import Command, RunConfig, read_config
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.datasets.load import check_case, first_of_each, select
from spot_diff_bench.models.base import Answerer
from spot_diff_bench.models.registry import choose_model
from spot_diff_bench.runs.estimate import Estimate, estimate_plan
from spot_diff_bench.runs.plan import Plan, in_folder, plan_chart, plan_run
from spot_diff_bench.runs.session import ask
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.folder import earlier_run, open_folder
from spot_diff_bench.stored.records import GIVEN_UP, Response
from spot_diff_bench.stored.run import read_settings
from spot_diff_bench.tracks import split_names


def run(
    adapter: str | Answerer | None = None,
    dataset: str | Path | Iterable[Case] | None = None,
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    **options: Any,
) -> Score:
    """Ask each case, store the replies in `out`, and score them. The same call resumes.

    `adapter` is a name such as "openai", "package.module:name", or a function, plain or async, from a
    `Question` to text or a `Reply`. `dataset` is a path or cases; the default is the `lite` split. The
    options are the flags of `spot_diff_bench run`, such as `model`, `tracks`, `limit` and `max_tokens`,
    and override those in the YAML file `config`.

    A case that gets no reply raises nothing: the score counts it as an error, and is not complete. Nor does
    reaching `max_cost`, once there is a reply: see `Score.stopped_at_cap`.
    With `batch=True, wait=False` it raises `BatchPending` until every batch has been collected.
    """
    settings = config_of("run", adapter, dataset, out, config, options)
    folder = folder_of(settings)
    return _ask_and_score(_plan(settings, dataset), folder)


def eyechart(
    adapter: str | Answerer | None = None,
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    **options: Any,
) -> Score:
    """Find the model's limit on each track with an axis, from at most `calls` (40) fresh cases each.

    With `images`, a folder or "pack:pages" or a list of such, it plants probes on those, in 12 calls a limit.
    Each limit is in `tracks[NAME].threshold`. A track with several series measures its first, unless it is
    named as in "text_read:Chinese". `seed` is random by default, and recorded. The adapter and the other
    options are as in `run`. The same call resumes, and more `calls` or further `tracks` extend the chart.
    """
    plan = _chart_plan({"adapter": adapter, "out": out, **options}, config)
    return _ask_and_score(plan, folder_of(plan.config))


def estimate(
    adapter: str | Answerer | None = None,
    dataset: str | Path | Iterable[Case] | None = None,
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    **options: Any,
) -> Estimate:
    """What `run` would ask with these arguments. It asks nothing, writes nothing and needs no key."""
    return estimate_in_folder(_plan(config_of("run", adapter, dataset, out, config, options), dataset))


def estimate_eyechart(*, config: str | Path | None = None, **options: Any) -> Estimate:
    """What `eyechart` would ask if no limit were found early."""
    return estimate_in_folder(_chart_plan(options, config))


def give_up(folder: str | Path) -> Score:
    """Count each question whose last call failed as unanswered, at 0, and score the run.

    It is for cases that a provider always rejects. The folder records it, and the score has a warning.
    """
    path = Path(folder).expanduser()
    read_settings(path)
    with open_folder(path) as opened:
        run = opened.found
        if not (run and run.model_replied):
            raise InputError(f"The model has replied to nothing in {path}, so its cases are not the fault.")
        queued = {key for batch in run.batches for key in batch.questions}
        for journal, lines in ((opened.responses, run.responses), (opened.verdicts, run.verdicts)):
            if failed := [line for line in lines.values() if line.failed and line.key not in queued]:
                journal.extend(
                    [
                        Response(**line.key._asdict(), reply="", finish_reason=GIVEN_UP, judged=line.judged)
                        for line in failed
                    ]
                )
        return score(path)


def frozen_seeds() -> list[int]:
    return [split.seed for split in load_freeze().splits.values()]


def _ask_and_score(plan: Plan, path: Path) -> Score:
    with open_folder(path) as folder:
        ask(plan, folder)
        return score(path, cases=plan.chosen)


def estimate_in_folder(plan: Plan) -> Estimate:
    return estimate_plan(in_folder(plan, earlier_run(plan.config.out) if plan.config.out else None))


def folder_of(config: RunConfig) -> Path:
    if config.out is None:
        raise InputError("A run needs a folder for its replies. Give --out, or in Python out=.")
    return config.out


def _chart_plan(given: dict[str, Any], file: str | Path | None) -> Plan:
    return plan_chart(choose_model(read_config("eyechart", given, file)), frozen_seeds())


def config_of(
    command: Command,
    adapter: str | Answerer | None,
    dataset: str | Path | Iterable[Case] | None,
    out: str | Path | None,
    file: str | Path | None,
    options: dict[str, Any],
) -> RunConfig:
    path = dataset if isinstance(dataset, str | PathLike) else None
    return read_config(command, {"adapter": adapter, "dataset": path, "out": out, **options}, file)


def _plan(config: RunConfig, dataset: str | Path | Iterable[Case] | None) -> Plan:
    return plan_run(choose_model(config), chosen_cases(config, dataset))


def chosen_cases(config: RunConfig, dataset: str | Path | Iterable[Case] | None) -> Sequence[Case]:
    if dataset is None or isinstance(dataset, str | PathLike):
        return load_dataset(config.dataset, split=config.split, tracks=config.tracks, limit=config.limit)
    return _select(list(dataset), config)


def _select(cases: Sequence[Case], config: RunConfig) -> list[Case]:
    if not all(isinstance(case, Case) for case in cases):
        raise InputError("The dataset must be a path, or cases as `load_dataset` returns them.")
    if repeated := [name for name, count in Counter(case.id for case in cases).items() if count > 1]:
        raise InputError(f"The id {repeated[0]} belongs to several cases. Give each case once.")
    for case in cases:
        check_case(case, "The dataset")
    return first_of_each(select(cases, split_names(config.tracks), "The dataset"), config.limit)
