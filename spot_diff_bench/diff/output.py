"""The file that shows a comparison: an overlay or a page, by its name."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spot_diff_bench.diff.folders import FileDifference
from spot_diff_bench.errors import InputError

_PAGES = (".html", ".htm")


def check_output(out: Path, before: Path, after: Path) -> Path:
    """The file to write, or a refusal before any work is done. A folder gets an index.html."""
    if before.is_dir() and (out.is_dir() or not out.suffix):
        out /= "index.html"
    if out.exists() and (out.samefile(before) or out.samefile(after)):
        raise InputError(f"{out} is one of the images to compare. Write to another file.")
    if before.is_dir() and out.suffix.lower() not in _PAGES:
        raise InputError(f"Folders are shown as a page, and {out} is not one. Give a name such as diff.html.")
    if out.suffix.lower() not in (".png", *_PAGES):
        raise InputError(f"Cannot tell what to write to {out}. End it with .png (overlay) or .html (page).")
    return out


def write_output(
    out: Path,
    before: Path,
    after: Path,
    files: Sequence[FileDifference],
    notes: Mapping[str, str] | None = None,
) -> None:
    # Imported late: together these take longer to load than most comparisons take to run.
    from spot_diff_bench.diff.overlay import draw_overlay
    from spot_diff_bench.diff.page import render_page
    from spot_diff_bench.files.writing import write_whole
    from spot_diff_bench.pictures import encode_png

    if out.suffix.lower() not in _PAGES and (difference := files[0].difference):
        write_whole(out, encode_png(draw_overlay(before, after, difference)))
    else:
        write_whole(out, render_page(before, after, files, notes))
