"""The leaderboard's entries that come with the package."""

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.core.files import read_json, validate
from spot_diff_bench.reports.terminal.page import Page, figure
from spot_diff_bench.runs.opening import shipped_entries
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.run import SCORE_FILE


def print_entries(console: Console | None = None) -> None:
    scores = {
        f"board:{slug}": validate(Score, read_json(folder / SCORE_FILE), str(folder / SCORE_FILE))
        for slug, folder in shipped_entries().items()
    }
    page, column = Page(console), max(map(cell_len, [*scores, "entry"]))
    page.line((f"{'entry':{column}}  split       VPI  model", "bold"))
    for name, score in sorted(scores.items(), key=lambda item: item[1].dataset.split):
        model = score.model + " (tool-assisted)" * bool(score.tools)
        page.line(
            f"{name:{column}}  {score.dataset.split:8}  {figure(score.vpi[DEFAULT_PROFILE]):>5}  {model}"
        )
    page.line()
    page.line(("Set your run beside one of its split: spot_diff_bench compare RUN board:NAME", "dim"))
