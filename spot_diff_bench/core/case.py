"""The few types that every stage shares."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Protocol, TypeAlias, get_args, runtime_checkable

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture

Box: TypeAlias = Sequence[float]
"""[x1, y1, x2, y2] in pixels, origin top left; x2 and y2 are exclusive."""
Size: TypeAlias = tuple[int, int]
"""Width and height in pixels."""
Level: TypeAlias = int | float | str
Coords: TypeAlias = Literal["pixel", "norm1000", "norm1000_yx", "norm1"]
Status: TypeAlias = Literal["answered", "unparsed", "truncated", "error"]

COORDS: tuple[Coords, ...] = get_args(Coords)
STATUSES: tuple[Status, ...] = get_args(Status)
GIVEN_UP = "given_up"
"""The finish reason of a question that always failed, and that the user chose to count as 0."""


def plain_level(level: Level) -> Level:
    """8 for 8.0, which a data frame writes, and which would have another digest."""
    return int(level) if isinstance(level, float) and level.is_integer() else level


@dataclass(frozen=True, slots=True)
class Case:
    """One question with its truth. Adapters never see this; they get a `Question`."""

    id: str
    track: str
    prompt: str
    images: tuple[Picture, ...]
    size: Size
    """Of the first image. It lets boxes be scored without the pixels."""
    truth: Any
    level: Level
    attributes: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def digest(self) -> str:
        """A hash of all that a model sees of this case and all that its score depends on."""
        pixels = [image.digest for image in self.images]
        parts = [self.id, pixels, self.size, self.prompt, self.truth, self.level, self.attributes]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Question:
    """All that an adapter gets."""

    prompt: str
    images: tuple[bytes, ...] = field(default=(), repr=False)
    """PNG files. Only the built-in adapters of an API are ever given a JPEG."""
    no_difference: str | None = None
    """The reply that says the two images are the same, where the prompt offers one."""
    labels: tuple[str, ...] = ()
    """The text before each image; "Image 1:" and so on if empty."""

    def parts(self) -> Iterator[str | bytes]:
        """The message in the order that it is sent: each image after its label, then the prompt.

        The labels keep some servers from fusing two images of one size into a video.
        """
        for index, image in enumerate(self.images):
            yield self.labels[index] if self.labels else f"Image {index + 1}:"
            yield image
        yield self.prompt


@dataclass(frozen=True, slots=True)
class Usage:
    """What one call cost. None is "the provider did not say"."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    """Reasoning included."""
    reasoning_tokens: int | None = None
    cost: float | None = None
    """In dollars."""
    cached_tokens: int | None = None
    """Of the input tokens, those read from the provider's cache."""
    cache_write_tokens: int | None = None


NOT_SERVED = Usage(0, 0)
"""Of a request that was turned down before any model saw it."""


def total_usage(usages: Iterable[Usage]) -> Usage:
    """The sum. A figure that no call reported stays None."""
    listed = list(usages)
    columns = ([getattr(usage, figure.name) for usage in listed] for figure in fields(Usage))
    known = ([value for value in column if value is not None] for column in columns)
    return Usage(*(sum(values) if values else None for values in known))


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model said. A failed call raises instead, so it can never be scored as an answer."""

    text: str
    finish_reason: str = "stop"
    """"length" when the token cap cut it off, "refusal" when the model declined."""
    usage: Usage = Usage()
    reasoning: str | None = None
    served: Mapping[str, str] = field(default_factory=dict, compare=False)
    """What the provider says that it served: `model`, `system_fingerprint` and `provider`, and the
    `service_tier` and `speed` that set the price."""


@runtime_checkable
class Registrable(Protocol):
    """A `Track`, to the parts that cannot import one."""

    def register(self) -> str: ...


def track_names_in(given: str | Registrable | Iterable[object]) -> list[str]:
    """Names as people give them: one, a list, or several between commas. A track stands for its name."""
    names = []
    for each in [given] if isinstance(given, str | Registrable) else given:
        if isinstance(each, type):
            raise InputError(f"{each.__name__} is a class. Give an instance of it, as in {each.__name__}().")
        names += [each.register()] if isinstance(each, Registrable) else str(each).split(",")
    return names
