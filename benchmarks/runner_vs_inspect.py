"""The same two-image cases through our runner and through Inspect, against one server on loopback.

    python benchmarks/runner_vs_inspect.py            # about 6 minutes on 2 cores, most of it Inspect's
    python benchmarks/runner_vs_inspect.py --quick    # 500 cases at most

Each figure is of a whole process, from its start to its written score. The server runs in this process, so
its CPU is not counted. The CPU of a further case is the slope from the smallest run to the largest.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

CONNECTIONS = 32
DISTINCT_PAIRS = 100
SLOW_SECONDS = 0.5
MODEL = "test-model"
COMPLETION = json.dumps(
    {
        "id": "c",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [
            {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Answer: []"}}
        ],
        "usage": {"prompt_tokens": 1600, "completion_tokens": 4, "total_tokens": 1604},
    }
).encode()


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


class Server:
    """It reads each request and gives one fixed reply, as cheaply as it can."""

    def __init__(self) -> None:
        self.delay = 0.0
        self.requests = 0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, limit=1 << 20))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n" % len(
            COMPLETION
        )
        try:
            while length := re.search(rb"(?i)content-length: *(\d+)", await reader.readuntil(b"\r\n\r\n")):
                await reader.readexactly(int(length[1]))
                self.requests += 1
                await asyncio.sleep(self.delay)
                writer.write(head + COMPLETION)
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        writer.close()


def make_dataset(folder: Path, size: int) -> Path:
    """Fresh change_spot pairs, repeated under new ids. Neither tool caches an image between cases."""
    generate = ["generate", "--out", str(folder), "--n", str(DISTINCT_PAIRS), "--seed", "1"]
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "spot_diff_bench", *generate], check=True, capture_output=True)
    track = folder / "change_spot"
    records = [json.loads(line) for line in (track / "cases.jsonl").read_text("utf-8").splitlines()]
    path = track / f"{size}.jsonl"
    with path.open("w", encoding="utf-8") as stream:
        for index in range(size):
            print(json.dumps(records[index % len(records)] | {"id": f"pair-{index}"}), file=stream)
    return path


def through_inspect(cases: Path, out: str, url: str) -> None:
    """An ordinary Inspect task with its default settings, but for the connections and the display."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
    from inspect_ai.scorer import includes

    samples = []
    for record in map(json.loads, cases.read_text("utf-8").splitlines()):
        content = []
        for number, name in enumerate(record["images"], 1):
            content += [ContentText(text=f"Image {number}:"), ContentImage(image=str(cases.parent / name))]
        message = ChatMessageUser(content=[*content, ContentText(text=record["prompt"])])
        samples.append(Sample([message], target=json.dumps(record["truth"]), id=record["id"]))
    (log,) = eval(
        Task(samples, scorer=includes()),
        model=f"openai-api/loopback/{MODEL}",
        model_base_url=url,
        max_connections=CONNECTIONS,
        log_dir=out,
        display="none",
    )
    if log.status != "success":
        sys.exit(f"Inspect failed: {log.error}")


def measure(tool: str, cases: Path, size: int, server: Server) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        out = f"{scratch}/out"
        if tool != "Inspect":
            command = ["-m", "spot_diff_bench", "run", "--adapter", "openai", "--model", MODEL, "--no-probe"]
            command += ["--base-url", server.url, "--dataset", str(cases), "--out", out]
            command += ["--concurrency", str(CONNECTIONS)]
            command += ["--price", "1,4", "--max-cost", "100"] if tool == "capped" else []
        else:
            command = [__file__, "--inspect", str(cases), out, server.url]
        keys = {"OPENAI_API_KEY": "none", "LOOPBACK_API_KEY": "none", "XDG_DATA_HOME": scratch}
        server.requests = 0
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *command], env=os.environ | keys, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
    if status or server.requests != size:
        sys.exit(f"{tool} ended with status {status} after {server.requests} of {size} requests.")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    cost = Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / unit)
    print(f"{tool}, {size} cases, {server.delay} s replies: {cost}", file=sys.stderr)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--quick", action="store_true", help="leave out the runs of 5,000 cases")
    parser.add_argument("--inspect", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inspect:
        cases, out, url = arguments.inspect
        through_inspect(Path(cases), out, url)
        return

    server, tools = Server(), ("ours", "Inspect")
    small, large = 50, 500 if arguments.quick else 5000
    costs: dict[tuple[str, int, float], Cost] = {}
    with tempfile.TemporaryDirectory() as scratch:
        # The first pair of runs only warms the caches.
        for size, server.delay in ((1, 0), (small, 0), (large, 0), (500, SLOW_SECONDS)):
            cases = make_dataset(Path(scratch) / "cases", size)
            for tool in tools:
                costs[tool, size, server.delay] = measure(tool, cases, size, server)
        capped = measure("capped", cases, 500, server)

    def row(label: str, ours: float, theirs: float) -> None:
        print(f"| {label} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.3f} |")

    print("| measure | ours | Inspect | ratio |\n|---|---|---|---|")
    slopes = (
        1000 * (costs[tool, large, 0].cpu - costs[tool, small, 0].cpu) / (large - small) for tool in tools
    )
    row("CPU for each further case, ms", *slopes)
    slow = [costs[tool, 500, SLOW_SECONDS] for tool in tools]
    row("wall time, 500 cases with 500 ms replies, s (8 is ideal)", *(cost.wall for cost in slow))
    row("peak memory at 500 cases, MB", *(cost.megabytes for cost in slow))
    print(f"| the same 500 under a generous cap, s | {capped.wall:.1f} | | |")
    if not arguments.quick:
        row("peak memory at 5,000 cases, MB", *(costs[tool, large, 0].megabytes for tool in tools))


if __name__ == "__main__":
    main()
