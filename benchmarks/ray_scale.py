"""The rate and peak memory of `generate --executor ray` at several sizes, on a private Ray.

    python benchmarks/ray_scale.py [--track T]... [--sizes 5000 50000] [--workers N] [--local]

The time includes Ray's start. The memory is that of the whole process tree, shared pages counted once.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import measure

from spot_diff_bench.interop.parquet.table import Table, parquet_files

CORE_TRACKS = ["change_spot", "text_read", "text_confusable", "count", "color", "relative_size"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--track", action="append", help="repeatable; the six core tracks by default")
    parser.add_argument("--sizes", type=int, nargs="+", default=[5_000, 50_000], help="cases over all tracks")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--local", action="store_true", help="also time the local pool at the first size")
    options = parser.parse_args()
    tracks = options.track or CORE_TRACKS
    flags = [word for track in tracks for word in ("--track", track)]
    flags += ["--workers", str(options.workers)] if options.workers else []
    runs = [("local", options.sizes[0])] * options.local + [("ray", size) for size in options.sizes]

    print(f"Tracks: {', '.join(tracks)}\n")
    print(
        "| executor | cases | seconds | cases a second | peak memory | on disk |\n|---|--:|--:|--:|--:|--:|"
    )
    for executor, size in runs:
        each = -(-size // len(tracks))
        cases = each * len(tracks)
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, "-m", "spot_diff_bench", "generate", "--executor", executor, *flags]
            taken = measure([*command, "--n", str(each), "--seed", "7", "--out", out], every=1)
            if executor == "ray" and sum(Table(file).length for file in parquet_files(Path(out))) != cases:
                sys.exit(f"The shards do not hold {cases:,} cases.")
            disk = sum(path.stat().st_size for path in Path(out).rglob("*"))
        print(
            f"| {executor} | {cases:,} | {taken.seconds:,.0f} | {cases / taken.seconds:.1f} "
            f"| {taken.peak_mb:,.0f} MB | {disk / 1e6:,.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
