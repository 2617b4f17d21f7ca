"""Build the wheel, install it alone in a new environment, and run the benchmark outside the checkout."""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# PyPI takes 100 MB.
LARGEST_WHEEL = 95_000_000


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pip = [sys.executable, "-m", "pip", "--quiet"]
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        (wheel,) = folder.glob("*.whl")
        if (size := wheel.stat().st_size) > LARGEST_WHEEL:
            sys.exit(f"{wheel.name} is {size:,} bytes, past the limit of {LARGEST_WHEEL:,}.")
        venv.create(folder / "env")
        scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        subprocess.run([*pip, "--python", folder / "env", "install", "--no-compile", wheel], check=True)
        command = [scripts / "spot_diff_bench", "run", "--adapter", "pixel_oracle", "--out", "r"]
        subprocess.run(command, cwd=folder, check=True)
        score = json.loads((folder / "r" / "score.json").read_text("utf-8"))
        if score["vpi"]["balanced"] is None or not (folder / "r" / "report.html").exists():
            sys.exit("The installed wheel gave no index or no report.")
        subprocess.run([command[0], "compare", "r", "board:blind"], cwd=folder, check=True)
        # One track that ships and one that is made on first use. `make test` has the rest from the checkout.
        hard = ["--split", "hard", "--track", "diffspot", "--track", "shift"]
        cache = {"SPOT_DIFF_BENCH_CACHE": str(folder / "cache")}
        subprocess.run([*command[:-1], "h", *hard], cwd=folder, check=True, env=os.environ | cache)
        if not json.loads((folder / "h" / "score.json").read_text("utf-8"))["dataset"]["frozen"]:
            sys.exit("The installed wheel does not give the frozen cases of hard.")
        print(f"{wheel.name}: {size / 1e6:.1f} MB, works outside the checkout.")


if __name__ == "__main__":
    main()
