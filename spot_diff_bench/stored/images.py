"""A run's cases hold only pixel hashes. This records where the pixels are, and finds them again.

The record is a file of its own, since it holds paths of this machine: nothing that is published copies it.
"""

import html
import logging
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from pydantic import BaseModel

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT, read_json, validate, write_json, write_whole
from spot_diff_bench.core.images import Picture, byte_checksum, inspect_png
from spot_diff_bench.datasets.freeze import DATA_FOLDER
from spot_diff_bench.datasets.images import stored_name
from spot_diff_bench.datasets.load import cache_folder
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.stored.evidence import EVIDENCE_FOLDER
from spot_diff_bench.stored.run import REPORT_FILE, StoredRun

IMAGES_FILE = "images.json"
# The start of an image's element in report.html: its hash, its link, and whether its pixels follow.
_IN_REPORT = re.compile(rb'<script type="text/plain" data-image="(\w+)" data-file="([^"]*)">([^<]?)')
_log = logging.getLogger(__name__)


class _Record(BaseModel):
    """Each place is there twice: from the run folder, for when both move, and absolute, for when one does."""

    format: int = FORMAT
    folders: list[str] = []
    """Those whose files are named by their pixel hashes."""
    files: dict[str, list[str]] = {}
    """The files with other names, by pixel hash."""


def record_images(folder: Path, cases: Sequence[Case]) -> None:
    """Add where the cases' images are to the run's record. Those that are in no file are copied into it.

    Call this before the run's report is removed, which may be all that is left of earlier images.
    """
    found = _find([folder], cases, ())
    old = _read_record(folder)
    folders, files = dict.fromkeys(old.folders), dict(old.files)
    parents: set[Path] = set()
    for digest, picture in found.items():
        source, copy = picture.source, folder / stored_name(picture)
        if not isinstance(source, Path):
            if not copy.is_file() or checked_png(Picture(digest, copy, picture.checksum)) is None:
                write_whole(copy, picture.png())
        elif source.name != copy.name:
            files[digest] = _both_paths(source, folder)
        elif source != copy and not source.is_relative_to(DATA_FOLDER):
            parents.add(source.parent)
    for parent in sorted(parents):
        folders |= dict.fromkeys(_both_paths(parent, folder))
    if (new := _Record(folders=list(folders), files=files)) != old:
        write_json(folder / IMAGES_FILE, new.model_dump())
    keep_report(folder, found)


def find_images(runs: Sequence[StoredRun], given: Iterable[Case] = ()) -> dict[str, Picture]:
    """A source for each image of the runs that can be found, by its hash. `given` is searched first.

    Read the pixels with `checked_png`: a file may have been altered, and the run may be a stranger's.
    """
    return _find([run.folder for run in runs], [case for run in runs for case in run.cases], given)


def checked_png(picture: Picture) -> bytes | None:
    """The PNG, or None unless its pixels are those that the hash names."""
    with suppress(InputError):
        png = picture.png()
        if byte_checksum(png) == picture.checksum or inspect_png(png, "")[0] == picture.digest:
            return png
    return None


def keep_report(folder: Path, found: Mapping[str, Picture], checked: Container[str] = ()) -> None:
    """Move the run's report aside if it holds the only copy of an image, so that a new one destroys none.

    `checked` are the hashes of images that are known to be whole elsewhere.
    """
    held = (digest for digest, _, embedded in _report_images(folder) if embedded and digest not in checked)
    evidence = folder / EVIDENCE_FOLDER
    if all(checked_png(found.get(one, Picture(one, evidence / stored_name(Picture(one))))) for one in held):
        return
    kept = next(path for n in count(1) if not (path := folder / f"report-earlier-{n}.html").exists())
    (folder / REPORT_FILE).rename(kept)
    _log.warning(
        f"Warning: some images of this run are found only in its last report, which is kept as {kept}. "
        "If their dataset has moved, give it to `report` as --dataset."
    )


def _find(folders: Sequence[Path], cases: Sequence[Case], given: Iterable[Case]) -> dict[str, Picture]:
    """No place is searched once all are found."""
    wanted = {picture.digest for case in cases for picture in case.images}
    # A hash becomes part of a path, and a stranger's must not lead out of the folder.
    names = sorted(digest for digest in wanted if digest.isalnum())
    places = chain(
        (picture for case in chain(given, cases) for picture in case.images),
        (Picture(name, folder / stored_name(Picture(name))) for folder in folders for name in names),
        _in_splits(list(dict.fromkeys(case.track for case in cases))),
        *(_recorded(folder, names) for folder in folders),
        *map(_linked_from_report, folders),
    )
    found: dict[str, Picture] = {}
    for picture in places if wanted else ():
        if picture.digest in wanted and picture.digest not in found and _exists(picture):
            found[picture.digest] = picture
            if len(found) == len(wanted):
                break
    return found


def _exists(picture: Picture) -> bool:
    source = picture.source
    # Unlike Path.is_file, this does not raise on a name that is too long or a folder that is closed to us.
    return os.path.isfile(source) if isinstance(source, Path) else source is not None  # noqa: PTH113


def _in_splits(tracks: Sequence[str]) -> Iterator[Picture]:
    for folder in (*sorted(DATA_FOLDER.glob("*/")), *sorted(cache_folder().glob("*/*"))):
        for name in tracks:
            with suppress(InputError):
                yield from (image for case in read_cases(folder / name / CASES_FILE) for image in case.images)


def _recorded(folder: Path, digests: Sequence[str]) -> Iterator[Picture]:
    record = _read_record(folder)
    for place in record.folders:
        yield from (Picture(digest, folder / place / f"{digest}.png") for digest in digests)
    for digest in digests:
        yield from _first_file(digest, [folder / place for place in record.files.get(digest, ())])


def _linked_from_report(folder: Path) -> Iterator[Picture]:
    """A run of 0.2.0 has no record, but its report links to its dataset's files."""
    for digest, link, _ in _report_images(folder):
        yield from _first_file(digest, [folder / link])


def _first_file(digest: str, paths: Iterable[Path]) -> Iterator[Picture]:
    """A file that is not named by its hash is checked at once, or a report could link to any file."""
    for path in paths:
        picture = Picture(digest, path)
        if _exists(picture) and (path.name == f"{digest}.png" or checked_png(picture)):
            yield picture
            return


def _report_images(folder: Path) -> list[tuple[str, str, bool]]:
    """Each image's hash, its link, and whether it is embedded. The pixels are not read."""
    try:
        page = (folder / REPORT_FILE).read_bytes()
    except OSError:
        return []
    return [
        (digest.decode(), html.unescape(link.decode("utf-8", "replace")), bool(start))
        for digest, link, start in _IN_REPORT.findall(page)
    ]


def _read_record(folder: Path) -> _Record:
    """A missing or damaged one is empty: the run's replies and score do not depend on it."""
    try:
        return validate(_Record, read_json(folder / IMAGES_FILE), IMAGES_FILE)
    except InputError:
        return _Record()


def _both_paths(place: Path, folder: Path) -> list[str]:
    absolute = place.resolve() if place.is_dir() else place.parent.resolve() / place.name
    # Windows has no relative path to another drive.
    with suppress(ValueError):
        return [Path(os.path.relpath(absolute, folder.resolve())).as_posix(), absolute.as_posix()]
    return [absolute.as_posix()]
