"""change_spot: the boxes that `diff` finds."""

import json

from spot_diff_bench.case import Question
from spot_diff_bench.diff import diff_images
from spot_diff_bench.tracks.kit.boxes import coords_in_prompt, to_convention


def answer(question: Question) -> str:
    difference = diff_images(*question.images[:2])
    coords = coords_in_prompt(question.prompt)
    boxes = [to_convention(region.box, coords, difference.before_size) for region in difference.regions]
    return f"Answer: {json.dumps(boxes)}"
