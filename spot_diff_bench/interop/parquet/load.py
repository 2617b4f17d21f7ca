"""Reading cases from parquet files, on disk or on the Hugging Face hub.

The files are in our schema (`shards`) or in that of the published DiffSpot data (`published`). Their images
are unpacked into the cache, where a run can read them in any order.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from spot_diff_bench.core.case import Case, Size
from spot_diff_bench.core.errors import InputError, require_extra
from spot_diff_bench.core.files import FORMAT, write_whole
from spot_diff_bench.core.images import DIGEST_LENGTH, Picture, byte_checksum, inspect_png, png_size
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.load import cache_folder, checked, select
from spot_diff_bench.interop.parquet import published, shards
from spot_diff_bench.interop.parquet.table import SUFFIX, Table, parquet_files
from spot_diff_bench.tracks import Draw

_NUMBERED_FILE = re.compile(r"(.*)-\d+-of-(\d+)")

HUB_PREFIX = "hf:"
_HUB_NAME = re.compile(r"hf:(?://datasets/)?(?P<repo>[\w.-]+/[\w.-]+)(?:@(?P<revision>[\w./-]+))?")
# The names and the separators by which `datasets` finds a test split.
_TEST_SPLIT = [
    f"{start}{name}{end}{SUFFIX}"
    for name in ("test", "testing", "eval", "evaluation")
    for start in ("", "*[/_. 0-9-]")
    for end in ("", "[/_. 0-9-]*")
]
# Shards named so give their split's exact name, which comes before any guess from a keyword.
_TEST_SHARDS = [f"data/test-*-of-*{SUFFIX}"]


class _RowRef(NamedTuple):
    table: Table
    row: int
    stratum: str


def hub_files(name: str) -> list[Path]:
    """The files of the test split, or all parquet files if none is named as one."""
    match = _HUB_NAME.fullmatch(name)
    if match is None:
        raise InputError(f"{name} names no data set. Write hf:owner/name, or hf:owner/name@revision.")
    hub = require_extra("huggingface_hub", "hf")
    for patterns in (_TEST_SHARDS, _TEST_SPLIT, [f"*{SUFFIX}"]):
        try:
            folder = Path(
                hub.snapshot_download(
                    match["repo"], repo_type="dataset", revision=match["revision"], allow_patterns=patterns
                )
            )
        # Its failures share no base class, and differ between its releases and HTTP clients.
        except Exception as error:
            reason = " ".join(str(error).split())[:300]
            raise InputError(
                f"Cannot fetch {name} ({reason}). Check the name and the network, and set HF_TOKEN "
                "for a gated data set. Or download its parquet files, and give their folder as --dataset."
            ) from error
        # The cache may also hold files that other programs fetched.
        files = [
            file
            for file in parquet_files(folder)
            if any(fnmatch(file.relative_to(folder).as_posix(), pattern) for pattern in patterns)
        ]
        if files:
            return files
    raise InputError(f"{name} holds no parquet files.")


def load_parquet(
    files: Sequence[Path], where: str, tracks: Sequence[str] = (), limit: int | None = None
) -> list[Case]:
    """The rows are chosen by their other columns, so only the chosen cases' images are unpacked."""
    # One file that is named by itself is a part on purpose.
    if [file.name for file in files] != [Path(where).name]:
        _require_every_file(files, where)
    wanted: dict[Table, set[int]] = {Table(file): set() for file in files}
    for track, refs in _rows_by_track(list(wanted)).items():
        if not tracks or track in tracks:
            for ref in _sample(refs, limit):
                wanted[ref.table].add(ref.row)
    cases = (case for table, rows in wanted.items() for case in _cases(table, rows))
    total = sum(map(len, wanted.values()))
    return select(list(with_progress(cases, "Unpacking images", total)), tracks, where)


def _is_published(table: Table) -> bool:
    if isinstance(written := table.note.get("format"), int) and written > FORMAT:
        raise InputError(f"{table.path} has format {written}, from a later release. Upgrade spot-diff-bench.")
    ours, theirs = (
        [name for name in required if name not in table.columns]
        for required in (shards.REQUIRED, published.REQUIRED)
    )
    if ours and theirs:
        raise InputError(
            f"{table.path} holds no cases that we know. For the published DiffSpot schema it lacks "
            f"the columns {', '.join(theirs)}; for that of `export --format hf`, {', '.join(ours)}."
        )
    return bool(ours)


def _rows_by_track(tables: Sequence[Table]) -> dict[str, list[_RowRef]]:
    tracks: dict[str, list[_RowRef]] = {}
    seen: dict[str, tuple[Table, int]] = {}
    for table in tables:
        theirs = _is_published(table)
        columns = [name for name, kind in published.COLUMNS.items() if kind != "image"]
        for index, row in table.rows(columns if theirs else ("id", "track")):
            first, first_index = seen.setdefault(str(row["id"]), (table, index))
            if (first, first_index) != (table, index):
                raise InputError(
                    f"The id '{row['id']}' is in both {first.where(first_index)} and {table.where(index)}. "
                    "Each case needs its own."
                )
            track = published.TRACK_NAME if theirs else str(row["track"])
            stratum = published.stratum(row, table.where(index)) if theirs else ""
            tracks.setdefault(track, []).append(_RowRef(table, index, stratum))
    return tracks


def _sample(refs: list[_RowRef], limit: int | None) -> list[_RowRef]:
    """The first rows of each stratum (a tier and an operator), in proportion to its size.

    A published file may be sorted by them, so its first rows alone would be no fair sample.
    """
    sizes = Counter(ref.stratum for ref in refs)
    offsets = {name: Draw(0, name, 0).rng().random() for name in sizes}
    taken = Counter[str]()

    def turn(ref: _RowRef) -> float:
        taken[ref.stratum] += 1
        return (taken[ref.stratum] - offsets[ref.stratum]) / sizes[ref.stratum]

    return sorted(refs, key=turn)[:limit]


def _cases(table: Table, rows: set[int]) -> Iterator[Case]:
    schema = published if _is_published(table) else shards
    for index, row in table.rows(list(schema.COLUMNS), rows):
        where = table.where(index)
        cells = [row.pop(name) for name in schema.IMAGE_COLUMNS]
        if isinstance(cells[0], list):
            cells = cells[0] or [None]
        images = [_unpack_image(cell, f"{where}, image {number}") for number, cell in enumerate(cells, 1)]
        case = schema.case_from_row(row, [picture for picture, _ in images], images[0][1], where)
        yield checked(case, where)


def _require_every_file(files: Sequence[Path], where: str) -> None:
    """A download that was cut short would otherwise pass for the whole data set."""
    series = Counter(
        (file.parent, match[1], int(match[2])) for file in files if (match := _NUMBERED_FILE.match(file.stem))
    )
    for (_, name, total), count in series.items():
        if count < total:
            raise InputError(
                f"{where} holds only {count} of the {total} files of '{name}'. "
                "Fetch the rest, or name one file to use it alone."
            )


def _unpack_image(cell: Any, where: str) -> tuple[Picture, Size]:
    """Files are named by their bytes, so each image is decoded once and no copy can go stale."""
    png = cell.get("bytes") if isinstance(cell, dict) else cell
    if not isinstance(png, bytes):
        # Following `path` would let a stranger's file send any file of this machine to a provider.
        raise InputError(f"{where} holds no image bytes. Save the data set with its images embedded.")
    checksum = byte_checksum(png)
    file = cache_folder() / "unpacked" / checksum[:2] / f"{checksum}.png"
    digest_file = file.with_suffix(".pixels")
    with suppress(OSError, UnicodeError):
        digest = digest_file.read_text("ascii")
        if len(digest) == DIGEST_LENGTH and file.read_bytes() == png:
            return Picture(digest, file, checksum), png_size(png, where)
    digest, size = inspect_png(png, where)
    write_whole(file, png)
    write_whole(digest_file, digest)
    return Picture(digest, file, checksum), size
