"""`import_cases`: from a user's sheet and photos to a dataset folder, written only if every row is good.

`reading` and `coco` turn a file into rows of `cells`, whose `columns` are found by name.
`truths` reads the answers, with `lookalikes` for those of a doubtful kind, and `photos` the images.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import atomic_output
from spot_diff_bench.core.images import Picture
from spot_diff_bench.core.messages import counted
from spot_diff_bench.core.parallel import FEW_ITEMS, Pool
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.core.sending import sent_bytes
from spot_diff_bench.datasets.freeze import by_track
from spot_diff_bench.datasets.records import CASES_FILE, write_cases
from spot_diff_bench.interop.sheets.cells import Faults, Row, Settings, quoted, text_of
from spot_diff_bench.interop.sheets.columns import check_roles
from spot_diff_bench.interop.sheets.photos import (
    FRAMES,
    Photo,
    PhotoFolder,
    frames_that_fit,
    on_one_scale,
    placed,
    shared_frame,
    store_photo,
)
from spot_diff_bench.interop.sheets.reading import read_table
from spot_diff_bench.interop.sheets.truths import Levels, Truth, Truths, kind_named, read_levels
from spot_diff_bench.tracks import OUR_MARK, OWN, get_track, track_of
from spot_diff_bench.tracks.own import OwnTrack, folded

_DECIMALS = {"point": ".", "comma": ","}

_KINDS_WITH_COORDINATES = ("boxes", "point")

LARGE_IMAGE_BYTES = 3_750_000
"""5 MB in base64, which is the most that some providers take."""
_LOPSIDED_MARGIN = 0.15


@dataclass(frozen=True)
class Imported:
    path: Path
    cases: int
    notes: list[str]
    """What was decided, a line each."""


@dataclass(frozen=True)
class _Entry:
    row: Row
    truth: Truth
    photos: tuple[Photo, ...]


def import_cases(
    path: str | PathLike[str],
    out: str | PathLike[str],
    *,
    images: str | PathLike[str] | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    sheet: str | None = None,
    question: str | None = None,
    kind: str | None = None,
    tolerance: float | str | None = None,
    decimal: str | None = None,
    box_format: str = "xyxy",
    boxes_on: str | None = None,
    higher_is_easier: bool = False,
    max_side: int | None = None,
) -> Imported:
    """Make a dataset folder of a CSV, TSV, Excel, JSONL or COCO file and the images that it names.

    If any row is bad, an `InputError` lists them all and nothing is written.

    Args:
        images: The folder of the images. By default, that of the file.
        columns: Names for the columns that are not found, by role: `{"answer": "Solution"}`.
        sheet: Which of an Excel file's sheets.
        question: For the rows that have none. "{group}" stands for the row's group.
        kind: For the rows that have none: choice, yes_no, number, date, text, boxes or point.
        tolerance: For the numbers and points that have none: 0.5, or "5%".
        decimal: "point" or "comma", where a number such as 1,234 could be read both ways.
        box_format: "xyxy" or "xywh".
        boxes_on: "upright" or "raw": whether boxes were drawn after or before a photo's EXIF rotation.
        higher_is_easier: Of levels that are numbers.
        max_side: Shrink larger images to this many pixels.
    """
    for name, value, allowed in (
        ("decimal", decimal, (*_DECIMALS, None)),
        ("box_format", box_format, ("xyxy", "xywh")),
        ("boxes_on", boxes_on, (*FRAMES, None)),
    ):
        if value not in allowed:
            raise InputError(f"{name} must be {allowed[0]} or {allowed[1]}, not {value!r}.")
    if max_side is not None and (type(max_side) is not int or max_side < 1):
        raise InputError(f"max_side must be a whole number from 1 up, not {max_side!r}.")
    folder = None if images is None else Path(images).expanduser()
    if folder and not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    check_roles(columns or {})
    settings = Settings(
        images=folder,
        columns=columns or {},
        sheet=sheet,
        question=question,
        kind=kind and kind_named(kind),
        tolerance=tolerance,
        decimal=_DECIMALS.get(decimal or ""),
        box_format=box_format,
        boxes_on=boxes_on,
        higher_is_easier=higher_is_easier,
        max_side=max_side,
    )
    return _import_file(Path(path).expanduser(), Path(out).expanduser(), settings)


def _import_file(path: Path, out: Path, settings: Settings) -> Imported:
    faults = Faults()
    table = read_table(path, settings, faults)
    photo_folder = PhotoFolder(settings.images or path.parent, settings.max_side)
    truths = Truths(table, settings)
    entries, users = _read_rows(table.rows, photo_folder, truths, faults)
    levels = read_levels(table, truths.numbers, settings.higher_is_easier, faults)
    merged = _without_repeats(entries, faults)
    turned = [
        entry for entry in merged if entry.truth.kind in _KINDS_WITH_COORDINATES and entry.photos[0].is_turned
    ]
    frame = settings.boxes_on or shared_frame(
        frames_that_fit(entry.truth.value, entry.photos[0], entry.row.image_size) for entry in turned
    )
    cases: dict[str, tuple[Case, _Entry]] = {}
    groups: dict[str, str] = {}
    for number, entry in enumerate(merged, 1):
        with faults.at(entry.row.where):
            case = _case(entry, number, frame, settings.max_side, levels, groups)
            if (first := cases.setdefault(case.id.casefold(), (case, entry))[1]) is not entry:
                raise InputError(f"its id {quoted(case.id)} is that of {first.row.where} too.")
    if faults.places:
        _store_photos(users, None, settings, faults)
        faults.raise_any(path)
    if not cases:
        left_out = [note for note in table.notes if note.startswith("Left out")]
        raise InputError(" ".join([f"{path} holds no cases.", *left_out]))
    with atomic_output(out) as folder:
        pictures = _store_photos(users, folder, settings, faults)
        faults.raise_any(path)
        whole = [
            replace(case, images=tuple(pictures[photo] for photo in entry.photos))
            for case, entry in cases.values()
        ]
        write_cases(folder / CASES_FILE, whole, with_images=True)
        notes = [*table.notes, *_describe_tracks(whole, truths), *levels.notes]
        if repeats := len(entries) - len(merged):
            notes.append(
                f"Joined: {counted(repeats, 'row')} with the image and the question of an earlier one."
            )
        notes += _describe_photos(pictures, settings.max_side, frame if turned else None)
        if moved := len(photo_folder.moved):
            notes.append(f"Found by name alone: {counted(moved, 'image')} whose stated folder is not here.")
    return Imported(out, len(whole), notes)


def _read_rows(
    rows: Sequence[Row], photo_folder: PhotoFolder, truths: Truths, faults: Faults
) -> tuple[list[_Entry], dict[Photo, list[str]]]:
    """The good rows, and the rows that use each photo."""
    entries = []
    users: dict[Photo, list[str]] = {}
    for row in rows:
        names, photos = row.cells.get("image", [None]), []
        for name in names:
            with faults.at(row.where):
                photos.append(photo_folder.find(text_of(name, "the image")))
        for photo in (scaled := on_one_scale(photos)):
            users.setdefault(photo, []).append(row.where)
        with faults.at(row.where):
            truth = truths.read(row)
            if len(photos) == len(names):
                entries.append(_Entry(row, truth, scaled))
    return entries, users


def _without_repeats(entries: Sequence[_Entry], faults: Faults) -> list[_Entry]:
    """One entry for each question on each image. Labelling tools write a row for each of its boxes."""
    kept: dict[tuple[tuple[Photo, ...], str], _Entry] = {}
    for entry in entries:
        first = kept.setdefault(key := (entry.photos, entry.truth.question), entry)
        if entry.truth.kind == first.truth.kind == "boxes":
            added = [box for box in entry.truth.value if box not in first.truth.value]
            kept[key] = replace(first, truth=replace(first.truth, value=first.truth.value + added))
        elif folded(str(entry.truth.value)) != folded(str(first.truth.value)):
            faults.add(
                entry.row.where, f"{first.row.where} has the same image and question, and another answer."
            )
    return list(kept.values())


def _case(
    entry: _Entry,
    number: int,
    frame: str | None,
    max_side: int | None,
    levels: Levels,
    groups: dict[str, str],
) -> Case:
    """The case without its images. `groups` collects the first spelling of each group."""
    row, truth, photo = entry.row, entry.truth, entry.photos[0]
    track = get_track(f"own_{truth.kind}")
    size, value = photo.size_within(max_side), truth.value
    assert isinstance(track, OwnTrack)
    if truth.kind in _KINDS_WITH_COORDINATES:
        if any(other.size != photo.size for other in entry.photos):
            raise InputError("its images differ in size, so coordinates would not say where.")
        boxes = placed(truth, photo, row.image_size, frame, size)
        value = boxes[0] if truth.kind == "point" else boxes
    attributes = {
        **truth.attributes,
        "file": ", ".join(each.path.name for each in entry.photos),
        **levels.attributes,
        **OUR_MARK,
    }
    if "group" in row.cells:
        group = " ".join(text_of(row.cells["group"], "the group").split())
        attributes["group"] = groups.setdefault(folded(group), group)
    name = text_of(row.cells["id"], "the id") if "id" in row.cells else f"case-{number:04d}"
    case = Case(
        name, track.name, track.prompt(truth.question, size), (), size, value, levels.of(row), attributes
    )
    if fault := track.check(case):
        raise InputError(f"{fault}.")
    return case


def _store_photos(
    users: Mapping[Photo, Sequence[str]], folder: Path | None, settings: Settings, faults: Faults
) -> dict[Photo, Picture]:
    store, pictures = partial(store_photo, folder, settings.max_side), {}
    with Pool() as pool:
        stored = map(store, users) if len(users) < FEW_ITEMS else pool.map(store, users)
        for photo, picture in zip(users, with_progress(stored, "Reading images", len(users)), strict=True):
            if isinstance(picture, Picture):
                pictures[photo] = picture
            else:
                for where in users[photo]:
                    faults.add(where, picture)
    return pictures


def _describe_tracks(cases: Sequence[Case], truths: Truths) -> Iterator[str]:
    tracks = by_track(cases)
    for name in (name for name in OWN if name in tracks):
        own, track = tracks[name], track_of(tracks[name][0])
        loose = sum("tolerance" in case.attributes for case in own)
        grading = {
            "choice": f"each answer names an option by {' or '.join(sorted(truths.ways))}",
            "yes_no": "true and false count as yes and no",
            "number": f"{loose:,} with a tolerance" if loose else "they must match exactly (see --tolerance)",
            "date": "any clear spelling of that day counts",
            "phrase": "letter case, end punctuation and a leading article do not count",
            "boxes": f"given as {'xywh' if truths.boxes_are_xywh else 'corners'}, scored by F1 at IoU 0.5",
            "point": "a click counts inside that box",
        }[track.kind]
        yield f"{name}: {counted(len(own), 'case')}, such as {quoted(own[0].truth)}; {grading}."
        commonest, times = Counter(str(case.truth) for case in own).most_common(1)[0]
        chance = sum(map(track.chance, own)) / len(own)
        if len(own) >= 10 and times / len(own) > max(chance + _LOPSIDED_MARGIN, 0.4):
            yield f"  Always answering {quoted(commonest)} earns {times / len(own):.2f} there."
    if "own_number" in tracks and truths.numbers.decimal == ",":
        yield "Numbers are read with a decimal comma."


def _describe_photos(
    pictures: Mapping[Photo, Picture], max_side: int | None, frame: str | None
) -> Iterator[str]:
    turned = sum(photo.is_turned for photo in pictures)
    shrunk = sum(photo.size_within(max_side) != photo.size for photo in pictures)
    dim = Counter(photo.bits for photo in pictures if photo.bits and photo.bits < 16)
    parts = [f"{len(pictures):,} stored as PNG"]
    parts += [f"{turned:,} turned upright"] if turned else []
    parts += [f"boxes read on the {frame} photos"] if frame else []
    parts += [f"{count:,} read as {bits}-bit data in a 16-bit file" for bits, count in sorted(dim.items())]
    parts += [f"{shrunk:,} shrunk to {max_side} px"] if shrunk else []
    yield f"Images: {', '.join(parts)}."
    if large := sum(sent_bytes(picture) > LARGE_IMAGE_BYTES for picture in pictures.values()):
        yield f"Some providers refuse images as large as {large:,} of these. --max-side 1200 shrinks them."
