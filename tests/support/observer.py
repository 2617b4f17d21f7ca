"""A model with a known limit, for tests of eye charts."""

import json

from spot_diff_bench import CallFailed
from spot_diff_bench.core.images import decode_png, pixel_digest
from tests.support.warm_up import practice_reply

_OTHER = {"A": "B", "left": "right", "right": "left"}


class Observer:
    """Right wherever `sees(level)`. It passes the warm-up, and looks the rest up in the chart's folder."""

    def __init__(self, folder, sees, wrong=None, fails=lambda case: False):
        self._folder, self._sees, self._wrong, self._fails = folder, sees, wrong, fails
        self.asked = []

    def __call__(self, question):
        if reply := practice_reply(question):
            return reply
        digest = pixel_digest(decode_png(question.images[0]))
        lines = (self._folder / "cases.jsonl").read_text("utf-8").splitlines()
        case = json.loads(next(line for line in lines if digest in line))
        self.asked.append(case["id"])
        if self._fails(case):
            raise CallFailed("The provider is down.")
        if self._sees(case["level"]):
            return f"Answer: {case['truth']}"
        return self._wrong or f"Answer: {_OTHER.get(case['truth'], 'A')}"
