"""Invented series, and the charts that need SVG. Bars are plain boxes in the templates."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from markupsafe import Markup

COLORS = ("var(--brand)", "var(--accent)", "var(--muted)", "var(--line)")


def series(rng: Random, count: int) -> list[int]:
    """Percentages that wander and tend to rise."""
    values = [rng.randint(22, 48)]
    while len(values) < count:
        values.append(min(95, max(12, values[-1] + rng.randint(-14, 14 + 80 // count))))
    return [value * 92 // max(values) for value in values]


def shares(rng: Random) -> list[int]:
    """Four falling percentages that sum to 100."""
    smaller = [rng.randint(24, 30), rng.randint(15, 21), rng.randint(6, 13)]
    return [100 - sum(smaller), *smaller]


def area(values: Sequence[int]) -> Markup:
    """A line with a tinted area under it, stretched to its parent."""
    points = " ".join(f"{x},{100 - value}" for x, value in enumerate(values))
    last = len(values) - 1
    return Markup(
        f'<svg class="area" viewBox="0 0 {last} 100" preserveAspectRatio="none">'
        f'<polygon points="0,100 {points} {last},100"/><polyline points="{points}"/></svg>'
    )


def ring(percentages: Sequence[int]) -> Markup:
    edges = [sum(percentages[:count]) for count in range(len(percentages) + 1)]
    arcs = "".join(
        f'<circle r="16" pathLength="100" stroke="{color}" '
        f'stroke-dasharray="0 {start} {end - start - 1} 100"/>'
        for (start, end), color in zip(pairwise(edges), COLORS, strict=True)
    )
    return Markup(f'<svg class="ring" viewBox="-20 -20 40 40">{arcs}</svg>')
