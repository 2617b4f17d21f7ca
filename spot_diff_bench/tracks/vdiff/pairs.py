"""One case: three changes are described, and then one of them, or none, is applied."""

from random import Random

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks.values import Draft, Draw
from spot_diff_bench.tracks.vdiff import low_level, semantic
from spot_diff_bench.tracks.vdiff.changes import DIVISORS, Change, diluted
from spot_diff_bench.tracks.vdiff.measures import is_visible
from spot_diff_bench.tracks.vdiff.photos import BUNDLED, load_photo
from spot_diff_bench.tracks.vdiff.plan import (
    ALL_STRENGTHS,
    FAINT,
    IDENTICAL,
    LOW_LEVEL,
    STRENGTHS,
    Quartet,
    plan_case,
)
from spot_diff_bench.tracks.vdiff.scene import compose
from spot_diff_bench.tracks.vdiff.wording import LETTERS, NO_DIFFERENCE, standard_prompt

_SEMANTIC = {
    "position": (semantic.position,),
    "motion": (semantic.motion,),
    "regional_color": (semantic.regional_color,),
    "presence": (semantic.presence,),
    "substitution_size": (semantic.substitution, semantic.size),
    "text": (semantic.text,),
}
_LOW_LEVEL = {
    "global_color": (low_level.global_color,),
    "noise_resolution": (low_level.noise, low_level.resolution),
    "texture": (low_level.photo_texture,),
    "illumination": (low_level.illumination,),
}
_FINE_LOW_LEVEL = _LOW_LEVEL | {"noise_resolution": (low_level.noise, low_level.focus)}
_SUBPIXEL = {"position": semantic.position, "motion": semantic.motion, "substitution_size": semantic.size}
"""The changes of shape that have fine strengths. A substitution is all or nothing."""

_ATTEMPTS = 24


def make_pair(draw: Draw) -> Draft:
    quartet, answer = plan_case(draw)
    rng = draw.shared_rng("quartet", quartet.category, quartet.number)
    # The picture that the quartet shares is as often the second image as the first.
    way = rng.choice((1, -1))
    describe = _three_fine_changes if quartet.strength > FAINT else _three_changes
    changes, photo = describe(draw, quartet, rng, way)
    rng.shuffle(changes)
    offered = dict(zip(LETTERS.replace(quartet.no_difference, ""), changes, strict=True))
    prompt = standard_prompt(
        [offered[letter].statement if letter in offered else NO_DIFFERENCE for letter in LETTERS]
    )

    shared = changes[0].draw(0)
    attributes = {
        "offered": quartet.category,
        "picture": photo or f"scene {quartet.category} {quartet.number}",
    }
    if answer not in offered:
        level = draw.level or IDENTICAL
        return Draft((shared, shared), prompt, answer, level, {"category": IDENTICAL, **attributes})
    change = offered[answer]
    attributes |= {"category": quartet.category, "description": change.statement, "amount": change.amount}
    images = (shared, change.draw(way))[::way]
    return Draft(images, prompt, answer, ALL_STRENGTHS[quartet.strength], attributes)


def _three_fine_changes(
    draw: Draw, quartet: Quartet, rng: Random, way: int
) -> tuple[list[Change], str | None]:
    if quartet.category in _SUBPIXEL:
        return _SUBPIXEL[quartet.category](rng, quartet.strength), None
    changes, photo = _three_changes(draw, quartet, rng, way)
    return diluted(rng, changes, DIVISORS[quartet.strength - FAINT - 1]), photo


def _three_changes(draw: Draw, quartet: Quartet, rng: Random, way: int) -> tuple[list[Change], str | None]:
    """The changes, faint at the least, and the name of the photo that they are made to, if any."""
    category, strength, number = quartet.category, min(quartet.strength, FAINT), quartet.number
    makers = _FINE_LOW_LEVEL if quartet.strength > FAINT else _LOW_LEVEL
    if category in _SEMANTIC:
        return draw.deal(f"kind of {category}", _SEMANTIC[category], number)(rng, strength), None
    on_photo = bool(draw.sources) or draw.deal(f"photo for {category}", (True, True, False), number)
    turn = number * len(LOW_LEVEL) + LOW_LEVEL.index(category)
    for attempt in range(_ATTEMPTS):
        make = draw.deal(f"kind of {category}", makers[category], number + attempt // 4)
        path = draw.deal("photo", draw.sources or BUNDLED, turn + attempt) if on_photo else None
        if path is None and category == "texture":
            changes = low_level.surface_texture(rng, strength, compose(rng))
        else:
            changes = make(rng, strength, load_photo(path) if path else compose(rng).draw())
        # Dark or smooth parts can hide a change. All three must show, or the test would favour an answer.
        shared = changes[0].draw(0)
        if all(is_visible(shared, change.draw(way)) for change in changes):
            return changes, path.name if path else None
    raise InputError(
        f"A {STRENGTHS[strength]} change of {category} does not show on photos such as {path}. "
        "Add sharp, well-lit ones."
    )
