"""The forms that models click with."""

import re

from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.loose_json import sole_json
from spot_diff_bench.answers.markup import plain

_NUMBER = r"-?(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})"
_NAMED = re.compile(rf"""\b([xy])["']? ?[:=] ?["']?({_NUMBER})""", re.IGNORECASE)
_PAIR = re.compile(rf"(?:[(\[>]|^)\s?({_NUMBER})(?:,\s?|\s)({_NUMBER})\s?(?:[)\]<]|\.?$)")
_WORDS = re.compile(r"[^\W\d]{2} [^\W\d]{2}|\bnot\b|[\u4e00-\u9fff]", re.IGNORECASE)
_MAX_CHARS = 2000


def point(text: str, frame: Frame) -> list[float] | None:
    """A point with no sentence around it."""
    if len(text) > _MAX_CHARS or (_WORDS.search(text) and sole_json(text) is None):
        return None
    return only_point(text, frame)


def only_point(text: str, frame: Frame) -> list[float] | None:
    text = " ".join(plain(text).split())
    named = _NAMED.findall(text)
    xs, ys = ([float(value) for name, value in named if name.lower() == axis] for axis in "xy")
    if len(xs) != len(ys):
        return None
    points = {frame.point(x, y, named=True) for x, y in zip(xs, ys, strict=True)}
    points |= {frame.point(float(first), float(second)) for first, second in _PAIR.findall(text)}
    return list(points.pop()) if len(points) == 1 else None
