"""Causes named from the page itself, where a browser took the screenshots.

`capturing` saves a `sidecar` beside each screenshot, and `tree` reads the elements back from it.
"""

from dataclasses import replace

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.diff.decoding import ImageFile
from spot_diff_bench.diff.elements.sidecar import has_sidecar
from spot_diff_bench.diff.geometry import Pixels
from spot_diff_bench.diff.result import Difference


def with_page_causes(
    difference: Difference, files: tuple[ImageFile | Pixels, ...], old: Pixels, new: Pixels
) -> Difference:
    """The same verdict and count, with the regions that the images' sidecars name, if both have one."""
    if difference.same or not any(map(has_sidecar, files)):
        return difference
    # Imported late: pydantic takes longer to load than most comparisons take to run.
    from spot_diff_bench.diff.elements.tree import read_tree

    trees, notes = [], []
    for role, file in zip(("before", "after"), files, strict=True):
        try:
            trees.append(read_tree(file))
        except InputError as error:
            notes.append(f"The elements file of the image {role} {error}, so only pixels were used.")
    return replace(difference, notes=tuple(notes))
