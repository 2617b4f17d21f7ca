"""The page, put together."""

import base64
import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup

from spot_diff_bench.core.case import STATUSES, Case, Usage
from spot_diff_bench.core.files import to_json, write_whole
from spot_diff_bench.core.messages import visible
from spot_diff_bench.reports.chart.layout import draw_chart
from spot_diff_bench.reports.html.cases import browser_data, share_cases
from spot_diff_bench.reports.html.curves import Chart, charts_of
from spot_diff_bench.reports.html.embedding import Images, choose_images
from spot_diff_bench.reports.html.heats import Heat
from spot_diff_bench.reports.html.runs import ShownRun, notices, show_runs
from spot_diff_bench.reports.html.sizes import SizeChart, size_charts_of
from spot_diff_bench.reports.html.tables import Bars, breakdowns_of, figures_of
from spot_diff_bench.reports.words import (
    GUESSING,
    are_own_cases,
    cost_in_words,
    cost_per_case,
    duration,
    findings,
    index_is_guessing,
    latency_in_words,
    price,
    run_settings,
    too_easy,
    without_label,
)
from spot_diff_bench.scoring.floors import index_floor
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.model import PerCase
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.spending import cost_of_run, latency_of_run
from spot_diff_bench.stored.images import find_images, keep_report
from spot_diff_bench.stored.records import total_usage
from spot_diff_bench.stored.run import REPORT_FILE
from spot_diff_bench.tracks import Track, all_track_names

_SCRIPTS = ("pictures.js", "viewer.js", "answers.js", "browser.js")


@dataclass(frozen=True)
class _Section:
    track: Track
    runs: list[ShownRun]
    """Those that hold the track."""
    figures: dict[str, list[float | None]]
    charts: list[Chart]
    bars: list[Bars]
    heats: list[Heat]
    sizes: list[SizeChart]


@dataclass(frozen=True)
class _Spending:
    questions: int
    usage: Usage
    cost: PerCase | None
    latency: PerCase | None


def write_report(
    path: Path,
    scored: Sequence[ScoredRun],
    profile: Profile,
    *,
    cases: Iterable[Case],
    image_bytes: float,
    public: bool,
    chart_files: Iterable[Path] = (),
) -> Images:
    """`cases` is a further place to look for pixels. A `public` report links to no file.

    The picture of the limits, if there are any, also goes to each of `chart_files`.
    """
    runs = show_runs(scored, profile, public)
    shared = share_cases(runs)
    found = find_images([run.stored for run in scored], cases)
    images = choose_images(shared, found, image_bytes, None if public else path.parent)
    chart = draw_chart(scored, [run.label for run in runs], found if image_bytes else {})
    for file in chart_files if chart else ():
        assert chart is not None
        write_whole(file, chart.encoded(file.suffix))
    script = "".join((files(__package__) / "templates" / name).read_text("utf-8") for name in _SCRIPTS)
    pieces = _template().generate(
        runs=runs,
        several=len(runs) > 1,
        profile=profile.name,
        faults=STATUSES[1:],
        notices=list(notices(runs)),
        sections=[_section(name, runs) for name in all_track_names() if _holding(name, runs)],
        images=images,
        chart=chart,
        # With no "<" in it, nothing that a model wrote can end the element that holds it.
        data=Markup(to_json(browser_data(runs, shared)).replace("<", "\\u003c")),
        script=Markup(script),
        script_hash=hashlib.sha256(script.encode()).digest(),
    )
    # As one string, a single emoji would make each character of the images take four bytes.
    page = io.BytesIO()
    page.writelines(piece.encode("utf-8", "replace") for piece in pieces)
    if path.name == REPORT_FILE and any(
        run.stored.folder.resolve() == path.parent.resolve() for run in scored
    ):
        keep_report(path.parent, found, {image.digest for image in images.elements if image.png})
    write_whole(path, page.getvalue())
    return images


def _holding(track: str, runs: Sequence[ShownRun]) -> list[ShownRun]:
    return [run for run in runs if track in run.score.tracks]


def _section(name: str, runs: Sequence[ShownRun]) -> _Section:
    own = _holding(name, runs)
    track = own[0].scored.track(name)
    bars, heats = breakdowns_of(track, own)
    sizes = list(size_charts_of(track, own))
    return _Section(track, own, figures_of(track, own), charts_of(track, own), bars, heats, sizes)


def _spending(run: ShownRun) -> dict[str, _Spending]:
    """By track, of the replies that count."""
    found = {}
    for name, cases in run.scored.cases.items():
        ids, stored = {result.case.id for result in cases}, run.scored.stored
        lines = {
            key: line for key, line in stored.responses.items() if key.case_id in ids and not line.failed
        }
        part = replace(stored, responses=lines, model_calls=[])
        cost, usage = cost_of_run(part), total_usage(line.usage for line in lines.values())
        found[name] = _Spending(len(lines), usage, cost.per_case if cost else None, latency_of_run(part))
    return found


def _number(value: float | None, digits: int = 2) -> str:
    """An int is a count."""
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.{digits}f}"


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "base64": lambda content: Markup(base64.b64encode(content).decode()),
        "number": _number,
        "percent": lambda share: f"{share * 100:.2f}%",
        "settings": lambda score: " · ".join(run_settings(score)),
        "spending": _spending,
        "too_easy": too_easy,
        "visible": lambda text: visible(str(text)),
    }
    helpers = (
        cost_in_words,
        cost_per_case,
        duration,
        are_own_cases,
        findings,
        index_floor,
        index_is_guessing,
        latency_in_words,
        price,
        without_label,
    )
    environment.filters |= {helper.__name__: helper for helper in helpers}
    environment.globals["GUESSING"] = GUESSING
    return environment.get_template("report.html.jinja")
