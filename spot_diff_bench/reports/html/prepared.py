"""A run's images as they were sent under `--max-side` or `--jpeg-quality`, made again for its report."""

from collections.abc import Mapping, Sequence

from spot_diff_bench.core.images import Picture, inspect_png
from spot_diff_bench.reports.html.cases import SharedCase
from spot_diff_bench.reports.html.embedding import ImageElement
from spot_diff_bench.reports.html.runs import ShownRun
from spot_diff_bench.stored.images import checked_png


def add_prepared(
    runs: Sequence[ShownRun], cases: Sequence[SharedCase], found: Mapping[str, Picture], budget: float
) -> list[ImageElement]:
    """Note them in each run's `prepared`, wrong cases first, until they take `budget` bytes."""
    elements: dict[str, ImageElement] = {}
    for shared in sorted(cases, key=lambda shared: shared.is_right):
        case = shared.case
        for run, result in zip(runs, shared.results, strict=True):
            sending = run.score.variant.sending
            if not (sending and result and budget > 0) or run.withholds(case):
                continue
            pngs = [checked_png(found.get(picture.digest, picture)) for picture in case.images]
            if not all(pngs):
                continue
            quality = f", JPEG quality {sending.jpeg_quality}" if sending.jpeg_quality else ""
            for number, png in enumerate(sending.files([Picture("", png) for png in pngs], as_jpeg=False), 1):
                digest, (width, height) = inspect_png(png, case.id)
                label = f"Image {number} as it was sent: {width}×{height}{quality}"
                run.prepared.setdefault(case.id, {})[label] = Picture(digest)
                elements[digest] = ImageElement(digest, png, "")
                budget -= len(png) * 4 / 3
    return list(elements.values())
