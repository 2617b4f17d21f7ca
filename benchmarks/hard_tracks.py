"""Show that the fine tracks are fair on a fresh seed, and time the making of `hard`.

    python benchmarks/hard_tracks.py --time          # `hard` from an empty cache: under a minute
    python benchmarks/hard_tracks.py [TRACK...]      # audit and oracle: 1 to 8 minutes a track

The cases cover the levels of `hard` and, on the tracks that are new in it, the whole axis.
A simple form or a pack is given as TRACK:SERIES, and covers its whole axis.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from measuring import measure

from spot_diff_bench import audit, generate, run
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.tracks import BUILT_IN, LATER_TRACKS, get_track

HARD = load_freeze().split("hard")


def levels_of(name: str) -> list[float | str]:
    name, _, series = name.partition(":")
    axis, frozen = get_track(name).for_series(series).axis, HARD.tracks.get(name)
    if series:
        return sorted({*axis.bounds, *axis.levels})
    own = list(frozen.levels if frozen else ())
    return sorted({*own, *axis.bounds, *axis.levels}) if axis and name in LATER_TRACKS else own


def check(name: str, n: int, seed: int) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        cases = Path(scratch) / "cases"
        series = HARD.tracks[name].series if name in HARD.tracks else None
        generate(cases, tracks=[name], n=n, seed=seed, levels=levels_of(name), series=series)
        (found,) = audit(cases)
        oracle = run("pixel_oracle", cases, Path(scratch) / "run", limit=n // 4).tracks[found.track]
    best = max(found.shortcuts, key=lambda shortcut: shortcut.score - shortcut.floor)
    worst = min(oracle.levels.values(), key=lambda level: level.score)
    print(
        f"| {name} | {'passes' if found.ok else f'FAILS {found.flaws[:3]}'} "
        f"| {best.score:.3f} | {best.floor:.3f} "
        f"| {oracle.score:.3f} | {worst.score:.2f} at {worst.level} |",
        flush=True,
    )
    return found.ok


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    simple = [f"{name}:{series}" for name in BUILT_IN if (series := get_track(name).simple_series)]
    parser.add_argument("tracks", nargs="*", default=[*dict.fromkeys([*HARD.tracks, *LATER_TRACKS]), *simple])
    parser.add_argument("--time", action="store_true")
    parser.add_argument("--n", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args()
    if arguments.time:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["SPOT_DIFF_BENCH_CACHE"] = cache
            load = [sys.executable, "-c", "import spot_diff_bench as s; s.load_dataset(split='hard')"]
            print(f"first use {measure(load).seconds:.1f} s (target 60), then {measure(load).seconds:.1f} s")
        return
    print(
        "| track | audit | best shortcut | its floor | oracle | its worst level |\n|---|---|--:|--:|--:|---|"
    )
    passed = [check(name, arguments.n, arguments.seed) for name in arguments.tracks]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
