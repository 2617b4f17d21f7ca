"""Measure a model's limits with an eye chart."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spot_diff_bench.api.running import NO_FOLDER, answerable, run_options
from spot_diff_bench.api.scoring import score
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.models.base import Answerer
from spot_diff_bench.models.conventions import convention_warning
from spot_diff_bench.models.money.budget import Budget
from spot_diff_bench.models.options import ModelOptions
from spot_diff_bench.runs.asking.chart import ask_chart, estimate_chart
from spot_diff_bench.runs.asking.estimate import Estimate
from spot_diff_bench.runs.planning.options import refuse_others, with_config
from spot_diff_bench.runs.planning.plan import Plan, new_plan, with_cases
from spot_diff_bench.runs.steering import METHOD
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS
from spot_diff_bench.stored.folder import earlier_run, open_folder
from spot_diff_bench.stored.records import EyeChart, Limit
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import BUILT_IN, canonical_name, get_track, track_names
from spot_diff_bench.tracks.making import check_series

DEFAULT_CALLS = 40
MOST_CALLS = 2000
CHART_SETTINGS = ("calls", "seed")
# Small enough for any program to read from JSON without rounding it.
_SEED_BITS = 48
_TAKES = (*ModelOptions.model_fields, "adapter", "out", "tracks", "coords", "probe", "max_cost")


def eyechart(
    adapter: str | Answerer | None = None,
    out: str | Path | None = None,
    *,
    tracks: Sequence[str] = (),
    calls: int | None = None,
    seed: int | None = None,
    config: str | Path | None = None,
    budget: Budget | None = None,
    **options: Any,
) -> Score:
    """Find the model's limit on each track with an axis, from at most `calls` (40) fresh cases each.

    Each limit is in `tracks[NAME].threshold`. A track with several series measures its first, unless it is
    named as in "text_read:Chinese". `seed` is random by default, and recorded. The adapter and the options
    are as in `run`. The same call resumes, and more `calls` or further `tracks` extend the chart.
    """
    plan, limits, seed = _prepare(adapter, out, tracks, calls, seed, config, options)
    if plan.options.out is None:
        raise InputError(NO_FOLDER)
    with open_folder(plan.options.out) as folder:
        ask_chart(_with_chart(plan, limits, seed, earlier_run(folder.path)), folder, budget)
        return score(folder.path)


def estimate_eyechart(
    adapter: str | Answerer | None = None,
    out: str | Path | None = None,
    *,
    tracks: Sequence[str] = (),
    calls: int | None = None,
    seed: int | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Estimate:
    """What `eyechart` would ask if no limit were found early. It asks nothing and writes nothing."""
    plan, limits, seed = _prepare(adapter, out, tracks, calls, seed, config, options)
    found = earlier_run(plan.options.out) if plan.options.out else None
    return estimate_chart(_with_chart(plan, limits, seed, found))


def random_seed() -> int:
    return secrets.randbits(_SEED_BITS)


def _prepare(
    adapter: str | Answerer | None,
    out: str | Path | None,
    tracks: Sequence[str],
    calls: int | None,
    seed: int | None,
    config: str | Path | None,
    options: dict[str, Any],
) -> tuple[Plan, list[Limit], int | None]:
    given = {"out": out, "tracks": tracks or None, "calls": calls, "seed": seed, **options}
    given = with_config(
        config, {name: each for name, each in given.items() if each is not None}, CHART_SETTINGS
    )
    calls, seed = (given.pop(name, None) for name in CHART_SETTINGS)
    from_file = given.pop("adapter", None)
    settings = run_options(adapter or from_file, None, given)
    if settings.batch:
        raise InputError(
            "An eye chart cannot use --batch: each round's levels depend on the last round's replies, and a "
            "batch may take a day. Leave it out, or use `run --split hard --batch`."
        )
    plan = new_plan(settings, adapter)
    refuse_others(settings.model_dump(exclude_defaults=True), _TAKES, "An eye chart")
    limits = _limits(plan, settings.tracks, calls)
    _check_seed(seed)
    return plan, limits, seed


def _limits(plan: Plan, names: Sequence[str], calls: int | None) -> list[Limit]:
    if calls is not None and (type(calls) is not int or not LEAST_CLUSTERS <= calls <= MOST_CALLS):
        raise InputError(f"A limit takes {LEAST_CLUSTERS} to {MOST_CALLS:,} calls, not {calls!r}.")
    measurable = [name for name in track_names() if get_track(name).axis]
    limits = {}
    for text in names or measurable:
        name, _, series = text.partition(":")
        track = get_track(canonical_name(name))
        if track.axis is None:
            raise InputError(
                f"{track.name} has no physical axis. An eye chart takes: {', '.join(measurable)}."
            )
        series = next(
            (known for known in track.series if series.strip().lower() in ("", known.lower())), series
        )
        check_series(track, series)
        limits[track.name, series] = track
    kept = answerable(plan, limits.values())
    return [
        Limit(track=name, series=series, calls=calls or DEFAULT_CALLS, built_in=name in BUILT_IN)
        for (name, series), track in limits.items()
        if track in kept
    ]


def _check_seed(seed: int | None) -> None:
    if seed is not None and type(seed) is not int:
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    if any(seed == split.seed for split in load_freeze().splits.values()):
        raise InputError(
            f"Seed {seed} makes the published test cases. Give another, or none for a random one."
        )


def _with_chart(plan: Plan, limits: Sequence[Limit], seed: int | None, found: StoredRun | None) -> Plan:
    """The folder's own chart is kept, with the further limits and calls that are asked for now."""
    earlier = found.settings.eyechart if found and found.model_replied else None
    if found and earlier and seed not in (None, earlier.seed):
        raise InputError(
            f"{found.folder} holds an eye chart of seed {earlier.seed}. "
            "Leave out --seed to resume it, or choose another --out."
        )
    merged = {(limit.track, limit.series): limit for limit in (earlier.limits if earlier else ())}
    for limit in limits:
        held = merged.setdefault((limit.track, limit.series), limit)
        merged[limit.track, limit.series] = held.model_copy(update={"calls": max(held.calls, limit.calls)})
    seed = earlier.seed if earlier else random_seed() if seed is None else seed
    settings = plan.settings
    settings.eyechart = EyeChart(
        seed=seed, method=earlier.method if earlier else METHOD, limits=list(merged.values())
    )
    placed = any(get_track(limit.track).kind in ("boxes", "point") for limit in limits)
    if placed and (warning := convention_warning(settings.model, settings.coords)):
        settings.warnings.append(warning)
    return with_cases(plan, [], found)
