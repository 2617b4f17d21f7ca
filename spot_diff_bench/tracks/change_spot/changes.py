"""Finding a change of a given kind and size in a scene, and proving on its pixels that it is fair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.tracks.change_spot.alterations import ALTERATIONS, fits
from spot_diff_bench.tracks.change_spot.plainness import VISIBLE, channel_difference, is_plain, tight
from spot_diff_bench.tracks.change_spot.scene import Scene
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.drawing.sprites import Sprite, paint
from spot_diff_bench.tracks.kit.boxes import longer_side
from spot_diff_bench.tracks.values import CANVAS

SEPARATION = 48
"""The least gap between two changes' boxes, in pixels."""
_MOST_RENDERED = 30


@dataclass(frozen=True)
class Change:
    kind: str
    place: int
    """Of the sprite, in the scene."""
    before: Sprite | None
    after: Sprite | None
    box: Rect

    def record(self) -> dict[str, Any]:
        if self.kind == "moved" and self.before and self.after:
            return {"kind": self.kind, "dx": self.after.x - self.before.x, "dy": self.after.y - self.before.y}
        return {"kind": self.kind}


def find_change(scene: Scene, kind: str, others: Sequence[Change]) -> Change | None:
    """A fair change that is about `scene.level` long and far from the others, if the scene allows one."""
    places = list(scene.roles)
    scene.rng.shuffle(places)
    rendered = 0
    for place in places:
        sprite = scene.sprites[place]
        if any(place == other.place for other in others):
            continue
        altered = ALTERATIONS[kind](scene, place)
        if altered is sprite or (altered and not _inside(altered.rect, scene.rooms[place], sprite.rect)):
            continue
        window = _around([sprite.rect, (altered or sprite).rect])
        if any(_gap(window, other.box) < SEPARATION for other in others):
            continue
        if box := _fair_box(scene, place, altered, window):
            # Either image may hold the sprite as the layout drew it.
            swap = kind == "added" if altered is None else scene.rng.random() < 0.5
            return Change(kind, place, altered if swap else sprite, sprite if swap else altered, box)
        if (rendered := rendered + 1) == _MOST_RENDERED:
            break
    return None


def with_sprites(scene: Scene, replacements: dict[int, Sprite | None]) -> list[Sprite]:
    sprites = (replacements.get(place, sprite) for place, sprite in enumerate(scene.sprites))
    return [sprite for sprite in sprites if sprite]


def _fair_box(scene: Scene, place: int, altered: Sprite | None, window: Rect) -> Rect | None:
    sprite = scene.sprites[place]
    original = paint(scene.sprites, scene.paper, window)
    changed = paint(with_sprites(scene, {place: altered}), scene.paper, window)
    difference = channel_difference(original, changed)
    box = tight(difference > 0)
    if box is None or not fits(longer_side(box), scene.level) or not is_plain(difference):
        return None
    # On a sliver, an error of one pixel would already fail the overlap test.
    if min(box[2] - box[0], box[3] - box[1]) < max(3, scene.level / 5):
        return None
    without = paint(with_sprites(scene, {place: None}), scene.paper, window)
    for version, picture in ((sprite, original), (altered, changed)):
        if version and not _stands_out(version, channel_difference(picture, without), window):
            return None
    return box[0] + window[0], box[1] + window[1], box[2] + window[0], box[3] + window[1]


def _stands_out(sprite: Sprite, difference: NDArray[np.uint8], window: Rect) -> bool:
    """Whether nearly all of the sprite is uncovered and unlike what lies behind it."""
    solid = np.asarray(paint([replace(sprite, color=(255, 255, 255))], (0, 0, 0), window))[..., 0] >= 128
    return bool(np.count_nonzero(difference[solid] >= VISIBLE) >= 0.85 * np.count_nonzero(solid))


def _around(rects: Sequence[Rect]) -> Rect:
    x1, y1, x2, y2 = zip(*rects, strict=True)
    return max(0, min(x1)), max(0, min(y1)), min(CANVAS[0], max(x2)), min(CANVAS[1], max(y2))


def _inside(rect: Rect, room: Rect, original: Rect) -> bool:
    allowed = _around([room, original])
    return allowed[0] <= rect[0] and allowed[1] <= rect[1] and rect[2] <= allowed[2] and rect[3] <= allowed[3]


def _gap(a: Rect, b: Rect) -> int:
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])
