"""What a number in a reply counts: the things that were asked about, or others."""

from enum import Enum, auto

from spot_diff_bench.answers.colors import COLOR_NAME, color_family
from spot_diff_bench.answers.patterns import cue
from spot_diff_bench.answers.prose.weighing import Mention

_SHAPES = {
    "circle": "circle dot disc disk ring oval ellipse 圆",
    # A turned square is often called a diamond.
    "square": "square diamond rectangle 正方形 方形 方块 菱形",
    "triangle": "triangle 三角形",
    "star": "star 五角星 星",
    "cross": "cross plus 十字",
    "hexagon": "hexagon 六边形",
    "pentagon": "pentagon 五边形",
    "heart": "heart 心形",
    "arrow": "arrow 箭头",
    "crescent": "crescent",
}
_SHAPE_OF = {name: shape for shape, names in _SHAPES.items() for name in names.split()}
_HAN = "|".join(name for name in _SHAPE_OF if not name.isascii())
SHAPE = rf"(?:{'|'.join(name for name in _SHAPE_OF if name.isascii())})(?:e?s)?\b"
THING = r"(?:shape|object|item|element|figure|thing)s?\b"

_NOUN = cue(rf"\b(?:{SHAPE}|{THING}|ones?\b)|{_HAN}|图形|形状")
_MODIFIER = r"(?!(?:and|or|but|are|is|of|in|on|at|with|near|by|to|from|among|if|not|the)\b)[a-z-]+"
_PHRASE = rf"(?:(?:{_MODIFIER},? ){{0,3}}?|[^\W\d个有没和与]{{0,5}}?)(?:{_NOUN.pattern})"
_PHRASE_AFTER = cue(rf"^(?: |[个颗]|任何)?{_PHRASE}(?: (?:that|which) are (?:{COLOR_NAME.pattern}))?")
_PREDICATE = cue(
    rf"""^(?: (?:of (?:them|which|these|those|the \w+) )?(?:are|is) (?:an? )?|[个颗][是为])
    (?:(?:\w+ )?{SHAPE}|(?:{COLOR_NAME.pattern}))"""
)
_ALL_THINGS = cue(
    rf"^(?!.*\b(?:such|match|meet|fit|satisf|qualif|that|with both|target)).*(?:{THING}|图形|形状)"
)
_PHRASE_BEFORE = cue(
    rf"""(?:\b[a-z]+ |[^\W\d]{{1,3}}?)?(?:{_NOUN.pattern})(?: in the image)?
    (?: ?[:|=] ?| is | number | - | \(|形?(?:一?共)?有)\Z"""
)
_SOME_WORD = cue(rf"^ (?!(?:total|altogether|overall|both|as|which|that|so|because|here|after)\b){_MODIFIER}")
_ANY_SHAPE = cue(rf"\b{SHAPE}")
_OF_SHAPES = cue(rf"^ (?:{_MODIFIER},? ){{0,5}}?(?:{_NOUN.pattern}|{COLOR_NAME.pattern})")


class Counts(Enum):
    THEM = auto()
    OTHERS = auto()
    SHAPE = auto()
    """The right shape, with no colour: "12 circles". Short for the right ones, or all the circles."""
    EVERYTHING = auto()
    """No shape: "30 objects", "15 blue shapes"."""
    SUBSET = auto()
    """The part of an earlier count that fits: "7 of them are blue"."""
    UNSAID = auto()


def what_is_counted(mention: Mention, asked: str) -> Counts:
    """Compare a number's noun phrase with the question's, such as "red squares"."""
    predicate = _PREDICATE.match(mention.trail)
    phrase = predicate or _PHRASE_AFTER.match(mention.trail) or _PHRASE_BEFORE.search(mention.lead)
    if phrase is None:
        return Counts.UNSAID
    pairs = [
        (said, wanted) for said, wanted in zip(_traits(phrase[0]), _traits(asked), strict=True) if wanted
    ]
    if "non-" in phrase[0].lower() or any(said and not said & wanted for said, wanted in pairs):
        return Counts.OTHERS
    if pairs and all(said for said, _ in pairs):
        return Counts.THEM
    if predicate:
        return Counts.SUBSET
    if _traits(phrase[0])[1]:
        return Counts.SHAPE
    return Counts.EVERYTHING if _ALL_THINGS.search(phrase[0] + mention.after) else Counts.UNSAID


def counts_something_else(mention: Mention, asked: str | None) -> bool:
    """Whether shapes are the subject, and the number is of another thing: "stars around 1 big gap"."""
    about_shapes = _ANY_SHAPE.search(f"{asked} {mention.lead} {mention.trail}")
    return bool(about_shapes and _SOME_WORD.match(mention.trail) and not _OF_SHAPES.match(mention.trail))


def _traits(phrase: str) -> tuple[set[str], set[str]]:
    """The colours and the shapes that a phrase names."""
    nouns = [noun.lower() for noun in _NOUN.findall(phrase)]
    return (
        {color for name in COLOR_NAME.finditer(phrase) for color in color_family(name)},
        {_SHAPE_OF[stem] for noun in nouns for stem in (noun, noun[:-1], noun[:-2]) if stem in _SHAPE_OF},
    )
