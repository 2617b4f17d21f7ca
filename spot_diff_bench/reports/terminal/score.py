"""The summary of one run."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.cells import cell_len
from rich.console import Console

from spot_diff_bench.core.case import STATUSES, Usage
from spot_diff_bench.core.messages import counted
from spot_diff_bench.datasets.freeze import Split
from spot_diff_bench.reports.image_sets import ImageSet, image_sets
from spot_diff_bench.reports.terminal.page import Page, Piece, figure
from spot_diff_bench.reports.words import (
    GUESSING,
    cost_in_words,
    findings,
    index_is_guessing,
    index_label,
    latency_in_words,
    no_index,
    run_settings,
    too_easy,
    why_unable,
    without_label,
)
from spot_diff_bench.scoring.floors import index_floor
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.lineup import GATE_NOTE
from spot_diff_bench.scoring.model import Interval, OwnScore, Score, Threshold, TrackScore
from spot_diff_bench.scoring.own_words import (
    out_of,
    percent,
    right_in_words,
    share_between,
    share_in_words,
    worst_first,
)
from spot_diff_bench.tracks import BUILT_IN, get_track
from spot_diff_bench.tracks.probes.series import is_image_set

_FAULTS = STATUSES[1:]
MOST_GROUPS = 12
_TABLE_NOTE = (
    "The floor is what guessing earns, and n is the number of cases. An unparsed reply held no clear answer, "
    "and a truncated one was cut off. Both score 0."
)
_LIMITS_NOTE = (
    "A limit is the level at which the model is halfway between guessing and always right. "
    "Brackets hold 95% intervals."
)


def print_score(
    score: Score,
    *,
    profile: str | None = None,
    details: bool = False,
    console: Console | None = None,
    split: Split | None = None,
) -> None:
    """The verdict, the limits, then the tracks. `profile` picks the index; `details` adds the breakdowns.

    `split` is the one that the cases are of, which a sample's signature does not name.
    """
    page = Page(console)
    column = max(map(cell_len, [*score.tracks, "track"]))
    page.line((score.model, "bold"))
    sample = [f"a sample of {split.name}"] if split and not score.dataset.frozen else []
    page.flow([*run_settings(score), *sample], lead="  ", gap="   ", style="dim")
    page.line()
    if score.own:
        page.line((right_in_words(score.own), "bold"), f"  {share_in_words(score.own)}")
    # Nobody looks for an index in a run of their own cases, so its absence needs no reason.
    if not score.eyechart and (profile or not score.own):
        _print_index(page, score, profile or DEFAULT_PROFILE, details)
    for finding in findings(score):
        page.flow(finding.split())
    if "diff" in score.tools:
        page.flow(GATE_NOTE.split(), style="yellow")
    page.flow((too_easy(score) or "").split(), style="cyan")
    if score.own and score.own.groups:
        _print_groups(page, score.own, details)
    _print_limits(page, score, column, details)
    if not score.eyechart:
        _print_scores(page, score, details)
    page.warnings(score.warnings)
    page.line()
    _print_spending(page, score)
    page.line((f"Signature  {score.signature}", "dim"))


def _print_groups(page: Page, own: OwnScore, details: bool) -> None:
    rows: list[list[Piece]] = []
    for name in worst_first(own)[: None if details else MOST_GROUPS]:
        tally = own.groups[name]
        share = "-" if tally.score is None else percent(tally.score)
        interval: Piece = share_between(tally.ci95) if tally.ci95 else ("partial", "yellow")
        rows.append([name, (out_of(tally.right, tally.n - tally.errors), "bold"), share, interval])
    page.line()
    page.table(["group", "right", "share", "95% interval"], rows, left=(0, 3), wrap=(0,))
    if len(rows) < len(own.groups):
        page.line((f"These are the lowest of {len(own.groups):,} groups. `score --details` has all.", "dim"))


def _print_scores(page: Page, score: Score, details: bool) -> None:
    page.line()
    # What a stopped run never asked is stored as an error, though no call failed.
    faults = ["no reply" if status == "error" and score.stopped_at_cap else status for status in _FAULTS]
    rows = [_track_row(name, track) for name, track in score.tracks.items()]
    page.table(["track", "score", "95% interval", "floor", "n", *faults], rows, left=(0, 1, 2), wrap=(0,))
    page.flow(_TABLE_NOTE.split(), style="dim")
    if not score.complete:
        page.line(("* This score is of only the cases that got a reply.", "yellow"))
    if from_prose := sum(track.from_prose or 0 for track in score.tracks.values()):
        answers = sum(track.status["answered"] for track in score.tracks.values())
        said = f"{from_prose:,} of {counted(answers, 'answer')} had to be read from the reply's sentences."
        page.line((said, "dim"))
    if not details:
        page.line(("`score --details` adds each track's metrics and levels.", "dim"))
        return
    for name, track in score.tracks.items():
        page.line()
        page.line((name, "bold"))
        _print_metrics(page, get_track(name).captions, track)


def _track_row(name: str, track: TrackScore) -> list[Piece]:
    if track.score is None:
        figures: list[Piece] = [(f"{figure(track.partial)}*", "yellow"), ("partial", "yellow")]
    else:
        figures = [(figure(track.score), "bold"), _range(track.ci95) if track.ci95 else ""]
    faults = [(str(track.status[status]), "yellow" if track.status[status] else "dim") for status in _FAULTS]
    return [name, *figures, (f"{track.floor:.2f}", "dim"), str(track.n), *faults]


def _print_metrics(page: Page, captions: Mapping[str, str], track: TrackScore) -> None:
    metrics = {captions.get(key, key.replace("_", " ")): value for key, value in track.metrics.items()}
    figures = _figures(metrics, " ")
    breakdowns = {caption: value for caption, value in metrics.items() if isinstance(value, dict)}
    breakdowns["by level"] = {label: level.score for label, level in track.levels.items()}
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


def _print_index(page: Page, score: Score, profile: str, details: bool) -> None:
    index, detail = score.vpi[profile], score.vpi_details[profile]
    if index is None or detail.ci95 is None:
        page.flow(no_index(profile, detail.why_null).split())
    else:
        page.line(
            (f"{index_label(profile)}  {index:.3f}", "bold"),
            f" ({_range(detail.ci95)}); guessing earns {index_floor(score, profile):.3f}",
            (f": {GUESSING}" if index_is_guessing(score, profile) else "", "bold yellow"),
        )
        page.line(("The index is a weighted mean of the tracks' scores, with its 95% interval.", "dim"))
    if details or index is None:
        others = (
            f"{name} {value:.3f} (floor {index_floor(score, name):.3f})"
            for name, value in score.vpi.items()
            if name != profile and value is not None
        )
        page.flow(others, lead="  ", gap="   ")


def _print_limits(page: Page, score: Score, column: int, details: bool) -> None:
    """A track with no fit takes a line of its own only in an eye chart, or among the details."""
    found = {
        name: drawn
        for name, track in score.tracks.items()
        if (drawn := [limit for limit in track.threshold or () if not is_image_set(limit.series)])
    }
    on_images = image_sets(score)
    unfit = [name for name, limits in found.items() if all(limit.crossing == "no_fit" for limit in limits)]
    folded = [] if details or score.eyechart else unfit
    if found or on_images:
        page.line()
        page.line(("Limits", "bold"))
        page.flow(_LIMITS_NOTE.split(), style="dim")
    for name in (name for name in found if name not in folded):
        for place, limit in enumerate(found[name]):
            style = "dim" if limit.crossing == "no_fit" else ""
            words = without_label(limit.text, name).split()
            page.flow(words, lead=f"{'' if place else name:{column}}   ", style=style)
            page.flow(why_unable(score, name, limit).split(), lead=" " * (column + 3), style="dim")
    if folded:
        said = f"No limit could be estimated for {', '.join(folded)}. `score --details` says why."
        page.flow(said.split(), style="dim")
    if simple := [name for name in found if any(_is_simple(name, limit) for limit in found[name])]:
        said = (
            f"Measured in a simple form, with plain pictures and one-word answers: {', '.join(simple)}. "
            "Such a limit does not compare with that of the standard form."
        )
        page.flow(said.split(), style="dim")
    for images in on_images:
        _print_image_set(page, score, images, column)


def _is_simple(track: str, limit: Threshold) -> bool:
    return limit.level is not None and track in BUILT_IN and limit.series == get_track(track).simple_series


def _print_image_set(page: Page, score: Score, images: ImageSet, column: int) -> None:
    page.line()
    page.line((images.title, "bold"), (f"  {images.extent}", "dim"))
    for name, limit in images.limits.items():
        text = limit.text.removeprefix(f"on {images.series}, ").replace(f", {images.series}:", ":")
        page.flow(without_label(text, name).split(), lead=f"{name:{column}}   ")
        page.flow(why_unable(score, name, limit).split(), lead=" " * (column + 3), style="dim")
    for sentence in images.advice():
        page.flow(sentence.split(), style="cyan")
    for sentence in images.cautions():
        page.flow(sentence.split(), style="yellow")


def _print_spending(page: Page, score: Score) -> None:
    """A baseline has neither tokens nor a cost to speak of."""
    tokens = {"Tokens": score.usage, "Judge": score.judge_usage}
    lines = {label: ", ".join(_tokens(usage)) for label, usage in tokens.items() if usage}
    if score.cost or any(lines.values()):
        lines["Cost"] = cost_in_words(score)
    if score.latency:
        lines["Latency"] = latency_in_words(score)
    for label, words in lines.items():
        page.flow(words.split(), lead=f"{label:9}  ", style="dim")


def _tokens(usage: Usage) -> Iterator[str]:
    if usage.input_tokens is not None:
        yield f"{usage.input_tokens:,} in"
    if usage.output_tokens is not None:
        reasoning = f" ({usage.reasoning_tokens:,} reasoning)" if usage.reasoning_tokens else ""
        yield f"{usage.output_tokens:,} out{reasoning}"


def _range(interval: Interval) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}"
