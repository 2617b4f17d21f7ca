"""A sidecar, read back as a tree of elements and texts."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field, ValidationError

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.diff.decoding import ImageFile
from spot_diff_bench.diff.elements.shots import outwards
from spot_diff_bench.diff.elements.sidecar import digest, has_sidecar, sidecar_of
from spot_diff_bench.diff.geometry import Pixels, intersection
from spot_diff_bench.diff.result import PixelBox

_Edge = Annotated[float, Field(gt=-1e12, lt=1e12)]
Box: TypeAlias = tuple[_Edge, _Edge, _Edge, _Edge]
"""In the image's pixels, with the fractions that layout gave it."""

_PICTURES = {"img", "svg", "canvas", "video", "audio", "embed", "object", "iframe", "frame"}
_NOTHING = {"none", "0px", "rgba(0, 0, 0, 0)"}
"""The values with which a property paints nothing."""
LENGTH = re.compile(r"(-?\d{1,9}(?:\.\d+)?(?:e-\d+)?)px")
_PAINTS = "background-color", "background-image", "border-width", "box-shadow", "outline", "content"
_DEEPEST = 200


class _Record(BaseModel):
    parent: int
    tag: str
    box: Box
    clip: Box | None = None
    lines: list[Box] = []
    style: int | None = None
    text: str = ""
    joined: bool = False
    noun: str = ""
    extras: dict[str, str] = {}
    hidden: bool = False
    unseen: bool = False
    unread: bool = False


class _Sidecar(BaseModel):
    format: Literal[1]
    image: str
    scale: float = Field(gt=0, lt=100)
    styles: list[dict[str, str]]
    nodes: list[_Record] = Field(min_length=1)


@dataclass(eq=False, repr=False)
class Node:
    """An element, or a run of text."""

    tag: str
    box: Box
    clip: Box | None
    lines: list[Box]
    text: str
    joined: bool
    """No space parts it from the text before, as with a comma after a link."""
    noun: str
    """What its class calls it, such as "card"."""
    extras: dict[str, str]
    """A pseudo-element's `text`, or a field's `checked` or `placeholder`, where it is known to show."""
    hidden: bool
    """It takes up room, and shows nothing."""
    unseen: bool
    """It is outside the shot, clipped or covered, so that nothing is known of its text or its style."""
    unread: bool
    """Its children are not known."""
    style: dict[str, str]
    scale: float
    """The image's pixels to a CSS pixel."""
    parent: "Node | None"
    index: int
    """Its place among its siblings."""
    children: list["Node"] = field(default_factory=list)
    twin: "Node | None" = None
    """The same node in the other capture."""

    @property
    def seen(self) -> bool:
        return not (self.hidden or self.unseen)

    @property
    def is_text(self) -> bool:
        return self.tag == "#text"

    @property
    def is_page(self) -> bool:
        return self.tag in ("html", "body")

    @property
    def is_field(self) -> bool:
        return self.tag in ("input", "select", "textarea", "progress", "meter")

    @property
    def is_picture(self) -> bool:
        """Whether it has pixels that its style and its children do not settle."""
        drawn = self.style.get("background-image") == "image" or self.style.get("content") == "text"
        return self.is_field or ((drawn or self.tag in _PICTURES) and not self.children)

    @property
    def size(self) -> tuple[float, float]:
        return self.box[2] - self.box[0], self.box[3] - self.box[1]

    @property
    def exact_shift(self) -> tuple[float, float]:
        """From its twin's place to its own. The least fraction can have it drawn a whole pixel further."""
        x, y, _, _ = (self.twin or self).box
        return self.box[0] - x, self.box[1] - y

    @property
    def shift(self) -> tuple[float, float]:
        dx, dy = self.exact_shift
        return round(dx, 1), round(dy, 1)

    @property
    def is_resized(self) -> bool:
        return math.dist((self.twin or self).size, self.size) > 0.1

    @property
    def keeps_its_shape(self) -> bool:
        """Whether its box, or each of its lines, only moved."""
        old, step = (self.twin or self).lines, self.shift * 2
        moved = ([edge + by for edge, by in zip(line, step, strict=True)] for line in old)
        return len(old) == len(self.lines) and max(map(math.dist, moved, self.lines)) < 0.3

    @property
    def is_relaid(self) -> bool:
        """Whether it changed its size, or something in it did not keep its place in it."""
        both = (node for node in self.walk() if node.seen and node.twin and node.twin.seen)
        return any(not node.keeps_its_shape or math.dist(node.shift, self.shift) > 0.15 for node in both)

    @property
    def reworded(self) -> list["Node"]:
        """The children whose text the other capture does not have."""
        return [each for each in self.children if (each.text != each.twin.text if each.twin else each.words)]

    @cached_property
    def paints(self) -> bool:
        """Whether it has pixels of its own, apart from its children's."""
        styled = any(self.style.get(name, "none") not in _NOTHING for name in (*_PAINTS, "list-style-type"))
        return self.seen and (styled or bool(self.text) or self.is_picture)

    @cached_property
    def shows(self) -> bool:
        return self.paints or any(child.shows for child in self.children)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return (*self.text.split(), *(word for child in self.children for word in child.words))

    @property
    def whole_text(self) -> str:
        return "".join(" " * (not node.joined) + node.text for node in self.walk() if node.text).lstrip()

    @cached_property
    def shape(self) -> int:
        return hash((self.tag, *(child.shape for child in self.children)))

    @cached_property
    def look(self) -> int:
        return hash((*self.style.values(), *map(round, self.size), *(child.look for child in self.children)))

    def walk(self) -> Iterator["Node"]:
        """Itself and all within it, in the page's order."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            yield (node := node.parent)

    def pixels(self, box: Box | None = None, margin: float = 0) -> PixelBox:
        """The pixels that its box, or another, touches within its clip."""
        whole = outwards(*(box or self.box), margin * self.scale)
        return intersection(whole, outwards(*self.clip)) if self.clip else whole

    def length(self, name: str) -> float:
        """The longest in a property's value, in CSS pixels."""
        return max(map(abs, lengths(self.style.get(name, ""))), default=0)


def lengths(value: str) -> list[float]:
    return [float(number) for number in LENGTH.findall(value)]


def read_tree(image: ImageFile | Pixels) -> Node:
    """The root. An error's message says what is wrong with the sidecar, as in "is missing"."""
    if not (isinstance(image, ImageFile) and image.path and has_sidecar(image.path)):
        raise InputError("is missing")
    try:
        sidecar = _Sidecar.model_validate_json(sidecar_of(image.path).read_text("utf-8-sig"))
        nodes = _linked(sidecar)
    except (OSError, UnicodeError, ValidationError, IndexError) as error:
        raise InputError("cannot be read") from error
    if sidecar.image != digest(image.data):
        raise InputError("belongs to another image")
    if any(sum(1 for _ in node.ancestors()) > _DEEPEST for node in reversed(nodes) if not node.children):
        raise InputError(f"nests more than {_DEEPEST} elements deep")
    return nodes[0]


def _linked(sidecar: _Sidecar) -> list[Node]:
    nodes: list[Node] = []
    for record in sidecar.nodes:
        parent = nodes[record.parent] if nodes else None
        siblings = parent.children if parent else []
        linked: dict[str, Any] = {
            "parent": parent,
            "index": len(siblings),
            "lines": record.lines or [record.box],
            "style": {} if record.style is None else sidecar.styles[record.style],
        }
        siblings.append(Node(**(vars(record) | linked), scale=sidecar.scale))
        nodes.append(siblings[-1])
    return nodes
