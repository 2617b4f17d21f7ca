"""`pixel_oracle`: classical vision on the prompt and the pixels alone.

It shows that each answer is in the pixels, not that a person could see it. The prompt
picks a module of `solvers/`, which answers with the help of `measuring/`.
"""

from importlib import import_module

# Questions come on several threads, and OpenCV swaps its own module midway through its import.
import cv2  # noqa: F401

from spot_diff_bench.core.case import Question
from spot_diff_bench.tracks import BUILT_IN, track_of_prompt


def pixel_oracle(question: Question) -> str:
    track = track_of_prompt(question.prompt)
    if track is None or track.name not in BUILT_IN:
        return "I have no method for this question."
    reply: str = import_module(f"{__name__}.solvers.{track.name}").answer(question)
    return reply
