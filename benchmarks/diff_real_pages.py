"""Score `diff`'s explanations on other people's sites, after scripted edits whose causes are known.

    python benchmarks/diff_real_pages.py [--half held-out] [--work build/diff_real_pages] [--misses]

It needs npm, apt-get and Chromium. The method was developed on one half of the sites, and not on the other.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path

import click
from real_pages.judging import judge
from real_pages.rendering import SITES, rendered

from spot_diff_bench import diff_images


@click.command(help=__doc__)
@click.option("--half", default="held-out", type=click.Choice(list(SITES)))
@click.option(
    "--work", default="build/diff_real_pages", type=click.Path(path_type=Path), help="Kept between runs."
)
@click.option("--seed", default=1, help="Chooses the elements to edit.")
@click.option("--misses", is_flag=True, help="Print what was said of each edit that is not right.")
def main(half: str, seed: int, work: Path, misses: bool) -> None:
    edits: dict[str, Counter[str]] = defaultdict(Counter)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for site in SITES[half]:
        for path in rendered(site, work, seed):
            truth = json.loads(path.read_text("utf-8"))
            difference = diff_images(path.with_name(truth["before"]), path.with_name(truth["after"]))
            verdict = judge(truth, difference.regions)
            edits[truth["edit"]][verdict] += 1
            for name in (site.name, "reflowing" if truth["reflows"] else "in place", "all"):
                totals[name][verdict] += 1
            if misses and verdict != "right":
                click.echo(f"{verdict}: {site.name}/{path.stem}: {difference.describe()}")
    click.echo(f"\n| {half} | n | right | vague | false |\n|---|--:|--:|--:|--:|")
    last = ("reflowing", "in place", "all")
    for name, counts in (
        *edits.items(),
        *sorted(totals.items(), key=lambda item: (item[0] == "all", item[0] in last)),
    ):
        click.echo(
            f"| {name} | {counts.total()} | {counts['right']} | {counts['vague']} | {counts['false']} |"
        )
    counts = totals["all"]
    right, false = (counts[verdict] / counts.total() for verdict in ("right", "false"))
    click.echo(f"\n{right:.1%} right (target 85%), {false:.1%} with a false statement (target 3%)")


if __name__ == "__main__":
    main()
