"""A ranking as a page that prints on one sheet, of A4 or Letter."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from spot_diff_bench.core.messages import one_line
from spot_diff_bench.reports.ranking import words
from spot_diff_bench.reports.ranking.outcome import Sweep
from spot_diff_bench.reports.ranking.scatter import HEIGHT, color_of, draw_scatter
from spot_diff_bench.reports.ranking.standings import Ranking
from spot_diff_bench.reports.sheets import write_sheet
from spot_diff_bench.reports.words import run_settings
from spot_diff_bench.scoring.lineup import Standing
from spot_diff_bench.stored.run import REPORT_FILE

MOST_COLUMNS, MOST_CAUTIONS = 8, 5
_LONGEST_CAUTION = 260
# In CSS pixels. Letter is the shorter sheet, less its margins. The rest are the heights in sheet.css.
_SHEET, _FIXED, _ROW, _LINE, _SENTENCE, _NOTE = 960, 130, 32, 16, 20, 14


def write_page(path: Path, ranking: Ranking, sweep: Sweep | None = None) -> None:
    verdict = " ".join(words.verdict(ranking))
    basis = " ".join([words.basis(ranking), *(sweep.money() if sweep else ())])
    problems = [f"{name}: {problem}" for name, problem in sweep.problems.items()] if sweep else []
    cautions = [one_line(text, _LONGEST_CAUTION) for text in (*problems, *words.cautions(ranking))]
    if hidden := len(cautions[MOST_CAUTIONS:]):
        cautions[MOST_CAUTIONS:] = [f"{hidden} more warnings are in the terminal and in the runs' reports."]
    scatter = draw_scatter(ranking)
    signatures = list(
        dict.fromkeys(standing.score.signature for standing in ranking.standings[:MOST_COLUMNS])
    )
    height = (
        _FIXED
        + _ROW * len(ranking.standings)
        + (HEIGHT + 50) * bool(scatter)
        + sum(_LINE * len(lines) + 50 for lines in (ranking.tracks, ranking.limits) if lines)
        + _SENTENCE * _lines([verdict], 55)
        + _NOTE * _lines([basis, *cautions, *signatures], 115)
    )
    write_sheet(
        path,
        "ranking.html.jinja",
        ranking=ranking,
        verdict=verdict,
        basis=basis,
        cautions=cautions,
        scatter=scatter,
        signatures=signatures,
        columns=min(len(ranking.standings), MOST_COLUMNS),
        zoom=round(min(_SHEET / height, 1), 3),
        words=words,
        color_of=color_of,
        settings=lambda standing: " · ".join(run_settings(standing.score)),
        link=lambda standing: _link(standing, path),
    )


def _lines(texts: Sequence[str], characters: int) -> int:
    """Reckoned generously, as the reader's typeface is unknown."""
    return sum(math.ceil(len(text) / characters) for text in texts)


def _link(standing: Standing, page: Path) -> str | None:
    """To the run's report, if that lies under the page's folder, so that the page gives no path away."""
    report, folder = Path(standing.folder).resolve() / REPORT_FILE, page.parent.resolve()
    if not (report.is_file() and report.is_relative_to(folder)):
        return None
    return quote(os.fsencode(report.relative_to(folder).as_posix()))
