"""Run several models from one file, on one budget, and rank them."""

import logging
import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.api.running import frozen_seeds
from spot_diff_bench.api.scoring import rank_stored, score
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import locked_folder, write_json
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.reports.ranking.outcome import Sweep, SweepEstimate, total_cost
from spot_diff_bench.reports.ranking.page import write_page
from spot_diff_bench.runs.estimate import Estimate, estimate_plan, stored_account
from spot_diff_bench.runs.plan import in_folder, plan_chart, plan_run, random_seed
from spot_diff_bench.runs.sweep import Member, ask_sweep
from spot_diff_bench.runs.sweep_file import SweepFile, read_sweep
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, ProfileSource, load_profile
from spot_diff_bench.scoring.lineup import run_names
from spot_diff_bench.stored import sweep as layout
from spot_diff_bench.stored.folder import earlier_run, open_folder
from spot_diff_bench.stored.run import SCORE_FILE, StoredRun

Config: TypeAlias = str | Path | Mapping[str, Any]
_log = logging.getLogger(__name__)


def sweep(
    config: Config,
    out: str | Path | None = None,
    *,
    max_cost: float | str | None = None,
    limit: int | None = None,
    profile: ProfileSource = DEFAULT_PROFILE,
) -> Sweep:
    """Run each model of `config` into `out`/runs, on one budget, and rank them in `out`/ranking.html.

    `config` is a YAML file, or a mapping like one. The other arguments override it. The same call resumes.
    Bad settings raise before anything is asked. After that a model's failure raises nothing, and nor does
    the end of the budget: see `problems` and `stopped_at_cap`.
    """
    file = read_sweep(config, {"out": out, "max_cost": max_cost, "limit": limit})
    if (path := file.shared.out) is None:
        raise InputError("A sweep needs a folder for its runs. Give --out, or in Python out=.")
    record, members = _prepare(file, path, profile)
    with locked_folder(path, "sweep"), ExitStack() as stack:
        write_json(path / layout.SWEEP_FILE, record.model_dump())
        (path / layout.PAGE_FILE).unlink(missing_ok=True)
        folders = {}
        for member in members:
            with member.isolated():
                folders[member] = stack.enter_context(open_folder(member.path))
        held = {member.path for member in folders}
        ask_sweep(folders, record.max_cost, [run for run in layout.every_run(path) if run not in held])
        left = {}
        for member in with_progress(folders, "Scoring"):
            with member.isolated():
                left[member] = _score_and_estimate(member)
        spent, unbilled = _spending(path)
        out_of_money = any(member.out_of_money for member in members)
        result = Sweep(
            spent=spent,
            held=unbilled,
            max_cost=record.max_cost,
            stopped_at_cap=out_of_money,
            to_finish=total_cost([rest for each, rest in left.items() if rest.cost or not each.problem]),
            complete=not out_of_money and not any(each.problem or left[each].requests for each in members),
            problems={each.name: each.problem for each in members if each.problem},
        )
        _rank(result, path, profile)
    return result


def estimate_sweep(
    config: Config,
    out: str | Path | None = None,
    *,
    max_cost: float | str | None = None,
    limit: int | None = None,
    profile: ProfileSource = DEFAULT_PROFILE,
) -> SweepEstimate:
    """What `sweep` would ask with these arguments. It asks nothing, writes nothing and needs no key."""
    file = read_sweep(config, {"out": out, "max_cost": max_cost, "limit": limit})
    # With no folder there is nothing to resume, as in one that does not exist.
    path = file.shared.out or Path(f"{random_seed()}.absent")
    record, members = _prepare(file, path, profile)
    return SweepEstimate(
        {each.name: each.estimate for each in members}, sum(_spending(path)), record.max_cost
    )


def _prepare(file: SweepFile, out: Path, profile: ProfileSource) -> tuple[layout.SweepRecord, list[Member]]:
    earlier, shared = layout.read_record(out), file.shared
    if earlier and earlier.command != file.command and layout.every_run(out):
        raise InputError(f"{out} holds a sweep of `{earlier.command}`. Choose another --out.")
    cap = earlier.max_cost if earlier and shared.max_cost is None else shared.max_cost
    seed = None
    cases: Sequence[Case] = ()
    if file.command == "eyechart":
        seeds = shared.seed, earlier.seed if earlier else None, random_seed()
        seed = next(each for each in seeds if each is not None)
        seeded = (replace(spec, config=spec.config.replaced(seed=seed)) for spec in file.models.values())
        plans = [plan_chart(spec, frozen_seeds()) for spec in seeded]
    else:
        cases = load_dataset(shared.dataset, split=shared.split, tracks=shared.tracks, limit=shared.limit)
        check_images(cases)
        plans = [plan_run(spec, cases) for spec in file.models.values()]
    # A mistyped profile must show before the replies are paid for.
    load_profile(profile, load_freeze().identify(cases).split)
    members = []
    for name, plan in zip(file.models, plans, strict=True):
        path = out / layout.RUNS_FOLDER / name
        members.append(Member(name, plan, path, estimate_plan(in_folder(plan, earlier_run(path)))))
    record = layout.SweepRecord(
        command=file.command, max_cost=None if cap == math.inf else cap, seed=seed, runs=list(file.models)
    )
    return record, members


def _spending(out: Path) -> tuple[float, float]:
    """What was billed, and what else the budget counts."""
    accounts = [stored_account(earlier_run(path)) for path in layout.every_run(out)]
    return sum(each.billed for each in accounts), sum(each.committed - each.billed for each in accounts)


def _score_and_estimate(member: Member) -> Estimate:
    """The estimate is of what it has left to ask."""
    run = earlier_run(member.path)
    member.problem = member.problem or _failures(run)
    # Asking removes the earlier score, so one that is there is up to date.
    if run and (run.responses or run.model_replied) and not (member.path / SCORE_FILE).exists():
        score(member.path, cases=member.plan.chosen)
    return estimate_plan(in_folder(member.plan, run))


def _failures(run: StoredRun | None) -> str | None:
    lines = [*run.responses.values(), *run.verdicts.values()] if run else []
    if not (errors := [line.error for line in lines if line.failed]):
        return None
    return f"{len(errors):,} of its calls failed, the last with: {errors[-1]}"


def _rank(result: Sweep, out: Path, profile: ProfileSource) -> None:
    runs = [run for folder in layout.listed_runs(out) or () if (run := earlier_run(folder))]
    result.unpriced = any(
        line.unpriced for run in runs for line in run.model_calls if run.settings.endpoint is not None
    )
    named = dict(zip(run_names(runs), runs, strict=True))
    try:
        ranking = result.ranking = rank_stored(named, profile)
    except InputError as error:
        # What was spent, and what went wrong, must still be told.
        _log.warning(str(error))
        return
    # The sweep's own lines already say why a model is left out, and that the budget is gone.
    ranking.left_out = [run for run in ranking.left_out if named[run.name].folder.name not in result.problems]
    stops = {stop.describe() for run in runs if (stop := run.settings.stopped_at_cap)}
    for standing in ranking.standings:
        standing.score.warnings = [warning for warning in standing.score.warnings if warning not in stops]
    result.page = out / layout.PAGE_FILE
    write_page(result.page, ranking, result)
