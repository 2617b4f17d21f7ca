"""Fixtures for tests that call an API. Import them into a conftest.py."""

import pytest

from tests.support.fault_server import FaultServer


@pytest.fixture
def server(monkeypatch):
    """A fault server that is also each API's default, with no real key in reach and short waits."""
    with FaultServer() as server:
        for api in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{api}_BASE_URL", server.url)
        for api in ("OPENAI", "ANTHROPIC", "JUDGE"):
            monkeypatch.delenv(f"{api}_API_KEY", raising=False)
        monkeypatch.setattr("spot_diff_bench.models.model.FIRST_WAIT", 0.0005)
        yield server
