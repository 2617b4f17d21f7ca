"""`sweep`, and what it would cost."""

import logging
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.api.charting import random_seed
from spot_diff_bench.api.scoring import rank_stored
from spot_diff_bench.api.sweeping.entrants import ChartEntrant, Entrant, RunEntrant
from spot_diff_bench.api.sweeping.rounds import Rounds, failures, isolated
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_json
from spot_diff_bench.core.messages import dollars
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.models.money.budget import Budget
from spot_diff_bench.reports.ranking.outcome import Sweep, SweepEstimate, total_cost
from spot_diff_bench.reports.ranking.page import write_page
from spot_diff_bench.runs.asking.accounts import shared_budget
from spot_diff_bench.runs.asking.estimate import Estimate
from spot_diff_bench.runs.sweeping import folder as layout
from spot_diff_bench.runs.sweeping.config import Listed, Terms, read_sweep
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, ProfileSource, load_profile
from spot_diff_bench.scoring.lineup import run_names
from spot_diff_bench.stored.folder import earlier_run
from spot_diff_bench.stored.records import CapStop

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
    terms, listed = read_sweep(config, {"out": out, "max_cost": max_cost, "limit": limit})
    if terms.out is None:
        raise InputError("A sweep needs a folder for its runs. Give --out, or in Python out=.")
    path = terms.out.expanduser()
    record, estimates = _prepare(terms, listed, path, profile)
    with layout.hold(path):
        write_json(path / layout.SWEEP_FILE, record.model_dump())
        (path / layout.PAGE_FILE).unlink(missing_ok=True)
        budget = None if record.max_cost is None else shared_budget(record.max_cost, layout.every_run(path))
        for entrant in estimates:
            with isolated(entrant):
                entrant.record_stop(None)
        rounds = Rounds(estimates, budget)
        rounds.ask()
        left = {}
        for entrant in with_progress(estimates, "Scoring"):
            with isolated(entrant):
                left[entrant] = _wind_up(entrant, budget if rounds.out_of_money else None)
        result = Sweep(
            spent=(budget or shared_budget(math.inf, layout.every_run(path))).spent,
            max_cost=record.max_cost,
            stopped_at_cap=rounds.out_of_money,
            to_finish=total_cost([rest for each, rest in left.items() if rest.cost or not each.problem]),
            complete=not rounds.out_of_money
            and not any(each.problem or left[each].requests for each in estimates),
            problems={each.name: each.problem for each in estimates if each.problem},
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
    terms, listed = read_sweep(config, {"out": out, "max_cost": max_cost, "limit": limit})
    # With no folder there is nothing to resume, as in one that does not exist.
    path = terms.out.expanduser() if terms.out else Path(f"{random_seed()}.absent")
    record, estimates = _prepare(terms, listed, path, profile)
    spent = shared_budget(math.inf, layout.every_run(path)).spent
    return SweepEstimate(
        {each.name: estimate for each, estimate in estimates.items()}, spent, record.max_cost
    )


def _prepare(
    terms: Terms, listed: list[Listed], out: Path, profile: ProfileSource
) -> tuple[layout.SweepRecord, dict[Entrant, Estimate]]:
    earlier = layout.read_record(out)
    if earlier and earlier.command != terms.command and layout.every_run(out):
        raise InputError(f"{out} holds a sweep of `{earlier.command}`. Choose another --out.")
    cap = earlier.max_cost if earlier and terms.max_cost is None else terms.max_cost
    runs, seed, cases = out / layout.RUNS_FOLDER, None, []
    entrants: list[Entrant]
    if terms.command == "eyechart":
        seeds = terms.seed, earlier.seed if earlier else None, random_seed()
        seed = next(each for each in seeds if each is not None)
        entrants = [ChartEntrant(each, runs / each.name, terms.calls, seed) for each in listed]
    else:
        chosen = listed[0].settings
        cases = load_dataset(chosen.dataset, split=chosen.split, tracks=chosen.tracks, limit=chosen.limit)
        check_images(cases)
        entrants = [RunEntrant(each, runs / each.name, cases) for each in listed]
    # A mistyped profile must show before the replies are paid for.
    load_profile(profile, load_freeze().identify(cases).split)
    record = layout.SweepRecord(
        command=terms.command,
        max_cost=None if cap == math.inf else cap,
        seed=seed,
        runs=[each.name for each in listed],
    )
    return record, {entrant: entrant.estimate() for entrant in entrants}


def _wind_up(entrant: Entrant, spent: Budget | None) -> Estimate:
    """Score it, and give what it has left to ask. `spent` is the budget, if that is what ended the sweep."""
    left = entrant.estimate()
    if spent and entrant.problem is None and (left.requests or left.judge_requests):
        reason = f"The sweep has used its budget of {dollars(spent.cap)}."
        entrant.record_stop(CapStop(reason=reason, spent=left.spent, to_finish=left.cost))
    entrant.problem = entrant.problem or failures(earlier_run(entrant.folder))
    entrant.write_score()
    return left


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
