"""The boards as LEADERBOARD.md and as a static site."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from spot_diff_bench.files.writing import write_whole
from spot_diff_bench.phrasing import visible
from spot_diff_bench.reports.leaderboard.boards import Board, make_boards
from spot_diff_bench.reports.leaderboard.checking import Entry
from spot_diff_bench.reports.leaderboard.entries import ARCHIVE_FOLDER, ENTRY_FILES, RUNS_FOLDER
from spot_diff_bench.reports.settings import run_settings

MARKDOWN_FILE = "LEADERBOARD.md"
SITE_FOLDER = "site"
# An underscore inside a word is not emphasis, and a colon or "www." would start a link.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def write_pages(root: Path, entries: Sequence[Entry]) -> list[Path]:
    boards = make_boards(entries)
    markdown, site = root / MARKDOWN_FILE, root / SITE_FOLDER
    beside_docs = (root / ".." / "docs" / "leaderboard.md").is_file()
    write_whole(markdown, _render("leaderboard.md.jinja", boards, beside_docs=beside_docs))
    write_whole(site / "index.html", _render("index.html.jinja", boards))
    for shelf in (RUNS_FOLDER, ARCHIVE_FOLDER):
        shutil.rmtree(site / shelf, ignore_errors=True)
    for entry in entries:
        for name in ENTRY_FILES:
            write_whole(site / _address(entry) / name, (entry.folder / name).read_bytes())
    return [markdown, site / "index.html"]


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
        "markdown": _markdown,
        "settings": lambda score: ", ".join(run_settings(score)),
        "visible": visible,
    }
    return environment.get_template(template).render(boards=boards, files=ENTRY_FILES[1:], **facts)


def _address(entry: Entry) -> str:
    return f"{entry.folder.parent.name}/{entry.slug}"


def _figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def _markdown(text: Any) -> str:
    return _MARKDOWN_SYNTAX.sub(lambda match: f"\\{match[0]}", visible(str(text)))
