"""One point, in the forms that models click with."""

import re

from spot_diff_bench.answers import cues
from spot_diff_bench.answers.declared import last_declared
from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.markup import plain

_NUMBER = r"-?(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})"
_NAMED = re.compile(rf"""\b([xy])["']? ?[:=] ?["']?({_NUMBER})""", re.IGNORECASE)
_PAIR = re.compile(rf"(?:[(\[>]|^)\s?({_NUMBER})(?:,\s?|\s)({_NUMBER})\s?(?:[)\]<]|\.?$)")
_MAX_PROSE = 6000


def read_point(reply: str, frame: Frame) -> list[float] | None:
    """The declared point, or else the only one in the reply."""
    reply, declared = last_declared(reply)
    if declared is None:
        unsure = cues.REFUSAL.search(reply[-_MAX_PROSE:]) or cues.NEGATION.search(reply[-_MAX_PROSE:])
        return None if unsure or len(reply) > _MAX_PROSE else _only_point(reply, frame)
    if declared.contested:
        return None
    rest = reply[declared.end :][:_MAX_PROSE]
    if cues.reopens(rest):
        return _only_point(rest, frame)
    # A record may run over several lines.
    opened = declared.value.endswith(("{", "[", "("))
    return _only_point(declared.value + rest * opened, frame)


def _only_point(text: str, frame: Frame) -> list[float] | None:
    text = " ".join(plain(text).split())
    named = _NAMED.findall(text)
    xs, ys = ([float(value) for name, value in named if name.lower() == axis] for axis in "xy")
    if len(xs) != len(ys):
        return None
    points = {frame.point(x, y, named=True) for x, y in zip(xs, ys, strict=True)}
    points |= {frame.point(float(first), float(second)) for first, second in _PAIR.findall(text)}
    return list(points.pop()) if len(points) == 1 else None
