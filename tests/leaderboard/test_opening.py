"""An entry opens wherever a run does."""

import json
from pathlib import Path

import pytest

from spot_diff_bench import compare, load_dataset, rank, report, score
from spot_diff_bench.api import leaderboard
from tests.scoring.simulated import skilled, truthful, write_run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def mine(tmp_path):
    return write_run(tmp_path / "mine", load_dataset(tracks=["color"]), truthful)


def test_an_entry_is_scored_and_reported_and_stays_as_it_was(mine, tmp_path, monkeypatch):
    entry = leaderboard.add(mine, "seer", root=tmp_path / "board")
    before = {path: path.read_bytes() for path in entry.iterdir()}
    monkeypatch.chdir(tmp_path)
    assert score(entry).model_dump(mode="json") == json.loads(before[entry / "score.json"])
    written = report(entry)
    assert (written.path, written.embedded) == (Path("report.html"), 33)
    assert compare(entry, mine).tracks["color"].gap.difference == 0
    assert {path: path.read_bytes() for path in entry.iterdir()} == before


def test_a_run_is_compared_with_the_boards_from_any_folder(cli, mine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "board:smolvlm-500m" in cli("leaderboard", "list").stdout
    assert "A is better" in cli("compare", mine, "board:blind", "--track", "color").stdout
    assert score("board:smolvlm-500m", tracks=["color"], limit=5).tracks["color"].n == 5
    result = cli("score", "board:../runs/blind")
    assert result.exit_code == 2 and "Its entries are: blind" in result.stderr


def test_the_board_the_ranking_and_compare_give_one_verdict(tmp_path):
    cases = load_dataset()
    entries = [
        leaderboard.add(write_run(tmp_path / slug, cases, skilled(0, seed), model=slug), slug, root=tmp_path)
        for seed, slug in enumerate("ab")
    ]
    assert compare(*entries).vpi.gap.verdict == "too close to call"
    ranking = rank(entries)
    assert (ranking.figure, ranking.cases, [s.rank for s in ranking.standings]) == ("index", 807, [1, 1])
    assert [s.mean for s in ranking.standings] == [s.score.vpi["balanced"] for s in ranking.standings]
    page = leaderboard.build(tmp_path)[0].read_text("utf-8")
    assert page.count("| =1 |") == page.count("no better than guessing") == 2


def test_the_workflow_uses_actions_that_run_on_node_24():
    least = {"checkout": 6, "setup-python": 6, "upload-pages-artifact": 5, "deploy-pages": 5}
    words = (ROOT / ".github" / "workflows" / "leaderboard.yml").read_text("utf-8").split()
    used = dict(word.removeprefix("actions/").split("@v") for word in words if word.startswith("actions/"))
    assert used.keys() == least.keys() and all(int(used[name]) >= least[name] for name in least)
