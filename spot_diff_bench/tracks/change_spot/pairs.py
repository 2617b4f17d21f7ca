"""Drawing a scene twice, with one to three changes or with none."""

from random import Random

from PIL import Image

from spot_diff_bench.tracks.change_spot.alterations import KINDS
from spot_diff_bench.tracks.change_spot.changes import Change, find_change, with_sprites
from spot_diff_bench.tracks.change_spot.layouts import LAYOUTS
from spot_diff_bench.tracks.change_spot.scene import Scene
from spot_diff_bench.tracks.drawing.sprites import paint
from spot_diff_bench.tracks.values import CANVAS

_MOST_SCENES = 200
_SCENES_FOR_FIRST_KIND = 3


def changed_scene(
    rng: Random, layout: str, level: float, count: int, first_kind: str
) -> tuple[Scene, list[Change]]:
    """A scene and `count` changes to it. Not every layout offers `first_kind` at every size."""
    for attempt in range(_MOST_SCENES):
        scene = Scene.blank(rng, level)
        LAYOUTS[layout](scene)
        first = find_change(scene, first_kind, [])
        if first is None and attempt < _SCENES_FOR_FIRST_KIND - 1:
            continue
        changes = [first] if first else []
        for kind in rng.sample(KINDS, len(KINDS)):
            if len(changes) < count and (change := find_change(scene, kind, changes)):
                changes.append(change)
        if len(changes) == count:
            return scene, sorted(changes, key=lambda change: change.box)
    raise RuntimeError(f"No {layout} scene had room for {count} changes of {level} px.")


def paint_pair(scene: Scene, changes: list[Change]) -> tuple[Image.Image, Image.Image]:
    before = paint(with_sprites(scene, {c.place: c.before for c in changes}), scene.paper, (0, 0, *CANVAS))
    after, sprites = before.copy(), with_sprites(scene, {c.place: c.after for c in changes})
    for change in changes:
        after.paste(paint(sprites, scene.paper, change.box), change.box)
    return before, after
