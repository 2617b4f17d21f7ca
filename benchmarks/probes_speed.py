"""Time the planting of probes, and show that a chart's memory does not grow with its folder.

python benchmarks/probes_speed.py
"""

import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
from measuring import measure
from speed_inputs import tiled

from spot_diff_bench.tracks.probes.series import PROBES
from spot_diff_bench.tracks.probes.survey import probe_forms

CHART = [sys.executable, "-m", "spot_diff_bench", "eyechart", "--adapter", "blind", "--seed", "1"]


def main() -> None:
    for name, form in probe_forms().items():
        seconds, levels = [], form.axis.levels[:PROBES]
        for pack in ("pages", "photos", "documents"):
            pixels, began = np.array(tiled(pack, (2560, 1600))), time.perf_counter()
            form.plant(pixels, levels, Random(1))
            seconds.append(time.perf_counter() - began)
        print(f"planting {name} on 4 MP: {median(seconds):.2f} s, at most {max(seconds):.2f} s", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number in range(40):
            tiled("pages", (1280, 800), number).rotate(number // 14 * 180).save(folder / f"{number}.jpg")
        for count in (40, 10_000):
            (images := folder / f"set-{count}").mkdir()
            for number in range(count):
                (images / f"{number}.jpg").hardlink_to(folder / f"{number % 40}.jpg")
            found = measure([*CHART, "--track=text_read", f"--images={images}", f"--out={images}-out"])
            print(f"{count:,} images, 12 calls: {found.seconds:.1f} s, {found.peak_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
