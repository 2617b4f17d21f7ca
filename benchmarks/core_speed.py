"""Time each command and its Python function, on an input of the usual size and on one ten times as large.

python benchmarks/core_speed.py                 # about 4 minutes on 2 cores, once the inputs are made
python benchmarks/core_speed.py score shrink    # only the rows whose names start so

The inputs are fresh and the models answer at once, so the times are our own cost. The function is timed
inside its command, which adds Python's start, the imports and the printing. CPU time and memory include the
worker processes. A growth of more than ×10 is faster than the input's.
"""

import argparse
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import Measurement, measure
from speed_inputs import SEED, Inputs

HERE = Path(__file__).resolve().parent
SCALE = 10


@dataclass(frozen=True)
class Row:
    name: str
    function: str
    """Its module in the package, and its name there."""
    size: int
    """The usual one."""
    unit: str
    command: str
    """In it, {out} is a free path, {n} the size, and {inputs.NAME} a folder of `Inputs`."""
    grows: bool = True


ROWS = (
    Row("--help", "", 0, "", "--help", grows=False),
    Row(
        "generate",
        "api.generating:generate",
        48,
        "cases",
        "generate --track count --n {n} --seed {seed} --out {out}",
    ),
    Row("verify", "api.cases:verify", 511, "cases", "verify {inputs.cases}"),
    Row("audit", "api.cases:audit", 48, "cases", "audit {inputs.cases} --track relative_size"),
    Row(
        "import-cases",
        "interop.sheets:import_cases",
        100,
        "photos",
        "import-cases {inputs.photos}/sheet.csv --out {out}",
    ),
    Row(
        "export",
        "api.exchange:export",
        511,
        "cases",
        "export --format prompts --dataset {inputs.cases} --out {out}",
    ),
    Row(
        "import-replies",
        "api.exchange:import_replies",
        511,
        "replies",
        "import-replies {inputs.replies}/replies.jsonl --model m --dataset {inputs.cases} --out {out}",
    ),
    Row("run", "api.running:run", 511, "cases", "run --adapter blind --dataset {inputs.cases} --out {out}"),
    Row("sweep", "api.sweeps:sweep", 2, "models of 60 cases", "sweep {inputs.sweep}/sweep.yaml --out {out}"),
    # On shrunk images the oracle has a limit, so the chart does not end early.
    Row(
        "eyechart",
        "api.running:eyechart",
        40,
        "calls",
        "eyechart --adapter pixel_oracle --max-side 200 --track point --calls {n} --seed {seed} --out {out}",
    ),
    Row(
        "eyechart --images",
        "api.running:eyechart",
        5,
        "MP",
        "eyechart --adapter blind --images {inputs.large_photo} --track text_read --seed {seed} --out {out}",
    ),
    Row(
        "shrink",
        "api.shrinking:shrink",
        200,
        "photos",
        "shrink --adapter __main__:reader --images {inputs.photos} --limit {n} "
        "--question Daylight? --out {out}",
    ),
    Row("score", "api.scoring:score", 511, "cases", "score {inputs.runs}/a"),
    Row(
        "report",
        "api.reporting:report",
        511,
        "cases in 2 runs",
        "report {inputs.runs}/a {inputs.runs}/b --out {out}.html",
    ),
    Row("compare", "api.scoring:compare", 511, "cases in 2 runs", "compare {inputs.runs}/a {inputs.runs}/b"),
    Row("tables", "api.scoring:tables", 511, "cases", "tables {inputs.runs}/a --out {out}"),
    Row(
        "leaderboard build", "api.leaderboard:build", 2, "entries", "leaderboard build --root {inputs.board}"
    ),
    Row(
        "leaderboard check",
        "api.leaderboard:check",
        0,
        "our own board",
        "leaderboard check --root {board}",
        grows=False,
    ),
    Row(
        "diff",
        "diff.folders:compare_files",
        10,
        "pairs",
        "diff {inputs.screenshots}/before {inputs.screenshots}/after",
    ),
)


def time_row(row: Row, inputs: Inputs) -> tuple[Measurement, float | None]:
    """The command's measurement, and the seconds in its function."""
    if not row.function:
        return measure([sys.executable, "-m", "spot_diff_bench", row.command]), None
    with tempfile.TemporaryDirectory() as scratch:
        note, out = Path(scratch, "seconds"), Path(scratch, "out")
        values = {
            "inputs": inputs,
            "out": out,
            "n": row.size * inputs.scale,
            "seed": SEED,
            "board": HERE.parent / "leaderboard",
        }
        words = [word.format(**values) for word in shlex.split(row.command)]
        timed = [sys.executable, str(HERE / "timed_command.py"), str(note), f"spot_diff_bench.{row.function}"]
        return measure([*timed, *words]), float(note.read_text(encoding="utf-8"))


def cells_of(row: Row, root: Path) -> list[str]:
    scales = (1, SCALE) if row.grows else (1,)
    commands, functions = zip(*(time_row(row, Inputs(root, scale)) for scale in scales), strict=True)
    sizes = " → ".join(f"{row.size * scale:,}" for scale in scales if row.size)
    return [
        f"`{row.name}`",
        f"{sizes} {row.unit}".strip(),
        " → ".join(f"{each.seconds:.1f}" for each in commands),
        " → ".join(f"{each.cpu_seconds:.1f}" for each in commands),
        " → ".join(f"{each:.1f}" for each in functions if each is not None),
        f"×{functions[1] / functions[0]:.1f}" if row.grows else "",
        " → ".join(f"{each.peak_mb:,.0f}" if each.samples_mb else "–" for each in commands),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", default=[""])
    parser.add_argument(
        "--inputs", type=Path, default=HERE.parent / "build" / "core_speed", help="Where to keep them."
    )
    options = parser.parse_args()
    rows = [row for row in ROWS if row.name.lstrip("-").startswith(tuple(options.rows))]
    if not rows:
        parser.error(f"The rows are: {', '.join(row.name for row in ROWS)}.")
    print(f"| command | input | wall s | CPU s | function's wall s | its growth, for ×{SCALE} | peak MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for row in rows:
        print(f"| {' | '.join(cells_of(row, options.inputs.resolve()))} |", flush=True)


if __name__ == "__main__":
    main()
