"""Which images go into the file. They go in as stored."""

import os
from collections import Counter, deque
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture
from spot_diff_bench.reports.html.cases import SharedCase
from spot_diff_bench.stored.images import checked_png

_BASE64_GROWTH = 4 / 3


@dataclass(frozen=True)
class ImageElement:
    digest: str
    png: bytes
    """Empty if it is not embedded."""
    file: str
    """Its path from the report's folder. Empty if it is not linked."""


@dataclass(frozen=True)
class Images:
    elements: list[ImageElement]
    embedded: int
    linked: int
    left_out: int
    missing: int
    """These four count cases. The pixels of a missing one were not found, or have been altered."""

    @property
    def cases(self) -> int:
        return self.embedded + self.linked + self.left_out + self.missing


def choose_images(
    cases: Sequence[SharedCase],
    found: Mapping[str, Picture],
    budget: float,
    link_from: Path | None,
    withheld: Set[str],
) -> Images:
    """Embed `budget` bytes of them, and link to the files of all from the folder `link_from`."""
    found = {digest: picture for digest, picture in found.items() if digest not in withheld}
    close_ups = {picture.digest: picture for shared in cases for picture in shared.close_ups}
    room = _Budget({**{key: one for key, one in close_ups.items() if _size(one)}, **found}, budget)

    def with_close_ups(shared: SharedCase) -> Case:
        kept = (picture for picture in shared.close_ups if picture.digest in room.found)
        return replace(shared.case, images=(*shared.case.images, *kept))

    for right in (False, True):
        room.fill([with_close_ups(shared) for shared in cases if shared.is_right == right])
    elements = {
        digest: ImageElement(digest, room.embedded.get(digest, b""), _link(picture, link_from))
        for digest, picture in sorted(room.found.items())
    }

    def where(case: Case) -> str:
        own = [elements.get(picture.digest) for picture in case.images]
        if not withheld.isdisjoint(picture.digest for picture in case.images):
            return "left"
        if not all(own):
            return "missing"
        if all(element and element.png for element in own):
            return "embedded"
        return "linked" if all(element and (element.png or element.file) for element in own) else "left"

    counts = Counter(where(shared.case) for shared in cases)
    usable = [element for element in elements.values() if element.png or element.file]
    return Images(usable, counts["embedded"], counts["linked"], counts["left"], counts["missing"])


class _Budget:
    """The bytes that are left for images, and the images that have been embedded."""

    def __init__(self, found: Mapping[str, Picture], budget: float) -> None:
        self.found = dict(found)
        self.embedded: dict[str, bytes] = {}
        self._left = budget / _BASE64_GROWTH

    def fill(self, cases: Sequence[Case]) -> None:
        """The track that has had the fewest bytes goes next, so screenshots cannot crowd out the rest."""
        queues = _by_track_with_levels_in_turn(cases)
        spent = dict.fromkeys(queues, 0)
        while queues and self._left > 0:
            track = min(queues, key=spent.__getitem__)
            spent[track] += self._embed(queues[track].popleft())
            if not queues[track]:
                del queues[track]

    def _embed(self, case: Case) -> int:
        """All of the case's images, or none. Returns the bytes that they take."""
        digests = {picture.digest for picture in case.images} - self.embedded.keys()
        if not digests <= self.found.keys():
            return 0
        size = sum(_size(self.found[digest]) for digest in digests)
        if size > self._left:
            return 0
        pngs = {digest: png for digest in digests if (png := checked_png(self.found[digest]))}
        if altered := digests - pngs.keys():
            self.found = {digest: picture for digest, picture in self.found.items() if digest not in altered}
            return 0
        self.embedded |= pngs
        self._left -= size
        return size


def _by_track_with_levels_in_turn(cases: Sequence[Case]) -> dict[str, deque[Case]]:
    seen: Counter[object] = Counter()
    turns = []
    for case in cases:
        seen[case.track, case.level] += 1
        turns.append((seen[case.track, case.level], case))
    queues: dict[str, deque[Case]] = {}
    for _, case in sorted(turns, key=lambda turn: turn[0]):
        queues.setdefault(case.track, deque()).append(case)
    return queues


def _size(picture: Picture) -> int:
    with suppress(OSError, InputError):
        return picture.source.stat().st_size if isinstance(picture.source, Path) else len(picture.png())
    return 0


def _link(picture: Picture, folder: Path | None) -> str:
    if folder is not None and isinstance(picture.source, Path):
        # Windows has no relative path to another drive.
        with suppress(ValueError):
            return os.path.relpath(picture.source, folder).replace(os.sep, "/")
    return ""
