"""A run folder holds only pixel hashes, unless it is an eye chart. This finds the pixels again."""

import base64
import html
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture, byte_checksum
from spot_diff_bench.datasets.freeze import DATA_FOLDER
from spot_diff_bench.datasets.images import stored_name
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.datasets.splits import cache_folder
from spot_diff_bench.stored.run import REPORT_FILE, StoredRun

# As report.html.jinja writes it.
_IMAGE_ELEMENT = re.compile(r'<script type="text/plain" data-image="(\w+)" data-file="([^"]*)">([^<]*)<')


def find_pictures(runs: Sequence[StoredRun], given: Iterable[Case]) -> dict[str, Picture]:
    """Each image of the runs that can be found, by its hash. No place is searched once all are found."""
    cases = [case for run in runs for case in run.cases]
    wanted = {picture.digest for case in cases for picture in case.images}
    places = chain(
        (picture for case in chain(given, cases) for picture in case.images),
        *(_in_own_folder(run) for run in runs if run.settings.eyechart),
        _in_splits(dict.fromkeys(case.track for case in cases)),
        *(_in_report(run.folder / REPORT_FILE) for run in runs),
    )
    found: dict[str, Picture] = {}
    for picture in places:
        if picture.digest in wanted and picture.digest not in found and _is_there(picture):
            found[picture.digest] = picture
            if len(found) == len(wanted):
                break
    return found


def _is_there(picture: Picture) -> bool:
    source = picture.source
    return os.path.isfile(source) if isinstance(source, Path) else source is not None  # noqa: PTH113


def _in_own_folder(run: StoredRun) -> Iterator[Picture]:
    for picture in (picture for case in run.cases for picture in case.images):
        yield replace(picture, source=run.folder / stored_name(picture))


def _in_splits(tracks: Iterable[str]) -> Iterator[Picture]:
    names = list(tracks)
    for folder in (*sorted(DATA_FOLDER.glob("*/")), *sorted(cache_folder().glob("*/*"))):
        for name in names:
            with suppress(InputError):
                yield from (image for case in read_cases(folder / name / CASES_FILE) for image in case.images)


def _in_report(path: Path) -> Iterator[Picture]:
    """The run's earlier report knows where its dataset was, and may hold the only copy of some pixels."""
    with suppress(OSError, ValueError):
        for digest, file, content in _IMAGE_ELEMENT.findall(path.read_text(encoding="utf-8")):
            png = base64.b64decode(content)
            checksum = byte_checksum(png) if png else None
            if file.lower().endswith(".png"):
                yield Picture(digest, path.parent / html.unescape(file), checksum)
            if png:
                yield Picture(digest, png, checksum)
