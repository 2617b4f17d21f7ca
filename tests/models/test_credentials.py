"""A key, header or id from the environment goes only to the host that it is for."""

import pytest

from spot_diff_bench import StopRun
from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.models.hosted.endpoint import credentials_sent
from tests.support.fault_server import FaultServer, Response, error
from tests.support.running import ask, png

APIS = pytest.mark.parametrize("api", ["openai", "openai_responses", "anthropic"])


@pytest.fixture(autouse=True)
def _everything_that_the_sdks_read(server, monkeypatch, tmp_path):
    """`server` is the environment's own endpoint. Each private value holds the word "secret"."""
    names = "OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID OPENAI_WEBHOOK_SECRET"
    for name in f"{names} ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_WORKSPACE_ID".split():
        monkeypatch.setenv(name, f"secret-{name}")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: secret-gateway\nx-api-key: secret-second")
    # Reading this profile would fail, as it has no file.
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_PROFILE", "secret-profile")
    monkeypatch.setenv("OTHER_KEY", "the-other-hosts-key")


@pytest.fixture
def other():
    with FaultServer() as other:
        yield other


def sent_to(server):
    assert server.requests
    return "".join(f"{request.path} {request.headers}" for request in server.requests)


@APIS
@pytest.mark.parametrize("named_again", [False, True])
def test_the_environments_own_endpoint_gets_its_key_and_headers(server, api, named_again):
    ask(api, **({"base_url": server.url.replace("http:", "HTTP:")} if named_again else {}))
    sent = sent_to(server)
    assert f"secret-{api.partition('_')[0].upper()}_API_KEY" in sent
    assert "secret-gateway" in sent
    assert ("ORG_ID" in sent and "PROJECT_ID" in sent) == (api != "anthropic")
    assert not any(word in sent for word in ("ADMIN", "WEBHOOK", "AUTH_TOKEN"))


@APIS
@pytest.mark.parametrize("key", [{}, {"api_key_env": "OTHER_KEY"}])
@pytest.mark.parametrize(
    "ambient", [None, "authorization: secret-a\nContent-Type: secret\nanthropic-version: secret"]
)
def test_another_host_gets_only_the_key_that_is_named_for_it(other, monkeypatch, api, key, ambient):
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS") if ambient else ():
        monkeypatch.setenv(name, ambient)
    ask(api, base_url=other.url, headers={"x-gateway": "mine"}, **key)
    headers = other.requests[0].headers
    assert "secret" not in sent_to(other)
    assert ("the-other-hosts-key" in sent_to(other)) == bool(key)
    assert (headers.get_all("X-Gateway"), headers.get_all("Content-Type")) == (["mine"], ["application/json"])
    assert headers["anthropic-version"] or api != "anthropic"


@APIS
def test_the_providers_key_stays_home_when_the_environment_names_no_endpoint(other, monkeypatch, api):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    ask(api, base_url=other.url)
    assert "secret" not in sent_to(other)


def test_a_named_key_wins_over_the_environments_header(server, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer secret-gateway")
    ask(api_key_env="OTHER_KEY")
    assert server.requests[0].headers.get_all("Authorization") == ["Bearer the-other-hosts-key"]


@APIS
@pytest.mark.parametrize("status", [401, 403])
def test_a_host_that_got_no_key_and_wants_one_names_the_flag(other, api, status):
    other.script = lambda request: error(status)
    with pytest.raises(StopRun, match=r"[Nn]o key was sent\. Add --api-key-env"):
        ask(api, base_url=other.url)


@APIS
def test_a_redirect_to_another_host_carries_no_credentials(server, other, api):
    server.script = lambda request: Response({}, 307, {"Location": other.url + request.path[3:]})
    assert ask(api, headers={"X-Mine": "${OPENAI_API_KEY}"}).text == "Answer: 1"
    assert "secret" not in sent_to(other)
    other.script = lambda request: error(401)
    with pytest.raises(StopRun, match=f"redirects to http://127.0.0.1:{other.server_port}.*--base-url"):
        ask(api)


def test_a_redirect_within_the_host_keeps_them(server):
    server.script = lambda request: (
        "ok" if "/v2/" in request.path else Response({}, 308, {"Location": "/v2/chat/completions"})
    )
    assert ask().text == "ok"
    assert server.requests[1].headers["Authorization"] == "Bearer secret-OPENAI_API_KEY"


def test_the_commands_keep_the_key_home(cli, other, tmp_path):
    for name, shade in (("a.png", 1), ("b.png", 200)):
        (tmp_path / name).write_bytes(png(shade))
    elsewhere = ("--model", "m", "--base-url", other.url)
    cli("diff", tmp_path / "a.png", tmp_path / "b.png", *elsewhere)
    asked_by_diff = len(other.requests)
    ran = cli(
        "run", "--adapter", "openai", *elsewhere, "--track", "count", "--limit", 1, "--out", tmp_path / "r"
    )
    assert (ran.exit_code, asked_by_diff, len(other.requests)) == (0, 2, 3)
    assert "secret" not in sent_to(other)


def test_the_variables_that_would_be_sent_are_known_without_their_values(server, other, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    at_home = credentials_sent("openai", RunConfig())
    names = ("API_KEY", "CUSTOM_HEADERS", "ORG_ID", "PROJECT_ID")
    assert at_home == {f"OPENAI_{name}": server.url.removesuffix("/v1") for name in names}
    options = RunConfig(base_url=other.url, api_key_env="UNSET", headers={"X-Team": "${TEAM}"})
    assert credentials_sent("openai", options) == dict.fromkeys(
        ("UNSET", "TEAM"), other.url.removesuffix("/v1")
    )
