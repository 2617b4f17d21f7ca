"""A score or a comparison on a terminal, laid out for 80 columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from spot_diff_bench.case import STATUSES, Usage
from spot_diff_bench.files import to_json
from spot_diff_bench.scoring.comparison import Comparison, Disagreement, Row
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.model import Interval, Score, TrackScore
from spot_diff_bench.tracks import get_track, track_names

WIDEST = 100
LARGEST_SHORT_BREAKDOWN = 3
LISTED_CASES = 3
_FAULTS = STATUSES[1:]
_VERDICT_STYLES = {"better": "bold green", "worse": "bold red", "too close to call": ""}


class _Page:
    """Prints only plain text, so that nothing from a model or a file acts as markup or as a control code."""

    def __init__(self, console: Console | None) -> None:
        self._console = console or Console()
        self._width = min(self._console.width, WIDEST)

    def line(self, *pieces: str | tuple[str, str]) -> None:
        """Each piece is a text, or a text and its style."""
        text = Text()
        for piece in pieces:
            words, style = (piece, "") if isinstance(piece, str) else piece
            text.append(self._visible(words), style)
        text.rstrip()
        self._console.print(text, soft_wrap=True)

    def flow(self, items: Iterable[str], *, lead: str = "", gap: str = " ", style: str = "") -> None:
        """Items that wrap, whole, under the first of them."""
        current = ""
        for item in map(self._visible, items):
            if current and cell_len(lead + current + gap + item) > self._width:
                self.line(lead, (current, style))
                lead, current = " " * cell_len(lead), ""
            current += gap + item if current else item
        if current:
            self.line(lead, (current, style))

    def warnings(self, warnings: Sequence[str]) -> None:
        if warnings:
            self.line()
        for warning in warnings:
            self.flow(warning.split(), lead="Warning: ", style="yellow")

    def _visible(self, text: str) -> str:
        encoding = self._console.encoding
        return visible(text).encode(encoding, "backslashreplace").decode(encoding)


def visible(text: str) -> str:
    """The text on one line, with control and direction characters written out."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def print_score(
    score: Score, *, profile: str | None = None, details: bool = False, console: Console | None = None
) -> None:
    """`profile` picks the index to show; `details` adds the levels and the long breakdowns."""
    page = _Page(console)
    column = max(map(cell_len, [*score.tracks, "track"]))
    page.line((score.model, "bold"))
    page.flow(run_settings(score), lead="  ", gap="   ", style="dim")
    page.line()
    faults = "".join(f"  {status}" for status in _FAULTS)
    page.line((f"{'track':{column}}   score  95% interval  floor      n{faults}", "bold"))
    for name, track in score.tracks.items():
        _print_track(page, name, track, column)
        _print_metrics(page, name, track, details)
    if not score.complete:
        page.line(("* partial: only the cases that got a reply", "yellow"))
    page.line()
    _print_index(page, score, profile)
    _print_thresholds(page, score, column)
    page.warnings(score.warnings)
    page.line()
    for label, usage in (("Tokens", score.usage), ("Judge", score.judge_usage)):
        if usage and (spent := list(_spent(usage))):
            page.line((f"{label:9}  {', '.join(spent)}", "dim"))
    page.line((f"Signature  {score.signature}", "dim"))


def print_comparison(
    comparison: Comparison, *, all_cases: bool = False, console: Console | None = None
) -> None:
    page = _Page(console)
    for label, side in (("A", comparison.a), ("B", comparison.b)):
        tools = f" with {', '.join(side.tools)}" if side.tools else ""
        page.line((f"{label}  {side.model}{tools}", "bold"), (f"  {side.folder}", "dim"))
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
    page.warnings(comparison.warnings)
    page.line()
    for signature in dict.fromkeys([comparison.a.signature, comparison.b.signature]):
        page.line((f"Signature  {signature}", "dim"))


def run_settings(score: Score) -> Iterator[str]:
    """What a reader needs to know of how the model was asked, a phrase at a time."""
    if score.adapter != score.model:
        yield f"adapter {score.adapter}"
    if score.temperature is not None:
        yield f"temperature {score.temperature:g}"
    if score.reasoning_effort:
        yield f"reasoning {score.reasoning_effort}"
    if score.max_tokens:
        yield f"max {score.max_tokens:,} tokens"
    if score.detail:
        yield f"detail {score.detail}"
    for name, value in score.processor_options.items():
        yield f"{name}={to_json(value)}"
    if score.dtype:
        yield score.dtype
    if score.tools:
        yield f"tools {' '.join(score.tools)}"
    if score.repeats > 1:
        yield f"mean of {score.repeats} repeats"
    yield score.date


def _print_track(page: _Page, name: str, track: TrackScore, column: int) -> None:
    if track.score is None:
        figure = (f"   {_figure(track.partial):>5}* {'partial':12}", "yellow")
    else:
        figure = (f"   {track.score:.3f}", "bold")
    page.line(
        f"{name:{column}}",
        figure,
        f"  {_range(track.ci95)}" if track.ci95 else "",
        (f"  {track.floor:5.2f}", "dim"),
        f" {track.n:6}",
        *((f"{track.status[s]:{len(s) + 2}}", "yellow" if track.status[s] else "dim") for s in _FAULTS),
    )


def _print_metrics(page: _Page, name: str, track: TrackScore, details: bool) -> None:
    captions = {key: get_track(name).captions.get(key, key.replace("_", " ")) for key in track.metrics}
    metrics = {captions[key]: value for key, value in track.metrics.items()}
    figures = _figures(metrics, " ")
    breakdowns = {caption: value for caption, value in metrics.items() if isinstance(value, dict)}
    if details:
        breakdowns["by level"] = {label: level.score for label, level in track.levels.items()}
    else:
        # Short breakdowns stand in where a track has no figures of its own.
        breakdowns = {
            k: v for k, v in breakdowns.items() if not figures and len(v) <= LARGEST_SHORT_BREAKDOWN
        }
    if track.agreement is not None:
        figures.append(f"repeats agree {track.agreement:.0%}")
    page.flow(figures, lead="  ", gap="   ", style="dim")
    for caption, table in breakdowns.items():
        if cells := _figures(table, ": "):
            page.flow([caption, *cells], lead="  ", gap="   ", style="dim")


def _figures(table: Mapping[str, Any], joint: str) -> list[str]:
    """Its numbers. Tables of two dimensions are left to score.json and the HTML report."""
    return [f"{k}{joint}{_figure(v, 2)}" for k, v in table.items() if isinstance(v, int | float)]


def _print_index(page: _Page, score: Score, profile: str | None) -> None:
    chosen = profile or DEFAULT_PROFILE
    index, detail = score.vpi[chosen], score.vpi_details[chosen]
    if index is None or detail.ci95 is None:
        page.flow(f"none ({detail.why_null})".split(), lead=f"VPI {chosen}  ")
    else:
        page.line((f"VPI {chosen}  {index:.3f}", "bold"), f"  ({_range(detail.ci95)})")
    others = [
        f"{name} {value:.3f}" for name, value in score.vpi.items() if name != chosen and value is not None
    ]
    page.flow(others, lead="  ", gap="   ", style="dim" if index is not None else "")


def _print_thresholds(page: _Page, score: Score, column: int) -> None:
    found = {name: track.threshold for name, track in score.tracks.items() if track.threshold}
    if found:
        page.line()
        page.line(("Thresholds", "bold"), ("  halfway from chance to perfect, with 95% intervals", "dim"))
    for name, thresholds in found.items():
        for place, threshold in enumerate(thresholds):
            style = "dim" if threshold.crossing == "no_fit" else ""
            page.flow(threshold.text.split(), lead=f"{'' if place else name:{column}}   ", style=style)


def _spent(usage: Usage) -> Iterator[str]:
    if usage.input_tokens is not None:
        yield f"{usage.input_tokens:,} in"
    if usage.output_tokens is not None:
        reasoning = f" ({usage.reasoning_tokens:,} reasoning)" if usage.reasoning_tokens else ""
        yield f"{usage.output_tokens:,} out{reasoning}"
    if usage.cost is not None:
        yield f"cost ${usage.cost:,.{2 if usage.cost >= 1 else 4}f}"


def _print_gap(page: _Page, name: str, row: Row, column: int) -> None:
    gap = row.gap
    start = f"{name:{column}} {gap.n if gap else '':5}  {_figure(row.a):>5}  {_figure(row.b):>5}"
    if gap is None:
        page.line(start, (f"  {row.why_none}", "yellow"))
        return
    start += f"  {gap.difference:+.3f}  {gap.ci[0]:+.2f} to {gap.ci[1]:+.2f}  "
    verdict = gap.verdict if gap.verdict == "too close to call" else f"A is {gap.verdict}"
    page.line(start, (verdict, _VERDICT_STYLES[gap.verdict]))
    if gap.cases_needed:
        page.line((f"{f'it would take about {gap.cases_needed:,} cases':>{len(start + verdict)}}", "dim"))


def _print_disagreements(page: _Page, cases: Sequence[Disagreement], column: int, all_cases: bool) -> None:
    page.line()
    shortened = False
    page.line((f"Cases where they disagree: {len(cases):,}", "bold"))
    for track in (name for name in track_names() if any(case.track == name for case in cases)):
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


def _figure(value: Any, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}" if isinstance(value, float) else str(value)


def _range(interval: Interval) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}"
