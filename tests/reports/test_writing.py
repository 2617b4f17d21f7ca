import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from spot_diff_bench import load_dataset, report, score
from tests.reports.embedded import embedded, pngs
from tests.scoring.simulated import counting_cases, in_turn, skilled, truthful, write_run


def test_run_and_score_write_the_report_and_name_it(cli, tmp_path):
    out, config = tmp_path / "run", tmp_path / "run.yaml"
    config.write_text(f"adapter: blind\nlimit: 1\nout: '{out}'\n")
    assert f"Report     {out / 'report.html'}" in cli("run", "--config", config).stdout
    first = (out / "report.html").read_bytes()
    assert embedded(out / "report.html") == pngs(load_dataset(limit=1))
    (out / "report.html").unlink()
    assert f"Report     {out / 'report.html'}" in cli("score", out).stdout
    assert (out / "report.html").read_bytes() == first


def test_a_report_that_cannot_be_drawn_loses_no_score_and_leaves_no_stale_one(cli, tmp_path, caplog):
    score(write_run(tmp_path, counting_cases(2), truthful))
    (tmp_path / "score.json").unlink()
    (tmp_path / "eyechart.svg").mkdir()
    result = cli("score", tmp_path)
    assert result.exit_code == 0 and "Report" not in result.stdout
    assert (tmp_path / "score.json").exists() and not (tmp_path / "report.html").exists()
    assert "could not be written" in caplog.text


def test_the_budget_goes_to_wrong_answers_of_every_track(lite, tmp_path):
    wrong = {case.id for case in lite[::2]}
    write_run(tmp_path, lite, lambda case, *asked: "No idea." if case.id in wrong else truthful(case, *asked))
    written = report(tmp_path, images=5)
    held = embedded(written.path)
    whole = [case for case in lite if all(picture.digest in held for picture in case.images)]
    assert 4.9e6 < sum(map(len, held.values())) * 4 / 3 <= 5e6
    assert (written.embedded, written.linked) == (len(whole), len(lite) - len(whole))
    assert {case.track for case in whole if case.id in wrong} == {case.track for case in lite}
    assert Counter(case.id in wrong for case in whole)[False] < 0.1 * len(whole)


def test_missing_images_are_said_to_be_and_a_dataset_supplies_them(cli, own_dataset, tmp_path):
    write_run(tmp_path, load_dataset(own_dataset), truthful)
    result = cli("report", tmp_path)
    assert result.exit_code == 0 and "4 cases were not found" in result.stderr
    assert "The images of 4 were not found" in (tmp_path / "report.html").read_text(encoding="utf-8")
    result = cli("report", tmp_path, "--dataset", own_dataset, "--images", "all")
    assert "4 inside it" in result.stdout and not result.stderr


def test_images_in_the_split_cache_are_found(own_dataset, tmp_path, monkeypatch):
    monkeypatch.setenv("SPOT_DIFF_BENCH_CACHE", str(tmp_path / "cache"))
    shutil.copytree(own_dataset, tmp_path / "cache" / "0.1.0" / "standard")
    assert report(write_run(tmp_path / "run", load_dataset(own_dataset), truthful)).embedded == 4


def test_an_altered_image_is_not_passed_off_as_the_one_asked(own_dataset, tmp_path):
    cases = load_dataset(shutil.copytree(own_dataset, tmp_path / "data"))
    cases[0].images[0].source.write_bytes(cases[1].images[0].png())
    written = report(write_run(tmp_path / "run", cases, truthful), dataset=cases)
    assert written.missing == 1 and embedded(written.path) == pngs(cases[1:])


def test_no_report_holds_a_path_or_an_endpoint_and_a_public_one_no_link(own_dataset, tmp_path):
    cases = load_dataset(own_dataset)
    replies = in_turn(
        {"error": "Cannot reach http://gpu7.acme.example:8000/v1 from /srv/secret/app.py"},
        "I read /home/secret/notes.txt. Answer: 3",
        {"reply": "Answer: 3", "reasoning": "gpu7.acme.example says so"},
        "Answer: 3",
    )
    settings = {
        "model": "/srv/secret/checkpoint-9",
        "endpoint": "http://gpu7.acme.example:8000",
        "warnings": ["See /srv/secret/log.txt"],
    }
    folders = [write_run(tmp_path / f"folder-{n}", cases, replies, **settings) for n in range(2)]
    pages = {
        public: report(folders, tmp_path / "r.html", dataset=cases, public=public).path.read_text("utf-8")
        for public in (False, True)
    }
    for page in pages.values():
        assert "checkpoint-9" in page and "secret" not in page and "gpu7.acme" not in page
    for local in ("folder-1", "count/images"):
        assert local in pages[False] and local not in pages[True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--images", "lots"], "a number of megabytes, all or none"),
        (["--images", "nan"], "a number of megabytes, all or none"),
        (["--images", "-1"], "a number of megabytes, all or none"),
        (["--out", "responses.jsonl"], "ends in .html"),
        (["--dataset", "nowhere"], "no dataset at"),
        (["nowhere"], "not a run folder"),
        (["."] * 8, "1 to 8 runs"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(write_run(tmp_path, counting_cases(2), truthful))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli("report", ".", *arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("observer", [lambda *asked: None, lambda *asked: "", skilled(0)])
def test_a_run_with_nothing_right_is_still_drawn(tmp_path, observer):
    write_run(tmp_path, load_dataset(limit=3), observer, repeats=2, circular=True)
    assert 'id="track-vdiff"' in report(tmp_path, images="none").path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["report.html", "gate.html"])
def test_the_published_pilot_has_the_images_of_every_case(name):
    path = Path(__file__).parents[2] / "results" / "pilot" / name
    page = path.read_text(encoding="utf-8")
    links = dict(re.findall(r'data-image="(\w+)" data-file="([^"]+)"', page))
    cases = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["cases"]
    assert cases and all((path.parent / links[image]).is_file() for case in cases for image in case["images"])
    assert all(link.startswith("../../data/") for link in links.values())
