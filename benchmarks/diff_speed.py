"""Time `spot_diff_bench diff` beside odiff: on two folders of screenshots, and on two large pairs.

    python benchmarks/diff_speed.py [--pairs 100] [--runs 7] [--work build/diff_speed]

It needs npm, which installs odiff into the work folder, Chromium for the screenshots, and apt for the sites
of diff_real_pages.py. Both tools are timed as whole commands, start-up included, with a threshold of 0 and
writing no image. odiff has no folder mode, so one process a core is kept running. Its server mode is not
used, since that always writes an image.
"""

import json
import operator
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click
from PIL import Image, ImageChops
from real_pages.rendering import REFLOWING, SITES, rendered

from spot_diff_bench.tracks import Draw
from spot_diff_bench.tracks.making import make_case

ODIFF = "odiff-bin@4.5.0"
SEED = 2025
SIDES = ("before", "after")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SCREEN = (1280, 800)
"""The room for each screenshot on the large pair."""
TILES_A_SIDE = 6

Counts = dict[str, int]
"""The changed pixels of each pair, by name."""


def install_odiff(work: Path) -> Path:
    """The native binary, so that odiff does not pay for starting Node."""
    if not (work / "node_modules" / "odiff-bin").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", work, ODIFF], check=True)
    return next((work / "node_modules" / "@odiff").glob("*/odiff"))


def make_folders(folder: Path, pairs: int) -> list[str]:
    """Fresh diffspot pairs. As in that track, about one in nine is identical."""
    names = [f"{index:03d}.png" for index in range(pairs)]
    for index, name in enumerate(names):
        if not (folder / "after" / name).exists():
            for side, image in zip(SIDES, make_case(Draw(SEED, "diffspot", index)).images, strict=True):
                (folder / side).mkdir(parents=True, exist_ok=True)
                image.open().save(folder / side / name)
    return names


def make_large_pair(folder: Path, names: list[str]) -> list[Path]:
    """36 of the screenshots side by side, with one change in each row."""
    paths = [folder / f"large-{side}.png" for side in SIDES]
    for side, path in zip(SIDES, paths, strict=True):
        if not path.exists():
            sheet = Image.new("RGB", (SCREEN[0] * TILES_A_SIDE, SCREEN[1] * TILES_A_SIDE))
            for place in range(TILES_A_SIDE**2):
                row, column = divmod(place, TILES_A_SIDE)
                with Image.open(
                    folder / (side if row == column else "before") / names[place % len(names)]
                ) as tile:
                    sheet.paste(tile, (SCREEN[0] * column, SCREEN[1] * row))
            sheet.save(path)
    return paths


def make_redrawn_pair(folder: Path, sheet: Path) -> list[Path]:
    """25 of those screenshots, and the same a third of a pixel away, so that every edge differs."""
    paths = [folder / f"redrawn-{side}.png" for side in SIDES]
    if not paths[1].exists():
        with Image.open(sheet) as whole:
            part = whole.crop((0, 0, 5 * SCREEN[0], 5 * SCREEN[1]))
        part.save(paths[0])
        Image.blend(part, ImageChops.offset(part, 1, 0), 1 / 3).save(paths[1])
    return paths


def make_reflowed_folders(folder: Path, pages: Path) -> None:
    """Full pages of real sites as Chromium saved them, each with an edit that pushes the rest."""
    for site in SITES["development"][:6]:
        for path in rendered(site, pages, 1):
            truth = json.loads(path.read_text("utf-8"))
            for side in SIDES if truth["setting"] == "plain" and truth["edit"] in REFLOWING else ():
                (folder / side).mkdir(parents=True, exist_ok=True)
                shutil.copy(path.with_name(truth[side]), folder / side / f"{site.name}-{path.stem}.png")


def output_of(command: list[str | Path], env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, env=env, check=False).stdout


def ours(sources: list[Path], antialiasing: bool, work: Path) -> Counts:
    # pip compiles a package as it installs it. A checkout gets the same from the first, untimed run.
    env = {
        **os.environ,
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(work.resolve() / "bytecode"),
    }
    command = [sys.executable, "-m", "spot_diff_bench", "diff", *sources, "--json"]
    result = json.loads(output_of(command + ["--ignore-antialiasing"] * antialiasing, env=env))
    files = result.get("files", [result])
    return {file.get("name", sources[1].name): file["changed_pixels"] for file in files}


def theirs(sources: list[Path], antialiasing: bool, odiff: Path) -> Counts:
    flags = ["--threshold", "0", "--parsable-stdout"] + ["--antialiasing"] * antialiasing

    def compare(pair: list[Path]) -> int:
        return int(output_of([odiff, *pair, *flags]).split(";")[0].strip() or 0)

    before, after = sources
    pairs = [[before / path.name, path] for path in sorted(after.iterdir())] if after.is_dir() else [sources]
    with ThreadPoolExecutor(CORES) as pool:
        return dict(zip((after.name for _, after in pairs), pool.map(compare, pairs), strict=True))


def race(title: str, runs: int, tools: dict[str, Callable[[], Counts]]) -> None:
    """The first tool is ours. The runs alternate, so that a busy moment slows both alike."""
    mine, peer = (run() for run in tools.values())
    if any(bool(count) != bool(peer[name]) for name, count in mine.items()):
        raise click.ClickException(f"{title}: the tools disagree on which pairs differ.")
    walls: dict[str, list[float]] = {name: [] for name in tools}
    cpus: dict[str, list[float]] = {name: [] for name in tools}
    for _ in range(runs):
        for name, run in tools.items():
            started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            run()
            walls[name].append(time.perf_counter() - started)
            cpus[name].append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
    agreed = sum(peer[name] == count for name, count in mine.items())
    click.echo(f"\n{title}; the counts of changed pixels agree on {agreed} of {len(mine)}")
    for name, times in walls.items():
        wall, cpu = statistics.median(times), statistics.median(cpus[name])
        click.echo(f"  {name:22}{wall:6.2f} s ({min(times):.2f} to {max(times):.2f}), CPU {cpu:.2f} s")
    ratio = operator.truediv(*map(statistics.median, walls.values()))
    click.echo(f"  {ratio:.2f} x odiff's time")


@click.command(help=__doc__)
@click.option("--pairs", default=100, type=click.IntRange(1))
@click.option("--runs", default=7, type=click.IntRange(1))
@click.option(
    "--work", default="build/diff_speed", type=click.Path(path_type=Path), help="Kept between runs."
)
@click.option(
    "--pages", default="build/diff_real_pages", type=click.Path(path_type=Path), help="Kept between runs."
)
def main(pairs: int, runs: int, work: Path, pages: Path) -> None:
    odiff, folder, reflowed = install_odiff(work), work / f"{pairs}-pairs", work / "reflowed"
    large = make_large_pair(folder, make_folders(folder, pairs))
    make_reflowed_folders(reflowed, pages)
    races = (
        ("A folder of screenshots", [folder / side for side in SIDES], False),
        ("A folder of reflowed full pages", [reflowed / side for side in SIDES], False),
        ("One pair of 37 MP", large, False),
        ("One redrawn pair of 26 MP, overlooking antialiasing", make_redrawn_pair(folder, large[0]), True),
    )
    click.echo(f"{ODIFF}, {CORES} cores, median of {runs} runs")
    for title, sources, antialiasing in races:
        tools: dict[str, Callable[[], Counts]] = {
            "spot_diff_bench diff": partial(ours, sources, antialiasing, work),
            "odiff": partial(theirs, sources, antialiasing, odiff),
        }
        race(title, runs, tools)


if __name__ == "__main__":
    main()
