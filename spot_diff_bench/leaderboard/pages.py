"""The boards as LEADERBOARD.md and as a static site."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spot_diff_bench.core.files import write_json, write_whole
from spot_diff_bench.core.messages import visible
from spot_diff_bench.leaderboard.boards import (
    BASELINES,
    Board,
    LimitsBoard,
    make_boards,
    make_limits_board,
)
from spot_diff_bench.leaderboard.checking import Entry
from spot_diff_bench.reports.chart.drawing import COLORS
from spot_diff_bench.reports.chart.layout import draw_chart
from spot_diff_bench.reports.ranking.standings import why_no_limit
from spot_diff_bench.reports.ranking.words import SIMPLE_NOTE
from spot_diff_bench.reports.templating import templates_of
from spot_diff_bench.reports.words import (
    run_settings,
    variant_settings,
    with_aid,
)
from spot_diff_bench.runs.opening import RUNS_FOLDER
from spot_diff_bench.scoring.lineup import run_labels
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.run import CHART_FILES, SCORE_FILE

MARKDOWN_FILE = "LEADERBOARD.md"
SITE_FOLDER = "site"
# An underscore inside a word is not emphasis, and a colon or "www." would start a link.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def write_pages(root: Path, entries: Sequence[Entry]) -> list[Path]:
    boards, limits = make_boards(entries), make_limits_board(entries)
    markdown, site = root / MARKDOWN_FILE, root / SITE_FOLDER
    facts = {"limits": limits, "entries": {entry.slug: entry for entry in entries}}
    beside_docs = (root / ".." / "docs" / "comparing.md").is_file()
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
    environment = templates_of(
        __package__,
        address=_address,
        figure=_figure,
        markdown=_markdown,
        settings=_settings,
        variant=_variant,
        why_no_limit=why_no_limit,
    )
    return environment.get_template(template).render(
        boards=boards, SIMPLE_NOTE=SIMPLE_NOTE, BASELINES=BASELINES, **facts
    )


def _settings(score: Score) -> str:
    return ", ".join(run_settings(score))


def _variant(score: Score) -> list[str]:
    return list(variant_settings(score))


def _address(entry: Entry) -> str:
    return f"{RUNS_FOLDER}/{entry.slug}"


def _figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def _markdown(text: Any) -> str:
    return _MARKDOWN_SYNTAX.sub(lambda match: f"\\{match[0]}", visible(str(text)))
