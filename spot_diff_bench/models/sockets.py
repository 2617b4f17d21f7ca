"""Calls in flight must leave the process enough open files to store their replies."""

import logging
import sys
import threading

from spot_diff_bench.core.errors import InputError

_KEPT_FREE = 64
"""For journals, images, imports and the worker pool."""
_lock = threading.Lock()
_claimed = 0

log = logging.getLogger(__name__)


def claim_sockets(wanted: int) -> int:
    """How many calls at a time there is room for, beside the other runs of this process."""
    global _claimed
    with _lock:
        room = _room(_claimed + wanted) - _claimed
        if room < 1:
            raise InputError("This process may open too few files to ask a model. Raise `ulimit -n`.")
        if room < wanted:
            log.warning(
                "Note: %d calls at a time, not %d, as `ulimit -n` has no room for more.", room, wanted
            )
        _claimed += min(room, wanted)
        return min(room, wanted)


def release_sockets(count: int) -> None:
    global _claimed
    with _lock:
        _claimed -= count


def _room(wanted: int) -> int:
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted + _KEPT_FREE
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return wanted
    soft = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return soft - min(_KEPT_FREE, soft // 2)
