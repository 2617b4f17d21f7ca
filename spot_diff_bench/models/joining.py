"""`--side-by-side`: a pair as one image, for a server that loses one of two."""

from dataclasses import replace

from PIL import Image

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png, encode_png

GAP = 16
_GAP_COLOUR = (128, 128, 128)


def side_by_side(question: Question) -> Question:
    """The pixels of both are kept as they are."""
    left, right = map(decode_png, question.images)
    both = Image.new("RGB", (left.width + GAP + right.width, max(left.height, right.height)), _GAP_COLOUR)
    both.paste(left, (0, 0))
    both.paste(right, (left.width + GAP, 0))
    label = (
        f"Image 1 (left, {left.width}x{left.height} pixels) and Image 2 (right), with a grey bar between "
        "them. Give any coordinates within one of the two, as if it stood alone:"
    )
    return replace(question, images=(encode_png(both),), labels=(label,))
