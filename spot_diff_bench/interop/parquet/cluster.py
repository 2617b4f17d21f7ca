"""Making cases on Ray, as parquet shards.

The cluster is the user's own, or a private one that never leaves this machine's loopback.
"""

import io
import logging
import os
import pkgutil
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from spot_diff_bench.core.errors import BenchError, InputError, require_extra
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.parallel import GIVEN_TRACKS, pickled_tracks
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.generate import Generated, Recipe, track_folder
from spot_diff_bench.interop.parquet.export import card_note
from spot_diff_bench.interop.parquet.shards import CASES_A_SHARD, SHARD_PATTERN, shard_path, write_shard
from spot_diff_bench.interop.parquet.table import Table, parquet_files
from spot_diff_bench.tracks.making import make_case

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_TESTED_RAY = "2.61"
_QUEUED_PER_CPU = 2
_RETRIES = 3
_START_TRIES = 3
_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}
_CONNECT_SECONDS = 10
_STORE_BYTES_PER_CPU = 128 << 20
_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_LOOPBACK_VARIABLE = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
_LOCAL_ENVIRONMENT = {
    # Despite its name this holds on Linux too: Ray binds to loopback, and does not find its
    # own address by opening a socket towards a public DNS server.
    _LOOPBACK_VARIABLE: "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}


class Cluster:
    """It starts or connects on first use, so a command that finds its work done pays for neither."""

    def __init__(self, address: str | None, workers: int | None) -> None:
        self._address, self._workers = address, workers
        self._stack = ExitStack()
        self._ray: Any = None

    def map_unordered(
        self, work: Callable[[_Item], _Result], items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result]]:
        """Each item with its result, as they finish. Few are under way at once, so memory stays flat."""
        pending: dict[Any, _Item] = {}
        task = None
        for item in items:
            self._ray = self._ray or self._stack.enter_context(_session(self._address, self._workers))
            task = task or self._ray.remote(num_cpus=1, max_retries=_RETRIES)(work)
            pending[task.remote(item)] = item
            while len(pending) >= self._most_pending():
                yield self._next_done(pending)
        while pending:
            yield self._next_done(pending)

    def close(self) -> None:
        self._stack.close()

    def _most_pending(self) -> int:
        # Asked each time, since a cluster may grow.
        return self._workers or _QUEUED_PER_CPU * max(int(self._ray.cluster_resources().get("CPU", 1)), 1)

    def _next_done(self, pending: dict[Any, _Item]) -> tuple[_Item, Any]:
        ray = self._ray
        done = ray.wait(list(pending))[0][0]
        try:
            return pending.pop(done), ray.get(done)
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), BenchError):
                raise cause from None
            raise BenchError(
                f"Ray could not finish a task: {str(cause or error).strip().splitlines()[-1]}\n"
                "Every node needs this release of spot-diff-bench with its ray extra. Finished work is kept, "
                "and the same command resumes."
            ) from error


@dataclass(frozen=True)
class _Shard:
    path: Path
    indices: range
    recipe: Recipe
    record: Mapping[str, Any]
    tracks: Mapping[str, bytes] = field(default_factory=pickled_tracks)


def generate_shards(recipe: Recipe, n: int, out: Path, cluster: Cluster, *, force: bool = False) -> Generated:
    """Shard k always holds the same indices, so a larger `n` keeps all the full ones."""
    require_extra("pyarrow", "ray")
    folder, record = out / recipe.name, recipe.record()
    with track_folder(folder):
        lengths = _finished_shards(folder, record, force)
        shards = [
            _Shard(shard_path(folder, number), range(start, min(start + CASES_A_SHARD, n)), recipe, record)
            for number, start in enumerate(range(0, n, CASES_A_SHARD))
        ]
        wanted = {shard.path: len(shard.indices) for shard in shards}
        further = {
            path: over for path, length in lengths.items() if (over := length - wanted.get(path, 0)) > 0
        }
        notes = []
        if force:
            for path in further:
                path.unlink()
                del lengths[path]
        elif further:
            notes.append(
                f"The folder's {sum(further.values())} further cases were kept; --force removes them."
            )
        missing = [shard for shard in shards if lengths.get(shard.path, 0) < len(shard.indices)]
        made = cluster.map_unordered(_make_shard, missing)
        for shard, content in with_progress(made, f"Making {recipe.name} shards", len(missing)):
            write_whole(shard.path, content)
    return Generated(recipe.name, folder, n, n - sum(len(shard.indices) for shard in missing), notes)


def _finished_shards(folder: Path, record: Mapping[str, Any], force: bool) -> dict[Path, int]:
    """The number of cases in each whole shard of this recipe. A damaged shard is made again."""
    lengths, others = {}, []
    for path in parquet_files(folder):
        if path.parent != folder or not path.match(SHARD_PATTERN):
            raise InputError(f"{path} is no shard of ours, and would be read as one. Choose another --out.")
        try:
            table = Table(path)
        except InputError:
            path.unlink()
            continue
        if table.note.get("recipe") == record:
            lengths[path] = table.length
        elif force:
            others.append(path)
        else:
            theirs = table.note.get("recipe") or {}
            differing = [name for name in record if theirs and theirs.get(name) != record[name]]
            raise InputError(
                f"{folder} holds other cases: {path.name} differs in its "
                f"{' and '.join(differing) or 'origin'}. Choose another --out, or replace them with --force."
            )
    for path in others:
        path.unlink()
    return lengths


def _make_shard(shard: _Shard) -> bytes:
    """Runs on a worker, and returns the file, so that the nodes need no shared disk."""
    GIVEN_TRACKS.update(shard.tracks)
    recipe = shard.recipe
    if recipe.record() != shard.record:
        raise InputError(
            "A node of the cluster has another release of spot-diff-bench, or other source files."
        )
    shipped = recipe.shipped()
    cases = (
        shipped[index] if index < len(shipped) else make_case(recipe.draw(index)) for index in shard.indices
    )
    sink = io.BytesIO()
    note = {"recipe": shard.record, **card_note(frozen=recipe.frozen, ours=not recipe.sources)}
    write_shard(sink, cases, note, lambda case: recipe.frozen)
    return sink.getvalue()


@contextmanager
def _session(address: str | None, workers: int | None) -> Iterator[Any]:
    from unittest.mock import patch

    with ExitStack() as stack:
        on_loopback = address is None or address.rpartition(":")[0] in _LOOPBACK_HOSTS
        if on_loopback:
            stack.enter_context(patch.dict(os.environ, _LOCAL_ENVIRONMENT))
        ray = require_extra("ray", "ray")
        if ray.is_initialized():
            if address is not None:
                raise InputError(
                    "This process is connected to Ray already. Leave out the address to use that."
                )
            yield ray
            return
        if on_loopback:
            # Ray reads the variable only once, and the caller may have imported it before us.
            stack.enter_context(
                _patched(ray, "ray_constants.ENABLE_RAY_CLUSTER", "services.get_node_ip_address", False)
            )
            if _private("ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR") != _LOOPBACK_VARIABLE:
                raise _unknown_ray(ray, "ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR")
        stack.callback(ray.shutdown)
        if address is None:
            _start(ray, workers)
        else:
            _connect(ray, address)
        yield ray


def _patched(ray: Any, name: str, used_by: str, value: Any) -> AbstractContextManager[Any]:
    """Patch a private part of Ray, after checking that `used_by` still uses it."""
    from unittest.mock import patch

    code = getattr(_private(used_by), "__code__", None)
    if _private(name) is None or code is None or name.rpartition(".")[2] not in code.co_names:
        raise _unknown_ray(ray, name)
    return patch(f"ray._private.{name}", value)


def _private(name: str) -> Any:
    try:
        return pkgutil.resolve_name(f"ray._private.{name}")
    except (ImportError, AttributeError):
        return None


def _unknown_ray(ray: Any, name: str) -> BenchError:
    return BenchError(
        f"Ray {ray.__version__} has changed {name}, which we use to keep it from contacting other machines. "
        f'Nothing was started. Install "ray=={_TESTED_RAY}.*", or leave out --executor ray. '
        "In Python you can also call ray.init() yourself first."
    )


def _start(ray: Any, workers: int | None) -> None:
    import loky

    cpus = workers or loky.cpu_count()
    settings = {
        "num_cpus": cpus,
        "num_gpus": 0,
        "resources": {"TPU": 0},  # Describing a TPU takes a request to a cloud's metadata service.
        "object_store_memory": cpus * _STORE_BYTES_PER_CPU,
        "include_dashboard": False,
    }
    # With no dashboard and no usage statistics, Ray's API server still asks the clouds' metadata
    # services where it runs. No setting stops that, and tasks do not need the server.
    with _patched(ray, "node.Node.start_api_server", "node.Node.start_head_processes", lambda *_, **__: None):
        for tries_left in reversed(range(_START_TRIES)):
            try:
                ray.init(address="local", **settings, **_QUIET)
                return
            # On a busy machine Ray misses its own fixed deadline, and raises a bare Exception.
            except Exception as error:
                ray.shutdown()
                if not tries_left:
                    raise BenchError(
                        f"Ray did not start: {error}\nTry again, or leave out --executor ray."
                    ) from error


def _connect(ray: Any, address: str) -> None:
    host, _, port = address.rpartition("://")[2].rpartition(":")
    try:
        if port.isdigit():
            # Ray itself would try a dead address for many minutes.
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address=address, **_QUIET)
    except (OSError, ValueError, RuntimeError, ImportError, OverflowError, ray.exceptions.RayError) as error:
        raise InputError(
            f"Cannot use the Ray cluster at {address}: {error}\n"
            "Give the address that `ray start --head` printed, or leave out --address to use this machine."
        ) from error
