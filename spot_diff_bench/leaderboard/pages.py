"""The boards as LEADERBOARD.md and as a static site."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from spot_diff_bench.core.files import write_json, write_whole
from spot_diff_bench.core.messages import visible
from spot_diff_bench.leaderboard.boards import (
    Board,
    LimitsBoard,
    make_boards,
    make_limits_board,
)
from spot_diff_bench.leaderboard.checking import Entry
from spot_diff_bench.reports.chart.drawing import COLORS
from spot_diff_bench.reports.chart.layout import draw_chart
from spot_diff_bench.reports.words import (
    GUESSING,
    cost_in_words,
    cost_per_case,
    duration,
    index_is_guessing,
    latency_in_words,
    price,
    run_settings,
    variant_settings,
    with_aid,
)
from spot_diff_bench.runs.opening import RUNS_FOLDER
from spot_diff_bench.scoring.floors import index_floor
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.lineup import UNREADABLE, run_labels
from spot_diff_bench.stored.run import CHART_FILES, SCORE_FILE

MARKDOWN_FILE = "LEADERBOARD.md"
SITE_FOLDER = "site"
# An underscore inside a word is not emphasis, and a colon or "www." would start a link.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def write_pages(root: Path, entries: Sequence[Entry]) -> list[Path]:
    boards, limits = make_boards(entries), make_limits_board(entries)
    markdown, site = root / MARKDOWN_FILE, root / SITE_FOLDER
    facts = {"limits": limits, "entries": {entry.slug: entry for entry in entries}}
    beside_docs = (root / ".." / "docs" / "leaderboard.md").is_file()
    write_whole(markdown, _render("leaderboard.md.jinja", boards, beside_docs=beside_docs, **facts))
    write_whole(site / "index.html", _render("index.html.jinja", boards, **facts))
    _write_chart(site / CHART_FILES[0], limits)
    shutil.rmtree(site / RUNS_FOLDER, ignore_errors=True)
    for entry in entries:
        _publish(site / _address(entry), entry)
    return [markdown, site / "index.html"]


def _publish(folder: Path, entry: Entry) -> None:
    """The stored score's sentences are not checked, so the site gets the score that was computed again."""
    for name in entry.files:
        if name == SCORE_FILE:
            write_json(folder / name, entry.score.model_dump() | {"warnings": entry.warnings})
        else:
            write_whole(folder / name, (entry.folder / name).read_bytes())


def _write_chart(path: Path, limits: LimitsBoard) -> None:
    entries = limits.entries[: len(COLORS)]
    runs = [entry.scored for entry in entries]
    pictures = {image.digest: image for run in runs for case in run.stored.cases for image in case.images}
    names = [
        with_aid(f"{label} (baseline)" if entry.baseline else label, entry.score)
        for entry, label in zip(entries, run_labels([run.stored for run in runs]), strict=True)
    ]
    if chart := draw_chart(runs, names, pictures):
        write_whole(path, chart.svg)


def _render(template: str, boards: Sequence[Board], **facts: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=".html" in template,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "address": _address,
        "figure": _figure,
        "variant": lambda score: list(variant_settings(score)),
        "markdown": _markdown,
        "settings": lambda score: ", ".join(run_settings(score)),
        "visible": visible,
    }
    helpers = (
        cost_in_words,
        cost_per_case,
        duration,
        index_floor,
        index_is_guessing,
        latency_in_words,
        price,
    )
    environment.filters |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {
        "GUESSING": GUESSING,
        "UNREADABLE": UNREADABLE,
        "price": price,
        "duration": duration,
        "word_limit": word_limit,
    }
    return environment.get_template(template).render(boards=boards, **facts)


def _address(entry: Entry) -> str:
    return f"{RUNS_FOLDER}/{entry.slug}"


def _figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def _markdown(text: Any) -> str:
    return _MARKDOWN_SYNTAX.sub(lambda match: f"\\{match[0]}", visible(str(text)))
