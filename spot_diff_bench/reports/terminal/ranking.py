"""Several runs, in one table."""

from collections.abc import Collection, Sequence

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.core.messages import dollars, visible
from spot_diff_bench.reports.ranking import words
from spot_diff_bench.reports.ranking.outcome import Sweep, SweepEstimate, range_in_words
from spot_diff_bench.reports.ranking.standings import Line, Ranking
from spot_diff_bench.reports.terminal.page import Page


def print_ranking(ranking: Ranking, *, details: bool = False, console: Console | None = None) -> None:
    """`details` adds each track and each limit. Where there are only limits, they always show."""
    page = Page(console)
    if said := " ".join(words.verdict(ranking)):
        page.flow(said.split(), style="bold")
        page.line()
    places = range(len(ranking.standings))
    rows = [words.headings(ranking), *(words.cells(ranking, place) for place in places)]
    lettered = details or not ranking.figure
    if lettered:
        for place, row in zip(places, rows[1:], strict=True):
            row[1] = f"{words.letter(place)}  {row[1]}"
    _print_table(page, rows if ranking.figure else [row[1:] for row in rows], {int(bool(ranking.figure))})
    page.flow(f"{words.basis(ranking)} {words.COLUMNS_NOTE}".split(), style="dim")
    if lettered:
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
    _print_table(page, [["run", "requests", "cost", "basis"], *rows, total], {0, 2, 3})
    page.line()
    page.flow(
        (f"Spent so far: {dollars(estimate.spent)}. " * bool(estimate.spent) + estimate.outlook()).split()
    )
    page.warnings([f"{name}: {warning}" for name, run in runs.items() for warning in run.warnings])


def _print_lines(page: Page, heading: str, lines: Sequence[Line]) -> None:
    if lines:
        page.line()
        top = [heading, *map(words.letter, range(len(lines[0].cells)))]
        rows = [[line.title, *(cell.text + "*" * cell.leads for cell in line.cells)] for line in lines]
        _print_table(page, [top, *rows], range(len(top)))


def _print_table(page: Page, rows: Sequence[Sequence[str]], flush_left: Collection[int]) -> None:
    rows = [list(map(visible, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        pads = (" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True))
        cells = (
            text + pad if column in flush_left else pad + text
            for column, (text, pad) in enumerate(zip(row, pads, strict=True))
        )
        page.line(("  ".join(cells), "" if number else "bold"))
