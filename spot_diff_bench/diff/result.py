"""What a comparison finds, as data and in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from spot_diff_bench.diff.tolerance import Tolerance
from spot_diff_bench.phrasing import counted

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

    def describe(self) -> str:
        """The change in a few words, such as "moved 4 px right"."""
        facts = self.details
        match self.kind:
            case "moved":
                steps = (_step(facts["dx"], "left", "right"), _step(facts["dy"], "up", "down"))
                return "moved " + " and ".join(filter(None, steps))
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
            "changed_pixels": self.changed_pixels,
            "description": self.describe(),
        }


@dataclass(frozen=True, slots=True)
class Difference:
    """How two images differ. Regions are in reading order, after any change to the whole image."""

    before_size: tuple[int, int]
    after_size: tuple[int, int]
    changed_pixels: int = 0
    regions: tuple[Region, ...] = ()
    tolerance: Tolerance = field(default_factory=Tolerance, compare=False, repr=False)

    @property
    def same(self) -> bool:
        return not self.regions

    def summary(self) -> str:
        if self.same:
            return "no difference"
        return f"{counted(len(self.regions), 'region')}, {counted(self.changed_pixels, 'changed pixel')}"

    def describe(self) -> str:
        """The summary, then a numbered line for each region."""
        lines = (f"  {n}. {list(region.box)} {region.describe()}" for n, region in enumerate(self.regions, 1))
        return "\n".join((self.summary(), *lines))

    def to_dict(self) -> dict[str, Any]:
        return {
            "same": self.same,
            "before_size": list(self.before_size),
            "after_size": list(self.after_size),
            "changed_pixels": self.changed_pixels,
            "regions": [region.to_dict() for region in self.regions],
        }


def _step(distance: float, backward: str, forward: str) -> str:
    return f"{abs(distance):g} px {forward if distance > 0 else backward}" if distance else ""


def _size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
