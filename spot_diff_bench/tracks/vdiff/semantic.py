"""Changes to one thing in a scene. Each function takes a strength: 0 is strong and 2 is faint.

`position`, `motion` and `size` also take the fine strengths, 3 to 7, each about a third of the one before.

A statement is relative ("larger"), with a random start, or has no direction at all ("in only one
image"). So a single image does not show whether it is true.
"""

from dataclasses import replace
from random import Random

from spot_diff_bench.tracks.vdiff import objects
from spot_diff_bench.tracks.vdiff.changes import Change, near_misses, scaled
from spot_diff_bench.tracks.vdiff.plan import FAINT
from spot_diff_bench.tracks.vdiff.scene import (
    PAPERS,
    WORDS,
    Label,
    Scene,
    Thing,
    compose,
    random_hues,
    random_label,
    random_thing,
)

MOVES = (20, 8, 3, 1, 0.33, 0.11, 0.037, 0.012)
TURNS = (30, 13, 5, 1.5, 0.45, 0.14, 0.045, 0.015)
PAINT_SHARES = (0.26, 0.14, 0.07)
SIZE_RATIOS = (1.25, 1.13, 1.06, 1.018, 1.006, 1.002, 1.0006, 1.0002)
SMALL_RADII = (30, 19, 12)
TEXT_SIZES = (20, 13, 9)

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_LARGE = objects.POINTED + objects.UPRIGHT + objects.PAINTABLE


def position(rng: Random, strength: int) -> list[Change]:
    distance = MOVES[strength]
    first, second = names = rng.sample(_LARGE, 2)
    scene = _stage(rng, [random_thing(rng, name) for name in names], strength, MOVES[min(strength, FAINT)])
    one, another = rng.sample(list(DIRECTIONS), 2)

    def move(name: str, direction: str) -> Change:
        dx, dy = DIRECTIONS[direction]
        return Change(
            f"The {name} moved {direction}.",
            f"{distance} px",
            lambda way: scene.moved(name, way * dx * distance, way * dy * distance).draw(),
        )

    return [move(first, one), move(first, another), move(second, one)]


def motion(rng: Random, strength: int) -> list[Change]:
    degrees = TURNS[strength]
    things = [random_thing(rng, name) for name in rng.sample(objects.POINTED, 2)]
    scene = _stage(rng, things, strength)

    def turn(thing: Thing, sign: int) -> Change:
        return Change(
            f"The {thing.name} rotated {'clockwise' if sign > 0 else 'counterclockwise'}.",
            f"{degrees}°",
            lambda way: scene.altered(thing.name, angle=thing.angle + way * sign * degrees).draw(),
        )

    return [turn(*choice) for choice in near_misses(rng, things)]


def regional_color(rng: Random, strength: int) -> list[Change]:
    step, hues = PAINT_SHARES[strength], random_hues(rng)
    shares = {name: rng.uniform(step, 1 - step) for name in rng.sample(objects.PAINTABLE, 2)}
    things = [replace(random_thing(rng, name), paint=objects.mix(*hues, shares[name])) for name in shares]
    scene = compose(rng, things)

    def repaint(name: str, sign: int) -> Change:
        return Change(
            f"The colour of the {name} shifted towards {hues[sign > 0]}.",
            f"{step:.0%} of the way between {hues[0]} and {hues[1]}",
            lambda way: scene.altered(
                name, paint=objects.mix(*hues, shares[name] + way * sign * step)
            ).draw(),
        )

    return [repaint(*choice) for choice in near_misses(rng, list(shares))]


def presence(rng: Random, strength: int) -> list[Change]:
    things = [
        replace(_small_thing(rng, pair, strength), present=rng.random() < 0.5)
        for pair in rng.sample(objects.LOOKALIKES, 3)
    ]
    scene = compose(rng, things)

    def toggle(thing: Thing) -> Change:
        return Change(
            f"{_with_article(thing.name).capitalize()} appeared or disappeared.",
            f"an object of {2 * thing.radius} px",
            lambda way: scene.altered(thing.name, present=thing.present != bool(way)).draw(),
        )

    return [toggle(thing) for thing in things]


def substitution(rng: Random, strength: int) -> list[Change]:
    pairs = rng.sample(objects.LOOKALIKES, 3)
    things = [_small_thing(rng, pair, strength) for pair in pairs]
    scene = compose(rng, things)

    def swap(thing: Thing, pair: tuple[str, str]) -> Change:
        other = pair[thing.name == pair[0]]
        return Change(
            f"One image has {_with_article(pair[0])} where the other has {_with_article(pair[1])}.",
            f"an object of {2 * thing.radius} px",
            lambda way: scene.altered(thing.name, name=other if way else thing.name).draw(),
        )

    return [swap(thing, pair) for thing, pair in zip(things, pairs, strict=True)]


def size(rng: Random, strength: int) -> list[Change]:
    ratio = SIZE_RATIOS[strength]
    things = [replace(random_thing(rng, name), radius=rng.uniform(28, 54)) for name in rng.sample(_LARGE, 2)]
    scene = _stage(rng, things, strength, 54 * (SIZE_RATIOS[min(strength, FAINT)] - 1))

    def resize(thing: Thing, sign: int) -> Change:
        return Change(
            f"The {thing.name} became {'larger' if sign > 0 else 'smaller'}.",
            f"{ratio}×",
            lambda way: scene.altered(thing.name, radius=scaled(thing.radius, ratio, way * sign)).draw(),
        )

    return [resize(*choice) for choice in near_misses(rng, things)]


def text(rng: Random, strength: int) -> list[Change]:
    em, step = TEXT_SIZES[strength], rng.choice((1, 10))
    labels = [replace(random_label(rng, name), em=em) for name in rng.sample(list(PAPERS), 3)]
    scene = compose(rng, labels)

    def recount(label: Label, sign: int) -> Change:
        return Change(
            f"The number on the {label.name} {'increased' if sign > 0 else 'decreased'}.",
            f"text of {em} px",
            lambda way: scene.altered(label.name, number=label.number + way * sign * step).draw(),
        )

    def reword(label: Label) -> Change:
        other = next(pair[label.word == pair[0]] for pair in WORDS if label.word in pair)
        return Change(
            f"The word on the {label.name} changed.",
            f"text of {em} px",
            lambda way: scene.altered(label.name, word=other if way else label.word).draw(),
        )

    first, second, _ = labels
    sign = rng.choice((1, -1))
    return rng.choice(
        (
            [recount(first, 1), recount(first, -1), recount(second, sign)],
            [recount(first, 1), recount(first, -1), reword(first)],
            [reword(first), recount(first, sign), reword(second)],
        )
    )


def _stage(rng: Random, things: list[Thing], strength: int, reach: float = 0) -> Scene:
    """Below faint, things start between pixels. Otherwise one image would show which had moved."""
    if strength > FAINT:
        things = [replace(thing, offset=(rng.random() - 0.5, rng.random() - 0.5)) for thing in things]
    return compose(rng, things, reach)


def _small_thing(rng: Random, pair: tuple[str, str], strength: int) -> Thing:
    return replace(random_thing(rng, rng.choice(pair)), radius=SMALL_RADII[strength])


def _with_article(name: str) -> str:
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"
