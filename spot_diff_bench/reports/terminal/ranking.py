"""Several runs, in one table."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.core.messages import dollars
from spot_diff_bench.reports.ranking import words
from spot_diff_bench.reports.ranking.outcome import Sweep, SweepEstimate, range_in_words
from spot_diff_bench.reports.ranking.standings import Line, Ranking
from spot_diff_bench.reports.terminal.page import GAP, Page

_TITLE_WIDTH, _CELL_WIDTH = 24, 16
"""The least room in which a wrapped title, and a wrapped limit, are still easy to read."""


def print_ranking(ranking: Ranking, *, details: bool = False, console: Console | None = None) -> None:
    """`details` adds each group, track and each limit. Where there are only limits, they always show."""
    page = Page(console)
    if said := " ".join(words.verdict(ranking)):
        page.flow(said.split(), style="bold")
        page.line()
    places = range(len(ranking.standings))
    rows = [words.headings(ranking), *(words.cells(ranking, place) for place in places)]
    lettered = details or not ranking.figure
    if lettered:
        for row, letter in zip(rows, ["", *map(words.letter, places)], strict=True):
            row.insert(1, letter)
    if not ranking.figure:
        rows = [row[1:] for row in rows]
    model = rows[0].index("model")
    page.table(rows[0], rows[1:], left=(model,), wrap=(model,))
    page.flow(f"{words.basis(ranking)} {words.COLUMNS_NOTE}".split(), style="dim")
    if lettered:
        _print_lines(page, "group", ranking.groups)
        _print_lines(page, "track", ranking.tracks)
        _print_lines(page, "limit", ranking.limits)
        page.line(("* The best, or too close to the best to call.", "dim"))
    page.warnings(list(words.cautions(ranking)))


def print_sweep(sweep: Sweep, console: Console | None = None) -> None:
    page = Page(console)
    if sweep.ranking:
        print_ranking(sweep.ranking, console=console)
    page.warnings([f"{name}: {problem}" for name, problem in sweep.problems.items()])
    page.line()
    page.flow(" ".join(sweep.money()).split())
    if sweep.page:
        page.line(f"Page  {sweep.page}")


def print_estimate(estimate: SweepEstimate, console: Console | None = None) -> None:
    page, runs = Page(console), estimate.runs
    rows = [[name, f"{run.requests:,}", range_in_words(run.cost), run.basis] for name, run in runs.items()]
    total = ["all", f"{sum(run.requests for run in runs.values()):,}", range_in_words(estimate.cost), ""]
    page.table(["run", "requests", "cost", "basis"], [*rows, total], left=(0, 2, 3), wrap=(0, 3))
    page.line()
    spent = f"Spent so far: {dollars(estimate.spent)}." if estimate.spent else ""
    page.flow(f"{spent} {estimate.outlook()}".split())
    page.warnings([f"{name}: {warning}" for name, run in runs.items() for warning in run.warnings])


def _print_lines(page: Page, heading: str, lines: Sequence[Line]) -> None:
    """A column for each run. Runs that do not fit beside the first ones get a further table."""
    if not lines:
        return
    texts = [[f"{cell.text}*" if cell.leads else cell.text for cell in line.cells] for line in lines]
    titles = min(max(cell_len(line.title) for line in lines), _TITLE_WIDTH)
    column = min(max(cell_len(text) for row in texts for text in row), _CELL_WIDTH)
    step, runs = max((page.width - titles) // (column + GAP), 1), len(texts[0])
    for start in range(0, runs, step):
        places = range(start, min(start + step, runs))
        rows = [[line.title, *row[start : start + step]] for line, row in zip(lines, texts, strict=True)]
        every = range(len(places) + 1)
        page.line()
        page.table([heading, *map(words.letter, places)], rows, left=every, wrap=every)
