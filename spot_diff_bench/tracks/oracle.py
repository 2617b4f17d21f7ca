"""`pixel_oracle`: classical vision on the prompt and the pixels alone.

It shows that each answer is in the pixels, not that a person could see it. Each track has its own method,
`Track.oracle_reply`.
"""

# Questions come on several threads, and OpenCV swaps its own module midway through its import.
import cv2  # noqa: F401

from spot_diff_bench.core.case import Question
from spot_diff_bench.tracks import track_of_prompt


def pixel_oracle(question: Question) -> str:
    track = track_of_prompt(question.prompt)
    return track.oracle_reply(question) if track else "I have no method for this question."
