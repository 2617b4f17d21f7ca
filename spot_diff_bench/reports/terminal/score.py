"""The summary of one run."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.case import STATUSES, Usage
from spot_diff_bench.datasets.freeze import FIRST_VERSION
from spot_diff_bench.phrasing import counted, dollars
from spot_diff_bench.reports.advice import too_easy
from spot_diff_bench.reports.settings import run_settings
from spot_diff_bench.reports.terminal.page import Page, figure
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.model import Interval, Score, TrackScore
from spot_diff_bench.tracks import get_track

LARGEST_SHORT_BREAKDOWN = 3
_FAULTS = STATUSES[1:]


def print_score(
    score: Score, *, profile: str | None = None, details: bool = False, console: Console | None = None
) -> None:
    """`profile` picks the index to show; `details` adds the levels and the long breakdowns."""
    page = Page(console)
    column = max(map(cell_len, [*score.tracks, "track"]))
    page.line((score.model, "bold"))
    page.flow(run_settings(score), lead="  ", gap="   ", style="dim")
    if score.eyechart:
        _print_thresholds(page, score, column)
        calls = sum(track.n for track in score.tracks.values())
        page.line(
            (f"From {counted(calls, 'call')} on fresh cases, at levels that followed the replies.", "dim")
        )
    else:
        _print_scores(page, score, column, details)
        _print_index(page, score, profile)
        _print_thresholds(page, score, column)
    if advice := too_easy(score):
        page.line()
        page.flow(advice.split(), style="cyan")
    page.warnings(score.warnings)
    page.line()
    for label, usage in (("Tokens", score.usage), ("Judge", score.judge_usage)):
        if usage and (spent := list(_spent(usage))):
            page.line((f"{label:9}  {', '.join(spent)}", "dim"))
    page.line((f"Signature  {score.signature}", "dim"))


def _print_scores(page: Page, score: Score, column: int, details: bool) -> None:
    page.line()
    faults = "".join(f"  {status}" for status in _FAULTS)
    page.line((f"{'track':{column}}   score  95% interval  floor      n{faults}", "bold"))
    for name, track in score.tracks.items():
        _print_track(page, name, track, column)
        captions = get_track(name, built_in=score.dataset.version != FIRST_VERSION).captions
        _print_metrics(page, captions, track, details)
    if not score.complete:
        page.line(("* partial: only the cases that got a reply", "yellow"))
    page.line()


def _print_track(page: Page, name: str, track: TrackScore, column: int) -> None:
    if track.score is None:
        shown = (f"   {figure(track.partial):>5}* {'partial':12}", "yellow")
    else:
        shown = (f"   {track.score:.3f}", "bold")
    page.line(
        f"{name:{column}}",
        shown,
        f"  {_range(track.ci95)}" if track.ci95 else "",
        (f"  {track.floor:5.2f}", "dim"),
        f" {track.n:6}",
        *((f"{track.status[s]:{len(s) + 2}}", "yellow" if track.status[s] else "dim") for s in _FAULTS),
    )


def _print_metrics(page: Page, captions: Mapping[str, str], track: TrackScore, details: bool) -> None:
    metrics = {captions.get(key, key.replace("_", " ")): value for key, value in track.metrics.items()}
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
    if track.ci95 and track.clusters < track.n:
        page.line(
            (f"  its cases share {counted(track.clusters, 'picture')}, which widens the interval", "dim")
        )


def _figures(table: Mapping[str, Any], joint: str) -> list[str]:
    """Its numbers. Tables of two dimensions are left to score.json and the HTML report."""
    return [f"{k}{joint}{figure(v, 2)}" for k, v in table.items() if isinstance(v, int | float)]


def _print_index(page: Page, score: Score, profile: str | None) -> None:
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


def _print_thresholds(page: Page, score: Score, column: int) -> None:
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
        yield f"cost {dollars(usage.cost)}"


def _range(interval: Interval) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}"
