import os
import signal

import pytest
from click.testing import CliRunner
from hypothesis import settings

from spot_diff_bench.cli import main
from tests.support.docs import block
from tests.support.reader import Reader

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _own_cache_and_no_keys(tmp_path_factory):
    """No test or fixture may touch the user's cache, or find the user's keys and endpoints."""
    # Parallel workers share one cache, so that each split is made once.
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPOT_DIFF_BENCH_CACHE", str(shared / "cache"))
        for name in [name for name in os.environ if name.endswith(("_API_KEY", "_BASE_URL"))]:
            patch.delenv(name)
        yield


@pytest.fixture
def cli():
    """Runs the command line in this process. A crash raises instead of passing for exit code 1."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def doc(request, tmp_path, monkeypatch):
    """A `Reader` of the blocks that the test's `docs` marks name. It must use them all."""
    marks = reversed(list(request.node.iter_markers("docs")))
    blocks = [block(mark.args[0], snippet) for mark in marks for snippet in mark.args[1:]]
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    with Reader(blocks, monkeypatch) as reader:
        yield reader


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield
    if item.get_closest_marker("docs"):
        unused = item.funcargs["doc"].unused
        assert not unused, f"The test names blocks that it does not use: {sorted(map(str, unused))}"
