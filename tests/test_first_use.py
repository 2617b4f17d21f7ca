"""The slips that a new user makes, and what the product says to each."""

import json
from contextlib import contextmanager
from functools import partial

import pytest

from spot_diff_bench import (
    InputError,
    Reply,
    Usage,
    composite_index,
    diff_images,
    generate,
    load_dataset,
    run,
    score,
    verify,
)
from tests.exchange.helpers import write_lines
from tests.support.fault_server import FaultServer, error
from tests.support.running import Knower, lines, small_cases


@pytest.mark.parametrize(("seed", "warned"), [(None, True), (42, True), (7, False)])
def test_generating_the_test_cases_by_accident_is_pointed_out(tmp_path, caplog, seed, warned):
    generate(tmp_path, tracks=["color"], n=1, seed=seed)
    assert ("own test cases" in caplog.text) == warned


def test_verifying_a_fresh_seed_asks_about_the_seed_in_one_line(cli, tmp_path):
    generate(tmp_path, tracks=["color"], n=3, seed=7)
    result = cli("verify", tmp_path)
    assert result.exit_code == 1
    assert result.stdout == "color: none of its 3 cases is frozen. Were they made from another seed?\n"


def test_a_sample_can_be_scored_out_of_a_run_that_was_widened_and_given_up(cli, tmp_path):
    knows_only_the_sample = Knower(load_dataset(tracks=["count"], limit=2))
    run(knows_only_the_sample, out=tmp_path, tracks=["count", "color"], limit=4, probe=False)
    assert cli("score", tmp_path).exit_code == 3
    stored = (tmp_path / "score.json").read_bytes()
    result = cli("score", tmp_path, "--track", "count", "--limit", 2, "--json")
    part = json.loads(result.stdout)
    assert (result.exit_code, part["tracks"]["count"]["score"], list(part["tracks"])) == (0, 1, ["count"])
    assert "sample(not-frozen)" in part["signature"]
    assert (tmp_path / "score.json").read_bytes() == stored
    with pytest.raises(InputError, match="at least 1"):
        score(tmp_path, limit=0)


def test_a_part_of_a_run_counts_only_its_own_tokens(tmp_path):
    run(lambda question: Reply("Answer: 1", usage=Usage(100, 10)), small_cases(6), tmp_path)
    assert score(tmp_path, limit=2).usage == Usage(200, 20)


def test_tracks_may_be_given_between_commas(cli, tmp_path):
    assert cli("run", "--adapter=blind", "--track=count,color", "--limit=1", "--out", tmp_path).exit_code == 0
    assert list(score(tmp_path, tracks=["color, count"]).tracks) == ["count", "color"]


@pytest.mark.parametrize(
    ("slip", "remedy"),
    [
        (lambda: load_dataset("lite"), 'split="lite"'),
        (lambda: run("blind", "results/mine"), "out="),
        (lambda: run("blind", out="unused", dry_run=True), "`estimate`"),
        (lambda: composite_index({"change_spot": ["long"] * 999}), r"^.{0,150}$"),
    ],
)
def test_a_slip_in_python_gets_its_remedy(slip, remedy):
    with pytest.raises(InputError, match=remedy):
        slip()


def test_a_cases_own_images_can_be_compared():
    case = next(case for case in load_dataset(tracks=["change_spot"]) if len(case.truth) == 1)
    assert [list(region.box) for region in diff_images(*case.images).regions] == case.truth


@pytest.mark.parametrize("wrap", [lambda f: f, partial, contextmanager(lambda: (yield))()])
def test_a_fault_in_an_adapter_is_placed(tmp_path, wrap):
    def adapter(question):
        return json.loads(question.prompt)

    run(wrap(adapter), small_cases(1), tmp_path)
    place = f"(test_first_use.py, line {adapter.__code__.co_firstlineno + 1})"
    assert lines(tmp_path / "responses.jsonl")[0]["error"].endswith(place)


@pytest.mark.parametrize(
    ("status", "path", "by_flag", "said"),
    [
        (401, "/v1", False, "OPENAI_API_KEY"),
        (401, "/v1", True, "--api-key-env"),
        (404, "", True, "has no path"),
    ],
)
def test_a_missing_key_or_path_is_named(cli, tmp_path, monkeypatch, status, path, by_flag, said):
    with FaultServer(lambda request: error(status)) as server, FaultServer() as other:
        url = server.url.removesuffix("/v1") + path
        monkeypatch.setenv("OPENAI_BASE_URL", other.url if by_flag else url)
        flags = ["--base-url", url] if by_flag else []
        result = cli("run", "--adapter=openai", "--model=m", "--track=count", *flags, "--out", tmp_path)
    assert result.exit_code == 2 and said in result.stderr
    assert "so far" not in result.stderr


def test_a_board_of_ones_own_is_built_where_it_is_and_has_no_dead_links(cli, tmp_path):
    folder, root = tmp_path / "run", tmp_path / "board"
    run("blind", out=folder, tracks=["color"])
    assert f"build --root {root}" in cli("leaderboard", "add", folder, "--slug=a", "--root", root).output
    assert cli("leaderboard", "build", "--root", root).exit_code == 0
    assert "../" not in (root / "LEADERBOARD.md").read_text("utf-8")


def test_a_wide_interval_on_shared_pictures_is_explained(cli, tmp_path):
    tracks = run("blind", out=tmp_path, tracks=["vdiff", "color"]).tracks
    assert tracks["color"].clusters == tracks["color"].n and tracks["vdiff"].clusters < tracks["vdiff"].n / 4
    assert cli("score", tmp_path, "--details").output.count("which widens the interval") == 1


def test_a_config_may_spell_its_choices_in_any_case(tmp_path):
    config = tmp_path / "run.yaml"
    config.write_text("Adapter: Blind\nSplit: LITE\nTracks: [VDiff]\nCoords: Norm1\nTools: Diff\nLimit: 1\n")
    result = run(config=config, out=tmp_path / "run")
    assert (result.adapter, list(result.tracks), result.variant.coords) == ("blind", ["vdiff"], "norm1")
    assert result.tools == ["diff"]


def test_frozen_cases_that_passed_through_a_data_frame_stay_frozen(tmp_path):
    generate(tmp_path, tracks=["color"])
    path = tmp_path / "color" / "cases.jsonl"
    write_lines(path, [line | {"level": float(line["level"]), "track": "Color"} for line in lines(path)])
    assert verify(tmp_path).ok
