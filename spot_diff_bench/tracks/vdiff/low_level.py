"""Changes to a whole picture or to one half of it. A strength of 0 is strong, and 2 is faint.

Both images carry a random amount of the effect in each half, so neither looks like the edited one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from spot_diff_bench.tracks.vdiff.assets import SIDE
from spot_diff_bench.tracks.vdiff.changes import Change, near_misses, scaled
from spot_diff_bench.tracks.vdiff.scene import SURFACES, Scene

TINT_STEPS = (16, 11, 7)
"""In levels of 255, at mid-grey."""
NOISE_STEPS = (8, 5, 3)
SHRINK_RATIOS = (1.85, 1.55, 1.35)
TEXTURE_RATIOS = (1.8, 1.45, 1.25)
LIGHT_RATIOS = (1.26, 1.15, 1.08)

TINT_AXES = {"warmth": (1, 0, -1), "greenness": (-0.5, 1, -0.5)}
"""How a step along each axis changes red, green and blue."""
HALVES = (("left", "right"), ("top", "bottom"))
EFFECT_WORDS = {
    # Less blue can look greener, so each tint says what it does to the channels.
    "warmth": ("shifted towards blue (more blue, less red)", "shifted towards orange (more red, less blue)"),
    "greenness": (
        "shifted towards magenta (more red and blue, less green)",
        "shifted towards green (more green, less red and blue)",
    ),
    "noise": ("became less noisy", "became noisier"),
    "blur": ("gained resolution (became sharper)", "lost resolution (became blurrier)"),
    "light": ("became darker", "became brighter"),
    "texture": ("became smoother in texture", "became rougher in texture"),
}
"""How options say less and more of each effect."""

_ONE = 1024
_NARROW_SEAM = 16
_WIDE_SEAM = 48

_Pixels = NDArray[np.signedinteger[Any]]


def global_color(rng: Random, strength: int, picture: Image.Image) -> list[Change]:
    step = TINT_STEPS[strength]
    start = sum(rng.uniform(-19, 19) * np.array(bands) for bands in TINT_AXES.values())
    values = np.arange(256)

    def tint(axis: str, sign: int) -> Change:
        def draw(way: int) -> Image.Image:
            shifts = start + way * sign * step * np.array(TINT_AXES[axis])
            # The root leaves black alone, yet lets a dark photo show the tint.
            table = np.rint(0.95 * values + shifts[:, None] * np.sqrt(values / 128))
            return picture.point(table.clip(0, 255).astype(int).ravel().tolist())

        return Change(
            f"The colour of the whole image {EFFECT_WORDS[axis][sign > 0]}.", f"{step} of 255", draw
        )

    return [tint(*choice) for choice in near_misses(rng, rng.sample(list(TINT_AXES), 2))]


def noise(rng: Random, strength: int, picture: Image.Image) -> list[Change]:
    step, pixels = NOISE_STEPS[strength], _pixels(picture)
    # Four dice of 35 sides have a standard deviation of 20.
    dice = np.random.RandomState(rng.getrandbits(32)).randint(-17, 18, (4, SIDE, SIDE, 1), np.int32)
    grain: _Pixels = dice.sum(axis=0, dtype=np.int32)

    def effect(start: float, steps: int) -> _Pixels:
        return pixels + (grain * round((1 + 2 * start + steps) * step * _ONE / 20) + _ONE // 2) // _ONE

    return _by_halves(rng, effect, "noise", f"σ {step} of 255")


def resolution(rng: Random, strength: int, picture: Image.Image) -> list[Change]:
    ratio = SHRINK_RATIOS[strength]

    def effect(start: float, steps: int) -> _Pixels:
        return _pixels(coarsened(picture, scaled((1.1 + 1.4 * start) * ratio, ratio, steps)))

    return _by_halves(rng, effect, "blur", f"{ratio}×")


def focus(rng: Random, strength: int, picture: Image.Image) -> list[Change]:
    """Stands in for `resolution` below faint.

    Resizing also leaves a moiré that differs with the size. A small part of such a change is mostly moiré,
    and neither sharper nor blurrier.
    """
    ratio = SHRINK_RATIOS[strength]

    def effect(start: float, steps: int) -> _Pixels:
        # In sixteenths of a pixel, which Pillow's single-precision floats hold exactly.
        radius = round(16 * scaled(0.7 + 0.7 * start, ratio, steps)) / 16
        return _pixels(picture.filter(ImageFilter.GaussianBlur(radius)))

    return _by_halves(rng, effect, "blur", f"{ratio}×")


def coarsened(picture: Image.Image, factor: float) -> Image.Image:
    side = round(SIDE / factor)
    small = picture.resize((side, side), Image.Resampling.LANCZOS)
    return small.resize(picture.size, Image.Resampling.BILINEAR)


def illumination(rng: Random, strength: int, picture: Image.Image) -> list[Change]:
    ratio, pixels = LIGHT_RATIOS[strength], _pixels(picture)

    def effect(start: float, steps: int) -> _Pixels:
        return pixels * round(scaled(0.66 + 0.44 * start, ratio, steps) * _ONE) // _ONE

    return _by_halves(rng, effect, "light", f"{ratio}×", _WIDE_SEAM)


def photo_texture(rng: Random, strength: int, picture: Image.Image) -> list[Change]:
    ratio, smooth = TEXTURE_RATIOS[strength], _pixels(picture.filter(ImageFilter.GaussianBlur(4)))
    detail: _Pixels = _pixels(picture) - smooth

    def effect(start: float, steps: int) -> _Pixels:
        return smooth + (detail * round(scaled(0.7 + 0.8 * start, ratio, steps) * _ONE) + _ONE // 2) // _ONE

    return _by_halves(rng, effect, "texture", f"{ratio}×")


def surface_texture(rng: Random, strength: int, scene: Scene) -> list[Change]:
    ratio = TEXTURE_RATIOS[strength]

    def roughen(texture: str, sign: int) -> Change:
        def draw(way: int) -> Image.Image:
            surfaces = tuple(
                replace(each, contrast=scaled(each.contrast, ratio, way * sign * (each.texture == texture)))
                for each in scene.ground.surfaces
            )
            return replace(scene, ground=replace(scene.ground, surfaces=surfaces)).draw()

        words = "stronger (more contrast)" if sign > 0 else "weaker (less contrast)"
        return Change(f"The texture of the {SURFACES[texture]} became {words}.", f"{ratio}×", draw)

    return [roughen(*choice) for choice in near_misses(rng, rng.sample(list(SURFACES), 2))]


def _by_halves(
    rng: Random,
    effect: Callable[[float, int], _Pixels],
    name: str,
    amount: str,
    seam: int = _NARROW_SEAM,
) -> list[Change]:
    """Less and more of an effect, in the whole picture or in one half.

    `effect` takes a half's random start, from 0 to 1, and the number of steps to go from there.
    """
    halves = rng.choice(HALVES)
    starts = {half: rng.random() for half in halves}
    axis, edge = int("left" in halves), (SIDE - seam) // 2
    ramp = np.arange(seam, dtype=np.int32)
    share = ramp[None, :, None] if axis else ramp[:, None, None]

    effect = cache(effect)

    @cache
    def blend(*steps: int) -> Image.Image:
        first, second = (effect(starts[half], step) for half, step in zip(halves, steps, strict=True))
        (near, fading, _), (_, rising, far) = (
            np.split(pixels, (edge, edge + seam), axis) for pixels in (first, second)
        )
        parts = near, fading + (rising - fading) * share // seam, far
        return Image.fromarray(np.concatenate([part.clip(0, 255).astype(np.uint8) for part in parts], axis))

    def change(place: tuple[str, ...], sign: int) -> Change:
        def draw(way: int) -> Image.Image:
            return blend(*(way * sign * (half in place) for half in halves))

        # Not "the whole image": when one half darkens, so does the whole, on average.
        both = f"Both halves of the image, {halves[0]} and {halves[1]},"
        where = both if place == halves else f"Only the {place[0]} half of the image"
        return Change(f"{where} {EFFECT_WORDS[name][sign > 0]}.", amount, draw)

    one, other = rng.sample(halves, 2)
    places: tuple[tuple[str, ...], ...] = rng.choice(((halves, (one,)), ((one,), (other,))))
    return [change(*choice) for choice in near_misses(rng, places)]


def _pixels(image: Image.Image) -> _Pixels:
    return np.asarray(image, np.int32)
