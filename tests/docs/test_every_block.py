"""No block of the docs goes without a test, and no page names a command or a flag that is not there."""

import ast
import re
import shlex

import click
import pytest

from spot_diff_bench.cli import main
from tests.support.docs import PAGES, block, blocks, page_text
from tests.support.facts import ROOT

WITHOUT_A_TEST = {
    ("README.md", "reads digits"): "Output, which is tested with that of docs/eyechart.md.",
    ("docs/architecture.md", "──"): "A diagram.",
    ("docs/scoring.md", "P(x) ="): "A formula. tests/scoring simulates observers that follow it.",
}
OTHERS_FLAGS = {
    "docs/models.md": {"--mmproj"},
    "docs/screenshots.md": {
        "--update-snapshots",
        *("--matchingThreshold", "--thresholdPixel", "--thresholdRate"),
    },
}


def blocks_with_a_test():
    for file in (ROOT / "tests").rglob("test_*.py"):
        if "mark.docs(" in (source := file.read_text("utf-8")):
            for call in ast.walk(ast.parse(source)):
                if isinstance(call, ast.Call) and ast.unparse(call.func) == "pytest.mark.docs":
                    page, *snippets = map(ast.literal_eval, call.args)
                    yield from (block(page, snippet) for snippet in snippets)


def test_every_block_has_a_test():
    known = {*blocks_with_a_test(), *(block(*place) for place in WITHOUT_A_TEST)}
    untested = [f"{each}  {each.text[:70]!r}" for page in PAGES for each in blocks(page) if each not in known]
    assert not untested, "\n".join(["Give each a test, as tests/support/reader.py shows:", *untested])


def commands(command=main, name="spot_diff_bench"):
    """Each command's full name, with its flags."""
    context = click.Context(command, **command.context_settings)
    flags = {flag for option in command.get_params(context) for flag in option.opts + option.secondary_opts}
    found = {name: flags}
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, inner), f"{name} {inner}")
    return found


@pytest.mark.parametrize("page", PAGES)
def test_each_flag_in_the_prose_is_one_of_its_command_or_of_some_command(page):
    known, prose = commands(), re.sub(r"(?s)```.*?```", "", page_text(page))
    anywhere = set().union(*known.values(), OTHERS_FLAGS.get(page, ()))
    for code in re.findall(r"`([^`]+)`", prose):
        if code.startswith(("python ", "pytest ", "ruff ", "pip ")) or ".py " in code:
            continue
        whole = "spot_diff_bench " + " ".join(code.removeprefix("spot_diff_bench ").split()) + " "
        command = max((name for name in known if whole.startswith(f"{name} ")), key=len)
        assert " " in command or not re.match("spot_diff_bench [a-z]", code), code
        flags = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", code))
        assert flags <= (known[command] if " " in command else anywhere), shlex.quote(code)
