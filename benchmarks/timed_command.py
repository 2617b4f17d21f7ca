"""Run a command of ours, and note how long the Python function behind it takes. core_speed.py starts this.

python benchmarks/timed_command.py NOTE_FILE MODULE:FUNCTION COMMAND...
"""

import sys
import time
from importlib import import_module
from pathlib import Path

from spot_diff_bench.cli import main as command_line


def reader(question):
    """An instant model for `shrink`, whose answers change as the images get small."""
    from spot_diff_bench.core.images import sent_size

    return "Answer: no" if max(sent_size(question.images[0])) < 150 else "Answer: yes"


def main(note: str, function: str, *arguments: str) -> None:
    """A command imports its function only when it runs, so it finds the timed one."""
    module_name, name = function.split(":")
    module = import_module(module_name)
    original = getattr(module, name)

    def timed(*args, **kwargs):
        start = time.perf_counter()
        result = original(*args, **kwargs)
        Path(note).write_text(str(time.perf_counter() - start), encoding="utf-8")
        return result

    setattr(module, name, timed)
    try:
        command_line(arguments)
    except SystemExit as end:
        # 1 is a finding, such as a difference. A crash raises, and bad input exits 2.
        sys.exit(0 if end.code == 1 else end.code)


if __name__ == "__main__":
    main(*sys.argv[1:])
