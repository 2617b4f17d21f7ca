"""Two runs, side by side."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.core.messages import counted
from spot_diff_bench.reports.terminal.page import Page, Piece, figure
from spot_diff_bench.reports.words import index_label, no_index, without_label
from spot_diff_bench.runs.opening import shown_folder
from spot_diff_bench.scoring.comparison import Comparison, Disagreement, Row, limit_name
from spot_diff_bench.scoring.lineup import Gap
from spot_diff_bench.scoring.own_words import out_of, points, points_between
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
    if comparison.own:
        _print_own_verdict(page, comparison.own)
    elif comparison.tracks:
        _print_verdict(page, comparison)
    if comparison.changes:
        page.line()
    for change in comparison.changes:
        page.flow(change.split(), lead="From A to B: ", style="yellow")
    _print_limits(page, comparison)
    if comparison.tracks:
        _print_scores(page, comparison, all_cases)
    page.warnings(comparison.warnings)
    page.line()
    for signature in dict.fromkeys([comparison.a.signature, comparison.b.signature]):
        page.line((f"Signature  {signature}", "dim"))


def _print_own_verdict(page: Page, own: Row) -> None:
    page.line()
    if own.gap is None or own.a is None or own.b is None:
        page.line((f"No verdict: {own.why_none}.", "yellow"))
        return
    gap = own.gap
    page.line((f"A has {out_of(own.a * gap.n, gap.n)} right, and B {out_of(own.b * gap.n, gap.n)}.", "bold"))
    words, style = _verdict(gap)
    if gap.verdict == "too close to call":
        lead = f"Too close to call: A minus B is {points(gap.difference)} ({points_between(gap.ci)})."
        more = gap.cases_needed and counted(gap.cases_needed - gap.n, "more case")
        page.flow(f"{lead}{f' It would take about {more} to settle it.' if more else ''}".split())
    else:
        least, most = sorted(map(abs, gap.ci))
        page.line((f"{words}, by {points(abs(gap.difference))} ({points_between((least, most))}).", style))


def _print_verdict(page: Page, comparison: Comparison) -> None:
    page.line()
    index = comparison.vpi
    if gap := index.gap:
        figures = f"  A {index.a:.3f}, B {index.b:.3f}  (A - B is {_interval(gap)})  "
        page.line((index_label(comparison.profile), "bold"), figures, _verdict(gap))
    else:
        page.flow(no_index(comparison.profile, index.why_none).split())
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


def _print_limits(page: Page, comparison: Comparison) -> None:
    """Each ratio, and under it the two limits themselves."""
    ratios = {limit_name(ratio.track, ratio.series): ratio for ratio in comparison.limits}
    ours, theirs = comparison.a.limits, comparison.b.limits
    names = list({**ours, **theirs})
    if names:
        page.line()
        page.line(("Limits", "bold"), ("  (brackets hold a ratio's 95% interval)", "dim"))
    for name in names:
        lead = f"{name:{max(map(cell_len, names))}}  "
        if ratio := ratios.get(name):
            words = without_label(ratio.text, ratio.track).split()
            page.flow(words, lead=lead, style=_VERDICT_STYLES[ratio.verdict])
            lead = " " * cell_len(lead)
        sides = [f"{side}: {limits[name]}" for side, limits in (("A", ours), ("B", theirs)) if name in limits]
        together = "   ".join(sides)
        if cell_len(lead + together) <= page.width:
            page.line(lead, (together, "dim"))
            continue
        for side in sides:
            page.flow(side.split(), lead=lead, style="dim")
            lead = " " * cell_len(lead)


def _print_scores(page: Page, comparison: Comparison, all_cases: bool) -> None:
    details = all_cases or len(comparison.tracks) <= MOST_TRACKS_IN_DETAIL
    rows = comparison.tracks | ({"index": comparison.vpi} if comparison.vpi.gap else {})
    for heading, table in (("group", comparison.groups), ("track", rows)):
        if table:
            page.line()
            page.table(
                [heading, "n", "A", "B", "A - B", "interval", "verdict"],
                [[name, *_gap_cells(row)] for name, row in table.items()],
                left=(0, 5, 6),
                wrap=(0, 6),
            )
    page.line(("With 95% confidence, every A - B in a table lies in its interval.", "dim"))
    for name, row in () if comparison.own else rows.items():
        if row.gap and row.gap.cases_needed and (details or row is comparison.vpi):
            needed = f"about {row.gap.cases_needed:,} cases"
            page.line((f"{name}: it would take {needed} to tell which run is better.", "dim"))
    if details:
        _print_disagreements(page, comparison.disagreements, all_cases)
    else:
        page.line(("--all lists the cases that scored differently, and how many would settle a tie.", "dim"))


def _gap_cells(row: Row) -> list[Piece]:
    if (gap := row.gap) is None:
        return ["", figure(row.a), figure(row.b), "", "", (row.why_none or "", "yellow")]
    return [str(gap.n), figure(row.a), figure(row.b), f"{gap.difference:+.3f}", _interval(gap), _verdict(gap)]


def _interval(gap: Gap) -> str:
    return f"{gap.ci[0]:+.2f} to {gap.ci[1]:+.2f}"


def _print_disagreements(page: Page, cases: Sequence[Disagreement], all_cases: bool) -> None:
    page.line()
    shortened = False
    page.line((f"Cases scored differently: {len(cases):,}", "bold"))
    for track in (name for name in all_track_names() if any(case.track == name for case in cases)):
        own = [case for case in cases if case.track == track]
        ahead = sum(case.a > case.b for case in own)
        page.line(f"{track}: A ahead on {ahead}, B on {len(own) - ahead}")
        if all_cases:
            for case in own:
                page.line((f"  {case.case_id}  A {case.a:.2f}  B {case.b:.2f}", "dim"))
        else:
            page.flow((case.case_id for case in own[:LISTED_CASES]), lead="  ", gap="  ", style="dim")
        shortened |= not all_cases and len(own) > LISTED_CASES
    if shortened:
        page.line(("--all lists every one, with both scores.", "dim"))
