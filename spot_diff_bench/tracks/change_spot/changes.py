"""Drawing a scene twice, with one to three changes or with none.

Each change is of a given kind and size, and is checked on its pixels to be plain to see.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spot_diff_bench.core.images import channel_gap
from spot_diff_bench.tracks.change_spot.scene import LAYOUTS, Scene, icon_sprite, icons_for
from spot_diff_bench.tracks.drawing.colors import distance
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.drawing.sprites import Label, Shape, Sprite, label_sprite, paint, shape_sprite
from spot_diff_bench.tracks.drawing.text import fine_advance
from spot_diff_bench.tracks.kit.boxes import iou, longer_side
from spot_diff_bench.tracks.values import CANVAS

_MOST_SCENES = 200
_SCENES_FOR_FIRST_KIND = 3

SEPARATION = 48
"""The least gap between two changes' boxes, in pixels."""
_MOST_CANDIDATES_DRAWN = 30

SIZE_TOLERANCE = 0.1

PLAIN = 48
"""A pixel has plainly changed when a channel differs by this much."""
VISIBLE = 24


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


def changed_scene(
    rng: Random, layout: str, level: float, count: int, first_kind: str
) -> tuple[Scene, list[Change]]:
    """A scene and `count` changes to it. Not every layout offers `first_kind` at every size."""
    for attempt in range(_MOST_SCENES):
        scene = Scene.blank(rng, level)
        LAYOUTS[layout](scene)
        first = _find_change(scene, first_kind, [])
        if first is None and attempt < _SCENES_FOR_FIRST_KIND - 1:
            continue
        changes = [first] if first else []
        for kind in rng.sample(KINDS, len(KINDS)):
            if len(changes) < count and (change := _find_change(scene, kind, changes)):
                changes.append(change)
        if len(changes) == count:
            return scene, sorted(changes, key=lambda change: change.box)
    raise RuntimeError(f"No {layout} scene had room for {count} changes of {level} px.")


def paint_pair(scene: Scene, changes: list[Change]) -> tuple[Image.Image, Image.Image]:
    before = paint(_with_sprites(scene, {c.place: c.before for c in changes}), scene.paper, (0, 0, *CANVAS))
    after, sprites = before.copy(), _with_sprites(scene, {c.place: c.after for c in changes})
    for change in changes:
        after.paste(paint(sprites, scene.paper, change.box), change.box)
    return before, after


def _find_change(scene: Scene, kind: str, others: Sequence[Change]) -> Change | None:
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
        if (rendered := rendered + 1) == _MOST_CANDIDATES_DRAWN:
            break
    return None


def _with_sprites(scene: Scene, replacements: dict[int, Sprite | None]) -> list[Sprite]:
    sprites = (replacements.get(place, sprite) for place, sprite in enumerate(scene.sprites))
    return [sprite for sprite in sprites if sprite]


def _fair_box(scene: Scene, place: int, altered: Sprite | None, window: Rect) -> Rect | None:
    sprite = scene.sprites[place]
    original = paint(scene.sprites, scene.paper, window)
    changed = paint(_with_sprites(scene, {place: altered}), scene.paper, window)
    difference = channel_difference(original, changed)
    box = _tight_box(difference > 0)
    if box is None or not _is_near_level(longer_side(box), scene.level) or not is_plain(difference):
        return None
    # On a sliver, an error of one pixel would already fail the overlap test.
    if min(box[2] - box[0], box[3] - box[1]) < max(3, scene.level / 5):
        return None
    without = paint(_with_sprites(scene, {place: None}), scene.paper, window)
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


# Each alteration returns the sprite's other state, None for its absence, or the sprite itself if the
# alteration does not suit it.
def _absent(scene: Scene, place: int) -> Sprite | None:
    sprite = scene.sprites[place]
    return None if _is_near_level(_ink_side(sprite), scene.level) else sprite


def _recoloured(scene: Scene, place: int) -> Sprite:
    sprite = scene.sprites[place]
    if not _is_near_level(_ink_side(sprite), scene.level):
        return sprite
    return replace(
        sprite,
        color=scene.rng.choice(
            [c for c in scene.palette if distance(c, sprite.color) > 110] or [sprite.color]
        ),
    )


def _moved(scene: Scene, place: int) -> Sprite:
    sprite, rng = scene.sprites[place], scene.rng
    if (
        scene.roles[place] not in ("figure", "label")
        or not 0.55 * scene.level <= _ink_side(sprite) <= 0.85 * scene.level
    ):
        return sprite
    width, height = _ink_size(sprite)
    step = round(scene.level) - max(width, height)
    aside = rng.choice((0, rng.randint(-step, step)))
    along = step * rng.choice((-1, 1))
    horizontal = width > height or (width == height and rng.random() < 0.5)
    dx, dy = (along, aside) if horizontal else (aside, along)
    return replace(sprite, x=sprite.x + dx, y=sprite.y + dy)


def _resized(scene: Scene, place: int) -> Sprite:
    sprite, role, rng = scene.sprites[place], scene.roles[place], scene.rng
    if not isinstance(form := sprite.form, Shape):
        return sprite
    if role == "figure":
        side = _ink_side(sprite)
        if _is_near_level(side, scene.level):
            return _as_icon(sprite, form.name, min(side - 2, round(side * rng.uniform(0.55, 0.8))))
        return _as_icon(sprite, form.name, round(scene.level)) if 0.5 <= side / scene.level <= 0.8 else sprite
    step = round(scene.level) * rng.choice((-1, 1))
    if role == "upright bar" and form.height + step >= 6 and form.width <= scene.level:
        return shape_sprite(
            form.name, sprite.x, sprite.y - step, form.width, form.height + step, sprite.color
        )
    if role == "lying bar" and form.width + step >= 6 and form.height <= scene.level:
        return shape_sprite(form.name, sprite.x, sprite.y, form.width + step, form.height, sprite.color)
    return sprite


def _reshaped(scene: Scene, place: int) -> Sprite:
    sprite = scene.sprites[place]
    side = _ink_side(sprite)
    if (
        scene.roles[place] != "figure"
        or not isinstance(form := sprite.form, Shape)
        or not _is_near_level(side, scene.level)
    ):
        return sprite
    return _as_icon(sprite, scene.rng.choice([name for name in icons_for(side) if name != form.name]), side)


def _character(scene: Scene, place: int) -> Sprite:
    sprite, rng = scene.sprites[place], scene.rng
    if not isinstance(label := sprite.form, Label) or not 0.65 <= scene.level / label.size <= 1:
        return sprite
    at = rng.randrange(len(label.text))
    old = label.text[at]
    alphabet = "0123456789" if old.isdigit() else "ABCDEFHKLMNPRTUVXZ" if old.isupper() else ""
    # Of equal width, or the rest of the line would move too.
    width = fine_advance(old, label.font, label.size)
    others = [new for new in alphabet if new != old and fine_advance(new, label.font, label.size) == width]
    if not others:
        return sprite
    text = label.text[:at] + rng.choice(others) + label.text[at + 1 :]
    return label_sprite(text, sprite.x, sprite.y, label.font, label.size, sprite.color)


ALTERATIONS: dict[str, Callable[[Scene, int], Sprite | None]] = {
    "added": _absent,
    "removed": _absent,
    "moved": _moved,
    "resized": _resized,
    "recoloured": _recoloured,
    "reshaped": _reshaped,
    "character": _character,
}
KINDS = tuple(ALTERATIONS)


def _as_icon(sprite: Sprite, shape: str, side: int) -> Sprite:
    x1, y1, x2, y2 = sprite.rect
    return icon_sprite(shape, (x1 + x2) // 2, (y1 + y2) // 2, max(side, 2), sprite.color)


def _is_near_level(length: float, level: float) -> bool:
    return abs(length - level) <= max(0.5, SIZE_TOLERANCE * level)


def _ink_size(sprite: Sprite) -> tuple[int, int]:
    x1, y1, x2, y2 = (sprite.mask and sprite.mask.getbbox()) or sprite.rect
    return x2 - x1, y2 - y1


def _ink_side(sprite: Sprite) -> int:
    return max(_ink_size(sprite))


def channel_difference(a: Image.Image, b: Image.Image) -> NDArray[np.uint8]:
    return np.array(channel_gap(a, b))


def is_plain(difference: NDArray[np.uint8]) -> bool:
    """Whether many pixels plainly changed, and visible ones span the box: no faint fringe may set it."""
    box, visible = _tight_box(difference > 0), _tight_box(difference >= VISIBLE)
    if box is None or visible is None:
        return False
    return iou(box, visible) >= 0.7 and int(np.count_nonzero(difference >= PLAIN)) >= 1.5 * longer_side(box)


def _tight_box(mask: NDArray[np.bool_]) -> Rect | None:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return (int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1) if rows.size else None
