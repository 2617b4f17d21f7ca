"""`blind`: never looks at the images, so it shows each track's floor."""

from random import Random

from spot_diff_bench.core.case import Question
from spot_diff_bench.tracks import track_of_prompt


def blind(question: Question) -> str:
    if question.no_difference is not None:
        return question.no_difference
    track = track_of_prompt(question.prompt)
    # Seeded by the prompt, so that neither the order of the cases nor a resume changes a guess.
    return track.guess(question.prompt, Random(question.prompt)) if track else "I cannot tell."
