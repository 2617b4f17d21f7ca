"""Two runs, side by side."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.reports.terminal.page import Page, figure
from spot_diff_bench.scoring.comparison import Comparison, Disagreement, Row
from spot_diff_bench.scoring.limits import Ratio
from spot_diff_bench.tracks import all_track_names

LISTED_CASES = 3
_VERDICT_STYLES = {"better": "bold green", "worse": "bold red", "too close to call": ""}


def print_comparison(
    comparison: Comparison, *, all_cases: bool = False, console: Console | None = None
) -> None:
    page = Page(console)
    for label, side in (("A", comparison.a), ("B", comparison.b)):
        tools = f" with {', '.join(side.tools)}" if side.tools else ""
        page.line((f"{label}  {side.model}{tools}", "bold"), (f"  {side.folder}", "dim"))
    if comparison.tracks:
        _print_scores(page, comparison, all_cases)
    _print_limits(page, comparison.limits)
    page.warnings(comparison.warnings)
    page.line()
    for signature in dict.fromkeys([comparison.a.signature, comparison.b.signature]):
        page.line((f"Signature  {signature}", "dim"))


def _print_limits(page: Page, limits: Sequence[Ratio]) -> None:
    names = [f"{limit.track}:{limit.series}".rstrip(":") for limit in limits]
    if limits:
        page.line()
        page.line(("Limits", "bold"), ("  each ratio with its own 95% interval", "dim"))
    for name, limit in zip(names, limits, strict=True):
        lead = f"{name:{max(map(cell_len, names))}}  "
        page.flow(limit.text.split(), lead=lead, style=_VERDICT_STYLES[limit.verdict])


def _print_scores(page: Page, comparison: Comparison, all_cases: bool) -> None:
    column = max(map(cell_len, [*comparison.tracks, "track"]))
    page.line()
    page.line((f"{'track':{column}}     n      A      B   A - B  interval        verdict", "bold"))
    for name, row in comparison.tracks.items():
        _print_gap(page, name, row, column)
    page.line()
    if comparison.vpi.gap:
        _print_gap(page, "VPI", comparison.vpi, column)
        page.line((f"  under the profile {comparison.profile}", "dim"))
    else:
        page.flow(f"none ({comparison.vpi.why_none})".split(), lead=f"VPI {comparison.profile}  ")
    page.line(("The intervals are paired by case, and hold together at 95%.", "dim"))
    _print_disagreements(page, comparison.disagreements, column, all_cases)


def _print_gap(page: Page, name: str, row: Row, column: int) -> None:
    gap = row.gap
    start = f"{name:{column}} {gap.n if gap else '':5}  {figure(row.a):>5}  {figure(row.b):>5}"
    if gap is None:
        page.line(start, (f"  {row.why_none}", "yellow"))
        return
    start += f"  {gap.difference:+.3f}  {gap.ci[0]:+.2f} to {gap.ci[1]:+.2f}  "
    verdict = gap.verdict if gap.verdict == "too close to call" else f"A is {gap.verdict}"
    page.line(start, (verdict, _VERDICT_STYLES[gap.verdict]))
    if gap.cases_needed:
        page.line((f"{f'it would take about {gap.cases_needed:,} cases':>{len(start + verdict)}}", "dim"))


def _print_disagreements(page: Page, cases: Sequence[Disagreement], column: int, all_cases: bool) -> None:
    page.line()
    shortened = False
    page.line((f"Cases where they disagree: {len(cases):,}", "bold"))
    for track in (name for name in all_track_names() if any(case.track == name for case in cases)):
        own = [case for case in cases if case.track == track]
        ahead = sum(case.a > case.b for case in own)
        page.line(f"{track:{column}}  A ahead on {ahead}, B on {len(own) - ahead}")
        if all_cases:
            for case in own:
                page.line((f"  {case.case_id}  A {case.a:.2f}  B {case.b:.2f}", "dim"))
        else:
            page.flow((case.case_id for case in own[:LISTED_CASES]), lead="  ", gap="  ", style="dim")
        shortened |= not all_cases and len(own) > LISTED_CASES
    if shortened:
        page.line(("--all lists every one, with both scores.", "dim"))
