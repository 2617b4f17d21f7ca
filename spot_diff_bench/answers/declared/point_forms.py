"""The forms that models click with."""

import re

from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.loose_json import sole_json
from spot_diff_bench.answers.markup import plain

_NUMBER = r"-?(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})"
_NAMED = re.compile(rf"""\b([xy])["']? ?[:=] ?["']?({_NUMBER})""", re.IGNORECASE)
_PAIR = re.compile(rf"(?:[(\[>]|^)\s?({_NUMBER})(?:,\s?|\s)({_NUMBER})\s?(?:[)\]<]|\.?$)")
_WORDS = re.compile(r"[^\W\d]{2} [^\W\d]{2}|\bnot\b|[\u4e00-\u9fff]", re.IGNORECASE)
_MOLMO = re.compile(r'<?points coords="([\d\s.;:]*)"(?:[^<>]*>(?:[^<>]*</points>)?)?')
_MAX_CHARS = 2000


def point(text: str, frame: Frame) -> list[float] | None:
    """A point with no sentence around it."""
    if len(text) > _MAX_CHARS or (_WORDS.search(_MOLMO.sub("", text)) and sole_json(text) is None):
        return None
    return only_point(text, frame)


def only_point(text: str, frame: Frame) -> list[float] | None:
    if tags := set(_MOLMO.findall(text)):
        return _molmo_point(tags, frame)
    text = " ".join(plain(text).split())
    named = _NAMED.findall(text)
    xs, ys = ([float(value) for name, value in named if name.lower() == axis] for axis in "xy")
    if len(xs) != len(ys):
        return None
    points = {frame.point(x, y, named=True) for x, y in zip(xs, ys, strict=True)}
    points |= {frame.point(float(first), float(second)) for first, second in _PAIR.findall(text)}
    return list(points.pop()) if len(points) == 1 else None


def _molmo_point(tags: set[str], frame: Frame) -> list[float] | None:
    """Molmo2 writes the image's number, the point's, then x and y. The tag always means 0 to 1000."""
    one = re.fullmatch(r"\s*\d+\s+\d+\s+(\d{1,4})\s+(\d{1,4})\s*", tags.pop())
    if one is None or tags or frame.size is None:
        return None
    return list(Frame(frame.size, "norm1000").point(int(one[1]), int(one[2])))
