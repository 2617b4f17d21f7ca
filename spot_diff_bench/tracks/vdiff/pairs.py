"""One case: three changes are described, and then one of them, or none, is applied."""

from random import Random

from spot_diff_bench.tracks.base import Draft
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.vdiff import low_level, semantic
from spot_diff_bench.tracks.vdiff.changes import Change
from spot_diff_bench.tracks.vdiff.photos import BUNDLED, load_photo
from spot_diff_bench.tracks.vdiff.plan import IDENTICAL, LOW_LEVEL, STRENGTHS, Quartet, plan_case
from spot_diff_bench.tracks.vdiff.scene import compose
from spot_diff_bench.tracks.vdiff.wording import LETTERS, NO_DIFFERENCE, write_prompt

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


def make_pair(draw: Draw) -> Draft:
    quartet, answer = plan_case(draw)
    rng = draw.shared_rng("quartet", quartet.category, quartet.number)
    changes, photo = _three_changes(draw, quartet, rng)
    rng.shuffle(changes)
    offered = dict(zip(LETTERS.replace(quartet.no_difference, ""), changes, strict=True))
    prompt = write_prompt(
        [offered[letter].statement if letter in offered else NO_DIFFERENCE for letter in LETTERS]
    )

    shared = changes[0].draw(0)
    attributes = {
        "offered": quartet.category,
        "picture": photo or f"scene {quartet.category} {quartet.number}",
    }
    if answer not in offered:
        return Draft((shared, shared), prompt, answer, IDENTICAL, {"category": IDENTICAL, **attributes})
    change = offered[answer]
    # The shared picture is as often the second image as the first, so neither is always the unedited one.
    images = (shared, change.draw(1)) if rng.random() < 0.5 else (change.draw(-1), shared)
    attributes |= {"description": change.statement, "amount": change.amount}
    return Draft(
        images, prompt, answer, STRENGTHS[quartet.strength], {"category": quartet.category, **attributes}
    )


def _three_changes(draw: Draw, quartet: Quartet, rng: Random) -> tuple[list[Change], str | None]:
    """The changes, and the name of the photo that they are made to, if any."""
    category, strength, number = quartet.category, quartet.strength, quartet.number
    if category in _SEMANTIC:
        return draw.deal(f"kind of {category}", _SEMANTIC[category], number)(rng, strength), None
    make = draw.deal(f"kind of {category}", _LOW_LEVEL[category], number)
    if draw.sources or draw.deal(f"photo for {category}", (True, True, False), number):
        path = draw.deal(
            "photo", draw.sources or BUNDLED, number * len(LOW_LEVEL) + LOW_LEVEL.index(category)
        )
        return make(rng, strength, load_photo(path)), path.name
    scene = compose(rng)
    if category == "texture":
        return low_level.surface_texture(rng, strength, scene), None
    return make(rng, strength, scene.draw()), None
