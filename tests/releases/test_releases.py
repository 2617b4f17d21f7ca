"""Files that a release wrote must open, whole, in every later one. Never edit the folders here."""

import json
import shutil
from pathlib import Path

import pytest

from spot_diff_bench import load_dataset, run, score
from spot_diff_bench.datasets.images import image_faults
from spot_diff_bench.scoring.model import Score
from tests.releases.surface import surface


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def test_its_dataset_opens_with_every_case_and_image(release):
    lines = [
        line for file in release.glob("dataset/*/cases.jsonl") for line in file.read_bytes().splitlines()
    ]
    cases = load_dataset(release / "dataset")
    assert {case.id: case.truth for case in cases} == {r["id"]: r["truth"] for r in map(json.loads, lines)}
    assert image_faults(cases, decode=True) == []


def test_its_score_file_opens_and_its_run_scores_the_same(release):
    then = Score.model_validate_json((release / "run" / "score.json").read_bytes())
    now = score(release / "run")
    assert now.dataset.digest == then.dataset.digest
    for name, track in then.tracks.items():
        assert (now.tracks[name].score, now.tracks[name].status) == (track.score, track.status)


def test_its_run_resumes_without_asking_again(release):
    replies = (release / "run" / "responses.jsonl").read_bytes()
    assert run("tests.support.scripted:answer", release / "dataset", release / "run", repeats=2).complete
    assert (release / "run" / "responses.jsonl").read_bytes() == replies


def test_all_that_it_offered_is_still_offered(release):
    then, now = json.loads((release / "surface.json").read_bytes()), surface()
    gone = [name for name in then if name not in now]
    gone += [f"{name}: {part}" for name in then for part in then[name] if part not in now.get(name, ())]
    assert gone == []
