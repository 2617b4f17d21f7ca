"""Which of the points in a reply is its answer."""

from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.declared.point_forms import only_point
from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.prose import cues

_MAX_PROSE = 6000


def read_point(reply: str, declared: Declared | None, frame: Frame) -> list[float] | None:
    """The declared point, or else the only one in the reply."""
    if declared is None:
        unsure = cues.REFUSAL.search(reply[-_MAX_PROSE:]) or cues.NEGATION.search(reply[-_MAX_PROSE:])
        return None if unsure or len(reply) > _MAX_PROSE else only_point(reply, frame)
    rest = reply[declared.end :][:_MAX_PROSE]
    if cues.reopens(rest):
        return only_point(rest, frame)
    return None if cues.NEGATION.search(declared.value) else only_point(declared.value, frame)
