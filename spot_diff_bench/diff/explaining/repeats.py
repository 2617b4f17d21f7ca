"""One change that shows in many places, such as a link colour, is said once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spot_diff_bench.diff.geometry import area, likeness, union
from spot_diff_bench.diff.result import Region

_LEAST_PLACES = 3
_PARTS_OF_A_BOX = ("rounded", "shadow")
_STYLES = ("color", "font_weight", "border", *_PARTS_OF_A_BOX)


def said_once(regions: Sequence[Region]) -> list[Region]:
    groups: list[list[Region]] = []
    # The commonest wording leads, so that thin text is matched against its true colour.
    votes = Counter(region.describe() for region in regions)
    for region in sorted(regions, key=lambda region: -votes[region.describe()]):
        group = next((group for group in groups if _is_repeat(group[0], region)), None)
        if group is None:
            groups.append([region])
        else:
            group.append(region)
    found = []
    for group in groups:
        enough = len(group) >= (2 if group[0].property in _PARTS_OF_A_BOX else _LEAST_PLACES)
        found += [as_one(group)] if enough else group
    return sorted(found, key=lambda region: (region.box[1], region.box[0]))


def as_one(group: Sequence[Region]) -> Region:
    """The first region, with the places of all."""
    places = sorted((place for region in group for place in region.places), key=lambda box: (box[1], box[0]))
    return replace(
        group[0],
        box=union(region.box for region in group),
        changed_pixels=sum(region.changed_pixels for region in group),
        details={**group[0].details, "places": [list(place) for place in places]},
    )


def _is_repeat(first: Region, other: Region) -> bool:
    if first.property not in _STYLES or (first.kind, first.property) != (other.kind, other.property):
        return False
    colours = [region.details.get(end, "") for region in (first, other) for end in ("from", "to")]
    if first.kind != "recoloured" or any(len(colour) != len("#rrggbb") for colour in colours):
        return {**first.details, "places": None} == {**other.details, "places": None}
    ours, theirs = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).reshape(2, 2, 3)
    # The strokes of small text never reach its full colour, so only the direction of its change is exact.
    if other.changed_pixels < 0.7 * area(other.box):
        return likeness(ours[1] - ours[0], theirs[1] - theirs[0]) > 0.97 and np.abs(ours - theirs).max() <= 64
    return np.array_equal(ours, theirs)
