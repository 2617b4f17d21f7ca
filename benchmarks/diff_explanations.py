"""Score `diff`'s explanations against the known truth of fresh change_spot and diffspot cases.

    python benchmarks/diff_explanations.py [--seed 2025] [--change-spot 480] [--diffspot 150]

The method was developed on seed 1. diffspot needs Chromium; `--diffspot 0` leaves it out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import click

from spot_diff_bench import Case, diff_images
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.diff import Region
from spot_diff_bench.tracks import Draw
from spot_diff_bench.tracks.kit.boxes import iou
from spot_diff_bench.tracks.making import make_case

CHANGE_SPOT_KINDS = {
    "added": ("appeared",),
    "removed": ("disappeared",),
    "moved": ("moved",),
    "resized": ("resized",),
    "recoloured": ("recoloured",),
    "reshaped": ("content_changed",),
    "character": ("content_changed",),
}
# More space between the parts of a thing moves the parts and enlarges the thing, so either is right.
DIFFSPOT_KINDS = {
    "position": ("moved",),
    "justify": ("moved",),
    "spacing": ("moved", "resized"),
    "line_height": ("moved", "resized"),
    "letter_spacing": ("moved", "resized"),
    "font_size": ("resized",),
    "color": ("recoloured",),
    "opacity": ("recoloured",),
    "gradient": ("recoloured",),
    "text": ("content_changed",),
    "font_weight": ("content_changed",),
    "border": ("content_changed",),
    "rounded": ("content_changed",),
}


def compared(track: str, seed: int, n: int) -> Iterator[tuple[Case, tuple[Region, ...]]]:
    for index in with_progress(range(n), track, n):
        case = make_case(Draw(seed, track, index))
        yield case, diff_images(*(image.png() for image in case.images)).regions


def print_table(
    heading: str, expected: Mapping[str, tuple[str, ...]], said: Mapping[str, Counter[str]]
) -> None:
    click.echo(f"\n| {heading} | expected | n | right | otherwise |\n|---|---|--:|--:|---|")
    right = {truth: sum(said[truth][kind] for kind in kinds) for truth, kinds in expected.items()}
    for truth, kinds in expected.items():
        if n := said[truth].total():
            others = ", ".join(
                f"{kind} {count}" for kind, count in said[truth].most_common() if kind not in kinds
            )
            click.echo(f"| {truth} | {' or '.join(kinds)} | {n} | {right[truth] / n:.0%} | {others} |")
    total = sum(counts.total() for counts in said.values())
    click.echo(f"| all | | {total} | {sum(right.values()) / max(1, total):.1%} | |\n")


def score_change_spot(seed: int, n: int) -> None:
    said: dict[str, Counter[str]] = defaultdict(Counter)
    by_level: dict[object, list[bool]] = defaultdict(list)
    offsets, exact_pairs = [], 0
    for case, regions in compared("change_spot", seed, n):
        exact_pairs += sorted(list(region.box) for region in regions) == sorted(case.truth)
        for box, change in zip(case.truth, case.attributes["changes"], strict=True):
            region = next((region for region in regions if iou(region.box, box) >= 0.5), None)
            kind = region.kind if region else "no region"
            said[change["kind"]][kind] += 1
            by_level[case.level].append(kind in CHANGE_SPOT_KINDS[change["kind"]])
            if region and kind == change["kind"] == "moved":
                offsets.append(region.details == {"dx": change["dx"], "dy": change["dy"]})
    print_table("change_spot", CHANGE_SPOT_KINDS, said)
    click.echo(f"Pairs whose regions are exactly the true boxes: {exact_pairs} of {n}")
    click.echo(f"Recognised moves with the exact offset: {sum(offsets)} of {len(offsets)}")
    levels = (f"{level} px {sum(hits) / len(hits):.0%}" for level, hits in sorted(by_level.items()))
    click.echo(f"Right, by size: {', '.join(levels)}")


def score_diffspot(seed: int, n: int) -> None:
    """One edit can alter several things, so a pair is judged by the region with the most changed pixels."""
    said: dict[str, Counter[str]] = defaultdict(Counter)
    region_counts, identical = [], []
    for case, regions in compared("diffspot", seed, n):
        if case.truth is None:
            identical.append(not regions)
            continue
        largest = max(regions, key=lambda region: region.changed_pixels, default=None)
        said[case.truth["operator"]][largest.kind if largest else "no region"] += 1
        region_counts.append(len(regions))
    print_table("diffspot", DIFFSPOT_KINDS, said)
    click.echo(f"Changed pairs with exactly one region: {region_counts.count(1)} of {len(region_counts)}")
    click.echo(f"Identical pairs with none: {sum(identical)} of {len(identical)}")


@click.command(help=__doc__)
@click.option("--seed", default=2025)
@click.option("--change-spot", default=480, help="Pairs.")
@click.option("--diffspot", default=150, help="Pairs.")
def main(seed: int, change_spot: int, diffspot: int) -> None:
    if change_spot:
        score_change_spot(seed, change_spot)
    if diffspot:
        score_diffspot(seed, diffspot)


if __name__ == "__main__":
    main()
