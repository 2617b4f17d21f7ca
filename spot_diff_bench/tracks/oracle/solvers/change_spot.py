"""change_spot: the boxes that `diff` finds."""

import json

from spot_diff_bench.core.case import Question
from spot_diff_bench.diff import diff_images
from spot_diff_bench.tracks.kit.boxes import coords_in_prompt, to_convention


def answer(question: Question) -> str:
    difference = diff_images(*question.images[:2])
    coords = coords_in_prompt(question.prompt)
    places = (place for region in difference.regions for place in region.places)
    boxes = [to_convention(place, coords, difference.before_size) for place in places]
    return f"Answer: {json.dumps(boxes)}"
