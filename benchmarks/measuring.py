"""The wall time of a command, and the CPU time and memory of all its processes."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    samples_mb: list[float]

    @property
    def peak_mb(self) -> float:
        return max(self.samples_mb, default=0)


def measure(command: Sequence[str], every: float = 0.5, quiet: bool = True) -> Measurement:
    """Run a command that must succeed, sampling its memory `every` so many seconds."""
    samples: list[float] = []
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(every):
            samples.append(memory_of(process))

    start, before = time.perf_counter(), os.times()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL if quiet else None)
    threading.Thread(target=watch, daemon=True).start()
    process.communicate()
    seconds, after = time.perf_counter() - start, os.times()
    ended.set()
    if process.returncode:
        sys.exit(f"Exit code {process.returncode}: {' '.join(command)}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Measurement(seconds, cpu, samples)


def memory_of(process: psutil.Process) -> float:
    """In MB. Pages that processes share are counted once, where the system tells."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                memory = member.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
    return total / 1e6
