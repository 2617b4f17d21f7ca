"""Two images in; the changed regions out, each explained where the pixels allow it.

`compare` takes a pair through the steps: `decoding` reads it, `pixels` marks what changed and is not
`smoothing`, `reflow` finds what moved and what pushed it, `grouping` gathers the rest into pieces, and
`explaining` proves what it can of each. Where the page was captured, `elements` names the causes instead.
`reports` shows the `result`, and `ci` acts on it.
"""

from spot_diff_bench.diff.compare import diff_images
from spot_diff_bench.diff.decoding import load_image
from spot_diff_bench.diff.result import WHOLE_IMAGE_KINDS, Difference, Kind, Region

__all__ = ["WHOLE_IMAGE_KINDS", "Difference", "Kind", "Region", "diff_images", "load_image"]
