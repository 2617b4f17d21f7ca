"""Writing the report of one or several runs, and the picture of their limits."""

import hashlib
import io
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from spot_diff_bench.core.case import STATUSES, Case, Usage
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import to_json, write_whole
from spot_diff_bench.core.images import Picture
from spot_diff_bench.reports.chart.drawing import Drawing
from spot_diff_bench.reports.chart.layout import draw_chart
from spot_diff_bench.reports.html.cases import browser_data, share_cases
from spot_diff_bench.reports.html.curves import Chart, charts_of
from spot_diff_bench.reports.html.embedding import Images, choose_images
from spot_diff_bench.reports.html.prepared import add_prepared
from spot_diff_bench.reports.html.runs import ShownRun, notices, show_runs
from spot_diff_bench.reports.html.sizes import SizeChart, size_charts_of
from spot_diff_bench.reports.html.tables import Bars, Heat, breakdowns_of, figures_of
from spot_diff_bench.reports.image_sets import with_folder_names
from spot_diff_bench.reports.templating import templates_of
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.model import PerCase
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.spending import cost_of_run, latency_of_run
from spot_diff_bench.stored.images import find_images, keep_report
from spot_diff_bench.stored.records import total_usage
from spot_diff_bench.stored.run import CHART_FILES, REPORT_FILE
from spot_diff_bench.tracks import Track, all_track_names

IMAGE_MEGABYTES = 16
_SCRIPTS = ("pictures.js", "viewer.js", "answers.js", "browser.js")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Section:
    track: Track
    summary: str
    """The task of each form of the track that was asked."""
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
    withheld = _withheld(runs)
    each = image_bytes / 2 if any(run.score.variant.sending for run in runs) else image_bytes
    images = choose_images(shared, found, each, None if public else path.parent, withheld)
    stored = {element.digest for element in images.elements}
    images.elements.extend(e for e in add_prepared(runs, shared, found, each) if e.digest not in stored)
    chart = _draw(runs, found if image_bytes else {})
    if chart:
        for file in chart_files:
            write_whole(file, chart.encoded(file.suffix))
    script = "".join((files(__package__) / "templates" / name).read_text("utf-8") for name in _SCRIPTS)
    template = templates_of(__package__, spending=_spending).get_template("report.html.jinja")
    pieces = template.generate(
        runs=runs,
        scores=[run.score for run in runs],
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


def write_picture(
    path: Path, scored: Sequence[ScoredRun], profile: Profile, found: Mapping[str, Picture], public: bool
) -> None:
    """The picture of the limits alone. Its samples are cut from the images in `found`."""
    chart = _draw(show_runs(scored, profile, public), found)
    if chart is None:
        raise InputError("None of these runs has a threshold to draw. `spot_diff_bench eyechart` finds them.")
    write_whole(path, chart.encoded(path.suffix))


def _draw(runs: Sequence[ShownRun], found: Mapping[str, Picture]) -> Drawing | None:
    withheld = _withheld(runs)
    pictures = {digest: picture for digest, picture in found.items() if digest not in withheld}
    cleaned = [replace(run.scored, score=run.score) for run in runs]
    return draw_chart(cleaned, [run.label for run in runs], pictures)


def _withheld(runs: Sequence[ShownRun]) -> set[str]:
    """The hashes of the images that must stay out of the report."""
    cases = (case for run in runs for case in run.scored.stored.cases if run.withholds(case))
    return {image.digest for case in cases for image in case.images}


def report_beside_score(run: ScoredRun, profile: Profile, cases: Iterable[Case]) -> None:
    """The run's own report and picture. Whatever goes wrong in drawing them, the score stands."""
    path, *charts = (run.stored.folder / name for name in (REPORT_FILE, *CHART_FILES))
    try:
        for chart in charts:
            chart.unlink(missing_ok=True)
        budget = IMAGE_MEGABYTES * 1e6
        write_report(path, [run], profile, cases=cases, image_bytes=budget, public=False, chart_files=charts)
    except Exception as error:
        _log.warning(f"The score is stored, but {path} could not be written: {error!r}")
        # An earlier one would pass for a report of this score.
        with suppress(OSError):
            keep_report(run.stored.folder, find_images([run.stored]))
            path.unlink()


def _holding(track: str, runs: Sequence[ShownRun]) -> list[ShownRun]:
    return [run for run in runs if track in run.score.tracks]


def _section(name: str, runs: Sequence[ShownRun]) -> _Section:
    own = _holding(name, runs)
    track = own[0].scored.track(name)
    bars, heats = breakdowns_of(track, own)
    sizes = list(size_charts_of(track, own))
    forms = [
        run.scored.track(name, limit.series)
        for run in own
        if run.score.eyechart
        for limit in run.score.tracks[name].threshold or ()
        if limit.crossing != "no_fit"
    ]
    summary = " ".join(dict.fromkeys(form.summary for form in forms or [track]))
    charts = [
        replace(chart, title=with_folder_names(chart.title, (run.score for run in runs)))
        for chart in charts_of(track, own)
    ]
    return _Section(track, summary, own, figures_of(track, own), charts, bars, heats, sizes)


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
