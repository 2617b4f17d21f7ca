"""Colours as whole numbers."""

from random import Random

RGB = tuple[int, int, int]


def mix(a: RGB, b: RGB, percent_of_b: int) -> RGB:
    red, green, blue = (x + (y - x) * percent_of_b // 100 for x, y in zip(a, b, strict=True))
    return red, green, blue


def jitter(color: RGB, most: int, rng: Random) -> RGB:
    red, green, blue = (min(255, max(0, value + rng.randint(-most, most))) for value in color)
    return red, green, blue


def distance(a: RGB, b: RGB) -> int:
    """The largest difference in any channel."""
    return max(abs(x - y) for x, y in zip(a, b, strict=True))
