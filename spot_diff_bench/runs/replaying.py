"""An eye chart's cases, made again from its seed and the grades that steered it."""

from collections.abc import Iterator, Sequence
from functools import partial

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.runs.staircase import Staircase, Step, make_chart_case
from spot_diff_bench.stored.records import EyeChart
from spot_diff_bench.stored.run import TRIALS_FILE
from spot_diff_bench.tracks import BUILT_IN, Draw
from spot_diff_bench.tracks.probes.series import is_private


def replay_cases(chart: EyeChart, steps: Sequence[Step], pool: Pool, *, encode: bool = False) -> list[Case]:
    """In the order of a run folder. Raises unless the steps are just those that the method leads to."""
    draws = replay_draws(chart, steps)
    return sorted(pool.map(partial(make_chart_case, encode=encode), draws), key=lambda case: case.id)


def replay_draws(chart: EyeChart, steps: Sequence[Step]) -> list[Draw]:
    limits = [(limit.track, limit.series) for limit in chart.limits]
    if foreign := [
        limit.track for limit in chart.limits if not limit.built_in or limit.track not in BUILT_IN
    ]:
        raise InputError(f"{foreign[0]} is not a track of ours, so no one else could make its cases again.")
    if chart.own_images or any(is_private(limit.series) for limit in chart.limits):
        raise InputError(
            "it was measured on private images, so no one else could make its cases again. "
            "Take a chart on a pack, such as --images pack:pages, into a folder of its own."
        )
    if len(set(limits)) < len(limits):
        raise InputError("its eye chart names a limit twice.")
    if strays := [step for step in steps if (step.track, step.series) not in limits]:
        raise InputError(f"{TRIALS_FILE}: {strays[0].track} is no limit of this chart.")
    if any(step.method != chart.method or (step.no_answer and step.method == 1) for step in steps):
        raise InputError(f"{TRIALS_FILE}: not every trial was steered by the chart's method, {chart.method}.")
    return [draw for limit in chart.limits for draw in _followed(Staircase(limit, chart, steps))]


def _followed(staircase: Staircase) -> Iterator[Draw]:
    name = staircase.limit.track
    claimed = {(step.index, (step.level, *step.probes)) for step in staircase.steps}
    levels = dict(claimed)
    for draw in staircase.replay():
        if draw.index not in levels:
            raise InputError(
                f"{TRIALS_FILE}: {name} ends before its trial {draw.index}. "
                "The same eyechart command finishes the chart."
            )
        if (due := (draw.index, (draw.level, *draw.probes))) not in claimed:
            raise InputError(
                f"{TRIALS_FILE}: trial {draw.index} of {name} is at level "
                f"{levels[draw.index][1:] or levels[draw.index][0]}, "
                f"and the grades before it lead to {draw.probes or draw.level}."
            )
        claimed -= {due}
        yield draw
    if claimed:
        raise InputError(f"{TRIALS_FILE}: the method does not ask trial {min(claimed)[0]} of {name}.")
