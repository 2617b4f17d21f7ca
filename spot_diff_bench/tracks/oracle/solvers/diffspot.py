"""diffspot: `diff` finds the place, and the look of the change names the property."""

import numpy as np

from spot_diff_bench.core.case import Question
from spot_diff_bench.diff import diff_images, load_image
from spot_diff_bench.diff.properties.guessing import likeliest_property
from spot_diff_bench.tracks.diffspot.asking import FINE_NOTE, UNCHANGED, reply_in_words, structured_reply
from spot_diff_bench.tracks.kit.boxes import coords_in_prompt
from spot_diff_bench.tracks.oracle.measuring.slight_property import name_slight_property


def answer(question: Question) -> str:
    difference = diff_images(*question.images[:2])
    change = None
    if not difference.same:
        corners = np.array([region.box for region in difference.regions])
        box = [*corners[:, :2].min(axis=0).tolist(), *corners[:, 2:].max(axis=0).tolist()]
        before, after = (load_image(image) for image in question.images[:2])
        if FINE_NOTE in question.prompt:
            operator = name_slight_property(before, after, box)
        else:
            operator = likeliest_property(np.asarray(before), np.asarray(after), box)
        change = {"operator": operator, "box": box}
    if UNCHANGED not in question.prompt:
        return reply_in_words(change)
    return structured_reply(change, coords_in_prompt(question.prompt), difference.before_size)
