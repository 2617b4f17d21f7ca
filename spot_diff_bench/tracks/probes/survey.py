"""Which of a folder's images a chart uses. Only those are read, however many it holds."""

import hashlib
import heapq
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from spot_diff_bench.core.case import Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import listing, visible
from spot_diff_bench.core.photos import open_photo
from spot_diff_bench.tracks import BUILT_IN, get_track
from spot_diff_bench.tracks.probes.form import ProbeForm, read_pixels
from spot_diff_bench.tracks.probes.places import size_of
from spot_diff_bench.tracks.probes.series import PACK_PREFIX, PACKS, own_series, pack_files, sampling_order

MOST_IMAGES = 40
"""One for each call, where a model takes one probe at a time."""
_MOST_TRIED = 5 * MOST_IMAGES
_AT_A_TIME = 2
"""A large photo takes a gigabyte to look over."""
_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".gif", ".tif", ".tiff")
# These are tried too, so that they are named and not passed over in silence.
_OTHER_SUFFIXES = (".heic", ".heif", ".avif", ".svg", ".pdf")
_CHECKSUM_LENGTH = 12


@dataclass(frozen=True)
class SetImage:
    path: Path
    size: Size
    checksum: str = ""
    unfit: Mapping[str, str] = field(default_factory=dict)
    """The tracks that have no fair place on it, each with the reason."""


@dataclass(frozen=True)
class Survey:
    series: str
    label: str
    """What the user calls the set."""
    images: tuple[SetImage, ...]
    """In the order in which they are asked about."""
    found: int
    """The files that they were chosen from."""
    skipped: tuple[str, ...] = ()
    """A sentence for each file that was tried, and is of no use to any track."""

    def fit_for(self, track: str) -> list[SetImage]:
        return [image for image in self.images if track not in image.unfit]


def probe_forms() -> dict[str, ProbeForm]:
    return {name: form for name in BUILT_IN if isinstance(form := get_track(name).probe_form, ProbeForm)}


def survey(given: str | Path) -> Survey:
    """Of a folder, of one image, or of "pack:NAME"."""
    if pack := _pack_named(given):
        return _survey_pack(pack)
    label, found, paths = sample_files(given, _MOST_TRIED)
    # Each model of a sweep asks for the same survey.
    return _survey_files(label, found, tuple((path, _stamp(path)) for path in paths))


def sample_files(given: str | Path, most: int) -> tuple[str, int, dict[Path, str]]:
    """The set's name, how many image files it has, and a fixed sample of those with their names in it."""
    if pack := _pack_named(given):
        return (
            PACK_PREFIX + pack,
            len(pack_files(pack)),
            {path: path.name for path in pack_files(pack)[:most]},
        )
    place, found = Path(given).expanduser(), 0
    if not place.exists():
        raise InputError(f"There is no folder {place}. Give --images a folder, or one of: {_pack_names()}.")

    def counted() -> Iterator[tuple[bytes, Path, str]]:
        nonlocal found
        for path in _image_files(place) if place.is_dir() else [place]:
            found += 1
            name = path.relative_to(place).as_posix()
            yield sampling_order(name), path, name

    sample = {path.absolute(): name for _, path, name in heapq.nsmallest(most, counted())}
    if not sample:
        raise InputError(f"{place} holds no PNG, JPEG, WebP, BMP, GIF or TIFF image.")
    return place.resolve().name, found, sample


def _pack_named(given: str | Path) -> str | None:
    if not str(given).lower().startswith(PACK_PREFIX) or Path(given).exists():
        return None
    if (pack := str(given).lower().removeprefix(PACK_PREFIX).strip()) not in PACKS:
        raise InputError(f"There is no pack '{pack}'. The packs are: {_pack_names()}.")
    return pack


def _pack_names() -> str:
    return ", ".join(PACK_PREFIX + pack for pack in PACKS)


def _survey_pack(pack: str) -> Survey:
    """The tests show that every image of a pack is fit for every track."""
    images = []
    for path in pack_files(pack):
        with open_photo(path) as image:
            images.append(SetImage(path, image.size))
    return Survey(pack, PACK_PREFIX + pack, tuple(images), len(images))


def _image_files(folder: Path) -> Iterator[Path]:
    """With those of its subfolders, but for hidden ones, and for runs, which hold images of our making."""
    try:
        with os.scandir(folder) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith((".", "__MACOSX"))):
                path = Path(entry.path)
                if entry.is_dir(follow_symlinks=False):
                    yield from () if (path / "run.json").exists() else _image_files(path)
                elif path.suffix.lower() in _SUFFIXES + _OTHER_SUFFIXES and entry.is_file():
                    yield path
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_ctime_ns, status.st_size


@lru_cache(maxsize=8)
def _survey_files(label: str, found: int, stamped: Sequence[tuple[Path, object]]) -> Survey:
    forms, waiting = probe_forms(), [path for path, _ in stamped]
    images: dict[str, SetImage] = {}
    skipped: list[str] = []
    with ThreadPoolExecutor(_AT_A_TIME) as threads:
        while waiting and (wanted := MOST_IMAGES - len(images)):
            for image in threads.map(partial(_inspect, forms), waiting[:wanted]):
                if isinstance(image, str):
                    skipped.append(visible(image))
                else:
                    # A copy is no further evidence.
                    images.setdefault(image.checksum, image)
            del waiting[:wanted]
    if not images:
        raise InputError(f"No image of {label} can take a probe:\n{listing(skipped)}")
    series = own_series(list(images), [image.size for image in images.values()])
    return Survey(series, label, tuple(images.values()), found, tuple(skipped))


def _inspect(forms: Mapping[str, ProbeForm], path: Path) -> SetImage | str:
    """The image, or why it is of no use."""
    try:
        pixels = read_pixels(path)
    except InputError as error:
        return str(error)
    # Tracks of one kind go by one rule, which is slow on a large image.
    by_rule = {type(form).why_unfit: form for form in forms.values()}
    reasons = {rule: form.why_unfit(pixels) for rule, form in by_rule.items()}
    unfit = {name: why for name, form in forms.items() if (why := reasons[type(form).why_unfit])}
    if len(unfit) == len(forms):
        return f"{path}: {' and '.join(dict.fromkeys(unfit.values()))}."
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()[:_CHECKSUM_LENGTH]
    return SetImage(path, size_of(pixels), checksum, unfit)
