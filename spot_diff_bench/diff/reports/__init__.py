"""The files that show a comparison: an `overlay`, a `page`, and `summaries` for CI.

What draws them is imported late, since it takes longer to load than most comparisons take to run.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.diff.decoding import SUFFIXES
from spot_diff_bench.diff.folders import FileDifference, map_files

_PAGES = (".html", ".htm")


@dataclass(frozen=True)
class Outputs:
    out: Path | None = None
    """An overlay or a page, by its name."""
    junit: Path | None = None
    markdown: Path | None = None
    overlays: Path | None = None

    def checked(self, sources: Sequence[Path]) -> "Outputs":
        """Refuses before any work is done. For folders, an `out` that is a folder gets an index.html."""
        out, folders = self.out, sources[-1].is_dir()
        if out and folders and (out.is_dir() or not out.suffix):
            out /= "index.html"
        reports = [path for path in (out, self.junit, self.markdown) if path]
        for path in reports:
            if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
                raise InputError(f"{path} is one of the images to compare. Write to another file.")
            if (path.exists() and not path.is_file()) or (path != out and path.suffix.lower() in SUFFIXES):
                raise InputError(
                    f"Cannot write a report to {path}. Name a file, such as diff.xml or diff.md."
                )
        if len({path.resolve() for path in reports}) < len(reports):
            raise InputError("Two reports have the same file. Give each its own.")
        if out and folders and out.suffix.lower() not in _PAGES:
            raise InputError(
                f"Folders are shown as a page, and {out} is not one. Give a name such as diff.html, "
                "or --overlays FOLDER."
            )
        if out and out.suffix.lower() not in (".png", *_PAGES):
            raise InputError(
                f"Cannot tell what to write to {out}. End it with .png (overlay) or .html (page)."
            )
        for source in sources if len(sources) == 2 else ():
            if self.overlays and self.overlays.resolve().is_relative_to(source.resolve()):
                raise InputError(f"Overlays in {source} would be compared next time. Choose another folder.")
        return replace(self, out=out)

    def clear(self) -> None:
        """Delete an earlier run's verdicts, which would stand for this one if it were killed."""
        page = self.out if self.out and self.out.suffix.lower() in _PAGES else None
        for path in filter(None, (page, self.junit, self.markdown)):
            from spot_diff_bench.core.files import is_step_summary

            if not is_step_summary(path):
                path.resolve().unlink(missing_ok=True)

    def write_error(self, sources: Sequence[Path], error: str) -> None:
        """Put the error in each report that can be written, whatever is wrong with the others."""
        paths = [path.resolve() for path in (self.out, self.junit, self.markdown) if path]
        if len(set(paths)) < len(paths):
            return
        for one in (Outputs(out=self.out), Outputs(junit=self.junit), Outputs(markdown=self.markdown)):
            # The first error is the one to show.
            with suppress(InputError, OSError):
                list(one.checked(sources).write(sources, [], None, error))

    def write(
        self, sources: Sequence[Path], files: Sequence[FileDifference], jobs: int | None, problem: str | None
    ) -> Iterator[Path]:
        """Yields each file or folder once it is written. A `problem` fails the run, whatever its files."""
        if self == Outputs():
            return
        from spot_diff_bench.core.files import write_summary, write_whole
        from spot_diff_bench.diff.reports.summaries import render_junit, render_markdown

        files = [file.shareable() for file in files]
        overlays = _write_overlays(self.overlays, files, jobs) if self.overlays else {}
        if self.overlays and overlays:
            yield self.overlays
        if self.junit:
            write_whole(self.junit.resolve(), render_junit(files, overlays, problem))
            yield self.junit
        if self.markdown:
            write_summary(self.markdown, render_markdown(files, problem))
            yield self.markdown
        if self.out and self.out.suffix.lower() in _PAGES:
            from spot_diff_bench.diff.reports.page import render_page

            write_whole(self.out, render_page(sources, files, jobs, problem))
            yield self.out
        elif self.out and files and _write_overlay(self.out, files[0]):
            yield self.out


def _write_overlays(folder: Path, files: Sequence[FileDifference], jobs: int | None) -> dict[str, Path]:
    for file in files:
        # One from an earlier run would show a change that is gone.
        _overlay_path(folder, file).unlink(missing_ok=True)
    differing = [file for file in files if file.status in ("changed", "flaky", "tolerated")]
    map_files(partial(_write_overlay_in, folder), differing, jobs)
    return {file.name: _overlay_path(folder, file) for file in differing}


def _overlay_path(folder: Path, file: FileDifference) -> Path:
    return folder / f"{file.name.removesuffix('.png')}.diff.png"


def _write_overlay_in(folder: Path, file: FileDifference) -> None:
    _write_overlay(_overlay_path(folder, file), file)


def _write_overlay(path: Path, file: FileDifference) -> bool:
    from spot_diff_bench.core.files import write_whole
    from spot_diff_bench.core.images import encode_png
    from spot_diff_bench.diff.reports.overlay import draw_overlay

    if not (file.before and file.after and file.difference):
        return False
    write_whole(path, encode_png(draw_overlay(file.before, file.after, file.difference)))
    return True
