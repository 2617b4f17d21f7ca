"""The docs' commands and examples run, and their links lead somewhere."""

import json
import re
import shlex
import shutil

import pytest

from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.tracks import BUILT_IN
from tests.support.docs import ROOT, code_blocks
from tests.support.fault_server import FaultServer

_PATTERNS = ("*.md", "docs/**/*.md", "results/*/README.md", "benchmarks/README.md")
PAGES = sorted(page.relative_to(ROOT) for pattern in _PATTERNS for page in ROOT.glob(pattern))


def test_each_command_in_the_readme_runs(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "images", tmp_path / "docs" / "images")
    monkeypatch.chdir(tmp_path)
    lines = [line for block in code_blocks("README.md", "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines]
    assert [words for words in commands if words[0] != "spot_diff_bench"] == [
        ["make", "run"],  # scripts/check_wheel.py runs its command, on the built wheel.
        ["make", "test"],
        [".", ".venv/bin/activate"],
    ]
    with FaultServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for program, *arguments in commands:
            if program == "spot_diff_bench":
                result = cli(*arguments)
                assert result.exit_code == 0, result.output
    assert len(server.requests) >= 16 * 12


@pytest.mark.parametrize("page", ["docs/api.md", "docs/training.md"])
def test_the_python_example_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = code_blocks(page, "python")[0]
    exec(example, names := {})
    assert names["case"].images


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_each_link_leads_to_a_file_and_a_heading(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", (ROOT / page).read_text("utf-8"))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings
            ], link


def test_the_table_of_tracks_gives_the_frozen_sizes():
    table, freeze = (ROOT / "docs" / "tracks.md").read_text("utf-8"), load_freeze()
    for name in BUILT_IN:
        sizes = (split.tracks[name].n if name in split.tracks else "" for split in freeze.splits.values())
        assert re.search(rf"\[{name}\].*\|" + "".join(rf" *{n} \|" for n in sizes), table), name


@pytest.mark.parametrize(
    ("split", "entries"),
    [("lite", ("blind", "smolvlm-500m", "pixel-oracle")), ("hard", ("blind-hard", "pixel-oracle-hard"))],
)
def test_the_headline_figures_are_the_leaderboards(split, entries):
    scores = [json.loads((ROOT / "leaderboard/runs" / slug / "score.json").read_bytes()) for slug in entries]
    (row,) = re.findall(rf"^\| `{split}` \|.*", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    cases, *on_the_board, _frontier, oracle = re.findall(r"\d[\d.]*", row)
    assert int(cases) == sum(track["n"] for track in scores[0]["tracks"].values())
    assert [*on_the_board, oracle] == [f"{score['vpi']['balanced']:.3f}" for score in scores]
