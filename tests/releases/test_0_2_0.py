"""The files that 0.2.0 wrote."""

import json
import re

import pyarrow.parquet as pq
import pytest

from spot_diff_bench import (
    Score,
    compare,
    eyechart,
    generate,
    gold_reply,
    import_replies,
    load_dataset,
    report,
    run,
    score,
    score_reply,
    sweep,
)
from spot_diff_bench.api import leaderboard
from tests.releases.figures import pixel_hash, same_fields, stored_figures
from tests.support.batch_server import Batch, BatchServer
from tests.support.running import lines

VERSION = "0.2.0"
RUNS = ("hard", "chart", "own", "joined", "gated", "capped", "batched", "judged", "errors", "given-up")


@pytest.mark.parametrize("name", ["fresh", "own"])
def test_its_datasets_open_with_every_case_and_image(release, name):
    records = [record for file in release.glob(f"datasets/{name}/**/cases.jsonl") for record in lines(file)]
    cases = load_dataset(release / "datasets" / name)
    assert {case.id: case.truth for case in cases} == {record["id"]: record["truth"] for record in records}
    assert [pixel_hash(image) for case in cases for image in case.images] == [
        image.digest for case in cases for image in case.images
    ]


@pytest.mark.parametrize("name", RUNS)
def test_each_kind_of_run_keeps_its_whole_score_and_signature(release, name):
    folder = release / "runs" / name
    then = stored_figures(folder)
    assert Score.model_validate_json((folder / "score.json").read_bytes()).signature == then["signature"]
    if all(track.startswith("own_") for track in then["tracks"]):
        # 0.2.0 signed a user's cases with the version of a split.
        then["signature"], then["dataset"]["version"] = then["signature"].removeprefix("version:0.1.0|"), None
    assert same_fields(score(folder).model_dump(mode="json"), then) == then
    assert report(folder, images="none").path.is_file()
    assert compare(folder, folder).disagreements == []


def test_its_eye_chart_resumes_without_asking_again(release):
    folder = release / "runs" / "chart"
    replies = (folder / "responses.jsonl").read_bytes()
    assert eyechart("pixel_oracle", folder, tracks=["text_read"], calls=12).complete
    assert (folder / "responses.jsonl").read_bytes() == replies


def test_its_pending_batch_is_collected_and_not_submitted_again(release):
    folder = release / "pending"
    with BatchServer() as server:
        server.script = lambda request: "Answer: A"
        server.batches = [Batch(**json.loads((release / "batch-at-the-provider.json").read_bytes()))]
        for file in folder.rglob("*.json"):
            file.write_text(re.sub(r"(127\.0\.0\.1):\d+", rf"\1:{server.server_port}", file.read_text()))
        options = {"model": "m", "base_url": server.url, "price": "0,1000", "batch": True, "probe": False}
        assert run("openai", release / "datasets" / "own", folder, **options).complete
    assert len(server.batches) == 1


def test_its_sweep_resumes_without_asking_again(release, monkeypatch):
    monkeypatch.chdir(release)
    (journal,) = release.glob("sweep/runs/*/responses.jsonl")
    replies = journal.read_bytes()
    assert not sweep("sweep.yaml", "sweep").problems
    assert journal.read_bytes() == replies


def test_its_exports_open_with_the_same_cases(release):
    own = release / "datasets" / "own"
    exported = {case.id: case for case in load_dataset(release / "exports" / "hf")}
    assert exported == {case.id: case for case in load_dataset(own)}
    questions = lines(release / "exports" / "prompts" / "prompts.jsonl")
    replies = [json.dumps({"id": question["id"], "reply": "Answer: A"}) for question in questions]
    (release / "replies.jsonl").write_text("\n".join(replies))
    assert import_replies(release / "replies.jsonl", "m", release / "imported", dataset=own).complete


@pytest.mark.parametrize("kind", ["trl", "sft", "verl", "lmms-eval"])
def test_its_rows_for_other_tools_are_still_graded(release, kind):
    files = (release / "exports" / kind).rglob("*.parquet")
    rows = [row for file in files for row in pq.read_table(file).to_pylist()]
    assert [score_reply(row, gold_reply(row)) for row in rows] == [1] * 6


def test_its_leaderboard_entries_pass_the_check(release):
    entries = leaderboard.check(release / "leaderboard").entries
    assert [entry.slug for entry in entries] == ["blind-hard", "oracle-chart"]


def test_a_fresh_seed_draws_what_it_drew(release):
    then = json.loads((release / "digests.json").read_bytes())
    for name, digests in then["cases"].items():
        generate(release / name, tracks=[name], n=len(digests), seed=then["seed"])
        assert [case.digest()[:16] for case in load_dataset(release / name)] == digests, name
