"""Lighter and darker shades of any colour, in steps like those of Tailwind's palettes."""

import math
from collections.abc import Sequence
from typing import TypeAlias

Color: TypeAlias = Sequence[float]
"""Red, green and blue from 0 to 255, and perhaps alpha from 0 to 1."""

SHADE_STEP = 0.07
"""In Oklab lightness: the mean step of a Tailwind palette, from its 50 to its 950."""
_DARKEST, _LIGHTEST = 0.18, 0.99

_RGB_TO_CONES = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
_CONES_TO_LAB = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)
_LAB_TO_CONES = (
    (1.0, 0.3963377774, 0.2158037573),
    (1.0, -0.1055613458, -0.0638541728),
    (1.0, -0.0894841775, -1.2914855480),
)
_CONES_TO_RGB = (
    (4.0767416621, -3.3077115913, 0.2309699292),
    (-1.2684380046, 2.6097574011, -0.3413193965),
    (-0.0041960863, -0.7034186147, 1.7076147010),
)


def shade(color: Color, steps: int) -> Color | None:
    """The same hue, as vivid as before, so many steps lighter. None past the ends of the scale."""
    light, a, b = _oklab(color)
    wanted = light + steps * SHADE_STEP
    if not _DARKEST <= wanted <= _LIGHTEST:
        return None
    hue, chroma = math.atan2(b, a), math.hypot(a, b)
    vividness = min(1.0, chroma / _most_chroma(light, hue)) if chroma > 0.002 else 0.0
    # A near-white is at the gamut's edge however faint its tint, and must not darken into neon.
    chroma = min(vividness * _most_chroma(wanted, hue), chroma * (1 + abs(steps)))
    return [round(255 * _encode(min(1.0, max(0.0, value)))) for value in _linear(wanted, chroma, hue)]


def lightness_gap(a: Color, b: Color) -> float:
    return abs(_oklab(a)[0] - _oklab(b)[0])


def difference(a: Color, b: Color) -> float:
    """The distance in Oklab, where black and white are 1 apart."""
    return math.dist(_oklab(a), _oklab(b))


def contrast(a: Color, b: Color) -> float:
    """The largest difference in any channel. Oklab overstates how far apart two near-blacks look."""
    return max(abs(a[channel] - b[channel]) for channel in range(3))


def is_vivid(color: Color) -> bool:
    return max(color[:3]) - min(color[:3]) >= 60


def to_hex(color: Color) -> str:
    return "#" + "".join(f"{round(value):02x}" for value in color[:3])


def _oklab(color: Color) -> list[float]:
    cones = _times(_RGB_TO_CONES, [_decode(value / 255) for value in color[:3]])
    return _times(_CONES_TO_LAB, [math.cbrt(value) for value in cones])


def _linear(light: float, chroma: float, hue: float) -> list[float]:
    cones = _times(_LAB_TO_CONES, (light, chroma * math.cos(hue), chroma * math.sin(hue)))
    return _times(_CONES_TO_RGB, [value**3 for value in cones])


def _most_chroma(light: float, hue: float) -> float:
    low, high = 0.0, 0.4
    for _ in range(10):
        middle = (low + high) / 2
        if all(0 <= value <= 1 for value in _linear(light, middle, hue)):
            low = middle
        else:
            high = middle
    return high


def _times(matrix: Sequence[Sequence[float]], vector: Sequence[float]) -> list[float]:
    return [row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2] for row in matrix]


def _decode(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else math.pow((value + 0.055) / 1.055, 2.4)


def _encode(value: float) -> float:
    return value * 12.92 if value <= 0.0031308 else 1.055 * math.pow(value, 1 / 2.4) - 0.055
