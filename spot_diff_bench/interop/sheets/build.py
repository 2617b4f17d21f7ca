"""From a table's rows to a dataset folder, which is written only if every row is good."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import atomic_output
from spot_diff_bench.core.images import Picture
from spot_diff_bench.core.messages import counted
from spot_diff_bench.core.parallel import FEW_ITEMS, Pool
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.records import CASES_FILE, write_cases
from spot_diff_bench.interop.sheets.cells import text_of
from spot_diff_bench.interop.sheets.levels import Levels, read_levels
from spot_diff_bench.interop.sheets.photos import Album, Photo, store_photo
from spot_diff_bench.interop.sheets.placing import frames_that_fit, placed, shared_frame
from spot_diff_bench.interop.sheets.sheets import read_table
from spot_diff_bench.interop.sheets.summary import Imported, describe_photos, describe_tracks
from spot_diff_bench.interop.sheets.truths import Truth, Truths
from spot_diff_bench.interop.sheets.values import Faults, Row, Settings, quoted
from spot_diff_bench.tracks import OUR_MARK, get_track
from spot_diff_bench.tracks.own.base import OwnTrack
from spot_diff_bench.tracks.own.words import folded

_PLACED = ("boxes", "point")


@dataclass(frozen=True)
class _Entry:
    row: Row
    truth: Truth
    photos: tuple[Photo, ...]


def import_file(path: Path, out: Path, settings: Settings) -> Imported:
    faults = Faults()
    table = read_table(path, settings, faults)
    album, truths = Album(settings.images or path.parent), Truths(table, settings)
    entries, users = _read_rows(table.rows, album, truths, faults)
    levels = read_levels(table, truths.numbers, settings.higher_is_easier, faults)
    merged = _without_repeats(entries, faults)
    turned = [entry for entry in merged if entry.truth.kind in _PLACED and entry.photos[0].is_turned]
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
        _store(users, None, settings, faults)
        faults.raise_any(path)
    if not cases:
        raise InputError(f"{path} holds no cases.")
    with atomic_output(out) as folder:
        pictures = _store(users, folder, settings, faults)
        faults.raise_any(path)
        whole = [
            replace(case, images=tuple(pictures[photo] for photo in entry.photos))
            for case, entry in cases.values()
        ]
        write_cases(folder / CASES_FILE, whole, with_images=True)
        notes = [*table.notes, *describe_tracks(whole, truths), *levels.notes]
        if repeats := len(entries) - len(merged):
            notes.append(
                f"Joined: {counted(repeats, 'row')} with the image and the question of an earlier one."
            )
        notes += describe_photos(pictures, settings.max_side, frame if turned else None)
    return Imported(out, len(whole), notes)


def _read_rows(
    rows: Sequence[Row], album: Album, truths: Truths, faults: Faults
) -> tuple[list[_Entry], dict[Photo, list[str]]]:
    """The good rows, and the rows that use each photo."""
    entries = []
    users: dict[Photo, list[str]] = {}
    for row in rows:
        names, photos = row.cells.get("image", [None]), []
        for name in names:
            with faults.at(row.where):
                photos.append(album.find(text_of(name, "the image")))
                users.setdefault(photos[-1], []).append(row.where)
        with faults.at(row.where):
            truth = truths.read(row)
            if len(photos) == len(names):
                entries.append(_Entry(row, truth, tuple(photos)))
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
    if truth.kind in _PLACED:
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


def _store(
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
