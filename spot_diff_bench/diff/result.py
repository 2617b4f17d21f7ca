"""What a comparison finds, as data and in words."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from spot_diff_bench.core.messages import counted
from spot_diff_bench.diff.tolerance import Tolerance

PixelBox: TypeAlias = tuple[int, int, int, int]
"""x1, y1, x2, y2; origin top left; x2 and y2 are exclusive."""
Kind: TypeAlias = Literal[
    "moved",
    "resized",
    "recoloured",
    "appeared",
    "disappeared",
    "content_changed",
    "brightness",
    "tint",
    "noise",
    "blur",
    "image_size",
]
Property: TypeAlias = Literal[
    "font_weight",
    "font_size",
    "letter_spacing",
    "line_height",
    "text",
    "color",
    "opacity",
    "gradient",
    "position",
    "spacing",
    "justify",
    "border",
    "rounded",
    "shadow",
]
Explanation: TypeAlias = tuple[Kind, dict[str, Any]]

WHOLE_IMAGE_KINDS: tuple[Kind, ...] = ("brightness", "tint", "noise", "blur", "image_size")


@dataclass(frozen=True, slots=True)
class Region:
    """One changed thing."""

    box: PixelBox
    """Tight around its changed pixels. For a move, it covers both places."""
    kind: Kind
    changed_pixels: int
    details: Mapping[str, Any] = field(default_factory=dict)
    property: Property | None = None
    """The CSS property that it looks like. None where the pixels cannot tell."""
    consequence: bool = False
    """Whether it only follows from another region, as what an inserted row pushed down does."""
    wording: str = ""
    """Its description, if the page named it. It may quote the page's text."""

    @builtins.property
    def places(self) -> list[PixelBox]:
        """Its box or, for one change that is repeated, the box of each repeat."""
        return [(x1, y1, x2, y2) for x1, y1, x2, y2 in self.details.get("places", [self.box])]

    @builtins.property
    def pushes(self) -> int:
        """How far it moved what is below it or beside it, either way."""
        return max(abs(int(self.details.get(name, 0))) for name in ("pushed", "pushed_sideways"))

    @builtins.property
    def is_a_step(self) -> bool:
        """Whether it took up or gave up room: a row, a column, space, or anything else that pushed."""
        spaced = self.property in ("spacing", "line_height")
        return spaced or self.pushes > 0 or "row" in self.details or "column" in self.details

    @builtins.property
    def is_displacement(self) -> bool:
        """Whether it only moved, follows from another region, or is empty space that grew or shrank."""
        return self.kind == "moved" or self.consequence or self.property in ("spacing", "line_height")

    @builtins.property
    def is_vague(self) -> bool:
        """Whether it is a cause that says only that something changed."""
        return self.kind == "content_changed" and not (self.property or self.consequence)

    def describe(self) -> str:
        """The change in a few words, such as "moved 4 px right"."""
        if self.wording:
            return self.wording
        words = self._by_property() or self._by_kind()
        if "places" in self.details:
            words += f", in {counted(len(self.places), 'place')}"
        if pushed := self.details.get("pushed"):
            words += f"; what is below moved {'down' if pushed > 0 else 'up'} {abs(pushed)} px"
        if pushed := self.details.get("pushed_sideways"):
            words += f"; what is to its right moved {_step(pushed, 'left', 'right')}"
        return words

    def _by_property(self) -> str | None:
        facts = self.details
        grew = self.kind == "resized" and sum(facts["to"]) > sum(facts["from"])
        match self.property:
            case "border":
                return f"a border {'changed' if self.kind == 'content_changed' else self._by_kind()}"
            case "color" if "fill" in facts:
                return f"a {facts['fill']} fill {self.kind}"
            case "font_size":
                return f"text {self._by_kind()}"
            case "line_height":
                return f"the lines moved {'apart' if grew else 'closer together'}"
            case "spacing":
                across, down = (abs(now - was) for was, now in zip(facts["from"], facts["to"], strict=True))
                place = f"y={self.box[1]}" if down else f"x={self.box[0]}"
                return f"the space at {place} {'grew' if grew else 'shrank'} by {down or across} px"
        return None

    def _by_kind(self) -> str:
        facts = self.details
        match self.kind:
            case "appeared" | "disappeared" if "row" in facts:
                return f"a {facts['row']} px row {self.kind} at y={self.box[1]}"
            case "appeared" | "disappeared" if "column" in facts:
                return f"a {facts['column']} px column {self.kind} at x={self.box[0]}"
            case "content_changed" | "image_size" if "turned" in facts:
                return f"the whole image is {facts['turned']}"
            case "moved":
                return move_in_words(facts["dx"], facts["dy"])
            case "resized":
                return f"resized from {_size(facts['from'])} to {_size(facts['to'])} px"
            case "image_size":
                return f"the image's size changed from {_size(facts['from'])} to {_size(facts['to'])} px"
            case "recoloured":
                return f"recoloured from {facts['from']} to {facts['to']}"
            case "brightness":
                way = "brighter" if facts["change"] > 0 else "darker"
                return f"the whole image is {way}, by {abs(facts['change']):g} of 255 on average"
            case "tint":
                shifts = ", ".join(f"{name} {facts[name]:+g}" for name in ("red", "green", "blue"))
                return f"the whole image is tinted ({shifts}, of 255 on average)"
            case "noise" if "specks" in facts:
                return f"noise over the whole image (about {facts['specks']:,} specks)"
            case "noise":
                return f"noise over the whole image (standard deviation {facts['sigma']:g} of 255)"
            case "blur":
                way = "blurrier" if facts["blurrier"] == "after" else "sharper"
                return f"the whole image is {way} (like a Gaussian blur of {facts['sigma']:g} px)"
            case "content_changed" if "parts" in facts:
                return f"content changed in {facts['parts']:,} places, too many to list"
        return self.kind.replace("_", " ")

    def to_dict(self) -> dict[str, Any]:
        return {
            "box": list(self.box),
            "kind": self.kind,
            **self.details,
            "property": self.property,
            "consequence": self.consequence,
            "changed_pixels": self.changed_pixels,
            "description": self.describe(),
        }


@dataclass(frozen=True, slots=True)
class Difference:
    """How two images differ. The leading cause comes first, and what only follows from a cause last."""

    before_size: tuple[int, int]
    after_size: tuple[int, int]
    changed_pixels: int = 0
    regions: tuple[Region, ...] = ()
    tolerance: Tolerance = field(default_factory=Tolerance, compare=False, repr=False)
    notes: tuple[str, ...] = ()
    """Such as that an image's elements file was ignored."""
    objection: str = ""
    """Why it fails though it is within `max_pixels` and `max_ratio`."""

    def __repr__(self) -> str:
        return f"<Difference: {self.summary()}>"

    @property
    def same(self) -> bool:
        return not self.regions

    @property
    def causes(self) -> tuple[Region, ...]:
        return tuple(region for region in self.regions if not region.consequence)

    @property
    def passed(self) -> bool:
        """The same, or within `max_pixels` and `max_ratio` with no objection."""
        width, height = map(max, self.before_size, self.after_size)
        return self.same or (
            self.tolerance.allows(self.changed_pixels, width * height) and not self.objection
        )

    def summary(self) -> str:
        if self.same:
            return "no difference"
        allowed = ", within the limit" if self.passed else ""
        pixels = counted(self.changed_pixels, "changed pixel")
        return f"{counted(len(self.regions), 'region')}, {pixels}{allowed}{self._why_not_allowed()}"

    def _why_not_allowed(self) -> str:
        return self.objection and f"; within the limit, but {self.objection}"

    def headline(self) -> str:
        """The first cause."""
        if self.same:
            return self.summary()
        first, *others = self.causes or self.regions
        more = f" (and {len(others)} more)" if others else ""
        return first.describe() + more + self._why_not_allowed()

    def describe(self) -> str:
        """The summary, then a numbered line for each region."""
        lines = (
            f"  {n}. {list(region.box)} {'as a result, ' * region.consequence}{region.describe()}"
            for n, region in enumerate(self.regions, 1)
        )
        return "\n".join((self.summary(), *lines, *(f"  {note}" for note in self.notes)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "same": self.same,
            "passed": self.passed,
            **({"objection": self.objection} if self.objection else {}),
            "before_size": list(self.before_size),
            "after_size": list(self.after_size),
            "changed_pixels": self.changed_pixels,
            "regions": [region.to_dict() for region in self.regions],
            **({"notes": list(self.notes)} if self.notes else {}),
        }


def move_details(dx: float, dy: float) -> dict[str, float]:
    return {name: by if by % 1 else int(by) for name, by in (("dx", dx), ("dy", dy))}


def move_in_words(dx: float, dy: float) -> str:
    return "moved " + " and ".join(filter(None, (_step(dx, "left", "right"), _step(dy, "up", "down"))))


def _step(distance: float, backward: str, forward: str) -> str:
    return f"{abs(distance):g} px {forward if distance > 0 else backward}" if distance else ""


def _size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
