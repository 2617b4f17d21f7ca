"""A reader of the docs, who types their blocks into an empty folder. It is the fixture `doc`.

    @pytest.mark.docs("docs/running.md", "--out results/gpt")    # a page, and a text from each block
    def test_a_run_is_scored(doc):
        printed = doc.run()
        assert doc.score("results/gpt")["complete"] and "report.html" in printed["results/gpt"]

Every host that a block names becomes a server on loopback, whose model is `pixel_oracle`.
"""

import ast
import asyncio
import glob
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import click
from click.testing import CliRunner

from spot_diff_bench import open_model
from spot_diff_bench.cli import main
from tests.support.batch_server import BatchServer
from tests.support.facts import ROOT

CUTS = {
    "run": "--limit 1",
    "sweep": "--limit 1",
    "export": "--limit 1",
    "import-replies": "--limit 1",
    "eyechart": "--calls 12",
    "generate": "--n 4",
    "generate --split": "--track relative_size",
}
"""What is added to a command to make it cheap. The last key whose words it has counts. See `Reader.cuts`."""

NOT_RUN = {
    r"pip install": "It installs packages. Our extras and paths in it are checked.",
    r"make ": "It runs this suite, or what scripts/check_wheel.py runs. Its target is checked.",
    r"python3 -m venv|\. \.venv/bin/activate": "The suite already runs in such an environment.",
    r"apt-get install": "It installs another's program.",
    r"git ": "It is Git's work, and ends in a push.",
    r"(\w+=\S+ )?(vllm serve|ollama serve|llama-server|transformers serve)": "It starts another's server.",
    r"lmms-eval ": "It needs an environment of its own: make test-lmms-eval.",
    r"spot_diff_bench .*--adapter local": "It needs the model of make test-models. Its flags are checked.",
}
"""The only commands that are left out, by how they start."""

_ADDRESS = re.compile(r"https?://([\w.:-]+)")
_VERDICT = '{"mutations": [{"verdict": "correct"}], "hallucinations": []}'


class Printed(dict):
    """What each command printed, with single spaces. `printed[text]` is that of the first with this text."""

    def __missing__(self, text):
        found = [output for command, output in self.items() if text in command]
        assert found, f"No command has {text!r}: {list(self)}"
        return found[0]


class Reader(ExitStack):
    def __init__(self, blocks, monkeypatch):
        super().__init__()
        self.blocks, self.unused = blocks, set(blocks)
        self.cuts = dict(CUTS)
        """A test changes these where its promise needs a whole track, or can do with less."""
        self.model = oracle
        """The script of every server, as for a `FaultServer`."""
        self.setenv = monkeypatch.setenv
        self._servers = {}
        self.setenv("OPENAI_BASE_URL", self.server("api.openai.com").url)
        self.setenv("ANTHROPIC_BASE_URL", self.server("api.anthropic.com").url)
        # A call to any other host, even from another process, ends at a server that is no proxy.
        for name in ("http_proxy", "https_proxy"):
            self.setenv(name, self.server("proxy").url.removesuffix("/v1"))
        self.setenv("no_proxy", "127.0.0.1,localhost,::1")
        # There is so little to draw that starting more workers would take longer.
        self.setenv("LOKY_MAX_CPU_COUNT", "1")

    def server(self, host="api.openai.com"):
        """The server on loopback that stands for a host, such as "openrouter.ai" or "localhost:8000"."""
        if host not in self._servers:
            server = self._servers[host] = self.enter_context(BatchServer())
            server.script, server.polls = lambda request: self.model(request), 0
        return self._servers[host]

    def text(self, block=None):
        """A block's text, with its hosts on loopback. Without `block`, the test must have only one."""
        (block,) = [block] if block else self.blocks
        self.unused.discard(block)
        return self._on_loopback(block.text)

    def save(self, path, block=None):
        Path(path).write_text(self.text(block), "utf-8")

    def python(self, block=None, **names):
        """Run a block with these names defined, and give the names that it leaves."""
        code = compile(self.text(block), str(block), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if waiting := eval(code, names):
            asyncio.run(waiting)
        return names

    def commands(self, *blocks):
        """The commands of the blocks, or of all that are still unused: cut, and on loopback."""
        for block in blocks or [block for block in self.blocks if block in self.unused]:
            self.unused.discard(block)
            for words in block.commands():
                if any(re.match(start, " ".join(words)) for start in NOT_RUN):
                    _check_our_part(words)
                else:
                    yield self._cut([part for word in words for part in _expanded(self._on_loopback(word))])

    def run(self, *blocks, exit_code=0, new_process=False):
        """Run those commands. Each must end with `exit_code`."""
        printed = Printed()
        for words in self.commands(*blocks):
            if words[0] == "export":
                for name, value in (word.split("=", 1) for word in words[1:]):
                    self.setenv(name, f"the-{name}" if value == "..." else value)
                continue
            printed[" ".join(words)] = self.run_words(words, exit_code, new_process)
        return printed

    def run_words(self, words, exit_code=0, new_process=False):
        """Run one command, and give what it printed."""
        if words[0] == "spot_diff_bench" and not new_process:
            result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
            code, output = result.exit_code, result.output
        else:
            code, output = _in_new_process(words)
        assert code == exit_code, f"{shlex.join(words)}\n{output}"
        return " ".join(output.split())

    def score(self, folder):
        return json.loads(Path(folder, "score.json").read_bytes())

    def link(self, *paths):
        """Put these parts of the checkout in the reader's folder."""
        for path in paths:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).symlink_to(ROOT / path)

    def _on_loopback(self, text):
        return _ADDRESS.sub(lambda match: self.server(match[1]).url.removesuffix("/v1"), text)

    def _cut(self, words):
        if words[0] == "export":  # The shell's, not ours.
            return words
        command, *flags = words[words[0] == "spot_diff_bench" :]
        keys = [key for key in self.cuts if key.split()[0] == command and set(key.split()[1:]) <= set(flags)]
        return words + self.cuts[keys[-1]].split() if keys and "--dry-run" not in flags else words


def oracle(request):
    """The pixel oracle's reply. As a judge, which sees no image, it finds every description right."""
    return reply_of("pixel_oracle", request.question) if request.images else _VERDICT


@lru_cache(64)
def reply_of(adapter, question):
    async def reply():
        async with open_model(adapter) as ask:
            return (await ask(question)).text

    return asyncio.run(reply())


def _expanded(word):
    """The reader's folder is also their home."""
    word = re.sub("^~(?=/)", ".", word)
    return ("*" in word and sorted(glob.glob(word))) or [word]  # noqa: PTH207


def _in_new_process(words):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    done = subprocess.run(
        words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600
    )
    return done.returncode, done.stdout.decode()


def _check_our_part(words):
    """Of a command that is not run."""
    match words:
        case ["make", target]:
            assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE), target
        case ["pip", "install", *wanted]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
            for path, _, extras in (word.partition("[") for word in wanted if word.startswith(".")):
                assert (ROOT / path / "pyproject.toml").exists(), path
                assert set(re.findall(r"[\w-]+", extras)) <= set(project["optional-dependencies"]), extras
        case ["spot_diff_bench", name, *flags]:
            main.get_command(click.Context(main), name).make_context(name, flags)
