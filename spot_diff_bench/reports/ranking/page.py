"""A ranking as a page that is laid out for print."""

import os
from pathlib import Path
from urllib.parse import quote

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.reports.chart.drawing import PICTURE_SUFFIXES
from spot_diff_bench.reports.ranking import words
from spot_diff_bench.reports.ranking.outcome import Sweep
from spot_diff_bench.reports.ranking.scatter import color_of, draw_scatter
from spot_diff_bench.reports.ranking.standings import NOT_RUN, Ranking
from spot_diff_bench.reports.templating import write_sheet
from spot_diff_bench.scoring.lineup import Standing
from spot_diff_bench.stored.run import REPORT_FILE

MOST_COLUMNS = 8


def write_page(path: Path, ranking: Ranking, sweep: Sweep | None = None) -> None:
    scatter = draw_scatter(ranking)
    if path.suffix.lower() in PICTURE_SUFFIXES:
        if scatter is None:
            raise InputError(
                "The ranking's picture shows score against cost, and no model here has a price. "
                "`report --out` draws the runs' limits."
            )
        write_whole(path, scatter.encoded(path.suffix))
        return
    verdict = " ".join(words.verdict(ranking))
    basis = " ".join([words.basis(ranking), *(sweep.money() if sweep else ())])
    problems = [f"{name}: {problem}" for name, problem in sweep.problems.items()] if sweep else []
    write_sheet(
        path,
        "ranking.html.jinja",
        ranking=ranking,
        verdict=verdict,
        basis=basis,
        cautions=[*problems, *words.cautions(ranking)],
        scatter=scatter,
        MOST_COLUMNS=MOST_COLUMNS,
        NOT_RUN=NOT_RUN,
        words=words,
        color_of=color_of,
        link=lambda standing: _link(standing, path),
    )


def _link(standing: Standing, page: Path) -> str | None:
    """To the run's report, if that lies under the page's folder, so that the page gives no path away."""
    report, folder = Path(standing.folder).resolve() / REPORT_FILE, page.parent.resolve()
    if not (report.is_file() and report.is_relative_to(folder)):
        return None
    return quote(os.fsencode(report.relative_to(folder).as_posix()))
