"""The leaderboard's entries that come with the package."""

from rich.console import Console

from spot_diff_bench.core.files import read_json, validate
from spot_diff_bench.reports.terminal.page import Page, figure
from spot_diff_bench.reports.words import with_aid
from spot_diff_bench.runs.opening import shipped_entries
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.run import SCORE_FILE


def print_entries(console: Console | None = None) -> None:
    scores = {
        f"board:{slug}": validate(Score, read_json(folder / SCORE_FILE), str(folder / SCORE_FILE))
        for slug, folder in shipped_entries().items()
    }
    rows = [
        [name, score.dataset.split, figure(score.vpi[DEFAULT_PROFILE]), with_aid(score.model, score)]
        for name, score in sorted(scores.items(), key=lambda item: item[1].dataset.split)
    ]
    page = Page(console)
    page.table(["entry", "split", "VPI", "model"], rows, left=(0, 1, 3), wrap=(3,))
    page.line()
    page.line(("Set your run beside one of its split: spot_diff_bench compare RUN board:NAME", "dim"))
