"""Two runs, side by side."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.reports.terminal.page import Page, figure
from spot_diff_bench.reports.words import are_own_cases, without_label
from spot_diff_bench.runs.opening import shown_folder
from spot_diff_bench.scoring.comparison import Comparison, Disagreement, Row
from spot_diff_bench.scoring.limits import Ratio
from spot_diff_bench.scoring.lineup import Gap
from spot_diff_bench.tracks import all_track_names

LISTED_CASES = 3
MOST_TRACKS_IN_DETAIL = 3
_VERDICT_STYLES = {"better": "bold green", "worse": "bold red", "too close to call": ""}


def print_comparison(
    comparison: Comparison, *, all_cases: bool = False, console: Console | None = None
) -> None:
    """The verdict, the limits, then the tracks. `all_cases` adds the details, as do a few tracks alone."""
    page = Page(console)
    for label, side in (("A", comparison.a), ("B", comparison.b)):
        tools = f" with {', '.join(side.tools)}" if side.tools else ""
        page.line((f"{label}  {side.model}{tools}", "bold"), (f"  {shown_folder(Path(side.folder))}", "dim"))
    if comparison.tracks:
        _print_verdict(page, comparison)
    _print_limits(page, comparison.limits)
    if comparison.tracks:
        _print_scores(page, comparison, all_cases)
    page.warnings(comparison.warnings)
    page.line()
    for signature in dict.fromkeys([comparison.a.signature, comparison.b.signature]):
        page.line((f"Signature  {signature}", "dim"))


def _print_verdict(page: Page, comparison: Comparison) -> None:
    page.line()
    lead, index = f"VPI {comparison.profile}  ", comparison.vpi
    if gap := index.gap:
        figures = f"A {index.a:.3f}  B {index.b:.3f}  ({gap.ci[0]:+.2f} to {gap.ci[1]:+.2f})  "
        page.line((lead, "bold"), figures, _verdict(gap))
    elif not are_own_cases(comparison.tracks):
        page.flow(f"none ({index.why_none})".split(), lead=lead)
    verdicts = {name: row.gap.verdict for name, row in comparison.tracks.items() if row.gap}
    for side, verdict in (("A", "better"), ("B", "worse")):
        if names := [name for name in verdicts if verdicts[name] == verdict]:
            which = "every track" if len(names) == len(comparison.tracks) > 1 else ", ".join(names)
            page.flow(f"{side} is better on {which}.".split())
    if set(verdicts.values()) == {"too close to call"}:
        page.line("No track tells them apart.")


def _verdict(gap: Gap) -> tuple[str, str]:
    words = gap.verdict if gap.verdict == "too close to call" else f"A is {gap.verdict}"
    return words, _VERDICT_STYLES[gap.verdict]


def _print_limits(page: Page, limits: Sequence[Ratio]) -> None:
    names = [f"{limit.track}:{limit.series}".rstrip(":") for limit in limits]
    if limits:
        page.line()
        page.line(("Limits", "bold"), ("  each ratio with its own 95% interval", "dim"))
    for name, limit in zip(names, limits, strict=True):
        lead = f"{name:{max(map(cell_len, names))}}  "
        page.flow(
            without_label(limit.text, limit.track).split(), lead=lead, style=_VERDICT_STYLES[limit.verdict]
        )


def _print_scores(page: Page, comparison: Comparison, all_cases: bool) -> None:
    column = max(map(cell_len, [*comparison.tracks, "track"]))
    details = all_cases or len(comparison.tracks) <= MOST_TRACKS_IN_DETAIL
    page.line()
    page.line((f"{'track':{column}}     n      A      B   A - B  interval        verdict", "bold"))
    for name, row in comparison.tracks.items():
        _print_gap(page, name, row, column, details)
    if comparison.vpi.gap:
        _print_gap(page, "VPI", comparison.vpi, column, details=True)
    page.line(("The intervals are paired by case, and hold together at 95%.", "dim"))
    if details:
        _print_disagreements(page, comparison.disagreements, column, all_cases)
    else:
        page.line(("--all lists the cases scored differently, and what would settle each call.", "dim"))


def _print_gap(page: Page, name: str, row: Row, column: int, details: bool) -> None:
    gap = row.gap
    start = f"{name:{column}} {gap.n if gap else '':5}  {figure(row.a):>5}  {figure(row.b):>5}"
    if gap is None:
        page.line(start, (f"  {row.why_none}", "yellow"))
        return
    start += f"  {gap.difference:+.3f}  {gap.ci[0]:+.2f} to {gap.ci[1]:+.2f}  "
    verdict, style = _verdict(gap)
    page.line(start, (verdict, style))
    if gap.cases_needed and details:
        page.line((f"{f'it would take about {gap.cases_needed:,} cases':>{len(start + verdict)}}", "dim"))


def _print_disagreements(page: Page, cases: Sequence[Disagreement], column: int, all_cases: bool) -> None:
    page.line()
    shortened = False
    page.line((f"Cases scored differently: {len(cases):,}", "bold"))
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
