"""Images as a page holds them: without loss, and with what two of them share stored once."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from spot_diff_bench.core.images import encode_png
from spot_diff_bench.diff.geometry import differs, grown
from spot_diff_bench.diff.result import Difference

_LARGEST_WEBP = 16_383
_MARGIN = 8
"""A browser that scales a patch blends its rim with what is under it, so there the two must be alike."""


@dataclass(frozen=True, slots=True)
class Patch:
    """What turns the image after into the image before."""

    top: int
    pushed: int
    """From the row `top` down, the image after is first moved up by this much."""
    address: str


def patch_to_before(before: Image.Image, after: Image.Image, difference: Difference) -> Patch:
    pushes = (
        (cause.box[1], cause.details["pushed"]) for cause in difference.causes if "pushed" in cause.details
    )
    top, pushed = min(pushes, default=(0, 0))
    # Where the image after does not reach, this is transparent, and so differs from every pixel.
    under, whole, old = (
        Image.new("RGBA", before.size),
        after.convert("RGBA"),
        np.asarray(before.convert("RGBA")),
    )
    under.paste(whole)
    under.paste(whole.crop((0, top + pushed, before.width, top + pushed + before.height)), (0, top))
    needed = grown(differs(old, np.asarray(under), 0), _MARGIN)
    return Patch(top, pushed, data_url(Image.fromarray(old * needed[..., None])))


def data_url(image: Image.Image) -> str:
    """Lossless WebP takes less than half the room of a browser's PNG."""
    if max(image.size) > _LARGEST_WEBP:
        return "data:image/png;base64," + base64.b64encode(encode_png(image)).decode()
    image.save(file := io.BytesIO(), "WEBP", lossless=True, method=3, quality=50)
    return "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
