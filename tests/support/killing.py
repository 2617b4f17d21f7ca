"""Runs in processes of their own, to be killed. They are forked from one that has loaded the SDKs."""

import multiprocessing
import os
import resource
import signal
import sys
from itertools import count

from spot_diff_bench import run

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        __name__,
        "anthropic",
        "spot_diff_bench.models.hosted.openai_responses",
        "spot_diff_bench.runs.batch",
    ]
)


def run_apart(*arguments, open_files=None, dies_at_write=None, **options):
    """A process that calls `run`, not yet started. It can kill itself at its nth change to batches/."""
    return _CONTEXT.Process(target=_run, args=(arguments, options, open_files, dies_at_write), daemon=True)


def _run(arguments, options, open_files, dies_at_write):
    from spot_diff_bench.runs import batch as batching

    batching.FIRST_POLL = 0.001
    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if open_files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))
    writes = count()

    def watch(event, details):
        changes_a_batch = event in ("os.rename", "os.remove") and "batches" in str(details[0])
        if changes_a_batch and next(writes) == dies_at_write:
            os.kill(os.getpid(), signal.SIGKILL)

    if dies_at_write is not None:
        sys.addaudithook(watch)
    try:
        sys.exit(0 if run(*arguments, **options).complete else 3)
    except KeyboardInterrupt as interrupt:
        sys.exit(interrupt.exit_code)
