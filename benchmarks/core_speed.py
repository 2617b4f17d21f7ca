"""Time the main commands as a user runs them, and show that memory is flat at ten times the cases.

python benchmarks/core_speed.py    # about 5 minutes on 2 cores
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import measure

from spot_diff_bench.datasets.freeze import load_freeze

COMMAND = [sys.executable, "-m", "spot_diff_bench"]
GENERATE = """
import sys
from spot_diff_bench import generate
for setting in sys.argv[2:]:
    track, n = setting.split("=")
    generate(sys.argv[1], tracks=[track], n=int(n), seed=7)
"""


def row(name: str, command: list[str], target: str = "", repeats: int = 1) -> None:
    result = sorted((measure(command) for _ in range(repeats)), key=lambda result: result.seconds)[
        repeats // 2
    ]
    memory = f"{result.peak_mb:.0f} MB" if result.samples_mb else ""
    print(f"| {name} | {result.seconds:.2f} s | {target} | {memory} |", flush=True)


def main() -> None:
    lite = load_freeze().split()
    sizes = {name: lite.tracks[name].n for name in lite.profiles["core"]}
    n, tracks = sum(sizes.values()), [f"--track={name}" for name in sizes]
    print("| command | time | target | peak memory |\n|---|---|---|---|")
    row("an empty Python, for scale", [sys.executable, "-c", ""], repeats=5)
    row("`--help`", [*COMMAND, "--help"], "0.3 s", repeats=5)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        row(f"`generate`, {n} cases", [*COMMAND, "generate", f"--out={folder / 'a'}", *tracks], "10 s")
        tenfold = [f"{track}={10 * size}" for track, size in sizes.items()]
        row(f"`generate`, {10 * n:,} cases", [sys.executable, "-c", GENERATE, str(folder / "b"), *tenfold])
        for dataset, cases, target in (("a", n, "30 s"), ("b", 10 * n, "")):
            out = folder / f"run-{dataset}"
            run = [*COMMAND, "run", "--adapter=pixel_oracle", f"--dataset={folder / dataset}", f"--out={out}"]
            row(f"`run --adapter pixel_oracle`, {cases:,} cases", run, target)
        subprocess.run(
            [*COMMAND, "run", "--adapter=blind", f"--out={folder / 'c'}"], capture_output=True, check=True
        )
        row("`score`, all of `lite`", [*COMMAND, "score", str(folder / "c")], "3 s", repeats=3)
        print("\nThe oracle on the fresh cases:", flush=True)
        subprocess.run([*COMMAND, "score", str(folder / "run-b")], check=True)


if __name__ == "__main__":
    main()
