"""The bundled variable fonts, and the choice of a pair for a page."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

FONT_FOLDER = Path(__file__).parent / "fonts"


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
