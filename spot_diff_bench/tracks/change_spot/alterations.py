"""The kinds of change.

Each returns the sprite's other state, None for its absence, or the sprite itself if it has none.
"""

from collections.abc import Callable
from dataclasses import replace

from spot_diff_bench.tracks.change_spot.scene import Scene, icon_sprite, icons_for
from spot_diff_bench.tracks.drawing.colors import distance
from spot_diff_bench.tracks.drawing.sprites import Label, Shape, Sprite, label_sprite, shape_sprite
from spot_diff_bench.tracks.drawing.text import fine_advance

SIZE_TOLERANCE = 0.1


def _absent(scene: Scene, place: int) -> Sprite | None:
    sprite = scene.sprites[place]
    return None if fits(_ink_side(sprite), scene.level) else sprite


def _recoloured(scene: Scene, place: int) -> Sprite:
    sprite = scene.sprites[place]
    if not fits(_ink_side(sprite), scene.level):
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
        if fits(side, scene.level):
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
        or not fits(side, scene.level)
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


def fits(length: float, level: float) -> bool:
    return abs(length - level) <= max(0.5, SIZE_TOLERANCE * level)


def _ink_size(sprite: Sprite) -> tuple[int, int]:
    x1, y1, x2, y2 = (sprite.mask and sprite.mask.getbbox()) or sprite.rect
    return x2 - x1, y2 - y1


def _ink_side(sprite: Sprite) -> int:
    return max(_ink_size(sprite))
