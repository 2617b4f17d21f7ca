"""The models that wrote the releases' runs. A folder resumes only under the same name."""

import io
from dataclasses import replace

from PIL import Image, ImageFilter

from spot_diff_bench import Reply, Usage
from spot_diff_bench.tracks import get_track, track_of_prompt
from spot_diff_bench.tracks.oracle import pixel_oracle
from tests.support.invoices import total_on


def weak(question):
    """It names colours through a blur, reads plain digits, and is lost in any other task."""
    track = track_of_prompt(question.prompt)
    if track is not get_track("color"):
        return pixel_oracle(question) if track is get_track("text_read").simple_form else "Answer: A"
    image, blurred = Image.open(io.BytesIO(question.images[0])), io.BytesIO()
    image.filter(ImageFilter.GaussianBlur(1.5)).save(blurred, "PNG")
    return pixel_oracle(replace(question, images=(blurred.getvalue(),)))


def reads_totals(question):
    image = Image.open(io.BytesIO(question.images[0]))
    total = total_on(image) if image.width >= 190 else 1000
    return Reply(f"Answer: {total}", usage=Usage(image.width * image.height // 100, 3))
