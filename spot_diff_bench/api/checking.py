"""Check a new run against its baseline, for a job that must fail when a model gets worse."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from spot_diff_bench.api.opening import open_run, score_stored
from spot_diff_bench.core.config import Sampling
from spot_diff_bench.core.errors import BenchError, InputError
from spot_diff_bench.core.files import write_summary, write_whole
from spot_diff_bench.reports.checks import render_junit, render_markdown, render_text
from spot_diff_bench.runs.staircase import Staircase, read_steps
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, ProfileSource
from spot_diff_bench.scoring.regression import Check, Finding, check_runs
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import Tracks

MAX_AGE = 12.0
"""In hours. It is under a day, so that last night's folder does not pass for tonight's."""
_SETTINGS = ("model", "variant", *Sampling.model_fields)
_Place: TypeAlias = str | PathLike[str]


def assert_no_worse(
    baseline: _Place,
    new: _Place,
    *,
    profile: ProfileSource = DEFAULT_PROFILE,
    tracks: Tracks = (),
    limit: int | None = None,
    max_age: float = MAX_AGE,
    markdown: _Place | None = None,
    junit: _Place | None = None,
) -> Check:
    """Raise AssertionError if the run `new` is shown to be worse than `baseline`, in a score or a limit.

    It also raises that where replies are missing, or `new` was begun more than `max_age` hours ago. The
    findings of a pass say how large a loss each could have missed. Whatever the outcome, the files
    `markdown` and `junit` are replaced. Only $GITHUB_STEP_SUMMARY is added to.
    """
    __tracebackhide__ = True
    found = check(
        baseline,
        new,
        profile=profile,
        tracks=tracks,
        limit=limit,
        max_age=max_age,
        markdown=markdown,
        junit=junit,
    )
    if found.status != "passed":
        raise AssertionError(render_text(found))
    return found


def check(
    baseline: _Place,
    new: _Place,
    *,
    markdown: _Place | None = None,
    junit: _Place | None = None,
    **options: Any,
) -> Check:
    """Runs that cannot be read get reports too, or an earlier pass would stand."""
    try:
        found = _check(baseline, new, **options)
    except (BenchError, OSError) as error:
        fault = Finding(name="runs", status="no verdict", text=str(error))
        _write(Check.of(str(baseline), str(new), [fault]), markdown, junit)
        raise
    _write(found, markdown, junit)
    return found


def _check(
    baseline: _Place,
    new: _Place,
    profile: ProfileSource,
    tracks: Tracks,
    limit: int | None,
    max_age: float = MAX_AGE,
) -> Check:
    if not max_age > 0:
        raise InputError(f"--max-age is {max_age:g}. Give a number of hours above 0, or inf for any age.")
    (before, weights), (after, _) = (
        score_stored(open_run(folder, tracks, limit), profile) for folder in (baseline, new)
    )
    faults = [("new run", text) for text in _why_stale(before, after, max_age)]
    faults += [
        (name, f"Its chart was stopped short on {', '.join(left)}. The same `eyechart` command finishes it.")
        for name, run in (("baseline", before), ("new run", after))
        if (left := _unfinished_tracks(run))
    ]
    findings = [Finding(name=name, status="no verdict", text=text) for name, text in faults]
    return check_runs(before, after, weights, (str(baseline), str(new)), findings)


def _why_stale(before: ScoredRun, after: ScoredRun, max_age: float) -> Iterator[str]:
    baseline, new = before.stored, after.stored
    remedy = "A finished folder is not asked again, so give each run a new --out."
    hours = (datetime.now(UTC) - _began(new)) / timedelta(hours=1)
    alike = all(getattr(before.score, name) == getattr(after.score, name) for name in _SETTINGS)
    if alike and _began(new) == _began(baseline) and baseline.responses.items() <= new.responses.items():
        yield f"It holds the baseline's own replies. {remedy}"
    elif hours > max_age:
        yield f"It was begun {hours:,.1f} hours ago, and --max-age is {max_age:g}. {remedy}"
    elif alike and _began(new) < _began(baseline):
        yield "It is older than the baseline. Give the baseline first."


def _began(run: StoredRun) -> datetime:
    try:
        return datetime.fromisoformat(run.settings.started).astimezone(UTC)
    except ValueError as error:
        raise InputError(f"{run.folder} does not say when it was begun: {error}.") from error


def _unfinished_tracks(run: ScoredRun) -> list[str]:
    """A chart that was interrupted lacks no reply. It is only shorter than it was meant to be."""
    if (chart := run.score.eyechart) is None:
        return []
    steps = read_steps(run.stored.folder)
    chosen = (limit for limit in chart.limits if limit.track in run.cases)
    return list(dict.fromkeys(each.track for each in chosen if Staircase(each, chart, steps).next_draws()))


def _write(found: Check, markdown: _Place | None, junit: _Place | None) -> None:
    if junit is not None:
        write_whole(Path(junit).expanduser(), render_junit(found))
    if markdown is not None:
        write_summary(Path(markdown).expanduser(), render_markdown(found))
