"""Run the nightly recipe of docs/own-images.md against a server on loopback that starts to shrink images.

    python benchmarks/nightly_tesseract.py [--images DIR] [--nights 3] [--shrink 1.5] [--seed 100]

The server speaks OpenAI's API, and its model is Tesseract, given what is inside each magenta frame. It bills
a token for each 750 pixels that it keeps. After a baseline come `--nights` usual nights, and as many on which
it shrinks each image first. The default images are those of our three packs. It exits 1 on a wrong verdict.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tesseract_frames import tesseract_in_frames

from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.probes.series import pack_files

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.fault_server import FaultServer, Request, Response, completion

CALLS = 40


class ShrinkingServer(FaultServer):
    shrink = 1.0

    def __init__(self) -> None:
        super().__init__(self.read, script_sees_warm_up=True)

    def read(self, request: Request) -> Response:
        width, height = decode_png(request.images[0]).size
        usage = {"prompt_tokens": 80 + round(width * height / self.shrink**2 / 750), "completion_tokens": 40}
        return completion(tesseract_in_frames(request.question, self.shrink), usage=usage)


def command(*words: object) -> subprocess.CompletedProcess:
    program = [sys.executable, "-m", "spot_diff_bench", *map(str, words)]
    return subprocess.run(program, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def chart(server: ShrinkingServer, images: Path, out: Path, seed: int) -> None:
    server.requests.clear()
    model = "--adapter", "openai", "--model", "m", "--base-url", server.url, "--concurrency", 1
    recipe = "--images", images, "--track", "text_read", "--calls", CALLS
    done = command("eyechart", *model, *recipe, "--seed", seed, "--out", out)
    if done.returncode:
        sys.exit(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--images", type=Path, default=pack_files("pages")[0].parents[1])
    parser.add_argument("--nights", type=int, default=3, help="of each kind")
    parser.add_argument("--shrink", type=float, default=1.5)
    parser.add_argument("--seed", type=int, default=100, help="of the baseline; each night takes the next")
    arguments, wrong = parser.parse_args(), 0
    with ShrinkingServer() as server, tempfile.TemporaryDirectory() as scratch:
        baseline = Path(scratch, "baseline")
        chart(server, arguments.images, baseline, arguments.seed)
        for night in range(1, 2 * arguments.nights + 1):
            shrinks, out = night > arguments.nights, Path(scratch, f"night-{night}")
            server.shrink = arguments.shrink if shrinks else 1
            chart(server, arguments.images, out, arguments.seed + night)
            checked = command("compare", baseline, out, "--fail-if-worse")
            wrong += checked.returncode != shrinks
            facts = f"images {server.shrink:g} times smaller, {len(server.requests)} calls"
            print(f"Night {night}: {facts}, exit {checked.returncode}\n{checked.stdout}", flush=True)
    print(f"{wrong} of {2 * arguments.nights} verdicts are wrong.")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
