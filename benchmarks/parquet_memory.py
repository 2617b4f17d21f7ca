"""The peak memory of a whole run on a file in the published DiffSpot schema, beside reading that file whole.

    python benchmarks/parquet_memory.py [--sizes 440 4400] [--rows-a-group 100]

The rows are the shipped diffspot pairs over and over, each under an id of its own.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from measuring import measure

from spot_diff_bench import export

READ_WHOLE = "import sys, time, pyarrow.parquet as pq; table = pq.read_table(sys.argv[1]); time.sleep(1)"


def write_file(pairs: pa.Table, path: Path, rows: int, rows_a_group: int) -> None:
    # With a dictionary, the repeated images would be stored once.
    with pq.ParquetWriter(path, pairs.schema, use_dictionary=False) as writer:
        for start in range(0, rows, rows_a_group):
            indices = range(start, min(start + rows_a_group, rows))
            group = pairs.take([index % len(pairs) for index in indices])
            writer.write_table(group.set_column(0, "id", pa.array(f"row-{index}" for index in indices)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[440, 4_400])
    parser.add_argument("--rows-a-group", type=int, default=100, help="100 is what `datasets` writes")
    options = parser.parse_args()
    print("| pairs | file | `run`, peak | `pyarrow.parquet.read_table`, peak |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        pairs = pq.read_table(export(Path(scratch, "pairs.parquet"), "parquet").path)
        for size in options.sizes:
            file = Path(scratch, "data.parquet")
            write_file(pairs, file, size, options.rows_a_group)
            os.environ["SPOT_DIFF_BENCH_CACHE"] = f"{scratch}/cache-{size}"
            run = ["run", "--adapter", "blind", "--dataset", str(file), "--out", f"{scratch}/run-{size}"]
            ours = measure([sys.executable, "-m", "spot_diff_bench", *run], every=0.1)
            whole = measure([sys.executable, "-c", READ_WHOLE, str(file)], every=0.1)
            print(
                f"| {size:,} | {file.stat().st_size / 1e6:,.0f} MB | {ours.peak_mb:,.0f} MB "
                f"| {whole.peak_mb:,.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
