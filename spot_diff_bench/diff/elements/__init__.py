"""Causes named from the page itself, where a browser took the screenshots.

`capturing` saves a `sidecar` beside each screenshot, and `tree` reads it back. `matching` pairs the nodes of
two trees, and `edits` lists how they differ. `painting` and `layout` keep what shows in the `shots`.
`regions` counts each changed pixel in a cause, in a move or in the `leftovers`, and `describing`,
`directions` and `wording` say what it is.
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
    captured = (isinstance(file, ImageFile) and has_sidecar(file.path) for file in files)
    if difference.same or difference.tolerance.gap is not None or not any(captured):
        return difference
    # Imported late: pydantic takes longer to load than most comparisons take to run.
    from spot_diff_bench.diff.elements.regions import page_regions
    from spot_diff_bench.diff.elements.shots import Shots
    from spot_diff_bench.diff.elements.tree import read_tree

    trees, notes = [], []
    for role, file in zip(("before", "after"), files, strict=True):
        try:
            trees.append(read_tree(file))
        except InputError as error:
            notes.append(f"The elements file of the image {role} {error}, so only pixels were used.")
    if notes:
        return replace(difference, notes=tuple(notes))
    shots = Shots(old, new, difference.tolerance)
    return replace(difference, regions=tuple(page_regions(trees[0], trees[1], shots, difference.regions)))
