"""A page's look: colours, corners and density on Tailwind's scales, and a pair of the bundled fonts."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

# Each brand hue, with the hues that go well beside it. The first is near enough to share a gradient.
_COMPANIONS = {
    "red": ("orange", "amber"),
    "orange": ("rose", "teal"),
    "amber": ("rose", "emerald"),
    "lime": ("teal", "sky"),
    "green": ("cyan", "yellow"),
    "emerald": ("sky", "amber"),
    "teal": ("blue", "lime", "orange"),
    "cyan": ("indigo", "amber"),
    "sky": ("indigo", "emerald"),
    "blue": ("cyan", "amber", "fuchsia"),
    "indigo": ("fuchsia", "sky"),
    "violet": ("pink", "cyan"),
    "purple": ("blue", "orange"),
    "pink": ("violet", "orange"),
    "rose": ("orange", "indigo"),
}
_NEUTRALS = ("slate", "gray", "zinc", "stone")
# The radius of a card and of a control, in pixels.
_CORNERS = ((2, 2), (4, 4), (6, 4), (8, 6), (8, 8), (12, 8), (12, 9999), (16, 8), (16, 9999), (24, 12))
_DARK_SHARE = 0.27

ASSET_FOLDER = Path(__file__).parent / "assets"

FONT_FOLDER = Path(__file__).parent / "fonts"


@dataclass(frozen=True)
class Theme:
    dark: bool
    brand: str
    accent: str
    neutral: str
    variables: dict[str, str]
    """CSS custom properties, without their dashes."""
    traits: tuple[str, ...]
    """Classes for the body, each of which restyles some components."""


def shade(hue: str, step: int) -> str:
    return _palette()[hue][str(step)]


def choose_theme(rng: Random) -> Theme:
    dark = rng.random() < _DARK_SHARE
    brand = rng.choice(list(_COMPANIONS))
    neighbour, accent = _COMPANIONS[brand][0], rng.choice(_COMPANIONS[brand])
    neutral = rng.choice(_NEUTRALS)
    card_radius, control_radius = rng.choice(_CORNERS)
    variables = {
        **(_dark_colors if dark else _light_colors)(rng, brand, neutral),
        "deep": shade(brand, 900 if dark else rng.choice((800, 900, 950))),
        "from": shade(brand, 700),
        "to": shade(neighbour, 600),
        "wash-from": shade(brand, 900 if dark else 100),
        "wash-to": shade(neighbour, 950 if dark else 200),
        "accent": shade(accent, 400 if dark else 500),
        "direction": rng.choice(("to right", "to bottom right", "to top right")),
        "card-direction": rng.choice(("to bottom", "to top")),
        "radius": f"{card_radius}px",
        "control-radius": f"{control_radius}px",
        "small-radius": f"{min(card_radius, 8)}px",
        "gap": f"{rng.choice((12, 16, 20, 24))}px",
        "margin": f"{rng.choice((40, 48, 64, 80))}px",
        "heading-weight": str(rng.choice((500, 600, 600, 700, 700, 800))),
    }
    for name, hue in (("good", "green"), ("busy", "amber"), ("info", "blue"), ("bad", "rose")):
        variables[name] = shade(hue, 300 if dark else 800)
        variables[f"{name}-fill"] = shade(hue, 950 if dark else 100)
    shares = {
        "raised": 0.3,
        "gradient-buttons": 0.25,
        "capitals": 0.5,
        "round-tiles": 0.35,
        "flat-panels": 0.35,
    }
    traits = tuple(trait for trait, share in shares.items() if rng.random() < share)
    return Theme(dark, brand, accent, neutral, variables, traits)


def _light_colors(rng: Random, brand: str, neutral: str) -> dict[str, str]:
    # White text needs a darker step of the bright hues.
    step = 700 if brand in ("orange", "amber", "lime", "green", "emerald", "teal", "cyan", "sky") else 600
    return {
        "page": rng.choice(("#fff", "#fff", shade(neutral, 50), shade(neutral, 100), shade(brand, 50))),
        "surface": "#fff",
        "soft": shade(neutral, 100),
        "line": shade(neutral, rng.choice((200, 200, 300))),
        "ink": shade(neutral, 900),
        "muted": shade(neutral, rng.choice((500, 600))),
        "brand": shade(brand, step),
        "button": shade(neutral, 900) if rng.random() < 0.2 else shade(brand, step),
        "on-brand": "#fff",
        "tint": shade(brand, 100),
        "on-tint": shade(brand, 800),
    }


def _dark_colors(rng: Random, brand: str, neutral: str) -> dict[str, str]:
    page, surface, soft = rng.choice(((950, 900, 800), (900, 800, 700)))
    return {
        "page": shade(neutral, page),
        "surface": shade(neutral, surface),
        "soft": shade(neutral, soft),
        "line": shade(neutral, 700),
        "ink": shade(neutral, 50),
        "muted": shade(neutral, 400),
        "brand": shade(brand, 400),
        "button": shade(brand, 400),
        "on-brand": shade(neutral, 950),
        "tint": shade(brand, 900),
        "on-tint": shade(brand, 200),
    }


@cache
def _palette() -> dict[str, dict[str, str]]:
    return dict(json.loads((ASSET_FOLDER / "palette.json").read_text(encoding="utf-8")))


@dataclass(frozen=True)
class Typeface:
    name: str
    scale: int = 100
    """A percentage that makes its lines about as long as Inter's, so that any text fits in any face."""

    def rule(self, family: str) -> str:
        return (
            f"@font-face{{font-family:{family};src:url(fonts/{self.name}.woff2);"
            f"font-weight:100 900;size-adjust:{self.scale}%}}"
        )


SANS = (
    Typeface("inter"),
    Typeface("manrope"),
    Typeface("dm-sans"),
    Typeface("figtree", 103),
    Typeface("plus-jakarta-sans", 99),
    Typeface("outfit", 105),
    Typeface("work-sans", 95),
    Typeface("public-sans"),
    Typeface("nunito", 103),
    Typeface("rubik", 99),
)
SERIF = (
    Typeface("literata", 98),
    Typeface("newsreader", 109),
    Typeface("fraunces", 97),
    Typeface("roboto-slab", 99),
)
DISPLAY = (Typeface("montserrat", 92), Typeface("jetbrains-mono", 86))
CHINESE_SANS = Typeface("noto-sans-sc")
CHINESE_SERIF = Typeface("noto-serif-sc")


def choose_font_rules(rng: Random, language: str, prefer_serif: bool) -> str:
    """CSS that defines the font stacks `--text-font` and `--heading-font`, with only the faces they need."""
    text = rng.choice(SANS)
    serif = rng.random() < (0.7 if prefer_serif else 0.2)
    heading = rng.choice(SERIF) if serif else rng.choice((text,) * 5 + DISPLAY)
    stacks = {"text": [text], "heading": [heading]}
    if language == "zh":
        stacks["text"].append(CHINESE_SANS)
        stacks["heading"].append(CHINESE_SERIF if serif else CHINESE_SANS)
    # The prefix keeps a family apart from any installed font of the same name.
    families = {face: f"web-{face.name}" for stack in stacks.values() for face in stack}
    variables = ";".join(
        f"--{role}-font:{','.join(families[face] for face in stack)}" for role, stack in stacks.items()
    )
    return "".join(face.rule(family) for face, family in families.items()) + f":root{{{variables}}}"
