"""A page's SVG: illustrations, line icons from the Lucide set, and charts of invented series.

The flat illustrations stand where a real site has photos, and keep screenshots small. Bar charts are plain
boxes in the templates.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from random import Random

from markupsafe import Markup

from spot_diff_bench.tracks.diffspot.pages.theme import ASSET_FOLDER, Theme, shade

_HEIGHT = 300
_BANNER_ASPECT = 3.5
_SKIES = ("sky", "orange", "rose", "amber", "cyan", "indigo")
_NIGHT_SKIES = ("sky", "indigo", "slate", "blue", "violet")
_LANDS = ("emerald", "teal", "indigo", "sky", "green", "orange", "violet")
_FOODS = ("red", "orange", "amber", "lime", "green", "yellow", "rose")
# Shapes that fill a 100 by 100 tile.
_MOTIFS = (
    "M0 0H100A100 100 0 0 1 0 100Z",
    "M0 100A50 50 0 0 1 100 100ZM0 50A50 50 0 0 1 100 50Z",
    "M0 0L100 100H0Z",
    "M15 50a35 35 0 1 0 70 0a35 35 0 1 0-70 0",
    "M0 100A100 100 0 0 1 100 0A100 100 0 0 1 0 100",
    "M0 0h100v20H0zM0 40h100v20H0zM0 80h100v20H0z",
    "M0 100V50a50 50 0 0 1 100 0v50H75V50a25 25 0 0 0-50 0v50Z",
)

CHART_COLORS = ("var(--brand)", "var(--accent)", "var(--muted)", "var(--line)")


class Illustrator:
    """Draws one page's pictures, all of one kind."""

    def __init__(self, rng: Random, theme: Theme, kind: str) -> None:
        self._rng = rng
        self._theme = theme
        self._kind = kind

    def __call__(self, icon: str, aspect: float = 1.5) -> Markup:
        """A picture that covers its parent. It is cropped least if that has the same `aspect`."""
        width = round(_HEIGHT * aspect)
        scenes: dict[str, Callable[[int], str]] = {
            # A banner's text would cover half of a single object.
            "object": self._poster if aspect > _BANNER_ASPECT else partial(self._object, icon=icon),
            "landscape": self._landscape,
            "city": self._city,
            "house": self._houses,
            "plate": self._plates,
            "pattern": self._pattern,
        }
        shapes = scenes[self._kind](width)
        return Markup(
            f'<svg viewBox="0 0 {width} {_HEIGHT}" preserveAspectRatio="xMidYMid slice">{shapes}</svg>'
        )

    def _object(self, width: int, icon: str) -> str:
        rng, theme = self._rng, self._theme
        hue = rng.choice((theme.brand, theme.brand, theme.accent))
        back, disc, ink = (800, 600, 50) if theme.dark else rng.choice(((100, 200, 800), (200, 50, 800)))
        middle = width // 2
        shapes = _rect(0, 0, width, _HEIGHT, shade(hue, back))
        for side in (-1, 1):
            x = middle + side * rng.randint(150, max(middle, 160))
            shapes += _circle(
                x, rng.choice((20, 280)), rng.randint(30, 70), shade(hue, 700 if theme.dark else 300)
            )
        shapes += rng.choice(
            (
                _circle(middle, 150, 104, shade(hue, disc)),
                _rect(middle - 96, 54, 192, 192, shade(hue, disc), 44),
            )
        )
        return shapes + (
            f'<g class="icon" color="{shade(hue, ink)}" style="stroke-width:1.1" '
            f'transform="translate({middle - 66} 84) scale(5.5)">{_outline(icon)}</g>'
        )

    def _sky(self, width: int) -> str:
        rng, night = self._rng, self._theme.dark
        hue = rng.choice(_NIGHT_SKIES if night else _SKIES)
        shapes = _rect(0, 0, width, _HEIGHT, shade(hue, 900 if night else rng.choice((100, 200))))
        shapes += _circle(
            rng.randint(40, width - 40),
            rng.randint(70, 110),
            rng.randint(20, 36),
            shade("amber", 100 if night else 300),
        )
        for left in range(0, width, 230):
            x, y, color = (
                left + rng.randint(0, 130),
                rng.randint(40, 100),
                shade(hue, 800) if night else "#fff",
            )
            shapes += _rect(x, y, 76, 16, color, 8) + _rect(x + 18, y - 12, 36, 24, color, 12)
        return shapes

    def _landscape(self, width: int) -> str:
        rng = self._rng
        hue, peaks, coast = rng.choice(_LANDS), rng.random() < 0.6, rng.random() < 0.4
        shapes = self._sky(width)
        for level, rise, step in ((175, 80, 300), (205, 55, 500), (240, 30, 700)):
            x, path = -rng.randint(10, 80), ""
            start = x
            while x < width:
                span, top = rng.randint(60, 110), level - rng.randint(rise // 2, rise)
                x += 2 * span
                path += f"{'L' if peaks else 'Q'}{x - span} {top} {x} {level + rng.randint(-8, 8)}"
            shapes += _path(f"M{start} 300V{level}{path}V300Z", shade(hue, step + 100 * self._theme.dark))
        if coast:
            shapes += _rect(0, 236, width, 64, shade("sky", 700 if self._theme.dark else 400))
            for left in range(10, width, 70):
                shapes += _rect(left, rng.randint(246, 290), rng.randint(20, 50), 3, shade("sky", 200), 2)
            x = rng.randint(50, width - 50)
            return shapes + _path(f"M{x} 250v-48l28 48zm-4 0v-34l-18 34zm-22 4h58l-10 11h-38z", "#fff")
        for left in range(0, width, 55):
            x, y = left + rng.randint(0, 45), rng.randint(215, 262)
            shapes += _path(f"M{x} {y}l12 22h-6l11 20h-15v8h-4v-8h-15l11-20h-6z", shade(hue, 950))
        return shapes

    def _city(self, width: int) -> str:
        rng = self._rng
        hue = rng.choice((self._theme.brand, self._theme.accent, "slate", "sky"))
        shapes = self._sky(width)
        for left in range(0, width, 40):
            shapes += _rect(
                left, rng.randint(110, 190), 41, 200, shade(hue, 700 if self._theme.dark else 300)
            )
        x = -10
        while x < width:
            columns, top = rng.randint(3, 5), rng.randint(115, 225)
            shapes += _rect(x, top, columns * 14 + 8, 200, shade(hue, rng.choice((500, 600, 800, 900))))
            windows = "".join(
                f"M{x + 8 + 14 * column} {y}h6v9h-6z"
                for column in range(columns)
                for y in range(top + 12, 276, 18)
                if rng.random() < 0.65
            )
            shapes += _path(windows, shade("amber", 100))
            x += columns * 14 + rng.randint(10, 26)
        return shapes + _rect(0, 286, width, 14, shade(hue, 950))

    def _houses(self, width: int) -> str:
        rng = self._rng
        shapes = self._sky(width) + _rect(0, 240, width, 60, shade("green", 800 if self._theme.dark else 400))
        count = max(1, width // 240)
        glass = shade("amber", 200) if self._theme.dark else shade("sky", 800)
        for place in range(count):
            middle = width * (2 * place + 1) // (2 * count)
            columns, floors = rng.randint(3, 4), rng.randint(2, 3)
            hue, span = rng.choice(("orange", "stone", "amber", "rose", "slate", "teal")), columns * 38 + 14
            left, top = middle - span // 2, 244 - floors * 42
            tree = middle + rng.choice((-1, 1)) * (span // 2 + 22)
            shapes += _rect(tree - 3, 200, 6, 48, shade("stone", 700)) + _circle(
                tree, 188, 28, shade("emerald", 600)
            )
            shapes += _rect(
                left,
                top,
                span,
                250 - top,
                shade(hue, 500 if self._theme.dark else rng.choice((50, 300, 400))),
            )
            roofs = (
                f"l{span // 2 + 10}-46 {span // 2 + 10} 46z",
                f"l26-34h{span - 32}l26 34z",
                f"v-10h{span + 20}v10z",
            )
            shapes += _path(f"M{left - 10} {top + 1}{rng.choice(roofs)}", shade(hue, 700))
            door = (floors - 1, rng.randrange(columns))
            for floor in range(floors):
                for column in range(columns):
                    height, color = (36, shade(hue, 900)) if (floor, column) == door else (22, glass)
                    shapes += _rect(left + 15 + 38 * column, top + 12 + 42 * floor, 22, height, color, 2)
        return shapes

    def _plates(self, width: int) -> str:
        rng = self._rng
        hue, base = rng.choice((self._theme.brand, self._theme.accent, "stone", "amber")), rng.choice(_FOODS)
        middle = width // 2
        cutlery = shade(hue, 400 if self._theme.dark else 700)
        shapes = _rect(
            0, 0, width, _HEIGHT, shade(hue, 900 if self._theme.dark else rng.choice((100, 200, 300)))
        )
        shapes += _path(f"M{middle - 156} 84h4v30h4V84h4v30h4V84h4v42l-7 8v84h-6v-84l-7-8z", cutlery)
        shapes += _path(f"M{middle + 138} 84q18 16 16 72h-9v62h-7z", cutlery)
        shapes += _circle(middle + 5, 156, 112, "#0002") + _circle(middle, 150, 112, "#fff")
        shapes += _circle(middle, 150, 88, shade(base, 200))
        foods, count = rng.sample(_FOODS, 2), rng.randint(5, 9)
        for place in range(count):
            color, reach = shade(foods[place % 2], 500), rng.randint(46, 58)
            piece = _circle(reach, 0, 20, color) + _circle(reach, 0, 12, shade(foods[place % 2], 300))
            if count > 7:
                piece = _rect(26, -11, reach - 4, 22, color, 11)
            leaf = _path("M8 8q4 26 30 22q-2-24-30-22", shade("green", 600))
            turn = f"translate({middle} 150) rotate({360 * place // count})"
            shapes += _group(turn, piece + leaf if place % 2 else piece)
        return shapes + _circle(middle, 150, 13, shade(base, 50))

    def _pattern(self, width: int) -> str:
        rng, theme = self._rng, self._theme
        # A page of full patterns is too loud, so most are a few shapes on a plain ground.
        if rng.random() < 0.7:
            return self._poster(width)
        hue = rng.choice((theme.brand, theme.accent))
        darks = (shade(hue, 600), shade(hue, 900), shade(theme.brand, 500), shade(theme.neutral, 800))
        lights = (shade(hue, 200), shade(theme.accent, 300), shade("amber", 100))
        motifs, size = rng.sample(_MOTIFS, 3), rng.choice((100, 150))
        shapes = ""
        for x in range(0, width, size):
            for y in range(0, _HEIGHT, size):
                back, front = rng.sample((rng.choice(darks), rng.choice(lights)), 2)
                # Each tile reaches under the next, or the page would show through the seam.
                shapes += _rect(x, y, size + 2, size + 2, back)
                shapes += self._motif(x, y, size, motifs, front)
        return shapes

    def _poster(self, width: int) -> str:
        rng, theme = self._rng, self._theme
        hue, other = rng.sample((theme.brand, theme.accent), 2)
        back, *fronts = rng.choice(
            (
                (shade(hue, 200), shade(hue, 700), shade(other, 500), "#fff"),
                (shade(hue, 800), shade(hue, 300), shade(other, 400), shade("amber", 100)),
                (shade(hue, 500), shade(hue, 950), shade(other, 200), "#fff"),
            )
        )
        rows, size = rng.choice(((1, 130), (2, 90)))
        columns = max(1, (width - 60) // size)
        left, top = (width - columns * size) // 2, (_HEIGHT - rows * size) // 2
        motifs, shapes = rng.sample(_MOTIFS, 2), _rect(0, 0, width, _HEIGHT, back)
        for row in range(rows):
            for column in range(columns):
                shapes += self._motif(
                    left + column * size, top + row * size, size, motifs, rng.choice(fronts)
                )
        return shapes

    def _motif(self, x: int, y: int, size: int, motifs: list[str], color: str) -> str:
        place = f"translate({x} {y}) scale({size / 100}) rotate({90 * self._rng.randrange(4)} 50 50)"
        return _group(place, _path(self._rng.choice(motifs), color))


def _group(transform: str, shapes: str) -> str:
    return f'<g transform="{transform}">{shapes}</g>'


def _rect(x: int, y: int, width: int, height: int, fill: str, radius: int = 0) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}"/>'


def _circle(x: int, y: int, radius: int, fill: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}"/>'


def _path(steps: str, fill: str) -> str:
    return f'<path d="{steps}" fill="{fill}"/>'


def icon(name: str, size: int = 18) -> Markup:
    return Markup(
        f'<svg class="icon" width="{size}" height="{size}" viewBox="0 0 24 24">{_outline(name)}</svg>'
    )


def _outline(name: str) -> str:
    """The icon's shapes, on a 24 by 24 grid."""
    return _outlines()[name]


@cache
def _outlines() -> dict[str, str]:
    return dict(json.loads((ASSET_FOLDER / "icons.json").read_text(encoding="utf-8")))


def chart_series(rng: Random, count: int) -> list[int]:
    """Percentages that wander and tend to rise."""
    values = [rng.randint(22, 48)]
    while len(values) < count:
        values.append(min(95, max(12, values[-1] + rng.randint(-14, 14 + 80 // count))))
    return [value * 92 // max(values) for value in values]


def chart_shares(rng: Random) -> list[int]:
    """Four falling percentages that sum to 100."""
    smaller = [rng.randint(24, 30), rng.randint(15, 21), rng.randint(6, 13)]
    return [100 - sum(smaller), *smaller]


def area_chart(values: Sequence[int]) -> Markup:
    """A line with a tinted area under it, stretched to its parent."""
    points = " ".join(f"{x},{100 - value}" for x, value in enumerate(values))
    last = len(values) - 1
    return Markup(
        f'<svg class="area" viewBox="0 0 {last} 100" preserveAspectRatio="none">'
        f'<polygon points="0,100 {points} {last},100"/><polyline points="{points}"/></svg>'
    )


def ring_chart(percentages: Sequence[int]) -> Markup:
    edges = [sum(percentages[:count]) for count in range(len(percentages) + 1)]
    arcs = "".join(
        f'<circle r="16" pathLength="100" stroke="{color}" '
        f'stroke-dasharray="0 {start} {end - start - 1} 100"/>'
        for (start, end), color in zip(pairwise(edges), CHART_COLORS, strict=True)
    )
    return Markup(f'<svg class="ring" viewBox="-20 -20 40 40">{arcs}</svg>')
