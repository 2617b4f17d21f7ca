"""Score `diff`'s explanations on other people's sites, after scripted edits whose causes are known.

    python benchmarks/diff_real_pages.py [--half development] [--work build/diff_real_pages] [--misses]

It needs npm, apt-get and Chromium. `diff` was developed on twelve sites, and then scored on six new ones.
Each pair is scored from its pixels alone, and with the elements that `capture_page` saved beside them.
"""

from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
from real_pages.judging import RIGHT, Verdict, judge
from real_pages.rendering import SETTINGS, SITES, rendered
from real_pages.truth import Truth
from scipy.stats import binomtest

from spot_diff_bench import diff_images

WAYS = {"pixels": "pixels alone", "page": "with the page"}
TARGETS = {"pixels": 0.60, "page": 0.92}
MOST_FALSE = 0.01


class Scored(NamedTuple):
    way: str
    groups: dict[str, str]
    verdict: Verdict
    words: str


def score(path: Path, ways: list[str], settings: tuple[str, ...]) -> list[Scored]:
    truth, scored = Truth(path), []
    edit = "two at once" if "+" in truth.edit and truth.setting != "screen" else truth.edit
    groups = {"edit": edit, "setting": truth.setting, "site": path.parent.name, "all": "all"}
    for way in ways if truth.setting in settings else ():
        # Given only a file's bytes, `diff` cannot find the elements beside it.
        difference = diff_images(*(image if way == "page" else image.read_bytes() for image in truth.paths))
        verdict, reason = judge(truth, difference.regions, with_page=way == "page")
        edits = "; ".join(f"{e.edit} at {[round(x) for x in e.boxes[0]]}" for e in truth.edits if e.boxes)
        heading = f"{verdict}, {WAYS[way]}: {path.parent.name}/{path.stem}: {reason}"
        images = f"  {truth.paths[0]} {truth.paths[1]}"
        scored.append(
            Scored(way, groups, verdict, f"{heading}\n{images}\n  {edits}: {difference.describe()}\n")
        )
    return scored


def share(counts: Counter[str], verdict: Verdict) -> str:
    """With Wilson's 95% interval, which takes the pairs as independent."""
    low, high = binomtest(counts[verdict], counts.total()).proportion_ci(method="wilson")
    return f"{counts[verdict]}, {counts[verdict] / counts.total():.1%} ({low:.1%} to {high:.1%})"


def print_table(way: str, scored: list[Scored]) -> None:
    click.echo(f"\n| {WAYS[way]} | n | right | vague | with a false statement |\n|---|--:|--:|--:|--:|")
    for grouping in ("edit", "setting", "site", "all"):
        rows: dict[str, Counter[str]] = defaultdict(Counter)
        for each in scored:
            rows[each.groups[grouping]][each.verdict] += 1
        for name, counts in rows.items():
            cells = (name, counts.total(), share(counts, "right"), counts["vague"], share(counts, "false"))
            click.echo(f"| {' | '.join(map(str, cells))} |")
    click.echo(f"\nThe targets are {TARGETS[way]:.0%} right, and {MOST_FALSE:.0%} with a false statement.")


@click.command(help=__doc__)
@click.option("--half", default="new", type=click.Choice(list(SITES)))
@click.option(
    "--work", default="build/diff_real_pages", type=click.Path(path_type=Path), help="Kept between runs."
)
@click.option("--seed", default=1, help="Chooses the elements to edit.")
@click.option("--site", "sites", multiple=True, help="Only this site of the half. Repeatable.")
@click.option("--edit", "edits", multiple=True, type=click.Choice(list(RIGHT)), help="Only this edit.")
@click.option(
    "--setting", "settings", multiple=True, type=click.Choice(list(SETTINGS)), help="Only this one."
)
@click.option("--only", type=click.Choice(list(WAYS)), help="Score only in this way.")
@click.option("--misses", is_flag=True, help="Print what was said of each pair that is not right, and why.")
@click.option(
    "--again", is_flag=True, help="Render the sites again, as is needed once `capture_page` changes."
)
@click.option("--no-score", is_flag=True, help="Only render.")
def main(
    half: str,
    work: Path,
    seed: int,
    sites: tuple[str, ...],
    edits: tuple[str, ...],
    settings: tuple[str, ...],
    only: str | None,
    misses: bool,
    again: bool,
    no_score: bool,
) -> None:
    known = {site.name: site for site in SITES[half]}
    if unknown := set(sites) - set(known):
        raise click.UsageError(f"The {half} sites are {', '.join(known)}, and not {', '.join(unknown)}.")
    ways = [only] if only else list(WAYS)
    with ProcessPoolExecutor(2) as pool:
        render = partial(rendered, work=work, seed=seed, again=again)
        paths = [path for each in pool.map(render, [known[name] for name in sites or known]) for path in each]
        if no_score:
            click.echo(f"{len(paths)} pairs are in {work}.")
            return
        paths = [path for path in paths if not edits or set(edits) & set(path.stem[3:].split("+"))]
        pairs = pool.map(partial(score, ways=ways, settings=settings or tuple(SETTINGS)), paths)
        scored = [each for pair in pairs for each in pair]
    for each in scored:
        if misses and each.verdict != "right":
            click.echo(each.words)
    for way in ways:
        print_table(way, [each for each in scored if each.way == way])


if __name__ == "__main__":
    main()
