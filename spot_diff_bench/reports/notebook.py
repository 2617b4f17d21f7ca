"""A result as Python shows it: the terminal's text, and in a notebook the picture of its limits too."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape

from rich.console import Console

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import visible
from spot_diff_bench.reports.chart.layout import draw_chart
from spot_diff_bench.reports.ranking.standings import Ranking
from spot_diff_bench.reports.terminal.check import print_check
from spot_diff_bench.reports.terminal.comparison import print_comparison
from spot_diff_bench.reports.terminal.page import WIDEST
from spot_diff_bench.reports.terminal.ranking import print_ranking
from spot_diff_bench.reports.terminal.score import print_score
from spot_diff_bench.scoring.comparison import Comparison
from spot_diff_bench.scoring.model import Result, Score
from spot_diff_bench.scoring.regression import Check
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.tracks import Track, get_track

_PRINTERS: dict[type[Result], Callable[..., None]] = {
    Score: print_score,
    Comparison: print_comparison,
    Ranking: print_ranking,
    Check: print_check,
}


@dataclass(frozen=True)
class _ScoreAlone:
    """A score holds no cases, so its picture has no samples."""

    score: Score
    cases: Mapping[str, Sequence[CaseResult]] = field(default_factory=dict)

    def track(self, name: str, series: str | None = None) -> Track:
        return get_track(name).for_series(series)


def as_text(result: Result) -> str:
    text = io.StringIO()
    console = Console(file=text, width=WIDEST, color_system=None, force_jupyter=False)
    next(show for kind, show in _PRINTERS.items() if isinstance(result, kind))(result, console=console)
    return text.getvalue().rstrip()


def as_html(result: Result) -> str:
    page = f"<pre>{escape(str(result))}</pre>"
    # A score that was read from a file may be of a track that this process lacks.
    with suppress(InputError):
        if isinstance(result, Score) and (chart := draw_chart([_ScoreAlone(result)], [result.model], {})):
            source = f"data:image/svg+xml;base64,{base64.b64encode(chart.encoded('.svg')).decode()}"
            page += f'<img style="max-width: 100%" alt="{escape(visible(chart.description))}" src="{source}">'
    return page
