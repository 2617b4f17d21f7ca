"""Two images in; the changed regions out, each explained where the pixels allow it."""

from spot_diff_bench.diff.compare import diff_images
from spot_diff_bench.diff.loading import load_image
from spot_diff_bench.diff.result import WHOLE_IMAGE_KINDS, Difference, Kind, Region

__all__ = ["WHOLE_IMAGE_KINDS", "Difference", "Kind", "Region", "diff_images", "load_image"]
