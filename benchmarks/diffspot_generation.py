"""Time `generate --track diffspot`, with the memory of all its processes, browsers included."""

import sys
import tempfile

import click
from measuring import measure

TARGET_PAIRS_A_SECOND = 3


@click.command(help=__doc__)
@click.option("--n", default=4400, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--out", help="Keep the cases in this new folder.")
def main(n: int, seed: int, out: str | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--track", "diffspot", "--n", str(n), "--seed", str(seed), "--out", out or scratch]
        run = measure([sys.executable, "-m", "spot_diff_bench", "generate", *options], every=3, quiet=False)
    samples = run.samples_mb
    quarters = (samples[len(samples) * part // 4 : len(samples) * (part + 1) // 4] for part in range(4))
    print(f"{n} pairs in {run.seconds:.0f} s: {n / run.seconds:.1f} a second, target {TARGET_PAIRS_A_SECOND}")
    print("Peak memory in each quarter of the run, MB:", *(f"{max(part):.0f}" for part in quarters if part))


if __name__ == "__main__":
    main()
