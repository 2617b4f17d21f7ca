"""The adapter that the runs in tests/releases were made with."""

from itertools import count

from spot_diff_bench import Reply, Usage
from spot_diff_bench.tracks.oracle import pixel_oracle

_TURNS = count()
_OTHERWISE = {2: "I cannot tell.", 3: Reply("Let me", "length", Usage(100, 2)), 4: "Answer: left"}


def answer(question):
    """Right, unreadable, cut-off and wrong replies in turn."""
    return _OTHERWISE.get(next(_TURNS) % 5) or pixel_oracle(question)
