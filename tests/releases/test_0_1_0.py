"""The files that 0.1.0 wrote."""

import json
from itertools import islice

import pytest

from spot_diff_bench import (
    Score,
    compare,
    export,
    generate,
    import_replies,
    load_dataset,
    report,
    run,
    score,
    stream,
)
from spot_diff_bench.api import leaderboard
from tests.releases.figures import pixel_hash, same_fields, stored_figures

VERSION = "0.1.0"


@pytest.mark.parametrize("name", ["dataset", "eight-tracks"])
def test_its_datasets_open_with_every_case_and_image(release, name):
    lines = [
        line for file in release.glob(f"{name}/*/cases.jsonl") for line in file.read_bytes().splitlines()
    ]
    cases = load_dataset(release / name)
    assert {case.id: case.truth for case in cases} == {r["id"]: r["truth"] for r in map(json.loads, lines)}
    assert [pixel_hash(image) for case in cases for image in case.images] == [
        image.digest for case in cases for image in case.images
    ]


def test_its_score_file_opens_and_its_run_scores_the_same(release):
    then = Score.model_validate_json((release / "run" / "score.json").read_bytes())
    now = score(release / "run")
    assert now.dataset.digest == then.dataset.digest
    for name, track in then.tracks.items():
        assert (now.tracks[name].score, now.tracks[name].status) == (track.score, track.status)


@pytest.mark.parametrize("name", ["frozen", "sample", "gated", "judged", "rotations", "errors"])
def test_each_kind_of_run_keeps_its_whole_score_and_signature(release, name):
    folder = release / "runs" / name
    then, now = stored_figures(folder), score(folder).model_dump(mode="json")
    for track, earlier in then["tracks"].items():
        # 0.1.0 gave a gated run the chance levels of an unaided one.
        if then["tools"]:
            assert now["tracks"][track]["floor"] >= earlier.pop("floor")
    assert same_fields(now, then) == then
    assert report(folder, dataset=release / "eight-tracks").missing == 0
    assert compare(folder, folder).disagreements == []


def test_its_frozen_run_still_has_an_index(release):
    now = score(release / "runs" / "frozen")
    assert now.signature.startswith(f"version:{now.dataset.version}|split:lite|data:")
    assert (now.dataset.version, round(now.vpi["balanced"], 3)) == ("0.1.0", 0.994)


def test_its_run_with_errors_is_asked_only_what_failed(release):
    asked = []

    def failing(question):
        asked.append(question)
        return question.no_difference

    failing.__module__, failing.__qualname__ = "__main__", "failing"
    assert run(failing, release / "eight-tracks", release / "runs" / "errors").complete
    assert [len(question.images) for question in asked] == [2, 2, 2]


def test_its_exports_open_with_the_same_cases(release):
    made = {case.id: case for case in load_dataset(release / "eight-tracks")}
    exported = load_dataset(release / "exports" / "hf")
    assert (len(exported), exported) == (5, [made[case.id] for case in exported])
    (page,) = load_dataset(release / "exports" / "diffspot.parquet")
    assert page.images == made["diffspot-0000"].images
    assert page.truth["operator"] == made["diffspot-0000"].truth["operator"]


def test_replies_to_its_exported_questions_import(release):
    questions = (release / "exports" / "prompts" / "prompts.jsonl").read_bytes().splitlines()
    replies = [json.dumps({"id": json.loads(line)["id"], "reply": "Answer: left"}) for line in questions]
    (release / "replies.jsonl").write_text("\n".join(replies))
    chosen = {"dataset": release / "exports" / "hf", "circular": True, "repeats": 2}
    assert import_replies(release / "replies.jsonl", "m", release / "imported", **chosen).complete


def test_its_questions_keep_their_ids_in_every_wording(release):
    for name, then in json.loads((release / "exports" / "ids.json").read_bytes()).items():
        export(release / name, dataset=release / "eight-tracks", **then["options"])
        questions = (release / name / "prompts.jsonl").read_bytes().splitlines()
        assert [json.loads(line)["id"] for line in questions] == then["ids"]


def test_its_leaderboard_entries_pass_the_check(release):
    entries = leaderboard.check(release / "leaderboard").entries
    assert [entry.slug for entry in entries] == ["blind-color", "oracle-color"]


def test_a_fresh_seed_draws_what_it_drew(release):
    then = json.loads((release / "digests.json").read_bytes())
    streamed = islice(stream(seed=then["seed"]), len(then["stream"]))
    assert [case.digest()[:16] for case in streamed] == then["stream"]
    for number, made in enumerate(then["cases"]):
        out, n = release / f"made-{number}", len(made["digests"])
        generate(out, tracks=[made["track"]], n=n, seed=then["seed"], levels=made["levels"])
        assert [case.digest()[:16] for case in load_dataset(out)] == made["digests"], made


def test_generating_its_dataset_again_changes_nothing(release):
    folder = release / "eight-tracks"
    before = {file: file.read_bytes() for file in folder.rglob("*.json*")}
    made = generate(folder, tracks=[track.name for track in folder.iterdir()], n=1, seed=2024)
    assert [track.unchanged for track in made] == [1] * 8
    assert {file: file.read_bytes() for file in before} == before


def test_its_run_resumes_without_asking_again(release):
    replies = (release / "run" / "responses.jsonl").read_bytes()
    assert run("tests.support.scripted:answer", release / "dataset", release / "run", repeats=2).complete
    assert (release / "run" / "responses.jsonl").read_bytes() == replies
