"""`generate --executor ray`, on a real Ray that keeps to loopback."""

import contextlib
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil
import pytest

from spot_diff_bench import BenchError, export, generate, load_dataset, stream
from spot_diff_bench.core.parallel import GIVEN_TRACKS
from spot_diff_bench.tracks import get_track
from tests.exchange.helpers import digests

TRACK = "count"
LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
HOLD_A_CLUSTER = """
import sys
from spot_diff_bench.interop.parquet.cluster import Cluster

def address(_):
    import ray
    return ray.get_runtime_context().gcs_address

cluster = Cluster(None, 1)
print(*(found for _, found in cluster.map_unordered(address, [None])), flush=True)
sys.stdin.read()
cluster.close()
"""


@pytest.fixture
def proxy(monkeypatch):
    """Any HTTP request of Ray's for another machine would land on this socket. Its files go to scratch."""
    # Ray's socket paths are too long under pytest's folders.
    scratch = tempfile.mkdtemp()
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        settings = {"http_proxy": url, "https_proxy": url, "no_proxy": "127.0.0.1,localhost,::1"}
        for name, value in (settings | {"HOME": scratch, "RAY_TMPDIR": scratch}).items():
            monkeypatch.setenv(name, value)
        proxy.setblocking(False)
        yield proxy
    shutil.rmtree(scratch, ignore_errors=True)


def made_here(seed, n):
    return digests(islice(stream([TRACK], seed=seed), n))


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}


@pytest.mark.docs("docs/extending.md", "--executor ray")
def test_a_killed_worker_loses_nothing_and_ray_keeps_to_loopback(doc, proxy, cli):
    doc.cuts["generate"] = "--n 103 --workers 1"
    ((program, *flags),) = doc.commands()
    command, out = psutil.Popen([sys.executable, "-m", program, *flags]), Path("big")
    killed, addresses = None, set()
    try:
        while killed is None and command.poll() is None:
            with contextlib.suppress(psutil.Error):
                tree = [command, *command.children(recursive=True)]
                for worker in [each for each in tree if "_make_shard" in "".join(each.cmdline())]:
                    sockets = [found for each in tree for found in each.net_connections()]
                    addresses |= {end.ip for found in sockets for end in (found.laddr, found.raddr) if end}
                    worker.kill()
                    killed = worker.pid
            time.sleep(0.1)
        assert command.wait(600) == 0
    finally:
        if command.poll() is None:
            command.kill()
    assert killed is not None
    assert addresses and addresses <= LOOPBACK
    with pytest.raises(BlockingIOError):
        proxy.accept()
    assert digests(load_dataset(out)) == made_here(7, 103)
    card = (out / "README.md").read_text("utf-8")
    assert ("| 103 |" in card, "license: mit" in card, "Canary" in card) == (True, True, False)

    before = stamps(out / TRACK)
    assert "103 cases identical" in cli(*flags).output
    assert "53 further cases were kept" in cli(*flags, "--n", 50).output
    refused = cli(*flags, "--seed", 8)
    assert (refused.exit_code, "differs in its seed" in refused.output) == (2, True)
    assert stamps(out / TRACK) == before


def test_a_cluster_by_address_makes_only_what_is_lacking(tmp_path, proxy, monkeypatch):
    monkeypatch.setattr("spot_diff_bench.interop.parquet.cluster.CASES_A_SHARD", 2)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLD_A_CLUSTER], **pipes) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        options = {"tracks": [TRACK], "executor": "ray", "address": address}
        generate(tmp_path, n=7, seed=7, **options)
        shards, before = sorted((tmp_path / TRACK).iterdir()), stamps(tmp_path / TRACK)
        shards[1].unlink()
        shards[2].write_bytes(shards[2].read_bytes()[:-20])
        (result,) = generate(tmp_path, n=9, seed=7, **options)
        assert (result.unchanged, stamps(tmp_path / TRACK)[shards[0].name]) == (2, before[shards[0].name])
        assert digests(load_dataset(tmp_path)) == made_here(7, 9)

        generate(tmp_path, n=3, seed=8, force=True, **options)
        assert digests(load_dataset(tmp_path)) == made_here(8, 3)

        class Unpackaged(type(get_track(TRACK))):
            name = "unpackaged"

        monkeypatch.setitem(GIVEN_TRACKS, "unpackaged", None)  # So that it is forgotten afterwards.
        generate(tmp_path / "own", n=2, seed=8, **options | {"tracks": [Unpackaged()]})
        assert [case.track for case in load_dataset(tmp_path / "own")] == ["unpackaged"] * 2


def test_an_address_where_nothing_listens_is_refused(tmp_path, proxy):
    with socket.socket() as closed, pytest.raises(BenchError, match="Cannot use the Ray cluster at"):
        closed.bind(("127.0.0.1", 0))
        generate(tmp_path, n=1, executor="ray", address=f"127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("ray_constants.ENABLE_RAY_CLUSTER", None),
        ("ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR", "RAY_ANOTHER_NAME"),
        ("services.get_node_ip_address", lambda: "no longer asks the constant"),
        ("node.Node.start_api_server", None),
        ("node.Node.start_head_processes", lambda self: self.start_another_server()),
    ],
)
def test_a_ray_that_changed_what_keeps_it_on_loopback_is_never_started(tmp_path, monkeypatch, name, changed):
    monkeypatch.setattr("ray.init", lambda *_, **__: pytest.fail("Ray was started."))
    if changed is None:
        monkeypatch.delattr(f"ray._private.{name}")
    else:
        monkeypatch.setattr(f"ray._private.{name}", changed)
    with pytest.raises(BenchError, match=r"Ray [\d.]+ has changed .* Nothing was started"):
        generate(tmp_path, tracks=[TRACK], n=1, executor="ray")


def test_one_folder_holds_one_form(tmp_path):
    generate(tmp_path / "files", tracks=[TRACK], n=1)
    with pytest.raises(BenchError, match="holds a dataset of image files"):
        generate(tmp_path / "files", n=1, executor="ray")
    export(tmp_path / "shards", "hf", tracks=[TRACK], limit=1)
    with pytest.raises(BenchError, match="holds parquet shards"):
        generate(tmp_path / "shards", n=1)
    with pytest.raises(BenchError, match="Add --executor ray"):
        generate(tmp_path / "other", n=1, address="auto")
