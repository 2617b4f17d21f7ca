"""Right replies to the warm-up, for scripted models that know only their test's own cases."""

import io
from functools import cache

from PIL import Image

from spot_diff_bench import gold_reply
from spot_diff_bench.runs.warm_up import PAIR_PROMPT, POINTING_QUESTION, easy_case, pointing_case
from spot_diff_bench.tracks import track_of_prompt


def practice_reply(question):
    """What a capable model says to this question. None if it is not the warm-up's."""
    if question.prompt == PAIR_PROMPT:
        return "Yellow, then green."
    size = Image.open(io.BytesIO(question.images[0])).size if question.images else (0, 0)
    if question.prompt.startswith(POINTING_QUESTION):
        cases = [pointing_case(size, index, "single point" in question.prompt) for index in range(2)]
        return next(gold_reply(case) for case in cases if case.images[0].png() == question.images[0])
    track = track_of_prompt(question.prompt) if size[0] > 100 else None
    if track is None or track.axis is None or not track.reproducible:
        return None
    series = track.series or [""]
    return next(filter(None, (_replies(track.name, each).get(question.images[0]) for each in series)), None)


@cache
def _replies(track, series):
    cases = [easy_case(track, series, index) for index in range(4)]
    return {case.images[0].png(): gold_reply(case) for case in cases}
